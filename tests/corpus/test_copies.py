import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_same_arrays, corpus_of, reported, topical_documents, units

from wordstitch.corpus.copies import find_copies, within_edits
from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.memory import Memory
from wordstitch.parallel.workers import start_workers

COPIES = "copies and near copies of an earlier document"
TEXTS = [row["text"] for row in topical_documents(6)]
TREEBANK = "1\tCows\tcow\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\teat\teat\tVERB\t_\t_\t0\troot\t_\t_\n\n"


def levenshtein(first, second):
    row = list(range(len(second) + 1))
    for i, one in enumerate(first, 1):
        above, row = row, [i]
        for j, other in enumerate(second, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (one != other)))
    return row[-1]


def firsts(documents, memory=None):
    tokens, bounds = np.concatenate(documents).astype(np.int32), bounds_of([*map(len, documents)])
    words = pl.Series([f"w{n}" for n in range(tokens.max() + 1)])
    with start_workers(2, memory=memory) as workers:
        return find_copies(tokens, words, bounds, np.zeros(len(documents), bool), workers)


def edited(document, share, rng):
    document = list(document)
    for _ in range(int(share * len(document))):
        at = rng.randrange(len(document))
        document[at : at + rng.randrange(2)] = [rng.randrange(900)] * rng.randrange(2)
    return document


@given(*[st.lists(st.integers(0, 2), min_size=1, max_size=9)] * 2, st.integers(0, 9))
def test_edits_are_counted_as_by_the_full_table(first, second, most):
    found = within_edits(
        np.array(first, np.int32), np.array(second, np.int32), most, np.empty(21, np.int32)
    )
    assert found == (levenshtein(first, second) <= most)


@pytest.mark.slow
@pytest.mark.parametrize(("length", "count"), [(3, 300), (40, 300), (600, 30), (12_000, 4)])
def test_small_edits_make_a_copy_and_large_ones_do_not(length, count, tmp_path):
    rng = random.Random(length)
    originals = [rng.choices(range(900), k=length) for _ in range(count)]
    near = [edited(document, 0.03, rng) for document in originals]
    halves = [one[: length // 2] + rng.choices(range(900), k=length - length // 2) for one in near]
    expected = [*range(count), *range(count), *range(2 * count, 3 * count)]
    assert firsts(originals + near + halves).tolist() == expected
    assert firsts(originals + near + halves, Memory(100, tmp_path)).tolist() == expected


@pytest.mark.slow
def test_copies_are_kept_reported_and_recorded(learn):
    model = learn([*TEXTS, TEXTS[1].upper(), TEXTS[1] + " Amen."])
    assert corpus_of(model).part.array("first_copies").tolist() == [0, 1, 2, 3, 4, 5, 1, 1]
    assert reported(model, "noted") == {f"{COPIES}; --repeats drop leaves them out": 2}
    assert "first_copies" not in corpus_of(learn(topical_documents())).part


@pytest.mark.slow
@pytest.mark.parametrize("block", [7, 16384])
def test_dropping_equals_never_having_read(learn, monkeypatch, block):
    for module in ("text_blocks", "build.packing"):
        monkeypatch.setattr(f"wordstitch.corpus.{module}.BLOCK_TOKENS", block)
    distinct = [*TEXTS, "A har-\nbour."]
    texts = [*TEXTS[:3], TEXTS[0] + " A wal-\nrus.", TEXTS[1], *distinct[3:], TEXTS[5]]
    rows = [{"text": text, "shelf": str(n)} for n, text in enumerate(texts)]
    model, plain = learn(rows, repeats="drop"), learn(distinct)
    assert_same_arrays(model, plain)
    assert reported(model) == {COPIES: 3}
    assert model.documents()["shelf"].to_list() == list("0125678")
    corpus = corpus_of(model)
    assert corpus.quote(0, len(corpus.tokens)) == "\n\n".join(distinct)
    grown = learn(rows[:4], repeats="drop")
    grown.add(rows[4:])
    assert_same_arrays(grown, plain)
    grown.add(["A har-bour."])
    assert units(grown)[-1] == ["a", "har", "-", "bour", "."]


def test_paragraphs_and_annotated_text_are_dropped_too(learn, write):
    paragraphs = [row["text"] for row in topical_documents(20)] + ["Yes.", "Yes."]
    novel = write("a.txt", "\n\n".join([paragraphs[0], *paragraphs]))
    treebank = write("b.conllu", f"# newdoc\n{TREEBANK}" * 2)
    model = learn([novel, treebank], repeats="drop")
    assert reported(model) == {COPIES: 2}
    once = write("d.conllu", f"# newdoc\n{TREEBANK}")
    expected = learn([write("c.txt", "\n\n".join(paragraphs)), once])
    assert_same_arrays(model, expected)


def test_near_copies_are_found_among_formulaic_texts(learn):
    originals = [document["text"] for document in topical_documents(90)]
    reprints = [text[:100] + text[100:].replace("The", "A", 1) for text in originals]
    firsts = corpus_of(learn(originals + reprints, dim=2)).first_copies
    assert firsts[:90].tolist() == [*range(90)]
    assert np.count_nonzero(firsts[90:] == np.arange(90)) >= 85  # Runs of three find 42.
