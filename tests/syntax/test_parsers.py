"""What every `Parser` promises, and each of the three against a plain reading of its source."""

import random
from itertools import accumulate, pairwise

import numpy as np
import pytest

import wordstitch
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.grammar.parser import InducedParser
from wordstitch.model import new_text
from wordstitch.syntax.parse import AdjacentParser, GivenParser
from wordstitch.text.passage import NO_HEAD
from wordstitch.text.tokens import tokenize

TAGS = {"the": "DET", "a": "DET", "cow": "NOUN", "ship": "NOUN", "eats": "VERB", "hay": None}


def random_sentence(rng, is_parsed):
    """`form, tag, offset to the head, relation` for each token of a random tree."""
    words = rng.choices(list(TAGS), k=rng.randint(1, 7))
    if not is_parsed:
        return [(word, TAGS[word], NO_HEAD, None) for word in words]
    order = rng.sample(range(len(words)), len(words))
    heads = {at: rng.choice(order[:n]) - at if n else 0 for n, at in enumerate(order)}
    return [
        (word, TAGS[word], heads[at], rng.choice(["nsubj", "det"]) if heads[at] else "root")
        for at, word in enumerate(words)
    ]


TREEBANK = [random_sentence(random.Random(n), is_parsed=n % 5 > 0) for n in range(4000)]
CHOSEN = [0, 1, 2, *range(10, 3000, 61)]
SENTENCES = [TREEBANK[n] for n in CHOSEN]
ROWS = [row for sentence in SENTENCES for row in sentence]


def write_conllu(path, sentences):
    lines = []
    for sentence in sentences:
        for at, (form, tag, offset, relation) in enumerate(sentence, 1):
            head = "_" if offset == NO_HEAD else offset and at + offset
            lines.append(f"{at}\t{form}\t_\t{tag or '_'}\t_\t_\t{head}\t{relation or '_'}\t_\t_")
        lines.append("")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its grammar has seen only some of the sentences."""
    path = write_conllu(tmp_path_factory.mktemp("parsers") / "all.conllu", TREEBANK)
    return wordstitch.learn(path, parts="vectors,grammar", dim=3, classes=3, sample=10_500)


@pytest.fixture(scope="module")
def stored(model):
    return Subcorpus.of_units(model._corpus.sentences, np.array(CHOSEN))


@pytest.fixture(scope="module")
def fresh(model, tmp_path_factory):
    """The same sentences as new text."""
    path = write_conllu(tmp_path_factory.mktemp("parsers") / "new.conllu", SENTENCES)
    (tokens,) = new_text(model, path, {}).tokens()
    return tokens


@pytest.fixture(params=["given", "adjacent", "induced"])
def parser(request, model):
    if request.param == "induced":
        return InducedParser(model._grammar)
    return (GivenParser if request.param == "given" else AdjacentParser)(model._corpus)


def labels_of(layer):
    return [None if number < 0 else layer.names[number] for number in layer.ids.tolist()]


def is_tree(offsets):
    """One root, which every token reaches without leaving the sentence."""
    reached = {at for at, offset in enumerate(offsets) if offset == 0}
    roots = len(reached)
    for _ in offsets:
        reached |= {at for at, offset in enumerate(offsets) if at + offset in reached}
    return roots == 1 and len(reached) == len(offsets)


def test_a_parse_has_the_sentences_asked_for_each_a_tree_or_unparsed(parser, model, stored, fresh):
    for parse in (parser.parse_corpus(stored), parser.parse(fresh)):
        assert model._corpus.vocabulary.words.gather(parse.types).to_list() == [r[0] for r in ROWS]
        assert parse.bounds.tolist() == [0, *accumulate(map(len, SENTENCES))]
        heads = parse.heads.tolist()
        sentences = [heads[start:stop] for start, stop in pairwise(parse.bounds)]
        assert all(is_tree(offsets) or set(offsets) == {NO_HEAD} for offsets in sentences)
        assert parse.are_parsed().tolist() == [is_tree(offsets) for offsets in sentences]
        arcs = [(at, at + offset) for at, offset in enumerate(heads) if offset not in (0, NO_HEAD)]
        assert arcs
        assert list(zip(*parse.arcs(), strict=True)) == arcs


def test_a_word_that_the_corpus_lacks_has_no_type(parser, model):
    corpus = model._corpus
    parse = parser.parse(tokenize(["The heron eats"], corpus.tokenizer))
    assert parse.types.tolist() == [corpus.type_id("the"), -1, corpus.type_id("eats")]


def test_the_given_parser_repeats_the_treebank(model, stored, fresh):
    parser = GivenParser(model._corpus)
    for parse in (parser.parse_corpus(stored), parser.parse(fresh)):
        found = zip(labels_of(parse.tags), parse.heads, labels_of(parse.relations), strict=True)
        assert list(found) == [row[1:] for row in ROWS]


def test_the_given_parser_finds_nothing_in_raw_text(topical_model):
    corpus = topical_model._corpus
    parser, first = GivenParser(corpus), Subcorpus.of_units(corpus.sentences, np.arange(2))
    text = tokenize(["The cow eats. The ship loads."], corpus.tokenizer)
    for parse in (parser.parse_corpus(first), parser.parse(text)):
        assert parse.are_parsed().tolist() == [False, False]
        assert not parse.is_attached().any()


def test_the_adjacent_parser_hangs_each_token_from_the_next(model, stored, fresh):
    parser = AdjacentParser(model._corpus)
    expected = [offset for one in SENTENCES for offset in [1] * (len(one) - 1) + [0]]
    assert parser.parse_corpus(stored).heads.tolist() == expected
    assert parser.parse(fresh).heads.tolist() == expected


def test_the_induced_parser_repeats_what_the_grammar_stored_of_its_sample(model, stored):
    grammar = model._grammar
    analyses = zip(grammar.heads.tolist(), (grammar.names[c] for c in grammar.classes), strict=True)
    known = dict(zip(grammar.sample.positions.tolist(), analyses, strict=True))
    expected = [known.get(at, (NO_HEAD, None)) for at in stored.positions.tolist()]
    parse = InducedParser(grammar).parse_corpus(stored)
    assert list(zip(parse.heads.tolist(), labels_of(parse.tags), strict=True)) == expected
    assert set(parse.are_parsed()) == {False, True}


def test_the_induced_parser_analyses_a_sentence_alone_as_it_does_among_others(model, fresh):
    parser = InducedParser(model._grammar)
    together = parser.parse(fresh)
    assert together.are_parsed().all()
    for number, sentence in enumerate(SENTENCES[:10]):
        alone = parser.parse(
            tokenize([" ".join(row[0] for row in sentence)], model._corpus.tokenizer)
        )
        at = slice(*together.bounds[number : number + 2])
        assert alone.heads.tolist() == together.heads[at].tolist()
        assert labels_of(alone.tags) == labels_of(together.tags)[at]
        assert alone.costs[0] == pytest.approx(together.costs[number])
