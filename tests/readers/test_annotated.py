"""Vertical text, CoNLL-U and tagged text."""

import gzip
import re

import pytest
from readers.damaged_lines import assert_survives_damage
from support import corpus_of, reported, units

from wordstitch import InputError, OptionError
from wordstitch.corpus import text_blocks
from wordstitch.corpus.build import packing
from wordstitch.readers import annotated, conllu

VERTICAL = """\
<?xml version="1.0"?>
<corpus id="ports" genre="log">
<text id="t1" date="1871" author='Smith &amp; Son'>
<p>
<s id="s1">
The\tDT\tthe
<name type="boat">
ferries\tNNS\tferry
</name>
left\tVBD\tleave
<g/>
.\tSENT\t.
</s>
<s>
Dr\tNP\t<unknown>
.\tSENT\t.
No\tNP\tNo
</s>
</p>
<p>
<s>
&lt;\tSYM\t&lt;
<b>\tSYM\t<unknown>
</s>
</p>
</text>
<text id="empty"/>
<text id="t2" date="1900">
Salt\tNN\tsalt
sold\tVBD\tsell
.\tSENT\t.
Rope\tNN\trope
</text>
</corpus>
"""


def treebank(*lines):
    """Lines of `id form` or `id form misc`, filled out to ten columns."""

    def filled(number, form, misc="_"):
        return "\t".join([number, form, *"_" * 7, misc])

    return "".join((filled(*one.split()) if one[:1].isdigit() else one) + "\n" for one in lines)


CONTRACTIONS = treebank(
    *["# sent_id = a", "1-2 zum", "1 zu", "2 dem", "3 Haus"],
    *["4-5 gibt's SpaceAfter=No", "4 gibt", "5 es", "6 !", ""],
    *["1-3 ó", "1 a", "2 de", "3 o", "4-5 don't", "4 do", "5 n't", "6 go", ""],
)
PLUS = "# global.columns = ID LEMMA FORM X:Y HEAD\n1\tbe\twas\t*\t0\n2\tdog\tdogs\t*\t1\n"
TAGGED = "The_DT ferry_NN left_VBD ._.\nNew_York_NP and/or_CC\n\nWe_PRP left_RB\n"


def layer(model, name):
    found = corpus_of(model).layers[name]
    return [found.names[int(at)] if at >= 0 else None for at in found.ids]


@pytest.mark.parametrize("chunk", [250, 1 << 22])
def test_vertical_text(learn, write, monkeypatch, chunk):
    monkeypatch.setattr(annotated, "CHUNK_CHARACTERS", chunk)
    model = learn(write("a.vrt.gz", gzip.compress(VERTICAL.replace("\n", "\r\n").encode())))
    assert units(model) == [
        ["the", "ferries", "left", "."],
        ["dr", ".", "no"],
        ["<", "<b>"],
        ["salt", "sold", "."],
        ["rope"],
    ]
    assert list(map(len, units(model, "paragraphs"))) == [7, 2, 4]
    assert model.documents().select("id", "year", "author", "genre", "corpus_id").rows() == [
        ("t1", 1871, "Smith & Son", "log", "ports"),
        ("t2", 1900, None, "log", "ports"),
    ]
    assert layer(model, "lemma")[:5] == ["the", "ferry", "leave", ".", None]
    assert layer(model, "tag")[:4] == ["DT", "NNS", "VBD", "SENT"]
    assert corpus_of(model).quote(0, 4) == "The ferries left."
    assert reported(model) == {"empty documents": 1}
    assert any("--select name" in note for note in reported(model, "noted"))


@pytest.mark.parametrize(
    ("head", "options"),
    [
        ("", {"columns": "id,lemma,word,pos"}),
        ("<!-- #vrt positional-attributes: ref lemma word pos -->\n", {}),
    ],
)
def test_vertical_columns_are_named(learn, write, head, options):
    model = learn(write("a.vert", head + "1\tbe\twas\tV\n2\tdog\tdogs\t\n"), lemmas=True, **options)
    assert units(model) == [["be", "dog"]] and layer(model, "tag") == ["V", None]
    assert corpus_of(model).quote(0, 2) == "was dogs"


def test_select_makes_documents_of_any_element(learn, write):
    text = (
        '<day date="2013">\n<sp who="A">\nyes\nsir\n</sp>\nnoise\n<sp who="B">\nno\n</sp>\n</day>\n'
    )
    path = write("a.vrt", text)
    model = learn(path, select="//sp")
    assert model.documents().select("id", "year", "who").rows() == [
        ("a.vrt:3", 2013, "A"),
        ("a.vrt:8", 2013, "B"),
    ]
    assert reported(model) == {"tokens outside --select": 1}
    assert learn(path).documents().select("id", "year").rows() == [("a.vrt", 2013)]
    with pytest.raises(InputError, match=r"no such element.*day, sp"):
        learn(path, select="u")
    with pytest.raises(OptionError, match="name of an element"):
        learn(path, select="//sp[@who]")


@pytest.mark.parametrize("block", [1, 3, 16384])
def test_contractions_are_quoted_as_written(learn, write, monkeypatch, block):
    for module in (text_blocks, packing):
        monkeypatch.setattr(module, "BLOCK_TOKENS", block)
    model = learn(write("a.conllu", CONTRACTIONS))
    corpus = corpus_of(model)
    assert units(model)[0] == ["zu", "dem", "haus", "gibt", "es", "!"]
    assert corpus.quote(0, 12) == "zum Haus gibt's! ó don't go"
    assert [corpus.quote(at, at + 1) for at in range(12)] == [
        *["zum", "zum", "Haus", "gibt's", "gibt's", "!"],
        *["ó", "ó", "ó", "do", "n't", "go"],
    ]
    assert corpus.quote_around(1, (4, 5), 6) == ("zum Haus ", "gibt's", "!")
    assert reported(model) == {}


def test_a_phrase_may_straddle_a_contraction(learn, write):
    model = learn(write("a.conllu", CONTRACTIONS), phrases=write("p.txt", "dem haus\ngibt es"))
    assert units(model)[0] == ["zu", "dem haus", "gibt es", "!"]
    assert [corpus_of(model).quote(at, at + 1) for at in range(3)] == ["zum", "zum Haus", "gibt's"]


def test_a_nul_between_tokens_stays_in_a_quotation(learn):
    assert corpus_of(learn(["a\0b"])).quote(0, 2) == "a\0b"


def test_ranges_that_do_not_fit_are_reported(learn, write):
    model = learn(write("a.conllu", treebank("1-2 ab", "1 a", "2-3 bc", "2 b", "3-9 cd", "3 c")))
    assert corpus_of(model).quote(0, 3) == "ab c"
    assert list(reported(model).values()) == [2]


@pytest.mark.parametrize("chunk", [5, 1 << 22])
def test_conllu_plus_and_comments_that_stand_apart(learn, write, monkeypatch, chunk):
    monkeypatch.setattr(conllu, "_CHUNK_CHARACTERS", chunk)
    text = PLUS.replace("HEAD\n", "HEAD\n\n\n") + "\n# newdoc id = b\n\n\n1\tgo\twent\t*\t0\n"
    model = learn(write("a.conllup", text))
    assert units(model) == [["was", "dogs"], ["went"]]
    assert layer(model, "lemma") == ["be", "dog", "go"]
    assert corpus_of(model).heads.tolist() == [0, -1, 0]
    assert model.documents()["id"].to_list() == ["a.conllup", "b"]


def test_formats_with_different_annotations_share_a_corpus(learn, write):
    model = learn([write("a.conll", CONTRACTIONS), write("b.vrt", VERTICAL)])
    assert corpus_of(model).quote(9, 14).split() == ["don't", "go", "The", "ferries"]
    assert len(units(model)) == 7


@pytest.mark.slow
@pytest.mark.parametrize("chunk", [7, 1 << 22])
@pytest.mark.parametrize("text", [TAGGED, re.sub(r"_(?=[A-Z.]+\s)", "/", TAGGED)])
def test_tagged_text(learn, write, monkeypatch, text, chunk):
    monkeypatch.setattr(annotated, "CHUNK_CHARACTERS", chunk)
    model = learn(
        write("a.txt", text + "oh_UH so_RB dear\n".replace("_", text[3])), input_format="tagged"
    )
    assert units(model)[:3] == [
        ["the", "ferry", "left", "."],
        ["new_york", "and/or"],
        ["we", "left"],
    ]
    assert layer(model, "tag") == [
        "DT",
        "NN",
        "VBD",
        ".",
        "NP",
        "CC",
        "PRP",
        "RB",
        "UH",
        "RB",
        None,
    ]
    assert list(map(len, units(model, "paragraphs"))) == [6, 5]
    assert reported(model, "noted")["tokens without a tag, kept as words"] == 1


def test_documents_of_tagged_text(learn, write):
    path = write("a.txt", "a_X b_X\nc_X\n==\nd_X\n")
    model = learn(path, input_format="tagged", doc_separator="==")
    assert units(model, "documents") == [["a", "b", "c"], ["d"]]
    assert model.documents()["id"].to_list() == ["a.txt:1", "a.txt:4"]


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.vrt", VERTICAL.replace("left\tVBD", "left"), {}, r"line 10: .*3 tab-separated"),
        ("a.vrt", VERTICAL.replace('"1900">', '"1900"'), {}, r"line 28: .*whole tag"),
        ("a.vrt", "<s>\nThe DT the\nferry NN ferry\n", {}, r"line 2: .*tabs"),
        ("a.vrt", "The\tthe\tDT\nferry\tferry\tNN\n", {}, r"line 1: .*--columns word,lemma,tag"),
        ("a.vrt", "1\tThe\n2\tferry\n", {}, r"line 1: .*numbers.*--columns"),
        ("a.vrt", "The\tDT\n", {"columns": "word,tag,lemma"}, r"line 1: .*3 tab-separated"),
        ("a.vrt", "The\tDT\n", {"columns": "text,tag"}, r"line 1: .*`word`"),
        ("a.conll", "EU NNP B-NP B-ORG\n", {}, r"line 1: .*global\.columns"),
        ("a.conllup", PLUS.replace("FORM", "WORD"), {}, r"line 1: .*no FORM"),
        ("a.conllup", PLUS + "\n" + PLUS.replace("X:Y", "UPOS"), {}, r"line 5: .*differs"),
        ("a.txt", "\nplain words\n", {"input_format": "tagged"}, r"line 2: .*'plain'"),
    ],
)
def test_bad_input_names_its_place_and_remedy(learn, write, name, text, options, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        learn(write(name, text), **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "sample"),
    [("vertical", VERTICAL), ("conllu", CONTRACTIONS), ("conllu", PLUS), ("tagged", TAGGED)],
    ids=["vertical", "conllu", "plus", "tagged"],
)
def test_damaged_copies_are_read_or_refused(tmp_path, format, sample):
    assert_survives_damage(tmp_path / "damaged", sample, format)
