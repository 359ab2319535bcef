import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import corpus_of, reported, units

from wordstitch import InputError
from wordstitch.corpus.text_blocks import pack_blocks, unpack_block
from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import tokenize


def words(text, **options):
    return tokenize([text], Tokenizer(TokenOptions(**options))).words()


def sentences(text, **options):
    shard = tokenize([text], Tokenizer(TokenOptions(**options)))
    pieces = np.split(np.array(shard.forms()), np.flatnonzero(shard.breaks)[1:])
    return [" ".join(piece) for piece in pieces]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I saw a computer .", "i saw a computer ."),
        ("मैं किताब पढ़ता हूँ।", "मैं किताब पढ़ता हूँ ।"),
        ("ọ̀rọ̀", "ọ̀rọ̀"),
        ("İstanbul ISTANBUL", "istanbul istanbul"),
        ("我 喜欢 猫", "我 喜欢 猫"),
        ("null NA None 007", "null na none 007"),
        ("k'iche' and l'école, the boys' 'toys'", "k'iche' and l' école , the boys ' ' toys '"),
        ("The U.S. paid $1,000.50, e.g., in 1861.", "the u.s. paid $ 1,000.50 , e.g. , in 1861 ."),
        ("well-known--so _very_ new_york...", "well - known -- so _ very _ new_york ..."),
        ("می\u200cخواهم\u200f", "می\u200cخواهم"),
        ("ok👍🏽👨\u200d👩\u200d👧🇸🇮🇫🇮", "ok 👍🏽 👨\u200d👩\u200d👧 🇸🇮 🇫🇮"),
        ("a\u00a0b\u200bc\td", "a b c d"),
    ],
)
def test_tokens(text, expected):
    assert words(text) == unicodedata.normalize("NFKC", expected).split(" ")


@pytest.mark.parametrize(
    "spellings",
    ["café cafe\u0301", "don't don’t donʼt", "ﬁrst first", "lib\u00aderty Liberty", "ſun sun"],
)
def test_spellings_of_one_word_are_one_type_and_quotations_stay_verbatim(learn, spellings):
    model = learn([f"{spellings} here"])
    assert model.info()["types"] == 2
    assert model.lines(spellings.split()[0])["word"].to_list() == spellings.split()


def test_options():
    assert words("l'école don't", apostrophes="split") == ["l'", "école", "don'", "t"]
    assert words("l'école", apostrophes="keep") == ["l'école"]
    assert words("b’aq’ 'a well-known", word_chars="'-") == ["b'aq'", "'a", "well-known"]
    assert words("Bill bill", keep_case=True) == ["Bill", "bill"]
    assert words("[unk] <script> =1+1 a.", pretokenized=True) == ["[unk]", "<script>", "=1+1", "a."]
    assert words("😀 我喜欢猫。", tokenizer="icu") == ["😀", "我", "喜欢", "猫", "。"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. Smith of the U.S. spoke.", ["Mr . Smith of the U.S. spoke ."]),
        ("A hard\nwrapped\r\nLine. Next", ["A hard wrapped Line .", "Next"]),
        ("Title\n \nBody", ["Title", "Body"]),
        ('"Stop!" he said. "Why?" She left.', ['" Stop ! " he said .', '" Why ? "', "She left ."]),
        ("See No. 5 by J. Adams. Yes", ["See No . 5 by J . Adams .", "Yes"]),
        ("the cat sat. the dog ran.", ["the cat sat .", "the dog ran ."]),
        ("Am 3. des Monats. Dann", ["Am 3 . des Monats .", "Dann"]),
        ("See example.Com now", ["See example . Com now"]),
        ("猫。狗。", ["猫 。", "狗 。"]),
        ("वह गया। मैं आया।", ["वह गया ।", "मैं आया ।"]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_a_pretokenized_line_is_a_sentence():
    assert sentences("a . B\nc d", pretokenized=True) == ["a . B", "c d"]


@pytest.mark.parametrize("text", ["我喜欢猫。他喜欢狗。", "ภาษาไทยง่ายนิดเดียว ฉันชอบกินข้าวผัด"])
def test_text_without_spaces_is_refused_with_a_way_out(learn, text):
    with pytest.raises(InputError, match=r"--pretokenized.*icu"):
        learn([text])
    assert learn([text], tokenizer="icu").info()["words"] >= 6


def test_a_little_text_without_spaces_is_noted(learn):
    model = learn(["some plain words " * 20 + "我喜欢这只猫"])
    assert list(reported(model, "noted").values()) == [1]


def test_phrases_and_spellings_apply_to_corpus_and_queries(learn, write):
    model = learn(
        ["The Publick of New\nYorke City met to-day. New York is new. York is old."],
        phrases=write("phrases.txt", "\ufeffNew York\r\nnew york city\r\n\r\n"),
        spelling_map=write("map.tsv", "publick\tpublic\nyorke,york\nto-day -> today\n"),
    )
    assert units(model) == [
        ["the", "public", "of", "new york city", "met", "today", "."],
        ["new york", "is", "new", "."],
        ["york", "is", "old", "."],
    ]
    assert model.lines("PUBLICK")["word"].to_list() == ["Publick"]
    assert model.lines("new  yorke city")["word"].to_list() == ["New\nYorke City"]
    assert corpus_of(model).vocabulary.find("city") is None


@pytest.mark.parametrize("content", ["a\tb\nlonely\n", "a\tb\na\tc\n"])
def test_a_faulty_spelling_map_names_its_line(learn, write, content):
    with pytest.raises(InputError, match=r"map\.tsv, line 2"):
        learn(["a b"], spelling_map=write("map.tsv", content))


@pytest.mark.slow
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("aB1 .,'\n-")), st.booleans())
def test_tokens_cover_all_visible_text_and_survive_packing(text, pretokenized):
    tokenizer = Tokenizer(TokenOptions(pretokenized=pretokenized))
    shard = tokenize([text], tokenizer)

    def visible(characters):
        kept = (c for c in characters if not "\U000e0000" <= c < "\U000f0000")
        return [c for c in kept if unicodedata.category(c) not in ("Cc", "Cf", "Zs", "Zl", "Zp")]

    assert visible("".join(shard.forms())) == visible(text)
    assert tokenizer.keys(shard.forms()) == shard.words()
    assert all(word.strip() for word in shard.words())
    for block in map(
        np.frombuffer, pack_blocks(shard.text, shard.starts, shard.ends), ["u1"], strict=False
    ):
        block = unpack_block(block)
        spans = zip(block.starts, block.ends, strict=True)
        assert [block.text[start:end].decode() for start, end in spans] == shard.forms()


@given(
    st.text(st.characters(max_codepoint=127), min_size=1, max_size=6)
    | st.sampled_from(["-1", "a  b"])
)
def test_the_short_cut_for_plain_words_gives_what_the_rules_do(typed):
    tokenizer = Tokenizer(TokenOptions(numbers="merge"), {"a": "b"})
    assert tokenizer.key(typed) == tokenizer.keys([typed, "É"])[0]
