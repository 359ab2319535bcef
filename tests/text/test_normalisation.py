import unicodedata

import pytest
from text.scanner_oracle import random_texts

from wordstitch import OptionError
from wordstitch.text.languages import standard_code
from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import tokenize


def keys(text, **options):
    return Tokenizer(TokenOptions(**options)).keys(text.split(" "))


@pytest.mark.parametrize(
    "spellings",
    [
        "كتاب كتـــاب ﻛﺘﺎﺏ",
        "straße Straße STRAẞE",
        "strasse STRASSE",
        'צה"ל צה״ל צה”ל',
        "ג'ירפה ג׳ירפה",
        "അവൻ അവന്\u200d",
        "അവന് അവന്\u200c",
        "οδος ΟΔΟΣ",
        "น้ำ น้\u0e4d\u0e32",
        "& &amp; &#38; &#x26; &amp;amp;",
        "fiʰé ﬁʰe\u0301 ＦＩʰÉ",
    ],
)
def test_spellings_of_one_word_are_the_first(spellings):
    assert set(keys(spellings)) == {spellings.split()[0]}


@pytest.mark.parametrize(
    "words",
    [
        "tʰa tha kʷa kwa ⁿda nda ma³⁵ ma35",
        "nº no h₂o h2o",
        "maße masse daß dass",
        "ᠬᠠᠷ\u180eᠠ ᠬᠠᠷᠠ",
        "ـ",
    ],
)
def test_different_words_stay_as_they_are(words):
    assert keys(words, pretokenized=True) == words.split()


def test_no_raised_or_lowered_sign_is_levelled():
    marked = ("<super>", "<sub>")
    signs = [c for c in map(chr, range(0x1E000)) if unicodedata.decomposition(c).startswith(marked)]
    assert keys(" ".join(signs)) == signs


def test_a_type_is_its_own_key():
    tokenizer = Tokenizer()
    types = tokenize(random_texts(seed=3, count=3000), tokenizer).types.to_list()
    assert tokenizer.keys(types) == types


def test_casing_by_language():
    assert keys("nAthair nathair", language="ga") == ["n-athair", "nathair"]
    assert keys("IŞIK I\u0307L", language="az_Latn") == ["ışık", "il"]
    assert keys("SINIR Straße", language="tr", keep_case=True) == ["SINIR", "Straße"]


def test_numbers_of_any_style_merge():
    assert set(keys("1'000 10\u202f000 ١٢٫٥ 1,000.5", numbers="merge")) == {"<num>"}


def test_a_turkish_model_keeps_its_casing_for_queries(learn):
    text = "Irmak taştı. Bu ırmak derin. IŞIK söndü, ışık yandı. Sınır, SINIR, sinir."
    model = learn([text], language="TUR")
    assert [model.count(word) for word in ("ırmak", "ışık", "SINIR", "SİNİR")] == [2, 2, 2, 1]


def test_codes_are_standardised():
    given = ["de", "DE", "deu", "ger", "pt-br", "sr-latn", "grc", "no"]
    assert list(map(standard_code, given)) == [*["de"] * 4, "pt_BR", "sr_Latn", "grc", "no"]


@pytest.mark.parametrize(
    ("code", "remedy"),
    [("xx", "such as de"), ("", "such as de"), ("de-QQ", "such as de"), ("Turkish", "mean tr")],
)
def test_an_unknown_language_is_an_error(learn, code, remedy):
    with pytest.raises(OptionError, match=f"--language '{code}'.*{remedy}"):
        learn(["a b"], language=code)
