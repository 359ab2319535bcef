import unicodedata

import numpy as np
import pytest
from icu4py.breakers import WordBreaker
from text.scanner_oracle import OPTIONS, Oracle, random_texts

from wordstitch.text import word_breaks
from wordstitch.text.characters import character_tables
from wordstitch.text.options import TokenOptions
from wordstitch.text.scanning import find_tokens
from wordstitch.text.tokenizer import Tokenizer


def forms(text, version=2, **options):
    data = text.encode()
    tokenizer = Tokenizer(TokenOptions(**options), version=version)
    starts, ends = find_tokens(np.frombuffer(data, np.uint8), tokenizer)
    return [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("version", [1, 2])
def test_the_kernel_agrees_with_the_oracle(version, options):
    oracle = Oracle(version, **options)
    for text in random_texts(seed=version, count=1200):
        assert forms(text, version, **options) == oracle.tokens(text), ascii(text)


@pytest.mark.parametrize(
    "text",
    [
        "צה\"ל וגם צה״ל, ג׳ירפה וגם ג'ירפה; פרופ' כהן (וכו׳) שָׁלוֹם",
        "Ինչպե՞ս ես։ Ո՛չ, ափսո՜ս",
        "USA:s president, c:a 1'000 och EU:n",
        "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ ᠬᠠᠷ\u180eᠠ᠃",
        "'don't' and ‘I won’t’, the boys' toys",
        "10\u202f000 et 3,14 ou 1⁄2; col·lecció",
        "كتـــاب، ١٢٬٣٤٥٫٦ می\u200cخواهم؟",
        "അവന്\u200d വന്നു. मैं हूँ। ሰላም፡ዓለም። བོད་སྐད།",
        "ma˧˥ tʰaː ˈkʷa, Ἀθῆναι· მე ვარ; из-за",
        "love🩷you",
    ],
)
def test_words_are_those_of_icu(text):
    def words(pieces):
        return [piece for piece in pieces if any(map(str.isalnum, piece))]

    assert words(forms(text)) == words(WordBreaker(text, "sv"))


def test_every_letter_of_a_script_with_spaces_continues_a_word_as_in_icu():
    points = [p for p in range(0x20000) if unicodedata.category(chr(p)) not in ("Cn", "Co", "Cs")]
    pieces = set(WordBreaker(" ".join(f"a{chr(point)}a" for point in points), "sv"))
    whole = {piece for piece in pieces if len(piece) == 3 and piece[0] == piece[2] == "a"}
    cut = {piece[1] for piece in whole - set(forms(" ".join(whole)))}
    assert len(whole) > 20_000
    # ICU hands whole blocks of these scripts to its dictionaries, with their punctuation.
    unspaced = ("MYANMAR", "NEW TAI", "TAI", "AHOM")
    cut = {character for character in cut if not unicodedata.name(character).startswith(unspaced)}
    # Stops, the French space, emoji, and the cedilla, which Unicode 16 counts as no letter.
    assert cut <= set("\u2024\ufe52\uff0e٫\u202fⓂ🅰🅱🅾🅿¸")


@pytest.mark.parametrize(
    "expected",
    [
        "( |https://en.wikipedia.org/wiki/Ferry_(boat)| )|.",
        "see|:|http://t.co/a?b=1&amp;c=2|, |www.example.de/über|! |Amazon.com|'|s",
        "<|first.last+tag@mail.example.org|>|, |tod|@|s |@ |5",
        "@pat_1|: |#Fähre2|#भारत |#|1 |C|# |#️⃣",
        "AT|&amp;|T |don&#39;t |caf&eacute; |&amp;lt;|3 |&|c|. |&|nosuch|;",
        "follows|:|The |10|:|30 |2|;|3 |end|.|Next |well|-|known",
        "'|tis |so|.\n\n|k'iche'",
    ],
)
def test_tailorings(expected):
    assert forms(expected.replace("|", "")) == expected.replace("|", " ").split()


def test_a_narrow_space_or_an_escaped_one_parts_other_words():
    assert forms("Oui\u202f! 10\u202fkm a&nbsp;b") == ["Oui", "!", "10", "km", "a", "b"]


def test_a_long_chain_is_no_address():
    assert forms("a-" * 200 + "a")[:3] == ["a", "-", "a"]


def test_emoji_that_no_unicode_version_has_yet_are_symbols():
    classes, _ = character_tables(2, "")
    assert set(classes[[0x1FA77, 0x1FAEA, 0x1FC00]]) == {word_breaks.SYMBOL}
