"""Seeded random queries of every kind, against a scan that tries each start in turn."""

import fnmatch
import random
import re
from itertools import pairwise

import pytest
from query.query_support import drop_nested_spans

import wordstitch
from wordstitch import OptionError, UnknownWordError
from wordstitch.query import search as searching
from wordstitch.query.lists import read_queries
from wordstitch.query.search import search
from wordstitch.query.syntax import parse_query

WORDS = ["a", "an", "ant", "ants", "bee", "bees", "been", "cat", "été", "-", "?"]
LEMMAS = {"ants": "ant", "bees": "bee", "an": "a"}
ATTRIBUTES = ["word", "lemma", "tag", "relation"]


def random_sentences(rng):
    def token():
        word = rng.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)])[0]
        lemma = rng.choice(["be", "been"]) if word == "been" else LEMMAS.get(word, word)
        labels = rng.choice(["N", "N", "V", "ADJ"]), rng.choice(["obj", "nsubj"])
        return dict(zip(ATTRIBUTES, (word, lemma, *labels), strict=True))

    return [[token() for _ in range(rng.choice([1, 2, 5, 9, 14]))] for _ in range(60)]


@pytest.fixture(scope="module", params=[0, 1])
def annotated(request, tmp_path_factory):
    sentences = random_sentences(random.Random(request.param))
    path = tmp_path_factory.mktemp("search") / "text.conllu"
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences:
            for at, token in enumerate(sentence):
                word, lemma, tag, relation = token.values()
                print(at + 1, word, lemma, tag, "_", "_", at, relation, *"__", sep="\t", file=file)
            print(file=file)
    return wordstitch.learn(path, parts="vectors", dim=2), sentences, path


@pytest.fixture(params=["stored", "scanned"])
def searched(request, annotated, monkeypatch):
    model, sentences, _ = annotated
    monkeypatch.setattr(searching, "_SHARD_STARTS", 60)
    if request.param == "scanned":
        monkeypatch.setattr("wordstitch.corpus.index.POSITIONS", "absent")
        monkeypatch.setattr("wordstitch.corpus.index._SCANS_BEFORE_INDEXING", 10**9)
        monkeypatch.setattr("wordstitch.corpus.vocabulary._SCANS_BEFORE_SORTING", 10**9)
    return wordstitch.load(model.path)._corpus, sentences


# A pattern of the scan takes a sentence and some starts, and gives all the ends that it can reach.


def one_token(holds):
    return lambda tokens, ats: {at + 1 for at in ats if at < len(tokens) and holds(tokens[at])}


def in_turn(patterns):
    def ends(tokens, ats):
        for pattern in patterns:
            ats = pattern(tokens, ats)
        return ats

    return ends


def any_of(patterns):
    return lambda tokens, ats: set().union(*(pattern(tokens, ats) for pattern in patterns))


def repeated(pattern, least, most):
    return any_of([in_turn([pattern] * times) for times in range(least, most + 1)])


def scan(sentences, pattern, select_stop):
    spans, first = [], 0
    for tokens in sentences:
        for at in range(len(tokens)):
            if ends := pattern(tokens, {at}) - {at}:
                spans.append((first + at, first + select_stop(ends)))
        first += len(tokens)
    return drop_nested_spans(spans)


def random_condition(rng, depth=0):
    kind = rng.choice("ttttt&|!" if depth < 2 else "t")
    if kind == "!":
        text, holds = random_condition(rng, depth + 1)
        return f"!({text})", lambda token: not holds(token)
    if kind != "t":
        (left, first), (right, second) = (random_condition(rng, depth + 1) for _ in range(2))
        join = all if kind == "&" else any
        return f"({left} {kind} {right})", lambda token: join([first(token), second(token)])
    name = rng.choice(["word", *ATTRIBUTES])
    values = {"tag": ["N", "V", "ADJ", "[NV]", "X"], "relation": ["obj", ".*bj"]}.get(
        name, [*map(re.escape, WORDS), "an.*", "bees?", "an?ts?", ".*s", "cat|bee", "é.+", "yak"]
    )
    value, is_negated = rng.choice(values), rng.random() < 0.2
    text = f'{name}{"!=" if is_negated else "="}"{value}"'
    return text, lambda token: bool(re.fullmatch(value, token[name])) != is_negated


def random_cql(rng, depth=0):
    kind = rng.choice("sssc" if depth == 0 else "tttt_rrsc" if depth < 3 else "t")
    if kind == "_":
        return "[]", one_token(lambda token: True)
    if kind == "t":
        text, holds = random_condition(rng)
        return f"[{text}]", one_token(holds)
    if kind == "r":
        text, pattern = random_cql(rng, depth + 1)
        times = {"?": (0, 1), "*": (0, 14), "+": (1, 14), "{2}": (2, 2), "{1,3}": (1, 3)}
        mark, span = rng.choice([*times.items(), ("{0,2}", (0, 2)), ("{2,}", (2, 14))])
        if span[1] == 14 and re.search(r"[\])][*+{]", text):  # The scan would take too long.
            mark, span = "?", (0, 1)
        return f"({text}){mark}", repeated(pattern, *span)
    texts, patterns = zip(
        *(random_cql(rng, depth + 1) for _ in range(rng.randint(1, 3))), strict=False
    )
    if kind == "s":
        return " ".join(texts), in_turn(patterns)
    return "({})".format(" | ".join(texts)), any_of(patterns)


def random_plain(rng):
    def piece():
        text = rng.choice([*WORDS, "*", "an*", "*s", "b??", "*e*", "{ant}", "{be}", "ÉT*", "Cat"])
        if text[0] == "{":
            return text, one_token(lambda token: token["lemma"] == text[1:-1])
        glob = "[?]" if text == "?" else text.lower()
        return text, one_token(lambda token: fnmatch.fnmatchcase(token["word"], glob))

    branches = []
    for _ in range(rng.choice([1, 1, 2, 4])):
        texts, patterns = zip(*(piece() for _ in range(rng.choice([1, 1, 2, 3]))), strict=False)
        branches.append((" ".join(texts), in_turn(patterns)))
    texts, patterns = zip(*branches, strict=False)
    return rng.choice(["|".join(texts), list(texts)]), any_of(patterns)


@pytest.mark.slow
@pytest.mark.parametrize("generate", [random_cql, random_plain])
def test_random_queries_equal_a_plain_scan(searched, generate):
    corpus, sentences = searched
    rng, matched = random.Random(len(corpus.tokens)), 0
    for _ in range(120):
        query, pattern = generate(rng)
        matches = search(corpus, query)
        spans = list(zip(matches.starts.tolist(), matches.stops.tolist(), strict=False))
        is_greedy = all(alternative.is_greedy for alternative in parse_query(corpus, query))
        assert spans == scan(sentences, pattern, max if is_greedy else min), query
        matched += bool(spans)
    assert matched > 70


def test_the_stored_index_lists_each_type_in_order(annotated, learn, monkeypatch):
    monkeypatch.setattr("wordstitch.corpus.build.indexing._PASS_POSITIONS", 40)
    corpus = learn(annotated[2], dim=2)._corpus
    tokens = corpus.tokens.tolist()
    assert corpus.part.array("positions").tolist() == sorted(
        range(len(tokens)), key=tokens.__getitem__
    )
    documents = [set(tokens[start:stop]) for start, stop in pairwise(corpus.documents)]
    spreads = [sum(word in own for own in documents) for word in range(len(corpus.vocabulary))]
    assert corpus.part.array("document_counts").tolist() == spreads


def test_a_damaged_index_is_named(learn, tmp_path):
    model = learn(["ant bee cat. " * 70_000], tmp_path / "model", dim=2)
    path = model.path / "corpus/positions.npy"
    data = path.read_bytes()
    del model
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(wordstitch.ModelError, match=r"positions\.npy is damaged"):
        wordstitch.load(tmp_path / "model").count("cat")


@pytest.fixture(scope="module")
def prose():
    text = (
        "Their well-being matters to-day. Is it civil? Rights are civil rights! The civil-rights "
        "act [sic] cost 3.50, or a * or {so} a|b. Don’t Mr. Smith's dogs bark? @home is here."
    )
    return wordstitch.learn([text], parts="vectors", dim=2)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("well-being", ["well-being"]),
        ("WELL-*", ["well-being"]),
        ("*-day", ["to-day"]),
        ("civil rights", ["civil rights"]),
        ('"civil rights"', ["civil rights"]),
        ("“civil” “-”? “rights”", ["civil rights", "civil-rights"]),
        ("[word='civil'] [word='\\?']", ["civil?"]),
        ("civil ?", ["civil?"]),
        ("civil * rights", ["civil-rights"]),
        (r"\[sic\]", ["[sic]"]),
        (r"a \*", ["a *"]),
        (r"\{so\}", ["{so}"]),
        (r"a\|b", ["a|b"]),
        ("*", None),
        ("don’* mr. smith's", ["Don’t Mr. Smith's"]),
        ('[word="Civ.*"%c] [word="RIGHTS"%c]', ["civil rights"]),
        ("3.5?", ["3.50"]),
        ("civil\u00a0 rights ", ["civil rights"]),
    ],
)
def test_a_query_is_cut_as_the_corpus_was(prose, query, found):
    # The corpus has the token `*`, which a lone one therefore means.
    assert prose.lines(query)["word"].to_list() == (found or ["*"])


def test_phrases_and_spellings_apply_inside_a_query(learn, write):
    options = {"phrases": write("p.txt", "new york"), "spelling_map": write("s.txt", "olde,old")}
    model = learn(["In olde New York. In old York."], dim=2, **options)
    assert model.lines("olde new york")["word"].to_list() == ["olde New York"]
    assert model.words("in old *")["word"].to_list() == ["in old new york", "in old york"]


def test_a_misspelling_is_an_error_unless_something_else_can_match(prose):
    with pytest.raises(
        UnknownWordError, match=r"'rihgts' is not in the corpus\. Did you mean 'rights'"
    ):
        prose.lines("civil rihgts")
    with pytest.raises(UnknownWordError, match=r"matches zz\*"):
        prose.lines("zz*")
    with pytest.warns(wordstitch.WordstitchWarning, match="'yak' is not.*gnu"):
        assert prose.count("yak|civil|gnu") == 3
    with pytest.warns(wordstitch.WordstitchWarning, match="'yak' is not"):
        assert prose.lines('[word="yak"]').shape == (0, 6)
    assert prose.count("rights civil") == 0
    with pytest.raises(UnknownWordError, match="for a question mark"):
        prose.lines("is it civil?")
    with pytest.warns(wordstitch.WordstitchWarning, match="for a question mark"):
        assert prose.count("civil i?") == 0
    with pytest.warns(wordstitch.WordstitchWarning, match="Those tested have: 1"):
        assert prose.count('[word="civil" & sense="9"]') == 0
    with pytest.warns(wordstitch.WordstitchWarning, match="matches by case"):
        assert prose.count('[word="[A-Z]ivil"]') == 0


@pytest.mark.parametrize(
    ("query", "before"),
    [
        ('[word="the"', '[word="the"'),
        ("[word=the]", "[word="),
        ('[word="the]', "[word="),
        ('[pos="N"]', "["),
        ("[]{3,1}", "[]"),
        ("[]{0,51}", "[]"),
        ('[word="a"]]', '[word="a"]'),
        ('the [word="a"]', ""),
        ("war||peace", "war"),
        ("war|", "war"),
        ("a (civil|cold) war", "a "),
        ("to {marry", "to "),
    ],
)
def test_a_malformed_query_is_marked_at_its_fault(prose, query, before):
    with pytest.raises(OptionError) as refusal:
        prose.lines(query)
    _, shown, mark, remedy = str(refusal.value).splitlines()
    assert (shown, mark) == (f"  {query}", f"  {' ' * len(before)}^")
    assert re.search("Write|Use", remedy)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("a " * 3000, "limit is 5,000"),
        (["a"] * 10_001, "at most 10,000"),
        ("(([]{50}){50}){50}", "over 200 tokens"),
        ("[" + "!" * 2000 + 'word="a"]', "nested"),
        ('[word="((a{50}){50}){50}"]', "repeats too much"),
        ('[word="a)|(b"]', "cannot be read"),
        (r'[word="(a)\1"]', "backreferences"),
        ([f"*x{n}" for n in range(101)], "at most 100 patterns"),
        ('[tag="N"]', "no tag"),
        ([], "not blank"),
        (["a", 3], "not 3"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_query_past_a_limit_is_refused(prose, query, message):
    with pytest.raises(OptionError, match=message):
        prose.lines(query)


def test_no_pattern_can_hang_a_search(learn, monkeypatch):
    model = learn([["a"] * 3000 + ["a" * 60, "b"], ["c"]], dim=2)
    assert model.count('[word="(a*)*(a|aa)+b"]|"c"') == 1
    assert model.count('(([word="a"]*)*)+ [] "b"') == 1
    monkeypatch.setattr(searching, "_LEAST_STEPS", 1_000_000)
    with pytest.raises(OptionError, match="too broad"):
        model.count('([]* []*)+ "b"')


@pytest.mark.slow
def test_a_pattern_finds_what_its_plain_spelling_does(learn, write):
    model = learn(["İstanbul Irmak ſtate Straße Ankara"], language="tr", dim=2)
    assert model.count('[word="İst.*|Irm.*|ſta.*|.*aße|Ankara"]') == 5
    joined = learn(["Well-being is well-known."], phrases=write("p.txt", "well-being"), dim=2)
    assert joined.lines("well-*")["word"].to_list() == ["Well-being", "well-known"]
    assert learn(["I do n't"], pretokenized=True, dim=2).count("I don’t") == 1


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("war,1\npeace,100\nu.s.,x\nrum;300\n1,000,7", ["war", "peace", "u.s.", "rum", "1,000"]),
        ("war\nwell, well\n,\npeace\tx", ["war", "well, well", ",", "peace"]),
        ('"a" []{1,2}\n"b, c",1', ['"a" []{1,2}', "b, c"]),
    ],
)
def test_a_list_gives_its_first_column(write, text, queries):
    assert read_queries(write("list.txt", text)) == queries


def test_a_list_in_another_encoding_says_so(write):
    with pytest.raises(wordstitch.InputError, match="Save it as UTF-8"):
        read_queries(write("list.txt", "wär".encode("utf-16")))
