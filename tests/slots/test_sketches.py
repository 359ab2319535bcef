import math
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from release.samples import STORED
from scipy.stats import norm, t
from support import assert_same_arrays, corpus_of, topical_documents

import wordstitch
from wordstitch.corpus.subcorpus import sample_sentences
from wordstitch.errors import ModelError, WordstitchWarning
from wordstitch.slots.contrast import conservative_log_ratios
from wordstitch.syntax.dependencies import dependency_links
from wordstitch.syntax.parse import GivenParser


def triples(model):
    corpus = corpus_of(model)
    links = dependency_links(
        GivenParser(corpus).parse_corpus(sample_sentences(corpus.sentences, 99, 0)),
        corpus.vocabulary,
    )
    words = corpus.vocabulary.words.gather(corpus.tokens)
    rows = zip(links.owners, links.relations, links.partners, strict=True)
    return {f"{words[int(a)]} {links.names[r]} {words[int(b)]}" for a, r, b in rows}


@pytest.mark.parametrize(
    ("heads", "labels"),
    [
        ([3, 3, 0, 6, 6, 3, 3], "nsubj:pass aux:pass root case nmod:poss obl:agent punct"),
        ([3, 3, 0, 3, 6, 4, 3], "nsubjpass auxpass ROOT agent poss pobj punct"),
    ],
)
def test_both_label_sets_give_the_same_links(learn, sentence_file, heads, labels):
    found = triples(learn(sentence_file("He was bitten by her dog .", heads, labels)))
    down = ["bitten nsubjpass he", "bitten auxpass was", "bitten pp:by dog"]
    down += ["dog poss her", "dog pp by"]
    assert found == {*down, *("{2} {1}-of {0}".format(*link.split()) for link in down)}


@pytest.mark.parametrize(
    ("heads", "labels"),
    [([0, 4, 4, 1], "root case case obl"), ([0, 1, 2, 3], "ROOT prep prep pobj")],
)
def test_the_nearer_of_two_prepositions_names_the_phrase(learn, sentence_file, heads, labels):
    assert "ran pp:of town" in triples(learn(sentence_file("ran out of town", heads, labels)))


def test_label_set_and_threads_do_not_change_the_model(parsed_model, treebanks, learn_slots):
    other = learn_slots(treebanks["spacy"], min_count=3, threads=1)
    ignored = ("text", "block_bytes", "block_tokens", "heads", "relations")
    assert_same_arrays(parsed_model, other, ignored)


def test_a_sketch_has_counts_and_log_dice(parsed_model, treebanks, run):
    rows = run("sketch", parsed_model.path, "Goat", "--format", "json").json()
    counts = dict(parsed_model.words()["word", "count"].rows())
    goats = treebanks["ud"].read_text().count("\tgoat\tgoat")
    assert [(row["relation"], row["word"], row["count"]) for row in rows] == [
        ("det", "the", goats),
        ("nsubj-of", "eats", goats),
    ]
    assert rows[1]["score"] == pytest.approx(14 + math.log2(2 * goats / (goats + counts["eats"])))


def test_a_word_too_rare_for_a_vector_has_a_sketch(parsed_model):
    assert parsed_model.sketch("heron")["word"].to_list() == ["the", "eats"]


def test_rows_are_shared_among_relations(parsed_model):
    assert parsed_model.sketch("eats", top=3)["relation"].n_unique() == 3
    assert parsed_model.sketch("eats", per_relation=2)["relation"].unique_counts().max() == 2
    assert len(parsed_model.sketch("eats", top=0)) == 5 + 3 + 2


def test_two_words_side_by_side(parsed_model):
    rows = parsed_model.sketch("eats", "chews", top=0).filter(pl.col("relation") == "nsubj")
    assert rows.select("word", "other_count", "other_score").row(0) == ("goat", 0, None)
    alone = parsed_model.sketch("chews").filter(pl.col("relation") == "nsubj")
    assert rows["other_count"].sum() == alone["count"].sum()


@pytest.fixture(scope="module")
def raw_model():
    return wordstitch.learn(topical_documents(300), dim=12, sample=12_000)


@pytest.mark.slow
def test_each_row_leads_to_its_lines(parsed_model, raw_model, run):
    for model in (parsed_model, raw_model):
        rows = model.sketch("hay", top=0)
        assert len(rows)
        for relation, word, count, *_ in rows.iter_rows():
            lines = model.lines("hay", relation=relation, collocate=word, top=0)
            assert len(lines) == count
            assert all(
                word in (left + right).lower() for left, right in lines["left", "right"].rows()
            )
    options = "--relation", "obj", "--collocate", "hay", "--top", 2, "--format", "json"
    lines = run("lines", parsed_model.path, "eats", *options).json()
    assert [line["right"][:8] for line in lines] == [" the hay"] * 2


def test_without_a_parser_the_grammar_supplies_the_contexts(raw_model):
    assert "learned grammar, on a sample" in raw_model.info()["slots"]["summary"]
    relation, word = raw_model.sketch("eats").filter(pl.col("word") != "the").row(0)[:2]
    assert relation.partition(":")[2] in raw_model.classes(top=0)["class"]
    assert "eats" in raw_model.fill([f"{relation}={word}"], top=5).filter("attested")["word"]
    assert set(raw_model.fill("The cow ___ the hay.", top=2)["word"]) == {"eats", "chews"}


def test_the_syntactic_space(parsed_model, run):
    options = "--space", "syntactic", "--top", 3, "--format", "json"
    rows = run("similar", parsed_model.path, "ship", *options).json()
    assert {row["word"] for row in rows} == {"barge", "ferry", "sloop"}


def test_lemmas(treebanks, learn_slots):
    model = learn_slots(treebanks["spacy"], lemmas=True)
    assert model.fill("nsubj=goat obj=oat")["word"][0] == "eat"


@pytest.mark.slow
def test_tiny_and_odd_corpora_still_learn(learn_slots, sentence_file):
    assert learn_slots(["a b"]).sketch("a")["word"].to_list() == ["b"]
    assert len(learn_slots(sentence_file("dogs bark", [2, 0], "nsubj root")).fill("nsubj=dogs"))
    with pytest.warns(WordstitchWarning, match="Skipping slots"):
        model = learn_slots(["a, b, c, a, d"])
    with pytest.raises(ModelError, match="has no slots"):
        model.sketch("a")


def test_a_sample_shorter_than_a_sentence(treebanks, learn_slots):
    assert learn_slots(treebanks["ud"], sample=4).sketch("the")["count"].to_list() == [1]


@pytest.mark.slow
def test_queries_load_no_kernels(parsed_model):
    code = (
        f"import sys, wordstitch; model = wordstitch.load({str(parsed_model.path)!r}); "
        "model.sketch('cow'); model.fill('nsubj=cow'); model.lines('cow', relation='det'); "
        "assert not {'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
@pytest.mark.parametrize(("parts", "rest"), [("slots", "adjacent"), ("grammar,slots", "learned")])
def test_text_without_a_parse_is_linked_too(treebanks, learn_slots, parts, rest):
    raw = [row["text"].replace("cow", "zebu") for row in topical_documents(150)]
    model = learn_slots([treebanks["ud"], *raw], parts=parts)
    summary = model.info()["slots"]["summary"]
    assert re.search(rf"dependencies \(40.0% of the text\) and (the )?{rest}", summary)
    for word, kinds in (("zebu", "left|right"), ("cow", "det|nsubj"), ("eats", "")):
        rows = model.sketch(word, top=0)
        assert len(rows) and rows["relation"].str.contains(f"^({kinds})").all()
        for relation, other, count, *_ in rows.iter_rows():
            assert model.count(word, relation=relation, collocate=other) == count


@pytest.mark.slow
def test_lines_follow_the_stored_sample_whatever_numpy_would_draw(
    treebanks, learn_slots, monkeypatch
):
    models = [learn_slots(treebanks["ud"], sample=2000)]
    models.append(wordstitch.load(STORED / "format-1-numbers/sampled"))
    monkeypatch.setattr(np.random, "default_rng", lambda _: np.random.RandomState(1))
    for model in models:
        for relation, other, count, *_ in model.sketch("cow").iter_rows():
            assert model.count("cow", relation=relation, collocate=other) == count


@pytest.mark.slow
@pytest.mark.parametrize("query", ["the cow|the goat", "c*", '[word="the"] []', "hay"])
def test_each_count_of_any_query_leads_to_its_lines(parsed_model, raw_model, query):
    for model, where in ((parsed_model, "id=d1*"), (raw_model, None)):
        rows = model.sketch(query, where=where)
        assert len(rows)
        for relation, word, count in rows["relation", "word", "count"].rows():
            assert model.count(query, relation=relation, collocate=word, where=where) == count


def test_a_subcorpus_of_everything_has_the_stored_sketch(parsed_model):
    assert parsed_model.sketch("hay", where="id=*", top=0).equals(parsed_model.sketch("hay", top=0))


def test_a_phrase_has_only_the_links_that_leave_it(parsed_model):
    assert set(parsed_model.sketch("the cow")["word"]) == {"eats", "chews"}


def test_a_contrast_puts_the_sure_differences_first(parsed_model, run):
    rows = parsed_model.sketch("cow", "goat", contrast=True)
    assert rows["word", "other_count"].row(0) == ("chews", 0)
    assert rows["difference"][0] > 0
    assert rows.filter(word="the")["difference"].to_list() == [0]
    flags = "--by", "id", "--groups", "d0,d1", "--format", "json", "--top", 0
    outcome = run("sketch", parsed_model.path, "the", *flags)
    assert "count is in d0, and other_count in d1" in outcome.err
    for row in outcome.json():
        link = {"relation": row["relation"], "collocate": row["word"], "by": "id"}
        counts = [parsed_model.count("the", groups=group, **link) for group in ("d0", "d1")]
        assert counts == [row["count"], row["other_count"]]


def test_a_habit_of_one_text_is_no_contrast():
    units = np.append(np.zeros(40, int), np.arange(40) % 20)
    cells, sizes = np.repeat([0, 1], 40), np.full((2, 20), 100)
    one_text, all_texts = conservative_log_ratios([cells, cells[:0]], [units, units[:0]], sizes, 2)
    # One of two tests is significant, so the level is .025. Student's t discounts the count.
    bound = 0.0125 ** ((t.ppf(0.975, 19) / norm.ppf(0.975)) ** 2 / 40)
    assert (one_text, all_texts) == (0, pytest.approx(np.log2(bound / (1 - bound))))


def test_conservative_log_ratios_control_false_discovery_rate():
    rng, runs_with_discovery = np.random.default_rng(0), 0
    sizes = np.kron(np.eye(2, dtype=int), np.full(15, 100))
    for _ in range(20):
        counts = rng.poisson(3 * rng.gamma(2, 0.5, (2, 1000, 15)))
        cells = [np.repeat(np.arange(1000), side.sum(axis=1)) for side in counts]
        units = [np.tile(np.arange(15), 1000).repeat(counts[n].ravel()) + 15 * n for n in (0, 1)]
        runs_with_discovery += conservative_log_ratios(cells, units, sizes, 1000).any()
    assert runs_with_discovery <= 3


def test_printed_contrast_has_only_significant_rows(parsed_model, run):
    rows = parsed_model.sketch("cow", "goat", contrast=True)
    outcome = run("sketch", parsed_model.path, "cow", "goat", "--contrast")
    assert len(outcome.out.splitlines()) - 1 == (rows["difference"] != 0).sum() < len(rows)
    assert outcome.err.count("Sampling unit: document.") == 1


def test_contrast_of_too_few_units_is_untested(parsed_model, run):
    rows = parsed_model.sketch("the", by="id", groups="d0,d1")
    assert rows["difference"].null_count() == len(rows) > 0
    outcome = run("sketch", parsed_model.path, "the", "--by", "id", "--groups", "d0,d1")
    assert outcome.out.startswith("Nothing was tested.")


def test_cql_finds_the_classes_of_the_grammar(raw_model):
    corpus, grammar = raw_model._corpus, raw_model._grammar
    is_cow = grammar.tokens == corpus.type_id("cow")
    number = grammar.classes[is_cow][0]
    places = np.flatnonzero(is_cow & (grammar.classes == number))
    positions = raw_model.lines(f'[word="cow" & class="C{number}"]', top=0)["position"].to_numpy()
    in_sample = positions[grammar.sample.locate(positions) >= 0]
    assert in_sample.tolist() == grammar.sample.positions[places].tolist()
    assert len(positions) > len(in_sample)


def test_a_printed_sketch_gives_each_heading_once(run):
    lines = run("sketch", STORED / "format-1" / "model", "cow", "--top", 0).out.splitlines()
    header, width = lines[0].split(), lines[0].index("word")
    headings = [line[:width].strip() for line in lines[1:] if line[0] != " "]
    assert header == ["label", "word", "count", "score", "relation"]
    assert len(set(headings)) == len(headings) < len(lines) - 1
    assert all(heading.startswith(("before it: ", "after it: ")) for heading in headings)
