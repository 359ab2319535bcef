"""An open model, with what its pages have worked out so far."""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from wordstitch.corpus.corpus import CORPUS, Corpus
from wordstitch.corpus.units import DATE_FIELDS
from wordstitch.errors import ModelError
from wordstitch.figures.arcs import is_right_to_left
from wordstitch.model import Model, selected_uses, word_vectors
from wordstitch.query.matches import Matches
from wordstitch.text.collation import compute_collation_ranks
from wordstitch.web.class_tree import ClassTree
from wordstitch.web.memo import Memo
lazy from wordstitch.roles import Labeller

_LONGEST_VALUE = 200  # A field whose values have more bytes on average is text, not a category.
_MOST_DEFAULT_GROUPS = 40
_MOST_KEPT_MATCHES = 2_000_000


class Explorer:
    def __init__(self, model: Model, labeller: Labeller | None = None) -> None:
        self.model = model
        self.labeller = labeller
        self.name = model.path.resolve().name
        self.info = model.info()
        self.panels = Memo(400)
        """Each as HTML."""
        self.tables = Memo(16)
        """Those of the whole vocabulary."""
        self._small = Memo(200)
        self._matches = Memo(24, lambda matches: len(matches) > _MOST_KEPT_MATCHES)
        self._heavy = threading.Lock()

    def has(self, part: str) -> bool:
        return part in self.info["parts"]

    @property
    def is_dated(self) -> bool:
        return bool(self.info.get("first_date"))

    @property
    def corpus(self) -> Corpus:
        if (corpus := word_vectors(self.model).corpus) is None:
            raise ModelError(f"This model has no corpus. {CORPUS.remedy}")
        return corpus

    def key(self, word: str) -> str:
        """A word as the vocabulary spells it."""
        return word_vectors(self.model).tokenizer.key(word)

    def once[Result](
        self, method: Callable[..., Result], *arguments: Hashable, **options: Any
    ) -> Result:
        """A small result, kept."""
        key = call_key(method, *arguments, **options)
        return self._small.get(key, lambda: method(*arguments, **options))

    def heavy[Result](
        self, method: Callable[..., Result], *arguments: Hashable, **options: Any
    ) -> Result:
        """A result that takes seconds and much memory, so only one is worked out at a time."""

        def in_turn() -> Result:
            with self._heavy:
                return method(*arguments, **options)

        return self.tables.get(call_key(method, *arguments, **options), in_turn)

    def uses(self, query: str, **filters: Any) -> Matches:
        """The matches behind `Model.lines`."""
        key = call_key(query, **{name: value for name, value in filters.items() if value})
        return self._matches.get(key, lambda: selected_uses(self.model, query, filters))

    @cached_property
    def words(self) -> pl.DataFrame:
        return word_vectors(self.model).space.vocabulary.table()

    @cached_property
    def direction(self) -> str:
        return "rtl" if is_right_to_left(" ".join(self.words["word"].head(300))) else "ltr"

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The fields that documents can be grouped by."""
        if not self.has("corpus"):
            return ()
        corpus = self.corpus
        lengths = pl.all().cast(pl.String).str.len_bytes().mean()
        means = corpus.part.table("fields", lambda rows: rows.select(lengths)).row(0)
        return tuple(
            name
            for name, mean in zip(corpus.fields.names, means, strict=True)
            if name not in ("id", *DATE_FIELDS) and mean and mean <= _LONGEST_VALUE
        )

    def values(self, field: str, where: Sequence[str] = ()) -> pl.DataFrame:
        """`value, documents, tokens` of a field in a subcorpus, in order of value."""
        return self.once(self._values, field, tuple(where))

    @cached_property
    def main_field(self) -> str | None:
        """What to divide undated text by: the field with the fewest values, if they are several."""
        sizes = {name: len(self.values(name)) for name in self.fields}
        most = min(_MOST_DEFAULT_GROUPS, self.info["documents"] - 1) if sizes else 0
        fitting = [name for name, size in sizes.items() if 2 <= size <= most]
        return min(fitting, key=sizes.__getitem__, default=None)

    def size(self, where: Sequence[str]) -> tuple[int, int]:
        """The documents and the tokens of a subcorpus."""
        return self.once(self._size, tuple(where))

    @property
    def classes(self) -> ClassTree:
        return self.once(ClassTree.of, self.model)

    def members(self, name: str, where: Sequence[str] = ()) -> pl.DataFrame:
        """`word, count, documents` of a class in a subcorpus."""
        return self.once(self.model.words, f"[{self.classes.condition(name)}]", where=tuple(where))

    def completions(self, typed: str, most: int = 10) -> list[str]:
        word = pl.col("word")
        starts = word.str.starts_with(typed) | word.str.starts_with(typed.lower())
        return self.words.filter(starts)["word"].head(most).to_list() if typed else []

    def _values(self, field: str, where: tuple[str, ...]) -> pl.DataFrame:
        corpus = self.corpus
        columns = {"value": corpus.fields.read_labels(field), "tokens": np.diff(corpus.documents)}
        rows = pl.DataFrame(columns).filter(corpus.chosen(where)).drop_nulls()
        groups = rows.group_by(pl.col("value").cast(pl.String))
        rows = groups.agg(documents=pl.len(), tokens=pl.sum("tokens"))
        ranks = pl.Series(compute_collation_ranks(rows["value"], corpus.tokenizer.options.language))
        return rows.sort(pl.col("value").cast(pl.Float64, strict=False), ranks, nulls_last=True)

    def _size(self, where: tuple[str, ...]) -> tuple[int, int]:
        is_chosen = self.corpus.chosen(where)
        return int(is_chosen.sum()), int(np.diff(self.corpus.documents)[is_chosen].sum())


def call_key(*arguments: Hashable, **options: Any) -> Hashable:
    return arguments, tuple(sorted(options.items()))
