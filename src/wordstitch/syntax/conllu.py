"""Writing the rows of a parse as CoNLL-U that passes level 2 of the UD validator."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import polars as pl

from wordstitch.errors import warn
from wordstitch.text.passage import Break

NO_TAG, NO_RELATION, ROOT = "X", "dep", "root"
"""Valid CoNLL-U has no blank UPOS or DEPREL, so these stand where nothing was taught."""
_GAP = r"[\s\p{Cc}]+"
_COMBINING = r"^[\p{M}\u1160-\u11ff]"


def as_conllu(batches: Iterable[pl.DataFrame]) -> Iterator[str]:
    """The text of each batch of rows, which have the columns of `parsing.with_source`."""
    names = _SentenceNames()
    for rows in batches:
        rows = _with_lines(rows)
        words, texts = rows["line"].to_list(), rows["text"].to_list()
        firsts = (rows["id"] == 1).arg_true()
        spans = pairwise([*firsts, len(rows)])
        facts = rows[firsts].select(
            "opens", _one_line("document"), "sentence", _one_line("sent_id"), "cost"
        )
        yield "".join(
            f"{_opening(opens, document)}# sent_id = {names.unique(number, given)}\n"
            f"# text = {''.join(texts[start:stop]).strip()}\n"
            f"{_cost(cost)}" + "\n".join(words[start:stop]) + "\n\n"
            for (start, stop), (opens, document, number, given, cost) in zip(
                spans, facts.iter_rows(), strict=True
            )
        )
    if names.changed:
        warn(
            f"A sent_id must be unique and hold no space, so {names.changed:,} were changed, such "
            f"as {names.example}."
        )


class _SentenceNames:
    """The input's sentence ids, else running numbers, made unique over the whole output."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()
        self.changed, self.example = 0, ""

    def unique(self, number: int, given: str | None) -> str:
        # A single slash is UD's mark of a parallel text, and more are forbidden.
        stem = (given or str(number)).replace(" ", "_")
        name = stem = stem.replace("/", "_") if stem.count("/") > 1 else stem
        while name in self._used:
            self._used[stem] += 1
            name = f"{stem}-{self._used[stem]}"
        self._used[name] = 1
        if given and name != given:
            self.changed, self.example = self.changed + 1, self.example or f"{given} to {name}"
        return name


def _opening(opens: int, document: str) -> str:
    if opens == Break.DOCUMENT:
        return f"# newdoc id = {document}\n"
    return "# newpar\n" if opens == Break.PARAGRAPH else ""


def _cost(bits: float | None) -> str:
    return "" if bits is None else f"# cost = {bits:.3f}\n"


def _label(column: str) -> pl.Expr:
    """A user's own name for something, as a column with no space or bar can hold it."""
    return pl.col(column).cast(pl.String).str.replace_all(r"[\s\p{Cc}|]+", "_").str.normalize("NFC")


def _one_line(column: str) -> pl.Expr:
    text = pl.col(column).str.replace_all(_GAP, " ").str.strip_chars()
    return text.replace("", "_").str.normalize("NFC")


def _with_lines(rows: pl.DataFrame) -> pl.DataFrame:
    """Each word's `line`, after that of any range that it starts, and its piece of the `text`.

    Where nothing was taught, DEPREL is `root` or `dep`, and UPOS is `X`.
    """
    taught = ("lemma", "tag", "relation", "sense_name")
    rows = rows.with_columns(pl.lit(None, pl.String).alias(n) for n in taught if n not in rows)
    number, form, surface = pl.col("id"), pl.col("form"), pl.col("contraction")
    rows = rows.with_columns(_one_line("form"), _one_line("contraction").str.replace_all(" ", "_"))
    rows = rows.with_columns(last=number + pl.col("contraction_size") - 1)
    reach = pl.col("last").forward_fill().over("sentence")
    # A combining mark would fuse with the word before it in the normal form of `# text`.
    precedes_mark = pl.coalesce(surface, form).str.contains(_COMBINING).shift(-1, fill_value=False)
    rows = rows.with_columns(
        is_covered=(number <= reach).fill_null(False),
        is_spaced=pl.col("space_after") | (number == 1).shift(-1, fill_value=True) | precedes_mark,
        is_inner=(number < reach).fill_null(False),
    )
    is_spaced, is_covered = pl.col("is_spaced"), pl.col("is_covered")
    is_spaced = pl.when(~pl.col("is_inner")).then(is_spaced).backward_fill()
    span = pl.format(
        "{}-{}\t{}" + "\t_" * 7 + "\t{}\n",
        "id",
        "last",
        surface,
        pl.when(is_spaced).then(pl.lit("_")).otherwise(pl.lit("SpaceAfter=No")),
    )
    misc = pl.concat_str(
        "Class=" + pl.col("class"),
        "Sense=" + pl.coalesce(_label("sense_name"), _label("sense")),
        pl.when(~is_spaced & ~is_covered).then(pl.lit("SpaceAfter=No")),
        separator="|",
        ignore_nulls=True,
    )
    unlabelled = pl.when(pl.col("head") == 0).then(pl.lit(ROOT)).otherwise(pl.lit(NO_RELATION))
    word = pl.format(
        "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t{}",
        "id",
        form,
        _one_line("lemma").fill_null("_"),
        _label("tag").fill_null(NO_TAG),
        "head",
        _label("relation").fill_null(unlabelled),
        misc.replace("", "_"),
    )
    written = pl.when(is_covered).then(surface).otherwise(form)
    return rows.with_columns(
        line=span.fill_null("") + word,
        text=pl.when(is_spaced).then(written + " ").otherwise(written).fill_null(""),
    )
