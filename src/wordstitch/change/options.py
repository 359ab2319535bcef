"""What is compared, and by which measure."""

from dataclasses import dataclass
from typing import Literal

from wordstitch.corpus.dividing import FrequencyOptions
from wordstitch.errors import OptionError
from wordstitch.options import flag, require_range

_VARIANTS = {
    "neighbours": ("drift", "overlap", "relative-cosine"),
    "damping": ("drift", "relative-cosine"),
    "gaps": ("drift", "overlap", "relative-cosine"),
}


@dataclass(frozen=True, kw_only=True)
class KeywordOptions(FrequencyOptions):
    no_names: bool = False
    """Leave out words that are mostly capitalised inside a sentence."""

    def check(self) -> None:
        super().check()
        if self.by is None and self.periods is None and self.width is None:
            raise OptionError(
                "Say what to compare: --by FIELD, as in --by party --groups Whig,Tory, or "
                "--periods, as in 1946..1969,1990..2022."
            )


@dataclass(frozen=True, kw_only=True)
class ChangeOptions(FrequencyOptions):
    measure: Literal["usage", "drift", "overlap", "relative-cosine", "procrustes"] = "usage"
    """What `score` holds and the rows are ranked by. The test is always that of `usage`."""
    least_effect: float = 0.015
    """The `usage` score that a significant word needs to be called changed, and not slight."""
    min_count: int | None = None
    """Test only words with this many uses in the corpus; by default, all that have a vector."""
    neighbours: int = 10
    """Neighbours per period, for drift, overlap and relative-cosine."""
    damping: bool = False
    """Take the logarithm of 1 + the score of drift or relative-cosine, against runaway values."""
    gaps: bool = False
    """Let drift, overlap and relative-cosine score words that some periods lack."""
    punctuation: bool = False
    """Rank punctuation marks too."""
    no_names: bool = False
    """Leave out words that are mostly capitalised inside a sentence."""
    shuffle: bool = False
    """The control: permute the sampling units among the periods or groups. Nothing should then
    be changed."""
    seed: int = 0
    """Fixes the permutations, and the shuffle."""

    def check(self) -> None:
        super().check()
        require_range("least_effect", self.least_effect, 0, 1)
        require_range("min_count", self.min_count, 1)
        require_range("neighbours", self.neighbours, 1, 100)
        require_range("seed", self.seed, 0, 2**32 - 1)
        for name, measures in _VARIANTS.items():
            if name in self.changed() and self.measure not in measures:
                raise OptionError(f"{flag(name)} needs --measure {' or '.join(measures)}.")
