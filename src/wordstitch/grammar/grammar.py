"""The stored grammar: its classes, and the class and the head of every token it learned from."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.errors import UnknownWordError
from wordstitch.numeric.kmeans import cut_dendrogram
from wordstitch.numeric.ragged import places_at_offsets, spread_sample, window_offsets
from wordstitch.store.part import Part, PartKind
from wordstitch.vectors.space import Space
lazy from wordstitch.grammar.spaces import Spaces

LEAST_TOKENS = 10_000
GRAMMAR = PartKind(
    "grammar",
    2,
    f"Learn it with grammar among its --parts, from running text of {LEAST_TOKENS:,}+ tokens.",
)
_COARSEST = 4  # Groups at the top level of the hierarchy.
_FRAMED_USES = 1000  # An even sample of this many uses supplies the frames.
_FRAMED_REACH = 100  # How far from a use its links are sought, in tokens.
_SHOWN_FRAMES = 3


class Grammar:
    """Induced word classes, and the parse of the `sample` that they were learned from.

    Attributes:
        classes, heads: (n_sample_tokens,) each token's class, and the offset to its head.
        is_closed: (n_classes,) whether a class consists mostly of function words.
    """

    def __init__(self, part: Part, corpus: Corpus) -> None:
        self.part, self.corpus = part, corpus
        self.sample = Subcorpus.from_part(part, "sample_")
        self.classes: Ints = part.array("classes")
        self.heads: Ints = part.array("heads")
        self.is_closed: Bools = part.array("is_closed")
        self.names = [f"C{number}" for number in range(len(self.is_closed))]
        self._coarse: dict[int, Ints] = {}

    @cached_property
    def layer(self) -> Layer:
        """The class of each token of the corpus; none outside the sample."""
        return Layer(self.classes, pl.Series(self.names), self.sample)

    @cached_property
    def tokens(self) -> Ints:
        """(n_sample_tokens,) the corpus's type ids."""
        return self.sample.take(self.corpus.tokens)

    @cached_property
    def is_word(self) -> Bools:
        """(n_sample_tokens,) false for punctuation."""
        return self.corpus.vocabulary.is_word[self.tokens]

    @cached_property
    def members(self) -> pl.DataFrame:
        """`type, id, count, word`: how often each corpus type is used in each class."""
        rows = self.part.table("memberships")
        return rows.with_columns(word=self.corpus.vocabulary.words.gather(rows["type"]))

    @cached_property
    def sizes(self) -> Floats:
        """(n_classes,) the tokens of each class."""
        return np.bincount(self.members["id"], self.members["count"], len(self.names)).astype(float)

    @cached_property
    def labels(self) -> list[str]:
        """Each name with the class's commonest word, as in `C3(the)`."""
        ranked = self.members.sort("count", descending=True, maintain_order=True)
        first = dict(ranked.unique("id", keep="first").select("id", "word").iter_rows())
        return [f"{name}({first.get(number, '')})" for number, name in enumerate(self.names)]

    @cached_property
    def levels(self) -> list[Ints]:
        """The group of each class among 4, 8, 16, ... groups, and lastly the classes themselves."""
        sizes = [_COARSEST << step for step in range(len(self.names).bit_length())]
        return [
            self.coarse(n) for n in (*(n for n in sizes if n < len(self.names)), len(self.names))
        ]

    def coarse(self, size: int) -> Ints:
        """(n_classes,) the group of each class when they are merged down to at most `size`."""
        if size not in self._coarse:
            self._coarse[size] = cut_dendrogram(self.part.array("merges"), size)
        return self._coarse[size]

    def closed_words(self) -> list[str]:
        """The function words: common words that are mostly used in closed classes."""
        mains = self.members.unique("type", keep="first", maintain_order=True)
        is_common = mains["count"].to_numpy() >= len(self.sample) / 10_000
        is_word = self.corpus.vocabulary.is_word[mains["type"]]
        return mains["word"].filter(self.is_closed[mains["id"]] & is_common & is_word).to_list()

    def sampled_type(self, word: str) -> int:
        """The word's id in the corpus, or an error if the grammar never saw it."""
        type_id = self.corpus.type_id(word)
        if type_id not in self.part.array("types"):
            raise UnknownWordError(
                f"{word!r} is not in the sample that the grammar learned from. "
                "Tag a sentence with `parse`, or learn with a larger --sample."
            )
        return type_id

    def memberships(self, word: str) -> pl.DataFrame:
        """`class, id, share, count, cost, connectors` of each class that a word is used in."""
        type_id = self.sampled_type(word)
        rows = self.members.filter(pl.col("type") == type_id)
        uses, ids = np.flatnonzero(self.tokens == type_id), rows["id"].to_numpy()
        frames = [self.frames(uses[self.classes[uses] == number]) for number in ids]
        return rows.select(
            pl.Series("class", self.names).gather(ids),
            "id",
            (pl.col("count") / pl.col("count").sum()).alias("share"),
            "count",
            pl.Series("cost", np.log2(self.sizes[ids] / rows["count"].to_numpy())),
            pl.Series("connectors", frames, pl.List(pl.String)),
        )

    def frames(self, uses: Ints, labels: Sequence[str] | None = None) -> list[str]:
        """The commonest disjuncts of (n_uses,) places in the sample: `C3(the)- & C9(was)+`."""
        labels, uses = labels or self.labels, spread_sample(uses[self.is_word[uses]], _FRAMED_USES)
        offsets = window_offsets(_FRAMED_REACH)
        near, is_inside = places_at_offsets(self.sample.bounds, uses, offsets)
        is_dependent = self.heads.take(near, mode="clip") == -offsets
        owners, places = np.nonzero(
            is_inside & (is_dependent | (self.heads[uses, None] == offsets))
        )
        others = near[owners, places]
        links = np.column_stack([owners, self.classes[others], others > uses[owners]])
        found = Counter(
            " & ".join(labels[number] + "-+"[is_right] for _, number, is_right in own)
            for _, own in groupby(links[self.is_word[others]].tolist(), itemgetter(0))
        )
        return [frame for frame, _ in found.most_common(_SHOWN_FRAMES)]

    @cached_property
    def stitched(self) -> Space | None:
        """The factorised stitched space, which a grammar of version 1 lacks."""
        return Space.from_part(self.part) if "vectors" in self.part else None

    @cached_property
    def spaces(self) -> Spaces:
        """The sample's spaces of n-grams, disjuncts and cross-connectors."""
        words = self.corpus.vocabulary
        return Spaces(words, self.tokens, self.sample.bounds, self.heads, self.classes)
