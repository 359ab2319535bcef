"""Parsing new text: a row for each token, from whatever a model has learned and been taught."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.errors import InputError
from wordstitch.grammar.options import Membership
from wordstitch.grammar.parser import InducedParser
from wordstitch.readers.delimited import field_name
from wordstitch.readers.reading import Reading
from wordstitch.senses.inventory import SenseInventory
from wordstitch.syntax.parse import AdjacentParser, Parse
from wordstitch.text.contractions import MARKS
from wordstitch.text.passage import Break, Passage
from wordstitch.text.tokens import Tokens
lazy from wordstitch.forms.forms import Forms
lazy from wordstitch.lessons.class_tags import ClassTags
lazy from wordstitch.syntax.taught.parser import TaughtParser

SOURCE_COLUMNS = ["opens", *MARKS]
_COLUMNS = ["sentence", "id", "form", "head", "class", "sense", "cost", "space_after", "document"]
_TAUGHT_COLUMNS = ["lemma", "tag", "relation", "sense_name"]


class _Rows(pl.DataFrame):
    """Rows of the table, and beside them the `source` columns that only CoNLL-U shows."""

    source: pl.DataFrame


def with_source(rows: pl.DataFrame) -> pl.DataFrame:
    """A batch of `parse_rows` with its `SOURCE_COLUMNS`."""
    assert isinstance(rows, _Rows)
    return rows.hstack(rows.source)


@dataclass(frozen=True)
class Annotator:
    """Heads are the taught parser's, else the grammar's, else each word hangs from the next."""

    corpus: Corpus
    induced: InducedParser | None
    taught: TaughtParser | None
    forms: Callable[[], Forms]
    class_tags: ClassTags | None = None

    def rows(
        self, shard: Tokens, membership: Membership = "likelihood", *, has_lemmas: bool
    ) -> pl.DataFrame:
        """A row for each token. What the model has no part for is null."""
        if self.induced:
            plain = self.induced.parse(shard, membership)
        else:
            plain = AdjacentParser(self.corpus).parse(shard)
        taught = (
            self.taught.parse(shard)
            if self.taught
            else Parse(plain.types, plain.bounds, plain.heads)
        )
        heads = taught.heads if self.taught and self.taught.taught.has_trees else plain.heads
        tags = taught.tags
        class_ids = np.full(len(heads), -1) if plain.tags is None else plain.tags.ids
        if self.class_tags:
            tags = self.class_tags.tag_tokens(shard.types.gather(shard.ids), class_ids)
        lengths = np.diff(plain.bounds)
        sentences = np.repeat(np.arange(len(lengths)), lengths)
        numbers = np.arange(len(sentences)) - plain.bounds[sentences] + 1
        columns = {
            "sentence": sentences + 1,
            "id": numbers,
            "form": shard.forms(),
            "head": np.where(heads == 0, 0, numbers + heads),
            "space_after": shard.spaces_after(),
            "class_id": class_ids,
            "induced_head": plain.heads,
        }
        lemmas = self.forms().lemmas_of(shard.types).gather(shard.ids) if has_lemmas else None
        return pl.DataFrame(columns).with_columns(
            _labels(plain.tags).alias("class"),
            cost=pl.lit(
                None if plain.costs is None else plain.costs[sentences].round(3), pl.Float64
            ),
            lemma=pl.lit(lemmas, pl.String),
            tag=_labels(tags),
            relation=_labels(taught.relations),
        )


def parse_rows(
    annotator: Annotator,
    inventory: SenseInventory,
    reading: Reading,
    membership: Membership,
    *,
    is_taught: bool,
) -> Iterator[pl.DataFrame]:
    """The rows of `Model.parse`, a batch at a time."""
    done, documents = 0, [""]
    for shard in reading.tokens():
        # A batch may go on with the last document of the one before.
        documents = [documents[-1], *(_name(one, reading) for one in shard.openers)]
        if not len(shard.ids):
            continue
        found = annotator.rows(shard, membership, has_lemmas=is_taught)
        words, paragraphs = shard.types.gather(shard.ids), shard.bounds(Break.PARAGRAPH)
        classes, links = found["class_id"].to_numpy(), found["induced_head"].to_numpy()
        senses = inventory.tag(words, paragraphs, classes, links if annotator.induced else None)
        owners = np.searchsorted(shard.document_starts, np.arange(len(found)), side="right")
        found = found.with_columns(
            sentence=pl.col("sentence") + done,
            sense=np.maximum(senses, 1).astype(np.int64),
            sense_name=inventory.taught_names(words, senses),
            document=pl.Series(documents).gather(owners),
        )
        rows = _Rows(found.select(*_COLUMNS, *_TAUGHT_COLUMNS * is_taught).get_columns())
        rows.source = _source(shard)
        yield rows
        done = rows["sentence"][-1]
    if not done:
        raise InputError("The input has no text to parse. Check the input.")


def _labels(layer: Layer | None) -> pl.Expr:
    if layer is None:
        return pl.lit(None, pl.String)
    return pl.lit(layer.names.gather(pl.Series(layer.ids).cast(pl.Int64).replace(-1, None)))


def _name(opener: Passage, reading: Reading) -> str:
    fields = opener.fields or {}
    return fields.get(field_name(reading.options.id_field or "id")) or fields.get(
        "id", opener.place
    )


def _source(shard: Tokens) -> pl.DataFrame:
    marks = pl.DataFrame(schema=MARKS).clear(len(shard.ids)) if shard.marks is None else shard.marks
    return pl.DataFrame({"opens": shard.breaks}).hstack(marks)
