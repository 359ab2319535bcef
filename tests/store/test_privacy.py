"""An output is no more readable than its inputs, and a model names nothing that it left out."""

import os
import stat

import polars as pl
import pytest
from support import contents, corpus_of, needs_posix, reported

import wordstitch
from wordstitch import roles

TEXT = "The ferry left the harbour. The ferry came home."


@pytest.fixture
def open_directory(tmp_path):
    """`tmp_path`, as a user with the usual umask would have it."""
    previous_umask = os.umask(0o022)
    yield tmp_path
    os.umask(previous_umask)


def get_shared_bits(path):
    """Return the union of the group and other bits of `path` and all below it."""
    bits = 0
    for entry in [path, *path.rglob("*")]:
        bits |= stat.S_IMODE(entry.stat().st_mode) & 0o077
    return bits


def read_all_text(model):
    """Return every byte of a model, with its tables and its text decompressed."""
    tables = [pl.read_parquet(path).write_csv() for path in model.path.rglob("*.parquet")]
    corpus = corpus_of(model)
    blocks = [corpus._block(index).text for index in range(len(corpus._block_tokens) - 1)]
    return b"".join([*contents(model.path).values(), *blocks, *map(str.encode, tables)]).lower()


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize(
    ("file_mode", "directory_mode", "expected"),
    [(0o644, 0o755, 0o055), (0o600, 0o755, 0), (0o640, 0o755, 0o050), (0o644, 0o700, 0)],
)
@pytest.mark.parametrize("is_directory_input", [False, True])
def test_learn_limits_the_model_to_the_readers_of_its_input(
    learn, write, open_directory, file_mode, directory_mode, expected, is_directory_input
):
    (source := write("in/a.txt", TEXT)).chmod(file_mode)
    source.parent.chmod(directory_mode)
    partial_modes = set()

    def record_mode(_):
        partial_modes.add(stat.S_IMODE((open_directory / ".m.partial").stat().st_mode))

    given = source.parent if is_directory_input else source
    model = learn(given, open_directory / "m", progress=record_mode)
    assert (get_shared_bits(model.path), partial_modes) == (expected, {0o700})


@needs_posix
@pytest.mark.parametrize("option", ["metadata", "phrases"])
def test_learn_counts_the_files_of_its_options_as_inputs(learn, write, open_directory, option):
    (table := write("t.csv", "file,who\na.txt,Ann\n")).chmod(0o600)
    assert (
        get_shared_bits(learn(write("a.txt", TEXT), open_directory / "m", **{option: table}).path)
        == 0
    )


@pytest.mark.slow
@needs_posix
def test_outputs_of_a_private_model_are_private(learn, write, run, open_directory):
    model = learn(write("a.txt", TEXT), open_directory / "m")
    model.path.chmod(0o700)
    outputs = open_directory / "out"
    model.save(outputs / "saved")
    learn(model.path, outputs / "learned")
    model.teach(write("lemmas.csv", "word,lemma\nleft,leave\n"), output=outputs / "taught")
    model.export("npy", outputs / "v.npy")
    assert run("lines", model.path, "ferry", "-o", outputs / "lines.csv").status == 0
    frame = {"predicate": 1, "roles": {"Agent": [0]}}
    examples = [{"tokens": ["ferry", "left"], "frames": [frame]}] * 3
    roles.train(examples, outputs / "labeller", vectors=model, units=20)
    assert {path.name: get_shared_bits(path) for path in outputs.iterdir()} == dict.fromkeys(
        ["saved", "learned", "taught", "v.npy", "v.words.txt", "lines.csv", "labeller"], 0
    )


@pytest.mark.slow
@needs_posix
@pytest.mark.parametrize("operation", ["add", "force"])
def test_private_text_makes_an_existing_model_private(learn, write, open_directory, operation):
    model = learn(write("a.txt", TEXT), open_directory / "m")
    (secret := write("b.txt", "A secret letter.")).chmod(0o600)
    model.add(secret) if operation == "add" else learn(secret, model.path, force=True)
    assert get_shared_bits(model.path) == 0


@needs_posix
def test_save_of_a_temporary_model_gets_the_default_modes(learn, open_directory):
    learn([TEXT]).save(open_directory / "m")
    assert get_shared_bits(open_directory / "m") == 0o055


def test_model_stores_only_counts_of_excluded_input_and_the_run_names_it(write, run, tmp_path):
    write("in/ann.txt", TEXT)
    header = "Project Gutenberg eBook of Withheld\n\n*** START OF PROJECT GUTENBERG WITHHELD ***"
    write("in/withheld.txt", f"{header}\n\nA withheld con-\nfession.")
    write("in/.withheld-draft", "x")
    table = write("t.csv", "file,consent,date\nann,yes,1900\nwithheld,no,withheld\nwithheld2,no,\n")
    options = "--metadata", table, "--where", "consent=yes", "--parts", "vectors"
    outcome = run("learn", tmp_path / "in", *options, "-o", tmp_path / "m")
    assert all(name in outcome.err for name in ("(withheld.txt)", "(withheld2)", ".withheld-draft"))
    model = wordstitch.load(tmp_path / "m")
    assert b"withheld" not in read_all_text(model)
    assert reported(model)["documents that --where leaves out"] == 1


@pytest.mark.parametrize("where", [None, "age=30"])
def test_names_that_an_older_model_stored_are_neither_shown_nor_copied(
    learn, write, monkeypatch, where
):
    files = [write(f"{name}.txt", TEXT) for name in ("a", "withheld" if where else "b")]
    table = write("t.csv", f"file,age\na,30\n{files[1].stem},40\nwithheld2,50\n")
    with monkeypatch.context() as patch:
        for name in ("redact_report", "redact_sources"):
            patch.setattr(f"wordstitch.corpus.build.encoding.{name}", lambda rows, _: rows)
        older = learn(files, metadata=table, where=where)
    assert b"withheld" in read_all_text(older)
    assert "withheld" not in str(older.info())
    assert b"withheld" not in read_all_text(learn(older.path))


def test_model_omits_the_name_of_an_unmatched_metadata_row(learn, write):
    model = learn(write("a.txt", TEXT), metadata=write("t.csv", "file,age\na,30\nwithheld,40\n"))
    assert b"withheld" not in read_all_text(model)
    assert reported(model) == {"metadata rows that match no document": 1}


@pytest.mark.slow
@pytest.mark.parametrize("has_new_input", [False, True])
def test_learn_from_a_model_drops_the_fields_that_are_not_requested(learn, write, has_new_input):
    rows = (
        f"id,year,name,consent,sex,text\na,1900,withheld,yes,f,{TEXT}\nb,1901,withheld,no,m,No.\n"
    )
    original = learn(write("withheld.csv", rows))
    more = [write("b.csv", "id,name,consent,sex,text\nc,withheld,yes,m,A ferry.\n")] * has_new_input
    model = learn([original.path, *more], fields="sex", where="consent=yes")
    assert model.documents().columns == ["id", "year", "month", "day", "sex"]
    assert b"withheld" not in read_all_text(model)
    model.add(
        [{"id": name, "consent": name, "name": "withheld", "text": "Go."} for name in ("yes", "no")]
    )
    assert model.documents()["id"].to_list() == ["a", *"c" * has_new_input, "yes"]
    assert b"withheld" not in read_all_text(model)
