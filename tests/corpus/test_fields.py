import gzip
import json

import polars as pl
import pytest
from support import needs_linux, run_script

from wordstitch import InputError
from wordstitch.readers import files


@pytest.mark.slow
def test_fields_come_back_whole_through_many_pieces(learn, write, monkeypatch):
    monkeypatch.setattr("wordstitch.readers.batching.SHARD_CHARACTERS", 3000)
    monkeypatch.setattr("wordstitch.corpus.fields._PIECE_BYTES", 300)
    monkeypatch.setattr("wordstitch.store.part._SMALL_BYTES", 0)
    rows = [
        {"id": f"d{n}", "text": "a b" * (n % 7 > 0), f"k{n // 40}": "x" * n, "^.*$": str(n)}
        for n in range(1, 120)
    ]
    table = write("meta.csv", "id,k0,own\nd1,from the table,yes\nd50,,no")
    model = learn(rows[:60], metadata=table)
    model.add(rows[60:])
    rows[0] |= {"k0": "from the table", "own": "yes"}
    rows[49] |= {"own": "no"}
    expected = [{k: v for k, v in row.items() if k != "text"} for row in rows if row["text"]]
    found = [{k: v for k, v in row.items() if v} for row in model.documents().to_dicts()]
    assert found == expected
    assert set(model.documents().drop("year", "month", "day").dtypes) == {pl.String}
    assert model.count("a", by="^.*$", groups="1,2") == 2


@pytest.mark.slow
@needs_linux
def test_heavy_fields_are_never_held_at_once(tmp_path):
    script = """
        import base64, os, re, sys, threading, time, wordstitch
        def held():
            return int(re.search(r"RssAnon:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10
        def rows(count):
            for number in range(count):
                note = base64.b64encode(os.urandom(7500)).decode()
                yield {"text": "a b c", "date": 1900 + number % 2, "note": note}
        def work(count):
            wordstitch.learn(rows(count), sys.argv[1], parts="vectors", threads=1, force=True)
            model = wordstitch.load(sys.argv[1])
            model.lines("a"), model.changes(words=["a"])
        def watch():
            while True:
                seen.append(held())
                time.sleep(0.01)
        work(20)
        seen = [held()]
        threading.Thread(target=watch, daemon=True).start()
        work(50_000)
        print(max(seen) - seen[0])
    """
    outcome = run_script(script, tmp_path / "model")
    assert int(outcome.stdout or 10**6) < 400, outcome.stderr  # The notes take 500 MB.


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.jsonl.gz", json.dumps({"text": "a " * 3000}), {}),
        ("a.csv.gz", 'text\n"never closed\n' + "a b\n" * 3000, {}),
        ("a.conllu.gz", "# a comment\n" * 3000, {}),
        ("a.txt.gz", "a " * 3000, {"input_format": "ngrams"}),
    ],
    ids=["line", "row", "sentence", "counts"],
)
def test_a_record_past_the_limit_is_refused(learn, write, monkeypatch, name, text, options):
    for module in ("readers.files", "readers.delimited"):
        monkeypatch.setattr(f"wordstitch.{module}.LONGEST_RECORD", 1000)
    monkeypatch.setattr(files, "_PIECE_CHARACTERS", 100)
    monkeypatch.setattr("wordstitch.readers.conllu._CHUNK_CHARACTERS", 100)
    monkeypatch.setattr("wordstitch.counts.ngram_files.CHUNK_CHARACTERS", 100)
    with pytest.raises(InputError, match=r"line \d+: .* over 1,000 characters"):
        learn(write(name, gzip.compress(text.encode())), **options)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"documents": "line"}, {"doc_separator": "=="}])
def test_a_line_of_plain_text_has_no_limit(learn, write, monkeypatch, options):
    source = write("a.txt", "one two three " * 200 + "\n==\n" + "x" * 99 + "\n" + "four " * 20)
    whole = learn(source, **options)
    monkeypatch.setattr(files, "LONGEST_RECORD", 1000)
    monkeypatch.setattr(files, "_PIECE_CHARACTERS", 100)
    pieces = learn(source, **options)
    assert pieces.info() == whole.info() and pieces.documents().equals(whole.documents())
