from itertools import pairwise

import numpy as np
import pytest
from support import corpus_of, run_script

from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.errors import InputError
from wordstitch.evaluation.treebank import score_treebank
from wordstitch.parallel.workers import start_workers
from wordstitch.store.part_writer import PartWriter
from wordstitch.store.records import read_record, write_record
from wordstitch.syntax.linking import links_of
from wordstitch.syntax.taught import annotating
from wordstitch.syntax.taught.annotating import annotate_corpus
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.parser import TaughtParser
from wordstitch.syntax.taught.picking import pick_sentences
from wordstitch.syntax.taught.profiles import learn_profiles
from wordstitch.syntax.taught.records import Annotation, Taught
from wordstitch.syntax.taught.training import train
from wordstitch.syntax.taught.validation import cross_validate
from wordstitch.text.passage import NO_HEAD
from wordstitch.text.tokens import tokenize

TAG, HEAD, RELATION = 1, 2, 3


def blanked(sentences, *columns, share=1.0):
    rng = np.random.default_rng(0)
    return [
        [
            ["_" if at in columns and rng.random() < share else v for at, v in enumerate(row)]
            for row in rows
        ]
        for rows in sentences
    ]


def scores(toy, taught, sentences=None):
    rows = score_treebank(
        None, toy.file(sentences or toy.held), "toy", TaughtParser(taught, toy.corpus)
    )
    return {row.measure: row.value for row in rows}


def assert_trees(parse):
    for start, stop in pairwise(parse.bounds):
        heads = np.arange(stop - start) + parse.heads[start:stop]
        assert ((heads >= 0) & (heads < stop - start)).all()
        (root,) = np.flatnonzero(parse.heads[start:stop] == 0)
        for _ in range(int(stop - start).bit_length()):
            heads = heads[heads]
        assert (heads == root).all()
    if parse.relations:
        is_root = parse.relations.names.gather(parse.relations.ids) == "root"
        np.testing.assert_array_equal(is_root, parse.heads == 0)


def test_a_few_sentences_teach_the_rest(toy):
    assert scores(toy, toy.taught) == pytest.approx({"upos": 1, "uas": 1, "las": 1}, abs=0.02)


def test_scores_count_punctuation_and_drop_subtypes(toy):
    rows = [("the", "DET", 2, "det:x"), ("gulo", "X", 3, "nsubj"), ("muled", "_", 0, "root")]
    rows += [("a", "DET", 5, "det"), ("gulo", "NOUN", 3, "obl"), (".", "PUNCT", 1, "_")]
    found = score_treebank(None, toy.file([rows]), "toy", TaughtParser(toy.taught, toy.corpus))
    assert [row[2:] for row in found] == [
        ("upos", 4 / 5, 2 / 5, 5 / 6),
        ("uas", 5 / 6, 3 / 6, 1),
        ("las", 4 / 5, 2 / 5, 5 / 6),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("columns", "share", "measures"),
    [
        ((HEAD, RELATION), 1, ["upos"]),
        ((RELATION,), 1, ["upos", "uas"]),
        ((TAG,), 1, ["uas", "las"]),
        ((HEAD,), 1, ["upos"]),
        ((TAG, HEAD, RELATION), 0.4, ["upos", "uas", "las"]),
    ],
)
def test_partial_annotation_teaches_what_it_has(toy, columns, share, measures):
    found = scores(toy, toy.train(blanked(toy.lesson, *columns, share=share)))
    assert list(found) == measures
    assert min(found.values()) > 0.95


def test_lessons_without_tags_or_heads_are_refused(toy):
    with pytest.raises(InputError, match="no tag and no head"):
        toy.train(blanked(toy.lesson, TAG, HEAD))


def test_example_words_teach_tags_under_their_own_names(toy):
    words = [(word, tag.lower()) for tag, listed in toy.words.items() for word in listed[:2]]
    taught = toy.train(words=[*words, ("unseen", "adj")])
    held = [[(form, tag.lower(), *arc) for form, tag, *arc in rows] for rows in toy.held]
    assert scores(toy, taught, held) == pytest.approx({"upos": 1}, abs=0.05)
    parse = TaughtParser(taught, toy.corpus).parse(toy.shards(toy.held)[0])
    assert (parse.heads == NO_HEAD).all()
    assert parse.relations is None


def test_an_example_word_keeps_its_tag_beside_sentences(toy):
    lesson = [[row for row in rows if row[0] != "each"] for rows in blanked(toy.lesson, HEAD)]
    taught = toy.train(lesson, [("each", "QUANT")])
    tokens = tokenize(["each gulo muled the gulo."], toy.corpus.tokenizer)
    tags = TaughtParser(taught, toy.corpus).parse(tokens).tags
    assert tags.names.gather(tags.ids).to_list()[:4] == ["QUANT", "NOUN", "VERB", "DET"]


def test_crossing_arcs_cycles_and_long_sentences_do_no_harm(toy):
    odd = [
        [(f"w{at}", "X", head, "dep") for at, head in enumerate(heads)]
        for heads in ([3, 4, 0, 3], [2, 1], [0, 0])
    ]
    long = [("w", "X", 0, "root"), *[("w", "X", 1, "dep")] * 110]
    assert scores(toy, toy.train([*toy.lesson, *odd, long]))["las"] > 0.9


def test_any_text_gets_trees(toy):
    parser = TaughtParser(toy.taught, toy.corpus)
    long = [(form, "_", "_", "_") for rows in toy.sentences * 2 for form, *_ in rows]
    unknown = [(form, "_", "_", "_") for form in ("Zibo", "語", "42")]
    parse = parser.parse(toy.shards([unknown, long, unknown[:1], unknown * 80])[0])
    assert np.diff(parse.bounds).tolist() == [3, len(long), 1, 240]
    assert parse.tags.names[int(parse.tags.ids[0])] == "NOUN"
    assert_trees(parse)
    assert not len(parser.parse(tokenize([""], toy.corpus.tokenizer)).heads)


def test_a_tiny_corpus_and_one_sentence(toy, learn, workers):
    corpus = corpus_of(learn([["a", "b", "c"], ["b", "c", "a"]] * 5, dim=2, min_count=1))
    profiles = learn_profiles(corpus, None, workers)
    examples = Examples.of(corpus, toy.shards([[("a", "X", 2, "dep"), ("z", "X", 0, "_")]]))
    taught = train(examples, corpus, profiles, workers)
    assert_trees(TaughtParser(taught, corpus).parse(toy.shards(toy.held)[0]))
    assert cross_validate(examples, corpus, profiles, workers) == []
    assert len(pick_sentences(corpus, profiles, 9, workers, taught=taught, examples=examples)) == 2


@pytest.mark.parametrize("columns", [(), (HEAD, RELATION)], ids=["trees", "tags"])
def test_the_stored_annotation_is_what_parsing_gives(toy, tmp_path, workers, columns):
    taught, corpus = toy.train(blanked(toy.lesson, *columns)) if columns else toy.taught, toy.corpus
    writer = PartWriter(tmp_path / "taught", 1, {})
    fields = write_record(taught, writer) | write_record(
        annotate_corpus(taught, corpus, workers), writer
    )
    part = writer.finish(fields=fields)
    parser = TaughtParser(read_record(Taught, part), corpus, read_record(Annotation, part))
    sentences = Subcorpus.of_units(corpus.sentences, np.arange(260, 300))
    stored = parser.parse_corpus(sentences)
    for fresh in (parser.parse_sentences(sentences), parser.parse(toy.shards(toy.held)[0])):
        for field in ("types", "bounds", "heads"):
            np.testing.assert_array_equal(getattr(stored, field), getattr(fresh, field))
        np.testing.assert_array_equal(parser.layers["tag"].of(sentences).ids, fresh.tags.ids)
    assert list(parser.layers) == (["tag"] if columns else ["tag", "relation"])
    assert ("amod" in links_of(stored, corpus.vocabulary).names) == (not columns)


def test_the_seed_decides_and_the_threads_do_not(toy, monkeypatch):
    monkeypatch.setattr(annotating, "_SHARD_TOKENS", 500)
    examples, found = toy.examples(toy.lesson[:4]), []
    for threads, seed in ((1, 0), (3, 0), (1, 1)):
        with start_workers(threads) as workers:
            profiles = learn_profiles(toy.corpus, None, workers)
            taught = train(examples, toy.corpus, profiles, workers, seed)
            arrays = *annotate_corpus(taught, toy.corpus, workers), taught.network.projection
            found.append([array.tobytes() for array in arrays])
    assert found[0] == found[1] != found[2]


@pytest.mark.slow
def test_cross_validation_scores_only_what_was_held_out(toy, workers):
    given = toy.corpus, toy.profiles, workers
    report = cross_validate(toy.examples(toy.lesson[:12]), *given)
    assert [row.measure for row in report] == ["upos", "uas", "las"]
    assert all(row.value > row.baseline > 0.1 for row in report)
    assert {row.count for row in report} == {sum(map(len, toy.lesson[:12]))}
    own_tags = [
        [(row[0], f"T{n}", "_", "_") for row in rows] for n, rows in enumerate(toy.lesson[:4])
    ]
    assert [row[:3] for row in cross_validate(toy.examples(own_tags), *given)] == [("upos", 0, 0)]


def test_picked_sentences_are_new_and_cover_more_words(toy, workers):
    def words(numbers):
        return {row[0] for number in numbers for row in toy.sentences[number]}

    given = toy.corpus, toy.profiles
    assert len(words(pick_sentences(*given, 8, workers))) > len(words(range(8)))
    examples = toy.examples(toy.lesson)
    rest = pick_sentences(*given, 999, workers, taught=toy.taught, examples=examples)
    texts = [tuple(row[0] for row in rows) for rows in toy.sentences]
    assert sorted(texts[number] for number in rest) == sorted(set(texts) - set(texts[:24]))
    assert not len(pick_sentences(*given, 0, workers))


def test_serving_a_stored_annotation_needs_no_numba():
    script = """
        import sys
        import wordstitch.syntax.taught.examples, wordstitch.syntax.taught.parser
        assert "numba" not in sys.modules
    """
    assert run_script(script).returncode == 0
