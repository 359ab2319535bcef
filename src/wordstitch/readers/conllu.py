"""CoNLL-U and CoNLL-U Plus: ready tokens with their lemmas, tags and dependencies."""

from collections.abc import Iterator

import polars as pl

from wordstitch.errors import InputError
from wordstitch.readers.annotated import numbered, passages, places, refuse
from wordstitch.readers.files import (
    LONGEST_RECORD,
    name_of,
    not_this_encoding,
    open_text,
    read_on,
    too_long,
)
from wordstitch.readers.options import InputFile
from wordstitch.readers.records import as_fields
from wordstitch.text.passage import NO_HEAD, Break, Passage

_CHUNK_CHARACTERS = 1 << 22
_SENTENCE_COMMENTS = ("sent_id", "source_sent_id", "text", "newpar", "translit", "global.")
_STANDARD = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_KEPT = {
    "ID": "id",
    "FORM": "form",
    "LEMMA": "lemmas",
    "UPOS": "tags",
    "HEAD": "head",
    "DEPREL": "relations",
    "MISC": "misc",
}
_TEXT = pl.col("text")


def read_conllu(file: InputFile) -> Iterator[Passage]:
    """Yield runs of sentences. The comments beside `# newdoc` become its document's fields."""
    columns: list[str] = []
    for lines in _chunks(file):
        is_first, remarks = not columns, lines.filter("is_comment")
        columns = _columns(file, remarks, columns)
        words = _words(file, lines.filter("is_word"), columns)
        if words.is_empty():
            columns = [] if is_first else columns
            continue
        words = _with_sentence_ids(words, remarks)
        comments = _opening_comments(remarks, words["sentence"][0])
        opens = words["is_first"] & words["sentence"].is_in(list(comments))
        runs = passages(file, words, opens.arg_true().to_list())
        for passage, sentence in zip(runs, words["sentence"].filter(opens), strict=True):
            _apply_comments(passage, comments[sentence], file.name, is_first)
            is_first = False
            yield passage


def _chunks(file: InputFile) -> Iterator[pl.DataFrame]:
    """Whole sentences with the comments before them, as numbered lines that are not blank."""
    path, encoding = file.path, file.options.encoding
    number, held = 1, ""
    with open_text(path, encoding) as stream:
        while text := stream.read(_CHUNK_CHARACTERS):
            rest = read_on(stream, to_blank_line=True)
            if rest is None or len(held) > LONGEST_RECORD:
                raise too_long(path, number + text.count("\n"), "sentence")
            if "\0" in (text := held + text + rest):
                raise not_this_encoding(path, encoding)
            lines = numbered(text, number).with_columns(_TEXT.str.strip_chars_end())
            lines = lines.with_columns(is_comment=_TEXT.str.starts_with("#"))
            lines = lines.with_columns(is_word=~pl.col("is_comment") & (_TEXT != ""))
            # A comment that stands apart belongs to the next sentence, here or in the next chunk.
            is_word = pl.col("is_word")
            sentence = pl.when(is_word).then((_TEXT == "").cum_sum()).backward_fill()
            lines = lines.with_columns(sentence=sentence)
            done = lines["sentence"].count()
            number, held = number + done, "\n".join(lines["text"][done:])
            if done:
                yield lines.head(done)


def _columns(file: InputFile, comments: pl.DataFrame, known: list[str]) -> list[str]:
    """The names that `# global.columns` gives, else those `known` already, else the standard."""
    names = _TEXT.str.extract(r"^#\s*global\.columns\s*=(.*)").str.to_uppercase()
    for line, listed in comments.select("line", names).drop_nulls().iter_rows():
        place = f"{name_of(file.path)}, line {line}: global.columns"
        if known and listed.split() != known:
            raise InputError(f"{place} differs from the columns above. Divide the file here.")
        if "FORM" not in (known := listed.split()):
            raise InputError(f"{place} names no FORM, the column of the words. Add it.")
    return known or _STANDARD


def _words(file: InputFile, lines: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    rows = lines.with_columns(_TEXT.str.split("\t"))
    refuse(
        file,
        rows,
        _TEXT.list.len() != len(columns),
        f"a word line of this CoNLL-U has {len(columns)} tab-separated columns. Name other columns "
        "in a first line such as `# global.columns = ID FORM UPOS`, or give --input-format "
        "vertical with --columns.",
    )
    counting = pl.int_range(1, pl.len() + 1).over("sentence")
    cells = dict.fromkeys(_KEPT.values(), pl.lit("_")) | {"id": counting.cast(pl.String)}
    cells |= {_KEPT[name]: _TEXT.list.get(at) for at, name in enumerate(columns) if name in _KEPT}
    rows = rows.select("line", "sentence", **cells)
    is_range, is_empty = (rows["id"].str.contains(rf"^\d+{mark}\d+$") for mark in ("-", r"\."))
    if len(empty := rows["line"].filter(is_empty)):
        file.report.skipped.add("CoNLL-U empty nodes", *places(file, empty), count=len(empty))
    ranges, rows = rows.filter(is_range), rows.filter(~is_range & ~is_empty)

    number, head = pl.col("number"), pl.col("head").cast(pl.Int32, strict=False)
    rows = rows.with_columns(number=counting, length=pl.len().over("sentence"))
    is_unattached = pl.col("head") == "_"
    refuse(
        file,
        rows,
        pl.col("id").cast(pl.Int64, strict=False) != number,
        "word ids must count up from 1, and a blank line must end each sentence.",
    )
    refuse(file, rows, pl.col("form").str.strip_chars() == "", "the FORM column is blank.")
    refuse(
        file,
        rows,
        ~(is_unattached | head.is_between(0, "length")),
        "HEAD must be 0, _ or the id of a word in its sentence.",
    )
    offset = pl.when(is_unattached).then(NO_HEAD).when(head == 0).then(0).otherwise(head - number)
    rows = rows.with_columns(
        pl.col("lemmas", "tags", "relations").replace("_", None),
        heads=offset.cast(pl.Int32),
        is_first=number == 1,
        is_glued=pl.col("misc").str.contains("SpaceAfter=No"),
    )
    if len(ranges):
        rows = _with_contractions(file, rows, ranges)
    rows = rows.with_columns(follows_space=~pl.col("is_glued").shift(fill_value=False))
    return rows.drop("id", "head", "misc", "number", "length", "is_glued")


def _with_contractions(file: InputFile, words: pl.DataFrame, ranges: pl.DataFrame) -> pl.DataFrame:
    """Put each range on its words: `zum` on `zu` and `dem`."""
    ends = pl.col("id").str.split("-").list
    number, last, surface = pl.col("number"), pl.col("last"), pl.col("contraction")
    given = ranges.select(
        "sentence",
        range_line="line",
        number=ends.first().cast(pl.Int64, strict=False),
        last=ends.last().cast(pl.Int64, strict=False),
        contraction=pl.col("form").str.strip_chars(),
        ends_glued=pl.col("misc").str.contains("SpaceAfter=No"),
    )
    key = ["sentence", "number"]
    fitting = given.join(words.select(*key, "length"), key, maintain_order="left").filter(
        last > number, last <= pl.col("length"), ~surface.is_in(["", "_"])
    )
    fitting = fitting.sort(key, maintain_order=True).filter(
        number > last.cum_max().shift(fill_value=0).over("sentence")
    )
    if len(faulty := given.join(fitting, "range_line", "anti")["range_line"].sort()):
        reason = "CoNLL-U ranges that do not fit their words, which are kept"
        file.report.skipped.add(reason, *places(file, faulty), count=len(faulty))

    rows = words.join(fitting.drop("length"), key, "left", maintain_order="left")
    reach = last.forward_fill().over("sentence")
    rows = rows.with_columns(
        group=pl.when(number <= reach).then(pl.col("range_line").forward_fill()),
        is_inner=(number < reach).fill_null(False),
    )
    group, is_glued = pl.col("group"), pl.col("is_glued")
    spelled = rows.drop_nulls("group").group_by("group").agg(pl.col("form").str.join(""))
    # `do` and `n't` spell `don't`, so each is quoted as itself.
    fused = spelled.join(fitting, left_on="group", right_on="range_line").filter(
        pl.col("form") != surface
    )
    is_fused = group.is_in(fused["group"].implode()).fill_null(False)
    return rows.with_columns(
        contraction_size=last - number + 1,
        written=pl.when(is_fused).then(surface.fill_null("")),
        is_glued=pl.when("is_inner")
        .then(~is_fused)
        .otherwise(is_glued | (group.is_not_null() & pl.col("ends_glued").forward_fill())),
    ).drop("range_line", "last", "ends_glued", "group", "is_inner")


def _with_sentence_ids(words: pl.DataFrame, comments: pl.DataFrame) -> pl.DataFrame:
    named = comments.select("sentence", sent_id=_TEXT.str.extract(r"^#\s*sent_id[\s=]+(.+)"))
    named = named.drop_nulls().unique("sentence", keep="last")
    return words.join(named, "sentence", "left", maintain_order="left")


def _opening_comments(comments: pl.DataFrame, first: int) -> dict[int, dict[str, str]]:
    """The comments of the first sentence, and of each that opens a paragraph or a document."""
    marks = _TEXT.str.contains(r"^#\s*new(doc|par)").any().over("sentence")
    opening = comments.filter(marks | (pl.col("sentence") == first))
    found: dict[int, dict[str, str]] = {first: {}}
    for text, sentence in opening.select("text", "sentence").iter_rows():
        key, _, value = text[1:].partition("=")
        found.setdefault(sentence, {})[key.strip().removeprefix("meta::")] = value
    return found


def _apply_comments(passage: Passage, comments: dict[str, str], name: str, is_first: bool) -> None:
    is_marked = any(key.startswith("newdoc") for key in comments)
    if is_marked or is_first:
        fields = {
            key.removeprefix("newdoc "): value
            for key, value in comments.items()
            if not key.startswith(_SENTENCE_COMMENTS)
        }
        passage.opens = Break.DOCUMENT
        passage.divisible = not is_marked
        passage.fields = {"id": passage.place if is_marked else name} | as_fields(fields)
    elif any(key.startswith("newpar") for key in comments):
        passage.opens = Break.PARAGRAPH
