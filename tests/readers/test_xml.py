import pytest
from readers.markup_support import Read, assert_survives_damage, rearranged
from support import units

import wordstitch
from wordstitch import InputError, OptionError
from wordstitch.readers import xml_documents, xml_parsing

SOURCE = '<bibl><date when="1871"/></bibl>'


def tei(body, source=SOURCE, profile="", xmlid="H1", front=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="{xmlid}"><teiHeader><fileDesc>'
        "<titleStmt><title>Harbour\n Notes</title><author><forename>Ann</forename>"
        "<surname>Lee</surname></author></titleStmt>"
        '<publicationStmt><date when="2021"/></publicationStmt>'
        f"<sourceDesc>{source}</sourceDesc></fileDesc><profileDesc>{profile}</profileDesc>"
        f"</teiHeader><text><front>{front}</front><body>{body}</body></text></TEI>"
    )


NOVEL = tei(
    '<div type="book"><head>Book I</head><div type="chapter" xml:id="c1"><head>Ebb</head>'
    "<p>One<note>Editor.</note> <choice><sic>bote</sic><corr>boat</corr></choice>.</p></div>"
    '<div type="chapter" n="2"><sp who="#ann"><speaker>ANN.</speaker><l>Two</l><l>oars</l></sp>'
    "<stage>Exit.</stage><sp><speaker>BOB.</speaker><p>Three.</p></sp></div></div>",
    front="<div type='preface'><p>Preface.</p></div>",
)
TAGGED = tei(
    '<p><s><w lemma="the" pos="DET">The</w> <w lemma="ferry" pos="NOUN">fer-<lb/>ries</w>\n'
    '<w lemma="leave" msd="UPosTag=VERB|Tense=Past" join="right">left</w>\n<pc>.</pc></s>'
    "<s><choice><orig><w>Olde</w></orig><reg><w>Old</w></reg></choice> <w>St.</w> Ives!</s></p>"
)
LETTERS = (
    '<letters box="7"><letter id="a" date="1850"><to>Ann</to><body>Dear <name>Ann</name>, '
    'w<i>ri</i>te.</body></letter>stray<letter id="b" date="1851">Soon.</letter></letters>'
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.xml"


def learned(path, content, **options):
    path.write_text(content, encoding="utf-8")
    return wordstitch.learn(
        path, path.with_name("m"), parts="vectors", dim=2, min_count=1, **options
    )


def test_a_model_holds_the_body_and_the_date_of_the_source(path):
    body = '<p>The <hi>ferry</hi> left the har<lb break="no"/>bour.</p><p>Salt &amp; rope.</p>'
    model = learned(path, tei(body))
    assert units(model) == [
        ["the", "ferry", "left", "the", "harbour", "."],
        ["salt", "&", "rope", "."],
    ]
    assert model.documents().select("year", "title", "author").rows() == [
        (1871, "Harbour Notes", "Ann Lee")
    ]


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        ('har-\n <lb break="no"/>\n bour', "harbour"),
        ('har¬<lb/><fw>12 NOTES</fw>\n<pb break="no"/><lb/>bour', "harbour"),
        ("fellow-\n  <pb/>creature", "fellow-\ncreature"),
        ("one<lb/>two\n\n   three", "one\ntwo three"),
        ("<choice>\n<abbr>Dr</abbr>\n<expan>Doctor</expan>\n</choice>s", "Doctors"),
        ("<choice><reg>love</reg><orig>loue</orig></choice> <sic>teh</sic>", "love teh"),
        ("<app><rdg>b</rdg><lem>a</lem></app> <app><rdg>c</rdg><rdg>d</rdg></app>", "a c"),
        ("<subst><del>old</del><add>new</add></subst> a<!-- no -->b<?pi no?>", "new ab"),
        ("only <w>one</w> word is marked", "only one word is marked"),
    ],
)
def test_the_reading_text(path, inner, text):
    assert Read(path, tei(f"<p>{inner}</p>")).texts == [text]


@pytest.mark.parametrize(
    ("source", "profile", "date"),
    [
        ('<bibl type="digitalSource"><date>2000</date></bibl>', "", None),
        (
            '<bibl><date>1905</date></bibl><bibl type="firstEdition"><date>1854</date></bibl>',
            "",
            "1854",
        ),
        (SOURCE, '<creation><date notBefore="1860" notAfter="1862"/></creation>', "1860"),
        (
            SOURCE,
            '<correspAction type="sent"><date when="1799-03-04"/></correspAction>',
            "1799-03-04",
        ),
        ("<msDesc><history><origDate>1410</origDate></history></msDesc>", "", "1410"),
    ],
)
def test_the_date_is_the_nearest_to_the_writing(path, source, profile, date):
    assert Read(path, tei("<p>a</p>", source, profile)).column("date") == [date]


def test_chapters_and_speeches_are_documents(path):
    read = Read(path, NOVEL)
    assert read.texts == ["Book I\n\nEbb\n\nOne boat.", "Two\noars", "Three."]
    assert read.column("id") == ["a.xml#1", "a.xml#2", "a.xml#3"]
    assert read.column("chapter") == ["Ebb", "2", "2"]
    assert read.column("speaker") == [None, "ann", "BOB"]
    assert read.column("part_id") == ["c1", None, None]
    assert read.column("section") == ["Book I"] * 3
    assert read.column("xmlid") == ["H1"] * 3
    assert read.skipped == {
        "TEI front and back matter": 1,
        "TEI notes and descriptions": 1,
        "TEI readings that have a preferred one": 1,
        "TEI speaker labels": 2,
        "TEI stage directions and cast lists": 1,
    }


def test_whole_works(path):
    whole = Read(path, NOVEL, documents="file")
    assert (whole.column("id"), whole.column("chapter")) == (["a.xml"], [None])
    works = tei("<div><p>a</p></div><div><p>b</p></div>") + tei("<p>c</p>", "", xmlid="H2")
    source = SOURCE.replace("1871", "1800")
    header = f"<teiHeader><fileDesc><sourceDesc>{source}</sourceDesc></fileDesc></teiHeader>"
    corpus = Read(path, f"<teiCorpus>{header}{works}</teiCorpus>", documents="file")
    assert corpus.texts == ["a\n\nb", "c"]
    assert (corpus.column("xmlid"), corpus.column("date")) == (["H1", "H2"], ["1871", "1800"])


def test_given_words_are_tokens_with_their_labels(path):
    (passage,) = Read(path, TAGGED).passages
    labels = passage.annotation
    assert labels["lemmas"].to_list()[:4] == ["the", "ferry", "leave", None]
    assert labels["tags"].to_list()[:4] == ["DET", "NOUN", "VERB", None]
    assert labels["follows_space"].to_list()[1:4] == [True, True, False]
    assert units(learned(path, TAGGED, lemmas=True)) == [
        ["the", "ferry", "leave", "."],
        ["old", "st.", "ives", "!"],
    ]


def test_raw_tagged_and_treebank_text_are_learned_together(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.xml").write_text(NOVEL, encoding="utf-8")
    (folder / "b.xml").write_text(TAGGED, encoding="utf-8")
    (folder / "c.conllu").write_text(
        "1\tBoats\tboat\tNOUN\t_\t_\t0\troot\t_\t_\n", encoding="utf-8"
    )
    model = wordstitch.learn(folder, tmp_path / "m", parts="vectors", dim=2, min_count=1)
    assert [words[0] for words in units(model, "documents")] == [
        "book",
        "two",
        "three",
        "the",
        "boats",
    ]


@pytest.mark.parametrize("xpath", ["//letter", "/letters/*[@date]", "//letter[position() < 3]"])
def test_select_makes_documents_with_fields(path, xpath):
    read = Read(path, LETTERS, select=xpath)
    assert [text.split() for text in read.texts] == [
        ["Ann", "Dear", "Ann", ",", "write."],
        ["Soon."],
    ]
    assert read.fields[1] == {"box": "7", "id": "b", "date": "1851"}
    assert read.skipped == {"stretches of XML text outside --select": 1}


@pytest.mark.parametrize(
    ("xpath", "texts"),
    [
        ("//tei:div[@xml:id='c1']", ["Ebb\n\nOne boat."]),
        ("//div[head='Ebb']", ["Ebb\n\nOne boat."]),
        ("//note", ["Editor."]),
        ("//front//p", ["Preface."]),
    ],
)
def test_select_in_tei_needs_no_namespace(path, xpath, texts):
    read = Read(path, NOVEL, select=xpath)
    assert (read.texts, read.column("date")) == (texts, ["1871"])


def test_select_that_cannot_work_says_so(path):
    for xpath in ("//[", "//letter/@id", "count(//letter)"):
        with pytest.raises(OptionError, match="--select"):
            Read(path, LETTERS, select=xpath)
    assert Read(path, LETTERS, select="//x").skipped["XML files in which --select matches no text"]
    assert list(Read(path, LETTERS).noted.values()) == [["a.xml: --select //letter"]]


@pytest.mark.parametrize("unit", ["<p>one two {}</p>", "one two {}\n", "<s><w>a</w> <w>{}</w></s>"])
def test_a_long_document_is_let_go_in_parts(path, monkeypatch, unit):
    content = tei("".join(map(unit.format, range(300))))
    whole = Read(path, content)
    monkeypatch.setattr(xml_parsing, "CHUNK_BYTES", 101)
    monkeypatch.setattr(xml_documents, "_LONG_PARAGRAPH", 200)
    parts = Read(path, content)
    assert len(parts.passages) > 10
    assert (parts.texts, parts.fields) == (whole.texts, whole.fields)
    assert [t for one in parts.passages for t in one.tokens or ()] == (
        whole.passages[0].tokens or []
    )


def test_encodings_are_declared_or_given(path):
    declared = '<?xml version="1.0" encoding="iso-8859-1"?><a>café</a>'
    assert Read(path, declared.encode("latin-1")).texts == ["café"]
    assert Read(path, declared).noted
    assert Read(path, "<a>café</a>".encode("utf-16")).texts == ["café"]
    assert Read(path, "<a>café</a>".encode("cp1252"), encoding="cp1252").texts == ["café"]
    with pytest.raises(InputError, match="--encoding"):
        Read(path, "<a>café</a>".encode("cp1252"))


def test_only_standard_and_internal_entities_are_read(path, tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY own "text">', encoding="utf-8")
    (tmp_path / "own.txt").write_text("text", encoding="utf-8")
    dtd, other = (tmp_path / "own.dtd").as_uri(), (tmp_path / "own.txt").as_uri()
    doctype = f'<!DOCTYPE a SYSTEM "{dtd}" [<!ENTITY b "boat">]>'
    assert Read(path, f"{doctype}<a>&b; caf&eacute;</a>").texts == ["boat café"]
    for head in (doctype, f'<!DOCTYPE a [<!ENTITY own SYSTEM "{other}">]>'):
        with pytest.raises(InputError, match="External entities are never read"):
            Read(path, f"{head}<a>&own;</a>")


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<a>\n<b>text</a>", r"a\.xml, line 2, column \d+: this is not well-formed"),
        (NOVEL[:-30], "line 2.*not well-formed"),
        ("<a>" * 300 + "</a>" * 300, "nested over 256 deep"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha ha ha">{ENTITIES}]><a>&e9;</a>', "expand past the limit"),
    ],
    ids=["mismatch", "truncated", "deep", "entities"],
)
def test_bad_xml_is_refused(path, content, message):
    with pytest.raises(InputError, match=message):
        Read(path, content)


@pytest.mark.slow
@pytest.mark.parametrize("select", [None, "//p", "//*", "//*[1]"])
@pytest.mark.parametrize("content", [NOVEL, TAGGED, LETTERS], ids=["novel", "tagged", "letters"])
def test_damaged_copies(path, content, select):
    assert_survives_damage(path, content, select=select)
    assert_survives_damage(path, content, 40, rearranged, select=select)
