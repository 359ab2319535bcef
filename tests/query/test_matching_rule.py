"""Which spans count as matches: against brute force, against CQP's definition, and by example."""

import random
import re
from itertools import combinations

import pytest
from query.query_support import CASES_DIRECTORY, drop_nested_spans, list_matches
from support import corpus_of, topical_documents

import wordstitch
from wordstitch import OptionError
from wordstitch.query.search import search

# A token is one letter, so a sentence is a string and `re` tells which spans a query accepts.
TOKEN_REGEXES = {'"a"': "a", '"b"': "b", "'c'": "c", '[word="a|b"]': "[ab]", '[word!="c"]': "[^c]"}
TOKEN_REGEXES["[]"] = "."
VARIABLE_QUANTIFIERS = ["?", "*", "+", "{1,3}", "{0,2}"]


@pytest.fixture(scope="module")
def sentences():
    rng = random.Random(0)
    return ["".join(rng.choices("aabbcd", k=rng.randint(1, 11))) for _ in range(40)]


@pytest.fixture(scope="module")
def letter_corpus(sentences):
    return corpus_of(wordstitch.learn(list(map(list, sentences)), parts="vectors", dim=2))


def generate_elements(rng):
    quantifiers = ["", "", "", "", "{2}", *VARIABLE_QUANTIFIERS]
    return [
        (rng.choice(list(TOKEN_REGEXES)), rng.choice(quantifiers)) for _ in range(rng.randint(1, 4))
    ]


def has_gap(elements):
    def is_required(quantifier):
        return quantifier not in ("?", "*", "{0,2}")

    return any(
        quantifier in VARIABLE_QUANTIFIERS
        and (
            token == "[]"
            or ("!=" in token and any(is_required(later) for _, later in elements[index + 1 :]))
        )
        for index, (token, quantifier) in enumerate(elements)
    )


def format_query(elements):
    return " ".join(token + quantifier for token, quantifier in elements)


def format_regex(elements):
    return "".join(TOKEN_REGEXES[token] + quantifier for token, quantifier in elements)


def list_accepted_spans(sentences, regex):
    """In `regex`, ^ and $ are the sentence's boundaries."""
    spans, offset = [], 0
    for sentence in sentences:
        for start, stop in combinations(range(len(sentence) + 1), 2):
            if re.fullmatch(f".{{{start}}}(?:{regex}).{{{len(sentence) - stop}}}", sentence):
                spans.append((offset + start, offset + stop))
        offset += len(sentence)
    return spans


def apply_rule(spans, select_stop):
    starts = sorted({start for start, _ in spans})
    return drop_nested_spans(
        [(start, select_stop(stop for other, stop in spans if other == start)) for start in starts]
    )


def apply_cqp_standard_strategy(spans):
    """Each start ends as early as it can, and each end keeps its earliest start."""
    earliest_starts = {}
    for start, stop in spans:
        if not any(other == start and other_stop < stop for other, other_stop in spans):
            earliest_starts.setdefault(stop, start)
    return drop_nested_spans(sorted((start, stop) for stop, start in earliest_starts.items()))


def search_spans(corpus, query):
    matches = search(corpus, query)
    return list(zip(matches.starts.tolist(), matches.stops.tolist(), strict=True))


@pytest.mark.slow
def test_search_equals_brute_force_rule(letter_corpus, sentences):
    rng, nonempty_count = random.Random(1), 0
    prefixes = [("", "")] * 3 + [("<s> ", "^"), ('(<s> | "d") ', "(?:^|d)")]
    suffixes = [("", "")] * 3 + [(" </s>", "$")]
    for _ in range(300):
        branches = [generate_elements(rng) for _ in range(rng.choice([1, 1, 2]))]
        (prefix, prefix_regex), (suffix, suffix_regex) = rng.choice(prefixes), rng.choice(suffixes)
        query = " | ".join(prefix + format_query(branch) + suffix for branch in branches)
        regex = "|".join(prefix_regex + format_regex(branch) + suffix_regex for branch in branches)
        select_stop = min if any(map(has_gap, branches)) else max
        expected = apply_rule(list_accepted_spans(sentences, regex), select_stop)
        assert search_spans(letter_corpus, query) == expected, query
        nonempty_count += bool(expected)
    assert nonempty_count > 250


@pytest.mark.slow
def test_search_equals_cqp_without_final_repetition(letter_corpus, sentences):
    """Except where a repetition that is no gap can also match the final token."""
    rng, compared_count = random.Random(2), 0
    for _ in range(300):
        elements, final_token = generate_elements(rng), rng.choice(['"a"', '"b"', "'c'", '"d"'])
        regex = format_regex(elements) + final_token[1]
        elements.append((final_token, ""))
        is_fixed = not any(quantifier in VARIABLE_QUANTIFIERS for _, quantifier in elements)
        can_overrun = any(
            re.fullmatch(TOKEN_REGEXES[token], final_token[1]) for token, _ in elements[:-1]
        )
        if has_gap(elements) or is_fixed or not can_overrun:
            expected = apply_cqp_standard_strategy(list_accepted_spans(sentences, regex))
            assert search_spans(letter_corpus, format_query(elements)) == expected, elements
            compared_count += 1
    assert compared_count > 150


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file_name", "query", "expected"),
    [
        (
            "cql.vrt",
            '[tag="DT"]? [tag="JJ"]* [tag="NN"]',
            ["The big old grey ferry", "the bill", "a well-known café", "war", "car", "park"],
        ),
        ("cql.vrt", '"her" [tag="NN"]* [tag="NN"]', ["her car park"]),
        ("cql.vrt", '[tag="NP"]+', ["New York City", "Bill", "US", "Straße"]),
        ("cql.vrt", "<s> []", ["The", "Bill", "Is", "She"]),
        ("cql.vrt", '[tag="NN"] ("\\." | </s>) within s', ["park ."]),
        ("cql.vrt", '[word="\\W"] </s> within <s/>;', [".", ".", "?", "."]),
        ("repetition.txt", '"the" [word="big|old|red"]{1,3}', ["The big old red"]),
        (
            "repetition.txt",
            '"the" [word!="rang"]+ </s>',
            ["The big old red boat left.", "the harbour bell."],
        ),
        ("repetition.txt", '"the" [word!="bell"]* "harbour"', ["The harbour", "the harbour"]),
        (
            "repetition.txt",
            "harbour|the harbour|harbour bell",
            ["The harbour", "the harbour", "harbour bell"],
        ),
        ("repetition.txt", "green * *|* * came", ["green boat came"]),
        (
            "repetition.txt",
            ['"the" []* "boat"', "big old", "left"],
            ["The big old red boat", "left"],
        ),
    ],
)
def test_search_returns_each_phrase_once(learn, file_name, query, expected):
    assert list_matches(learn(CASES_DIRECTORY / file_name, dim=2), query) == expected


def test_list_file_prefers_longer_entry(learn, run):
    model = learn(CASES_DIRECTORY / "nested-phrases.txt", dim=2)
    query = f"@{CASES_DIRECTORY / 'nested-phrases.list'}"
    rows = run("lines", model.path, query, "--format", "json").json()
    assert [row["word"] for row in rows] == ["Harbour Board of Kent", "Harbour Board", "Kent"]
    rows = run("words", model.path, query, "--format", "json").json()
    assert [row["count"] for row in rows] == [1, 1, 1]


@pytest.mark.parametrize("query", ['"a" </s> <s> "b"', '"a" <s> "b"', '"a" </s> "b"?'])
def test_boundary_between_tokens_is_refused(letter_corpus, query):
    with pytest.raises(OptionError, match="across a sentence boundary is not supported"):
        search(letter_corpus, query)


@pytest.mark.slow
def test_class_query_tags_sentences_outside_grammar_sample():
    documents = topical_documents(400)
    model = wordstitch.learn(documents, parts="grammar", dim=8, sample=12_000)
    assert len(model._grammar.sample) < len(corpus_of(model).tokens)
    parsed = model.parse([document["text"] for document in documents])
    for name, expected in parsed["class"].value_counts().iter_rows():
        assert model.count(f'[class="{name}"]') == expected
