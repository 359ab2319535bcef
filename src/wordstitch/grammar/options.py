"""How a grammar is learned, and the choices that its queries offer."""

from dataclasses import dataclass
from typing import Literal, get_args

from wordstitch.errors import OptionError
from wordstitch.options import Options, flag, require_choice, require_range
from wordstitch.readers.options import NewTextOptions

MOST_CLASSES = 500
Metric = Literal["cosine", "mean-cosine", "mi"]
Membership = Literal["likelihood", "cosine", "cross"]
GrammarSpace = Literal[
    "ngram", "ngram-uncentred", "skipgram", "disjunct", "cross", "stitched", "stitched-counts"
]
SPACES: tuple[str, ...] = get_args(GrammarSpace)


def require_cosine(space: str, metric: str) -> None:
    """The dense spaces hold no counts, so only the cosine applies to them."""
    require_choice("metric", metric, get_args(Metric))
    if metric != "cosine":
        raise OptionError(
            f"--metric {metric} needs counts, which the {space} space lacks. "
            f"Add --space with one of {', '.join(SPACES)}."
        )


@dataclass(frozen=True, kw_only=True)
class GrammarOptions(Options):
    classes: int | None = None
    """Number of word classes; by default the one, up to 48, that describes the text best."""
    link_score: Literal["grammar", "mi"] = "grammar"
    """What makes a link good: the traits of its words' classes, or plain word-pair information."""
    merge: Literal["cost", "sum", "intersection", "alpha", "cosine", "group"] = "cost"
    """How words merge into classes: to lower the cost in bits, or by one of Vepštas's rules."""
    merge_test: Literal["class", "members"] | None = None
    """Test a candidate against the class's vector (the default) or against every member."""
    alpha: float | None = None
    """Share of unshared contexts that the `alpha` and `group` merges take in; 0.3 by default."""
    beta: float | None = None
    """Least cosine at which a merge other than `cost` is allowed; 0.7 by default."""

    def check(self) -> None:
        require_range("classes", self.classes, 2, MOST_CLASSES)
        require_range("alpha", self.alpha, 0, 1)
        require_range("beta", self.beta, 0, 0.999)
        if self.alpha is not None and self.merge not in ("alpha", "group"):
            raise OptionError("--alpha applies only with --merge alpha or group. Add one of them.")
        for name in ("beta", "merge_test"):
            if getattr(self, name) is not None and self.merge == "cost":
                raise OptionError(f"{flag(name)} does not apply to --merge cost. Choose another.")


@dataclass(frozen=True, kw_only=True)
class ParseOptions(NewTextOptions):
    membership: Membership = "likelihood"
