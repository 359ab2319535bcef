"""Vertical text, as CWB, Sketch Engine and TreeTagger have it: a token or a tag on each line."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from wordstitch.errors import InputError, OptionError
from wordstitch.options import split_list
from wordstitch.readers.annotated import ENTITY, line_tables, passages, refuse, unescaped
from wordstitch.readers.files import name_of
from wordstitch.readers.options import InputFile
from wordstitch.readers.records import as_fields
from wordstitch.text.passage import Break, Passage

_NAME = r"[^\W\d][\w:.-]*"
_TAG = rf"^</?({_NAME})(?:\s+{_NAME}\s*=.*)?\s*/?>$"
_REMARK = r"^<(\?.*\?|!--.*--|!DOCTYPE.*)>$"
_ATTRIBUTE = re.compile(rf"""({_NAME})\s*=\s*(?:"(.*?)"|'(.*?)'|([^\s>]*))(?=\s|/?>$)""")
_DOCUMENTS = ("text", "doc", "document")
_SENTENCES, _PARAGRAPHS = ("s", "sentence"), ("p", "paragraph", "head", "u", "sp", "speaker")
_LAYOUT = (*_SENTENCES, "p", "paragraph", "g")
_CUTS = ("</s>", "</sentence>", "</p>", "\n", "</")
_MEANINGS = {
    **dict.fromkeys(["word", "form", "token"], "form"),
    **dict.fromkeys(["tag", "pos", "upos"], "tags"),
    "lemma": "lemmas",
}
_TEXT, _ELEMENT = pl.col("text"), pl.col("element")
_Fields = dict[str, str]


def read_vertical(file: InputFile) -> Iterator[Passage]:
    """Each `<text>` or `<doc>`, or each element that `--select` names, is a document."""
    structure, columns = _Structure(file, _selected(file.options.select)), None
    trailing = None
    for table in line_tables(file, _CUTS):
        lines = _classified(table)
        lines = lines if trailing is None else pl.concat([trailing, lines])
        # Tags after the last token bear on the next one.
        done = lines["is_token"].arg_true()[-1] + 1 if lines["is_token"].any() else 0
        lines, trailing = lines.head(done), lines.slice(done)
        if done:
            columns = columns or _Columns.of(file, lines)
            yield from structure.divide(columns.words(file, _with_breaks(lines)), lines)
    structure.finish(trailing)


def _selected(select: str | None) -> str | None:
    if select is not None and not re.fullmatch(rf"(\.?//)?{_NAME}", select):
        raise OptionError(
            f"--select {select}: in vertical text it is the name of an element, such as speaker."
        )
    return select and select.lstrip("./").lower()


def _classified(lines: pl.DataFrame) -> pl.DataFrame:
    """With each line's `bare` text, its `element` if it is a tag, and whether it `is_token`."""
    bare = pl.col("bare")
    lines = lines.with_columns(bare=_TEXT.str.strip_chars())
    markup = pl.when(bare.str.starts_with("<")).then(bare)
    lines = lines.with_columns(
        element=markup.str.extract(_TAG).str.to_lowercase(),
        is_remark=markup.str.contains(_REMARK).fill_null(False),
    )
    return lines.with_columns(is_token=_ELEMENT.is_null() & ~pl.col("is_remark") & (bare != ""))


def _with_breaks(lines: pl.DataFrame) -> pl.DataFrame:
    """The token lines, with what the tags before each say of it."""
    bare, is_sentence = pl.col("bare"), _ELEMENT.is_in(_SENTENCES)
    is_inside = pl.when(is_sentence).then(~bare.str.starts_with("</")).forward_fill()
    is_inside = is_inside.fill_null(False)
    events = {
        "is_first": is_sentence | ((bare == "") & ~is_inside),
        "opens_paragraph": _ELEMENT.is_in(_PARAGRAPHS),
        "is_glued": _ELEMENT == "g",
    }
    label = pl.when(is_sentence).then(bare).str.extract(r"""\s(?:xml:)?id\s*=\s*["']([^"']+)""")
    tokens = lines.with_columns(
        **{name: event.fill_null(False).cum_sum() for name, event in events.items()},
        is_inside=is_inside,
        sent_id=pl.when(is_sentence).then(label.fill_null("")).forward_fill().replace("", None),
    ).filter("is_token")
    counts = pl.col(*events)
    tokens = tokens.with_columns(counts > counts.shift(fill_value=0))
    is_first = pl.col("is_first") | pl.col("opens_paragraph")
    return tokens.select(
        "line",
        "text",
        "opens_paragraph",
        "sent_id",
        # Outside <s> nothing says that a sentence goes on, so the tokenizer decides.
        is_first=pl.when(is_first | pl.col("is_inside")).then(is_first),
        follows_space=~pl.col("is_glued"),
    )


@dataclass(frozen=True)
class _Columns:
    """The number of cells in a token's line, and the place of each that is read."""

    width: int
    kept: dict[str, int]

    @classmethod
    def of(cls, file: InputFile, lines: pl.DataFrame) -> _Columns:
        """From `--columns`, else from a comment as Korp writes it, else the default."""
        declared = lines.filter("is_remark")["bare"].str.extract(r"positional-attributes:(.*)-->")
        given = file.options.columns or ",".join("".join(declared.drop_nulls()[:1]).split())
        names = split_list(given.lower() or "word,tag,lemma", keep_blank=True)
        tokens = lines.filter("is_token")
        cells = tokens["text"].str.strip_chars_end().str.split("\t")
        width = max(cells.list.len().mode())
        place = f"{name_of(file.path)}, line {tokens['line'][0]}"
        if given and width < len(names):
            width = len(names)  # The last may be empty; if they are missing, `words` says so.
        kept: dict[str, int] = {}
        for at, name in enumerate(names[:width]):
            if name in _MEANINGS:
                kept.setdefault(_MEANINGS[name], at)
        if "form" not in kept:
            raise InputError(f"{place}: no column of {given} is `word`. Name one with --columns.")
        if width == 1 and 2 * tokens["bare"].str.contains(r"[ ,;].*\w").sum() > len(tokens):
            raise InputError(
                f"{place}: vertical text has one token a line, with tabs between its columns. "
                "For running text give --input-format text, xml or tagged."
            )
        if not given and (fault := _misnamed(cells)):
            raise InputError(f"{place}: {fault}")
        if width > len(names):
            reason = "columns of vertical text that are not read; --columns names them"
            file.report.noted.add(reason, file.name, count=width - len(names))
        return cls(width, kept)

    def words(self, file: InputFile, tokens: pl.DataFrame) -> pl.DataFrame:
        tabs = (text.str.count_matches("\t") for text in (_TEXT, _TEXT.str.strip_chars_end()))
        refuse(
            file,
            tokens,
            (next(tabs) < self.width - 1) | (next(tabs) >= self.width),
            f"this is neither a whole tag nor a token with {self.width} tab-separated columns. "
            "Mend the line, or name the columns with --columns.",
        )
        cells = tokens["text"].str.split("\t").list
        for name, at in self.kept.items():
            values = cells.get(at).str.strip_chars()
            if len(escaped := values.filter(values.str.contains(ENTITY.pattern)).unique()):
                values = values.replace(escaped, [unescaped(value) for value in escaped])
            if name != "form":
                values = values.replace(["", "_", "<unknown>"], None)
            tokens = tokens.with_columns(values.alias(name))
        refuse(file, tokens, pl.col("form").str.strip_chars() == "", "the word is blank.")
        return tokens.drop("text")


def _misnamed(cells: pl.Series) -> str | None:
    """Why these columns cannot be word, tag and lemma, if they show it."""
    word, tag, lemma = (cells.list.get(at, null_on_oob=True).str.to_lowercase() for at in range(3))
    if tag.count() and word.str.contains(r"^\d+$").mean() == 1:
        return "the first column holds numbers. Name the columns, as in --columns id,word,lemma."
    is_word = word.str.contains(r"\pL")
    as_tag, as_lemma = (((word == other) & is_word).sum() for other in (tag, lemma))
    if as_tag > max(2 * as_lemma, is_word.sum() / 5):
        return "the second column looks like lemmas. Name the columns: --columns word,lemma,tag."
    return None


@dataclass
class _Element:
    line: int
    attributes: _Fields
    is_used: bool = False


@dataclass
class _Structure:
    """The elements that are open, outermost first, and the document that they make."""

    file: InputFile
    selected: str | None
    open: dict[str, _Element] = field(default_factory=dict)
    seen: Counter[str] = field(default_factory=Counter)
    holder: str | None = None
    """The element whose attributes the last document took."""
    is_due: bool = True
    """Whether the next token opens a document."""

    def divide(self, words: pl.DataFrame, lines: pl.DataFrame) -> Iterator[Passage]:
        tags = self._tags(lines)
        starts = words["line"].search_sorted(tags["line"]).to_list()
        before: dict[int, list[tuple[int, str, str]]] = {0: []}
        for start, tag in zip(starts, tags.iter_rows(), strict=True):
            before.setdefault(start, []).append(tag)
        # None goes on with the document, and False lies outside the selected elements.
        runs: dict[int, tuple[_Fields, bool] | bool | None] = {0: None}
        for start, group in before.items():
            for tag in group:
                self._take(*tag)
            if self.selected and self.selected not in self.open:
                runs[start] = False
            elif self.is_due:
                runs[start] = self._document()
        for passage, run in zip(passages(self.file, words, list(runs)), runs.values(), strict=True):
            if run is False:
                count = len(passage.tokens or ())
                self.file.report.skipped.add("tokens outside --select", passage.place, count=count)
                continue
            if isinstance(run, tuple):
                fields, is_marked = run
                passage.opens, passage.divisible = Break.DOCUMENT, not is_marked
                passage.fields = {"id": passage.place if is_marked else self.file.name} | fields
            yield passage

    def finish(self, lines: pl.DataFrame | None) -> None:
        for tag in () if lines is None else self._tags(lines).iter_rows():
            self._take(*tag)
        for name in list(self.open):
            self._close(name)
        if self.selected and self.selected not in self.seen:
            raise InputError(
                f"--select {self.selected}: {name_of(self.file.path)} has no such element. "
                f"Choose among: {', '.join(self.seen) or 'none'}."
            )

    def _tags(self, lines: pl.DataFrame) -> pl.DataFrame:
        """The tags that may bear on documents: few enough to be read one by one."""
        layout = [name for name in _LAYOUT if name != self.selected]
        return lines.filter(~_ELEMENT.is_in(layout)).select("line", "element", "bare")

    def _marks_documents(self, name: str) -> bool:
        return name == self.selected if self.selected else name in _DOCUMENTS

    def _take(self, line: int, name: str, tag: str) -> None:
        self._close(name)
        if tag.startswith("</"):
            return
        self.seen[name] += 1
        found = {key: unescaped("".join(value)) for key, *value in _ATTRIBUTE.findall(tag)}
        self.open[name] = _Element(line, as_fields(found))
        self.is_due |= self._marks_documents(name)
        if tag.endswith("/>") and not self._marks_documents(name):
            self._close(name)

    def _close(self, name: str) -> None:
        if (element := self.open.pop(name, None)) is None:
            return
        self.is_due |= name == self.holder
        place, report = f"{self.file.name}:{element.line}", self.file.report
        if not element.is_used and self._marks_documents(name):
            report.skipped.add("empty documents", place)
        elif not element.is_used and element.attributes:
            reason = f"<{name}> whose attributes are no fields, as they are with --select {name}"
            report.noted.add(reason, place)

    def _document(self) -> tuple[_Fields, bool]:
        """The fields of the document that opens here, and whether the file marks it as one."""
        marked = [name for name in self.open if self._marks_documents(name)]
        described = [name for name, element in self.open.items() if element.attributes]
        self.holder, self.is_due = next(iter(marked[::-1] + described), None), False
        fields: _Fields = {}
        for name, element in self.open.items() if self.holder else ():
            element.is_used, own = True, dict(element.attributes)
            if name != self.holder and "id" in own:
                own[f"{name}_id"] = own.pop("id")
            fields |= own
            if name == self.holder:
                break
        return fields, bool(marked)
