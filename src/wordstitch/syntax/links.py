"""The links of a parse, as sketches and the slot predictor count them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wordstitch.arrays import Bools, Ints
from wordstitch.numeric.ragged import stable_order


@dataclass(frozen=True)
class Links:
    """Every link, once from each end: token `owners[i]` has token `partners[i]` in the relation
    `names[relations[i]]`. Owners ascend."""

    names: list[str]
    owners: Ints
    relations: Ints
    partners: Ints

    @classmethod
    def both_ways(
        cls, names: list[str], first: tuple[Ints, Ints], second: tuple[Ints, Ints]
    ) -> Self:
        """From each end of every link: (n_links,) tokens, and their relations to the other end.

        `names` may repeat. Those in use are kept, commonest first.
        """
        owners = np.concatenate([first[0], second[0]], dtype=np.int32)
        partners = np.concatenate([second[0], first[0]], dtype=np.int32)
        return cls._ordered(names, owners, np.append(first[1], second[1]), partners)

    def joined(self, other: Links) -> Links:
        """The links of both, with their relations numbered anew."""
        return self._ordered(
            self.names + other.names,
            np.append(self.owners, other.owners),
            np.append(self.relations, other.relations + len(self.names)),
            np.append(self.partners, other.partners),
        )

    @classmethod
    def _ordered(cls, names: list[str], owners: Ints, relations: Ints, partners: Ints) -> Self:
        distinct, numbers = np.unique(np.array(names, str), return_inverse=True)
        relations = numbers.astype(np.int32)[relations]
        counts = np.bincount(relations, minlength=len(distinct))
        ranked = np.argsort(-counts, kind="stable")
        relations = np.argsort(ranked).astype(np.int32)[relations]
        order = stable_order(owners)
        used = distinct[ranked[: np.count_nonzero(counts)]].tolist()
        return cls(used, owners[order], relations[order], partners[order])

    def keeping(self, kept: Bools | Ints) -> Links:
        """The entries that an (n_entries,) mask or some indices choose, under the same names."""
        return Links(self.names, self.owners[kept], self.relations[kept], self.partners[kept])
