"""Workbooks, JSON arrays, tables with no header, ZIP archives, folders and metadata."""

import datetime
import gzip
import io
import json
import random
import unicodedata
import zipfile

import polars as pl
import pytest
import xlsxwriter

from wordstitch import InputError, OptionError
from wordstitch.corpus.build.documents import document_describer
from wordstitch.corpus.build.metadata import fields_table
from wordstitch.readers import archives, files
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.text.options import TokenOptions
from wordstitch.text.passage import Break
from wordstitch.text.tokenizer import Tokenizer

TOKENIZER = Tokenizer(TokenOptions())
LETTERS = [
    ["id", "date", "text"],
    ["007", datetime.date(1961, 3, 4), "The ferry\r\nleft."],
    [8, 1862, "NA"],
]
ELAN = "tx@A\tA\t0:01.2\t0:02.9\tnaka wiri\nft@A\tA\t0:01.2\t0:02.9\tthe child sleeps\n"
ELAN_COLUMNS = "tier,speaker,start,end,text"


class Read:
    """The texts, the document table and the report, with nothing learned."""

    def __init__(self, *paths, **given):
        options = InputOptions(**given)
        reading = Reading(iter(paths), options, TOKENIZER)
        describe = document_describer(options, None, reading.report)
        passages = [passage for batch in reading.batches() for passage in batch]
        self.texts = [passage.tokens or passage.text for passage in passages]
        rows = [passage.fields for passage in passages if passage.opens is Break.DOCUMENT]
        self.documents = describe(fields_table(rows)) if rows else None
        self.skipped = " | ".join(reading.report.skipped.entries)
        self.noted = " | ".join(reading.report.noted.entries)

    def __getitem__(self, field):
        return self.documents[field].to_list()


def workbook(hidden=(), **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return content.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, method)
    return content.getvalue()


def parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(rows).write_parquet(content)
    return content.getvalue()


def test_a_workbook_is_read_as_a_csv_and_its_date_cells_are_dates(write):
    read = Read(write("a.xlsx", workbook(one=[["My letters"], [], *LETTERS], blank=[])))
    assert [text.split() for text in read.texts] == [["The", "ferry", "left."], ["NA"]]
    assert read.documents.select("id", "date", "year", "day").rows() == [
        ("007", "1961-03-04", 1961, 4),
        ("8", "1862", 1862, None),
    ]
    assert read.skipped == "lines above a table's header"


def test_every_sheet_is_read_or_reported(write):
    rows = [["text"], ["a b"]]
    path = write("a.xlsx", workbook(["old"], north=rows, key=[["x"]], south=rows, old=rows))
    read = Read(path)
    assert (read["id"], read["sheet"]) == (["a.xlsx:north:2", "a.xlsx:south:2"], ["north", "south"])
    assert read.skipped == "hidden sheets | sheets without the column to read"
    with pytest.raises(InputError, match=r"a\.xlsx has no column 'body'.*--text-field"):
        Read(path, text_field="body")


def test_an_opendocument_sheet(write):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    date = '<table:table-cell office:value-type="date" office:date-value="1861-03-04"/>'
    rows = (cell.format("date") + cell.format("text"), date + cell.format("a b"))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="one">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }
    read = Read(write("a.ods", zipped(members)))
    assert (read.texts, read["year"], read["day"]) == (["a b"], [1861], [4])


def test_a_stray_cell_far_away_is_refused(write):
    rows = [["text"], *[[]] * 5000, [*[None] * 16_000, "x"]]
    with pytest.raises(InputError, match=r"a\.xlsx.*5002, past the limit"):
        Read(write("a.xlsx", workbook(one=rows)))


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_longer_than_one_piece(write, monkeypatch, indent):
    monkeypatch.setattr(files, "_PIECE_CHARACTERS", 1000)
    texts = [f'a ], "{number}" ' * (1 + 20_000 * (number == 7)) for number in range(3000)]
    content = json.dumps([{"text": text} for text in texts], indent=indent)
    read = Read(write("a.json", f"\ufeff\n{content}\n"))
    assert (read.texts, read["id"][-1]) == (texts, "a.json:3000")


def test_a_json_array_of_texts_and_token_lists(write):
    assert Read(write("a.json", '["a b", ["c", "d"]]')).texts == ["a b", ["c", "d"]]
    assert Read(write("a.json", " [ ] ")).skipped == "empty files"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "u1\tOne, two\nu2\tThree, four\n", {}),
        ("a.txt", "id\tbody\nu1\tOne, two\nu2\tThree, four\n", {}),
        ("a.txt", "u1\tOne, two\r\nu2\tThree, four\r\n".encode("utf-16"), {"encoding": "utf-16"}),
        ("a.csv", 'u1,"One, two"\nu2,"Three, four"\n', {}),
        ("a.csv", 'u1;"One, two"\nu2;"Three, four"\n', {}),
        ("a.xlsx", workbook(one=[["u1", "One, two"], ["u2", "Three, four"]]), {}),
    ],
    ids=range(6),
)
def test_columns_names_a_table_with_no_header(write, name, content, options):
    read = Read(write(name, content), columns=["id", "text"], **options)
    assert (read["id"], read.texts) == (["u1", "u2"], ["One, two", "Three, four"])


def test_a_transcript_exported_as_a_table(write):
    read = Read(write("a.txt", ELAN), columns=ELAN_COLUMNS, tier="tx")
    assert (read.texts, read["speaker"]) == (["naka wiri"], ["A"])
    assert "ft@A" in read.skipped


def test_token_lists_as_pandas_saves_them(write):
    cells = [str(["boats", "don't"]), str(["It left.", "It sank."]), "[Laughter] Yes", "['a' b]"]
    read = Read(write("a.csv", pl.DataFrame({"text": cells}).write_csv()))
    assert read.texts == [["boats", "don't"], "It left.\nIt sank.", *cells[2:]]
    assert "Python lists" in read.noted


def test_stray_quotes_in_a_tsv_join_no_rows(write):
    texts = ['"We sail', "he agreed", 'so we left"', '"The end']
    read = Read(write("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)))
    assert read.texts == texts
    assert "quotation mark" in read.noted
    assert Read(write("a.tsv", 'id\ttext\n1\t"a\n\nb"\n2\tc\n')).texts == ["a\n\nb", "c"]


def test_doc_id_names_a_document(write):
    assert Read(write("a.csv", "doc_id,text\nletter-07,a\n"))["id"] == ["letter-07"]
    assert Read(write("a.csv", "doc_id,id,text\nletter-07,x,a\n"))["id"] == ["x"]


def test_mixed_encodings(write):
    folder = write("in/a.txt", "Bär").parent
    write("in/b.txt", "Möwe".encode("cp1252"))
    with pytest.raises(InputError, match=r"b\.txt.*every file.*convert.*add"):
        Read(folder)
    assert "look like UTF-8" in Read(folder, encoding="cp1252").noted
    assert not Read(folder / "b.txt", encoding="cp1252").noted


def test_a_zip_is_read_as_the_folder_that_it_holds(write):
    members = {
        "right/b.txt.gz": gzip.compress(b"four"),
        "left/Brontë.txt": "one",
        "left/c.parquet": parquet({"text": ["two"]}),
        "left/d.xlsx": workbook(one=[["text"], ["three"]]),
        "__MACOSX/left/._a.txt": b"\xff",
        "scan.png": b"\xff",
        "top.zip": zipped({"e.jsonl": '{"text": "five"}'}),
    }
    folder = [write(f"in/{name}", content) for name, content in members.items()][-1].parent
    packed, plain = Read(write("a.zip", zipped(members | {"empty/": ""}))), Read(folder)
    assert packed.texts == plain.texts == ["one", "two", "three", "four", "five"]
    assert packed.documents.equals(plain.documents)
    assert packed["folder"] == ["left", "left", "left", "right", "top.zip"]
    assert packed.skipped == plain.skipped != ""
    assert Read(folder.parent / "a.zip/left/Brontë.txt").texts == ["one"]


def test_a_members_name_cannot_lead_out_of_its_archive(write):
    write("b.txt", "outside")
    read = Read(write("in/a.zip", zipped({"../../b.txt": "inside", "/c.txt": "too"})))
    assert (read.texts, read["file"]) == (["inside", "too"], ["b.txt", "c.txt"])


def test_an_archive_is_opened_once_for_all_its_members(write, monkeypatch):
    path = write("a.zip", zipped({f"{number}.txt": "a" for number in range(30)}))
    opened, size_of = [], archives.unpacked_size
    monkeypatch.setattr(archives, "unpacked_size", lambda one: opened.append(1) or size_of(one))
    assert len(Read(path).texts) == 30
    assert len(opened) == 2  # To list it, and to read it.
    assert path.as_posix() not in [key[0].as_posix() for key in archives._OPEN]


def encrypted():
    content = bytearray(zipped({"b.txt": "text"}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


def nested(depth):
    return zipped({"b.zip": nested(depth - 1)} if depth > 1 else {"b.txt": "text"})


BAD = [
    ("a.zip", nested(1)[:-9], {}, r"a\.zip.*damaged"),
    ("a.zip", zipped({"b.txt": "one"}, 0).replace(b"one", b"two"), {}, r"a\.zip.b\.txt.*damaged"),
    ("a.zip", encrypted(), {}, r"a\.zip.b\.txt is encrypted"),
    ("a.zip", nested(4), {}, r"a\.zip.*limit of 3"),
    ("a.zip", zipped({"b.txt": "a" * 500_000}), {}, r"a\.zip.*limit of 200"),
    ("a.zip", zipped({"b.zip": zipped({"c.txt": "a" * 500_000})}), {}, r"a\.zip would unpack"),
    ("a.zip", zipped({"b.txt": "a"}, zipfile.ZIP_BZIP2), {}, r"b\.txt.*Deflate"),
    ("a.zip", zipped({"b.jsonl": "\n{"}), {}, r"a\.zip.b\.jsonl, line 2"),
    ("a.xlsx", b"id,text", {}, r"a\.xlsx as a workbook"),
    ("a.json", '[{"text": "a"},\n{"text": ]', {}, r"a\.json, line 2: this is not valid"),
    ("a.json", '[{"text": "a"}', {}, r"no comma or \] follows item 1"),
    ("a.json", '[{"text": "a"}]\n[]', {}, r"line 2: more follows"),
    ("a.json", "[1]", {}, r"item 1 is not"),
    ("a.tsv", "u1\tone\n", {}, r"--columns id,text"),
    ("a.txt", "u1\tone\n", {"columns": "id,body"}, r"no column 'text'"),
    ("a.txt", ELAN, {"columns": "id,text"}, r"line 1: 5 fields where --columns has 2"),
    ("a.txt", ELAN, {"columns": ELAN_COLUMNS}, r"tx@A, ft@A.*--tier"),
]


@pytest.mark.parametrize(("name", "content", "options", "message"), BAD, ids=range(len(BAD)))
def test_bad_input_names_its_file(write, monkeypatch, name, content, options, message):
    monkeypatch.setattr(archives, "SMALL_BYTES", 100_000)
    with pytest.raises(InputError, match=message):
        Read(write(name, content), **options)


def test_the_field_folder(write):
    paths = [write(name, "a") for name in ("in/left/a.txt", "in/right/deep/b.txt", "in/z.txt")]
    top = paths[2].parent
    assert Read(top)["folder"] == Read(*paths)["folder"] == ["left", "right/deep", None]
    assert Read(top / "left", top / "right")["folder"] == ["left", "right/deep"]
    assert "folder" not in Read(top / "left").documents


def test_a_readme_or_licence_in_a_folder_is_reported(write):
    folder = write("in/licence-to-kill.txt", "u1\ta").parent
    assert not Read(folder, columns="id,text").skipped
    write("in/README.md", "about")
    write("in/LICENSE", "terms")
    assert len(Read(folder).texts) == 3
    assert "about the corpus" in Read(folder).noted
    table = Read(folder, columns="id,text")
    assert (table.texts, table.skipped) == (["a"], "files about the corpus, such as a README")


def test_fields_keeps_only_those_named(write):
    path = write("a.csv", "id,date,party,notes,text\nx,1861,Whig,long,a\n")
    table = write("about.csv", "id,sex,age\nx,F,40\n")
    read = Read(path, fields="Party,sex,prty", metadata=table)
    assert read.documents.columns == ["id", "year", "month", "day", "party", "sex"]
    assert read.documents.row(0) == ("x", 1861, None, None, "Whig", "F")
    assert "--fields" in read.noted


def test_several_metadata_tables_and_decomposed_names(write):
    folder = write(unicodedata.normalize("NFD", "in/Brontë.txt"), "a").parent
    write("in/Eliot.txt", "b")
    tables = [
        write("in/about/one.csv", "file,sitting\nBrontë,1\n"),
        write("in/about/two.tsv", "sitting\tfile\n2\tEliot.txt\n"),
        write("in/about/x.xlsx", workbook(one=[["name", "date"], ["Eliot", LETTERS[1][1]]])),
    ]
    for metadata in (tables, folder / "about"):
        read = Read(folder, metadata=metadata)
        assert read.documents.select("sitting", "day").rows() == [("1", None), ("2", 4)]
        assert (read.skipped, read.noted) == ("", "undated documents")
    with pytest.raises(InputError, match=r"one\.csv and .*again\.csv have two rows for 'Brontë'"):
        Read(folder / "Eliot.txt", metadata=[*tables, write("again.csv", "file,sitting\nBrontë,3")])
    other = write("other.csv", "file,sitting,x\nEliot,9,y\n")
    assert "differs" in Read(folder, metadata=[*tables, other]).noted
    with pytest.raises(OptionError, match="--metadata"):
        InputOptions(metadata=[1])


def test_a_files_metadata_goes_to_each_of_its_documents(write):
    path = write("ENG1_Eliot.jsonl.gz", gzip.compress(b'{"text": "a"}\n{"text": "b"}'))
    read = Read(path, metadata=write("about.tsv", "filename\tid\nENG1_Eliot\tENG1\n"))
    assert (len(set(read["id"])), read["file_id"]) == (2, ["ENG1", "ENG1"])
    chapters = write("a.csv", "xmlid,text\nENG1,a\nENG1,b\n")
    assert Read(chapters, metadata=write("b.csv", "xml:id,sex\nENG1,F"))["sex"] == ["F", "F"]


def test_the_metadata_flag_repeats_and_add_inherits_what_is_not_per_file(learn, write, run):
    path = write("a.txt", "x\t03/04/1861\tlong\ta b\ny\t03/05/1861\tlong\tb a\n")
    one, two = write("one.csv", "id,party\nx,Whig\n"), write("two.csv", "id,party\ny,Tory\n")
    options = {"columns": "id,date,notes,text", "date_order": "dmy", "fields": "party"}
    model = learn(path, metadata=[one, str(two)], **options)
    with pytest.raises(InputError, match="--columns id,date,notes,text"):
        model.add(write("c.txt", "z\t03/04/1861\tlong\ta a b\n"))
    model.add(write("b.csv", "text,date,id,notes\na a b,03/04/1861,z,long\n"))
    assert model.documents().rows() == [
        ("x", 1861, 4, 3, "Whig"),
        ("y", 1861, 5, 3, "Tory"),
        ("z", 1861, None, None, None),
    ]
    outcome = run("add", model.path, "--metadata", one, "--metadata", "lost.csv", path)
    assert "no file lost.csv" in outcome.err
    assert InputOptions(metadata=one).recorded()["metadata"] == "one.csv"
    assert InputOptions(metadata=[one, two]).recorded()["metadata"] == ["one.csv", "two.csv"]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        piece = rng.choice([b"", b'"', b"\n", b"\t", b"[", b"\\", b"9", rng.randbytes(1)])
        content[start : start + rng.choice([len(piece), len(piece), 0, 5])] = piece
    return bytes(content)


def with_a_damaged_member(content, rng):
    """Damage that a checksum does not catch."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice([name for name in members if "theme" not in name and "Props" not in name])
    return zipped(members | {name: damaged(members[name], rng)})


MIXED = zipped({"a/b.txt": "One two.", "c.csv.gz": gzip.compress(b"text\na", mtime=0)})
SAMPLES = [
    ("a.csv", b'id,date,text\n1,03/04/1861,"a, ""b""\nc"\n2,1850s,"[\'d\', \'e\']"\n', {}, damaged),
    ("a.tsv", b'id\ttext\n1\t"We sail\n2\the agreed\n3\tso we left"\n', {}, damaged),
    ("a.txt", ELAN.encode(), {"columns": ELAN_COLUMNS, "tier": "tx"}, damaged),
    ("a.json", b'[{"text": "a \\u00e9", "date": -430},\n {"text": ["b"]}, "c"]', {}, damaged),
    ("a.jsonl", b'{"text": "one two three", "year": 1861, "month": 3}\n' * 2, {}, damaged),
    ("a.xlsx", workbook(one=LETTERS), {}, damaged),
    ("a.xlsx", workbook(one=LETTERS), {}, with_a_damaged_member),
    ("a.zip", MIXED, {}, damaged),
    ("a.zip", zipped({"b.zip": MIXED}), {}, with_a_damaged_member),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "content", "options", "damage"), SAMPLES, ids=range(len(SAMPLES)))
def test_a_damaged_copy_gives_a_result_or_an_input_error(write, name, content, options, damage):
    rng, outcomes = random.Random(0), set()
    for number in range(60):
        try:
            Read(write(f"{number}/{name}", damage(content, rng)), **options)
            outcomes.add("read")
        except InputError as error:
            assert name in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
