"""A planted grammar, learned and queried as a user would."""

import random
import re
import shutil
import subprocess
from itertools import chain

import numpy as np
import polars as pl
import pytest
from support import assert_same_arrays

import wordstitch
from wordstitch.counts.pairs import count_keys
from wordstitch.evaluation.treebank import many_to_one
from wordstitch.grammar.options import SPACES
from wordstitch.grammar.sentences import Sentences
from wordstitch.grammar.spaces import contexts
from wordstitch.text.tokens import tokenize

STEMS = [a + b + c for a in "bdgklmn" for b in "aeiou" for c in "fptz"]
AMBIGUOUS = ["saw", "duck"]
WORDS = {
    "DET": ["the", "a", "this"],
    "ADP": ["in", "near", "with"],
    "ADJ": [stem + "ish" for stem in STEMS[:50]],
    "NOUN": [stem + "on" for stem in STEMS] + AMBIGUOUS * 3,
    "VERB": [stem + "ed" for stem in STEMS[:100]] + AMBIGUOUS * 2,
}
SETTINGS = {"parts": "vectors,grammar", "dim": 10}


def planted(count, seed):
    """Sentences as lists of (word, tag, id of the head)."""
    rng = random.Random(seed)

    def phrase(opening=()):
        return [*opening, "DET", *["ADJ"] * (rng.random() < 0.4), "NOUN"]

    for _ in range(count):
        tags = [*phrase(), "VERB"]
        tags += phrase() * (rng.random() < 0.7) + phrase(["ADP"]) * (rng.random() < 0.4)
        verb = tags.index("VERB") + 1
        heads = [
            {"VERB": 0, "NOUN": verb}.get(tag)
            if tag in ("VERB", "NOUN")
            else tags.index("NOUN", at) + 1
            for at, tag in enumerate(tags)
        ]
        words = [rng.choice(WORDS[tag]) for tag in tags]
        yield [*zip(words, tags, heads, strict=True), (".", "PUNCT", verb)]


def forms(sentences):
    return [[word for word, _, _ in sentence] for sentence in sentences]


CORPUS, HELD_OUT = forms(planted(2500, 0)), list(planted(100, 1))


@pytest.fixture(scope="module")
def model():
    return wordstitch.learn(CORPUS, threads=2, **SETTINGS)


@pytest.fixture(scope="module")
def grammar(model):
    return model._grammar


@pytest.mark.slow
def test_the_planted_classes_are_recovered_and_ambiguous_uses_told_apart(model):
    sentences = list(planted(1500, 2))
    gold = pl.Series([tag for sentence in sentences for _, tag, _ in sentence])
    rows = model.parse(forms(sentences)).with_columns(tag=gold)
    assert model.info()["grammar"]["classes"] <= 12
    assert many_to_one(*(rows[name].rank("dense").to_numpy() for name in ("class", "tag"))) > 0.99
    for word in AMBIGUOUS:
        uses = rows.filter(pl.col("form") == word)
        found, tags = (uses[name].rank("dense").to_numpy() for name in ("class", "tag"))
        assert len(set(found)) == 2 and many_to_one(found, tags) >= 0.85
        assert model.classes(word)["share"].to_list() == pytest.approx([0.7, 0.3], abs=0.12)
    assert len(model.classes("bafon")) == 1


def test_counts_are_conserved_and_connectors_name_real_classes(model, grammar):
    vocabulary = grammar.corpus.vocabulary
    assert (
        np.bincount(grammar.members["type"], grammar.members["count"]) == vocabulary.counts
    ).all()
    links = int((grammar.is_word & (grammar.heads != 0)).sum())
    text = Sentences(grammar.tokens, grammar.tokens, grammar.is_word, grammar.sample.bounds)
    for space in ("cross", "stitched"):
        found = [*contexts(space, text, grammar.heads, grammar.classes)]
        assert sum(len(keys) for _, keys in found[-2:]) == 2 * links
        for (at, keys), subspace in zip(found, grammar.spaces.subspaces(space), strict=True):
            table = count_keys(text.ids[at], keys, len(vocabulary))
            assert (subspace.products(9) == table @ table[[9]].toarray()[0]).all()
    coarser = None
    for level in range(1, len(grammar.levels) + 1):
        rows = model.classes(level=level, top=0)
        assert rows["count"].sum() == vocabulary.counts.sum()
        named = re.findall(r"(\S+?)\(", " ".join(chain(*rows["frames"])))
        assert named and set(named) <= set(rows["class"])
        if coarser is not None:
            assert dict(rows.group_by("parent").agg(pl.sum("count")).rows()) == coarser
        coarser = dict(rows.select("class", "count").rows())


def test_unseen_words_are_placed_by_spelling_and_context(model):
    new = model.parse([["the", "zorbish", "zorbon", "zorbed", "."]])
    known = model.parse([["the", "bafish", "bafon", "bafed", "."]])
    assert new["class"].equals(known["class"])
    assert "-on" in "".join(model.classes("bafon")["affixes"][0])


def test_the_planted_trees_are_recovered_with_the_verb_at_the_root(model):
    tags, heads = np.array([row[1:] for sentence in HELD_OUT for row in sentence]).T
    is_right = model.parse(forms(HELD_OUT))["head"].to_numpy() == heads.astype(int)
    assert is_right[tags != "PUNCT"].mean() > 0.9
    assert is_right[tags == "VERB"].mean() > 0.9


def test_the_stored_links_are_those_of_parse(model, grammar):
    rows = model.parse(CORPUS)
    offsets = np.where(rows["head"] == 0, 0, rows["head"] - rows["id"])
    assert (offsets == grammar.heads).all()


def test_no_round_raises_the_cost(model):
    costs = [one["bits_per_word"] for one in model.info()["grammar"]["rounds"]]
    assert len(costs) > 1 and costs == sorted(costs, reverse=True)


def test_the_stitched_space_is_stored_and_its_counts_stay_reachable(model, grammar):
    fresh = wordstitch.load(model.path)
    dense = fresh.similar("bafon", space="stitched", top=5)
    assert "spaces" not in vars(fresh._grammar)  # Nothing was counted.
    assert set(dense["word"]) <= set(WORDS["NOUN"])
    assert grammar.stitched.vectors.shape == model.vectors.shape
    raw = model.similar("bafon", space="stitched-counts", top=5)
    assert not raw.equals(dense)
    for metric in ("mean-cosine", "mi"):
        both = (
            model.similar("the", space=s, metric=metric) for s in ("stitched", "stitched-counts")
        )
        assert pl.DataFrame.equals(*both)


@pytest.mark.slow
def test_a_word_that_always_stands_alone_has_no_stitched_vector():
    model = wordstitch.learn(CORPUS[:1500] + [["amen", "."]] * 9, **SETTINGS)
    with pytest.raises(wordstitch.WordstitchError, match="linked to no other word"):
        model.similar("amen", space="stitched")


@pytest.mark.slow
def test_lessons_guide_the_classes_and_links_when_the_model_is_learned_again(
    model, write, tmp_path
):
    def preposition_heads(sentence):
        """As in Link Grammar: the verb has the preposition, which has the noun."""
        heads = [head for _, _, head in sentence]
        for at, (_, tag, noun) in enumerate(sentence):
            if tag == "ADP":
                heads[at], heads[noun - 1] = heads[noun - 1], at + 1
        return heads

    line = "{}\t{}\t_\t{}\t_\t_\t{}\tdep\t_\t_\n".format
    names = {"DET": "MODIFIER", "ADJ": "MODIFIER"}
    lesson = "\n".join(
        "".join(
            line(n, word, names.get(tag, tag), head)
            for n, ((word, tag, _), head) in enumerate(zip(s, preposition_heads(s), strict=True), 1)
        )
        for s in planted(60, 3)
    )
    model.teach(write("lesson.conllu", lesson), output=tmp_path / "taught")
    wanted = np.array([head for sentence in HELD_OUT for head in preposition_heads(sentence)])
    is_asked = np.array([tag == "ADP" for sentence in HELD_OUT for _, tag, _ in sentence])
    tokens, found = tokenize([" ".join(s) for s in forms(HELD_OUT)], model._corpus.tokenizer), []
    for source in (model.path, tmp_path / "taught"):
        again = wordstitch.learn(source, classes=5, **SETTINGS)
        offsets = again._parser.parse(tokens).heads
        places = np.concatenate([np.arange(1, len(sentence) + 1) for sentence in HELD_OUT])
        is_joined = again.classes("the")["class"][0] == again.classes("bafish")["class"][0]
        found.append((is_joined, (places + offsets == wanted)[is_asked].mean() > 0.9))
    assert found == [(False, False), (True, True)]


def test_every_sentence_gets_one_tree(model):
    sentences = [["!", "?"], ["saw"], ["(", "a", ",", "duck"], ["the", "duck", ","] * 700]
    rows = model.parse(sentences)
    assert rows["cost"].is_finite().all()
    for sentence, parsed in zip(sentences, rows.partition_by("sentence"), strict=True):
        heads = np.array([0, *parsed["head"]])
        assert parsed["form"].to_list() == sentence and (heads[1:] == 0).sum() == 1
        for _ in range(12):
            heads = heads[heads]
        assert not heads.any()


@pytest.mark.parametrize("membership", ["likelihood", "cosine", "cross"])
def test_grammatical_sentences_cost_less(model, membership):
    real = forms(HELD_OUT)
    costs = [
        model.parse(text, membership=membership).filter(pl.col("id") == 1)["cost"]
        for text in (real, [words[::-1] for words in real])
    ]
    assert (costs[0] < costs[1]).mean() > 0.95


def test_parse_prints_conllu_that_reads_back(model, run, write):
    out = run("parse", model.path, write("new.txt", "The duck saw [unk]. A bafon bafed.")).out
    assert out.count("# cost = ") == 2 and "# text = The duck saw [unk].\n" in out
    assert re.search(r"^1\tA\t_\tX\t_\t_\t2\tdep\t_\tClass=C\d+\|Sense=1$", out, re.MULTILINE)
    assert run("parse", model.path, write("again.conllu", out)).out == out
    assert run("parse", model.path, write("empty.txt", "")).status == 2


def test_evaluate_scores_a_treebank_beside_baselines(model, write):
    text = "\n".join(
        "".join(f"{n}\t{w}\t_\t{tag}\t_\t_\t{h}\tdep\t_\t_\n" for n, (w, tag, h) in enumerate(s, 1))
        for s in HELD_OUT
    )
    rows = model.evaluate(write("gold.conllu", text))
    scores = {
        measure: pair for measure, *pair in rows.select("measure", "value", "baseline").rows()
    }
    for measure in ("many-to-one", "v-measure", "undirected-attachment"):
        assert scores[measure][0] > scores[measure][1]


@pytest.mark.parametrize("space", SPACES)
def test_neighbours_share_their_class(model, space):
    # A determiner and an adjective have the same disjunct: one link to a noun on the right.
    alike = {"a", "this", *(WORDS["ADJ"] if space == "disjunct" else [])}
    for metric in ("cosine", "mean-cosine", "mi"):
        found = model.similar("the", space=space, metric=metric, top=2)["word"]
        assert len(found) == 2 and set(found) <= alike


def test_brown_paths_are_a_prefix_code(model, tmp_path):
    model.export("brown", tmp_path / "paths")
    rows = [line.split("\t") for line in (tmp_path / "paths").read_text().splitlines()]
    paths = {path for path, _, _ in rows}
    assert len(paths) == model.info()["grammar"]["classes"]
    assert not any(a != b and a.startswith(b) for a in paths for b in paths)
    assert sum(int(count) for _, _, count in rows) == model.info()["tokens"]


@pytest.mark.skipif(not shutil.which("link-parser"), reason="needs Debian's link-grammar")
def test_link_parser_links_sentences_and_not_their_shuffles(model, tmp_path):
    def linked(sentences):
        text = "".join(" ".join(words).capitalize() + ".\n" for words in sentences)
        command = ["link-parser", tmp_path, "-graphics=0", "-null=0"]
        done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=60)
        assert done.returncode == 0 and "Error" not in done.stderr
        return len(re.findall(r"^Found \d+ linkage", done.stdout, re.MULTILINE))

    model.export("link-grammar", tmp_path)
    real, rng = [words[:-1] for words in forms(HELD_OUT)], random.Random(0)
    assert linked(real) >= 60
    assert 2 * linked([rng.sample(words, len(words)) for words in real]) <= linked(real)


@pytest.mark.slow
def test_the_same_grammar_on_one_thread(model):
    assert_same_arrays(model, wordstitch.learn(CORPUS, threads=1, **SETTINGS))


@pytest.mark.slow
def test_a_sample_a_rule_of_the_paper_and_an_overlong_sentence():
    options = {"merge": "cosine", "link_score": "mi", "classes": 6, "sample": 18_000}
    model = wordstitch.learn(CORPUS + [[*chain(*CORPUS[:15])]] * 20, **options, **SETTINGS)
    facts = model.info()["grammar"]
    assert 17_900 < facts["tokens"] <= 18_000 and "a sample of" in facts["summary"]
    assert facts["cut_sentences"] > 0 and facts["classes"] == 6
    assert set(model.classes("the")["words"][0][:3]) == set(WORDS["DET"])


@pytest.mark.parametrize(
    ("corpus", "message"),
    [(CORPUS[:100], "too small for a grammar"), ([["a", "b"]] * 6000, "too few sentences")],
)
def test_a_small_corpus_still_gets_vectors(corpus, message):
    with pytest.warns(wordstitch.WordstitchWarning, match=message):
        model = wordstitch.learn(corpus, **SETTINGS)
    assert "a" in model
    with pytest.raises(wordstitch.WordstitchError, match="no grammar"):
        model.classes()


def test_bad_options_are_named(model, run):
    assert "--level" in run("classes", model.path, "--level", 99).err
    assert "--space" in run("similar", model.path, "the", "--metric", "mi").err
    with pytest.raises(wordstitch.WordstitchError, match="--merge"):
        wordstitch.learn(CORPUS, alpha=0.5)
