"""Forms of a made-up language, in which a vector is a stem's meaning plus its ending's."""

import random

import numpy as np
import polars as pl
import pytest
from support import run_script

from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.forms.forms import commonest_lemmas
from wordstitch.forms.induction import induce_forms
from wordstitch.forms.naming import name_groups
from wordstitch.vectors.space import Space

ENDINGS = {"": 8, "s": 4, "ed": 3, "ing": 2}  # With their relative frequencies.
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
RARE = {"zulkap": 3, "zulkaped": 2, "zulkaps": 1, "zulkapox": 1, "1990": 2, "1990s": 1, ",": 1}


def stems():
    rng = random.Random(0)
    letters = ["bcfhklmnprtv", "aiou"] * 2 + ["klmprt"]
    return sorted({"".join(map(rng.choice, letters)) for _ in range(300)})


STEMS = stems()
WALK, TALK, SING, RAREST = STEMS[0], STEMS[50], STEMS[100], STEMS[150]
SANG = SING[0] + "y" + SING[2:]


def language(spell=str):
    """`SANG` is an irregular past, `TALK`s is unrelated to `TALK`, and `RAREST`ed has no vector."""
    rng, rows = np.random.default_rng(0), {}
    shifts = {ending: 0.6 * rng.normal(size=80) for ending in ENDINGS}
    for stem in STEMS:
        meaning, count = rng.normal(size=80), int(5 * np.exp(rng.uniform(0, 3)))
        for ending, share in ENDINGS.items():
            rows[stem + ending] = count * share, meaning + shifts[ending]
    rows[SANG] = rows.pop(SING + "ed")
    rows[TALK + "s"] = 50, -rows[TALK][1]
    del rows[RAREST + "ed"]
    ranked = sorted(rows, key=lambda word: -rows[word][0])
    rare = RARE | {RAREST + "ed": 1}
    counts = np.array([rows[word][0] for word in ranked] + [*rare.values()])
    vocabulary = Vocabulary(pl.Series([spell(word) for word in [*ranked, *rare]]), counts)
    vectors = np.array([rows[word][1] for word in ranked], np.float32)
    return vocabulary, Space(vocabulary.subset(np.arange(len(ranked))), vectors)


@pytest.fixture(scope="module")
def forms():
    return induce_forms(*language())


def lemmas(forms, *words):
    return forms.lemmas_of(pl.Series(words, dtype=pl.String)).to_list()


def test_regular_forms_get_their_bare_stem(forms):
    regular = [stem for stem in STEMS if stem not in (TALK, SING)]
    for ending in ENDINGS:
        assert lemmas(forms, *(stem + ending for stem in regular)) == regular


def test_vectors_join_an_irregular_form_and_part_a_false_one(forms):
    assert lemmas(forms, SANG, TALK + "s") == [SING, TALK + "s"]


def test_words_without_vectors_follow_reliable_alternations_only(forms):
    assert lemmas(forms, *RARE) == ["zulkap"] * 3 + ["zulkapox", "1990", "1990s", ","]


def test_a_new_word_follows_known_words_whatever_else_is_asked(forms):
    asked = "zulkaping", "wuggle", None, "wuggles", "", "zulkaping"
    assert lemmas(forms, *asked) == ["zulkap", *asked[1:5], "zulkap"]
    assert lemmas(forms) == []


def test_any_form_finds_them_all_commonest_first(forms):
    rows = forms.table(WALK + "ing")
    assert rows.columns == ["word", "count", "lemma"]
    assert rows["word"].to_list() == [WALK + ending for ending in ENDINGS]
    assert len(forms.type_ids("zulkaping")) == 3
    assert forms.table("wuggle").is_empty()
    assert len(forms.table()) == len(forms.lemmas) - 1  # No comma.


@pytest.mark.parametrize("spell", [lambda w: w[::-1], lambda w: w.translate(CYRILLIC)])
def test_prefixes_and_other_scripts_give_the_same_lemmas(forms, spell):
    assert induce_forms(*language(spell)).lemmas.to_list() == [*map(spell, forms.lemmas)]


def test_taught_lemmas_stand_and_their_groups_follow():
    taught = {WALK + "ed": "go", "went": "go", SING + "ing": SING + "ing", SING + "s": SING}
    forms = induce_forms(*language(), taught | {"1990s": "1990"})
    assert lemmas(forms, *taught) == [*taught.values()]
    assert forms.table("went")["word"].to_list() == [WALK + ending for ending in ENDINGS]
    assert forms.table(SING + "ing").height == 1
    assert forms.table("1990").height == 2


def test_a_parted_group_follows_its_links_before_its_spelling():
    rows = pl.DataFrame(
        {"word": ["married", "marriage", "marry", "marriages"], "lemma": [None, "N", "V", None]}
    ).with_columns(count=1, group=0, is_bare=False)
    links = pl.DataFrame({"lower": [0], "upper": [2], "chance": [0.9]})
    assert name_groups(rows, links).to_list() == ["V", "N", "V", "N"]


def test_a_lemma_can_be_a_form_of_another():
    forms = induce_forms(*language(), {WALK + "s": WALK, WALK: TALK})
    assert lemmas(forms, WALK + "s", WALK) == [WALK, TALK]


def test_a_lesson_teaches_which_form_is_the_lemma():
    taught = {stem + ending: stem + "ing" for stem in STEMS[1:12] for ending in ENDINGS}
    assert lemmas(induce_forms(*language(), taught), WALK) == [WALK + "ing"]


def test_a_lesson_teaches_an_alternation_that_the_corpus_cannot():
    taught = {f"{stem}kapox": f"{stem}kap" for stem in ("bar", "mol", "tin")}
    assert lemmas(induce_forms(*language(), taught), "zulkapox") == ["zulkap"]


@pytest.mark.parametrize("words", [["a"], ["1", "2"], ["walk", "walks", "talk", "talks"]])
@pytest.mark.parametrize("taught", [None, {"b": "c"}])
def test_a_tiny_vocabulary_with_no_evidence_is_left_alone(words, taught):
    vocabulary = Vocabulary(pl.Series(words), np.ones(len(words), int))
    forms = induce_forms(vocabulary, Space(vocabulary, np.zeros((len(words), 2), "f")), taught)
    assert lemmas(forms, *words, "unseen") == [*words, "unseen"]


def test_a_word_is_taught_its_commonest_lemma():
    words = pl.Series(["saw", "saw", "saw", "left", "left", "x"])
    given = pl.Series(["saw", "see", "see", "leave", "left", None])
    assert commonest_lemmas(words, given) == {"saw": "see", "left": "leave"}


@pytest.mark.slow
def test_forms_need_no_numba(topical_model):
    script = """
        import sys, wordstitch
        from wordstitch.forms.induction import induce_forms
        model = wordstitch.load(sys.argv[1])
        forms = induce_forms(model._corpus.vocabulary, model._vectors.space, {"cows": "cow"})
        print(forms.table("cows")["word"].item(), "numba" in sys.modules)
    """
    assert run_script(script, topical_model.path).stdout.split() == ["cow", "False"]
