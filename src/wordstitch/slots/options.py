"""How the slot predictor is learned."""

from dataclasses import dataclass
from typing import Literal

from wordstitch.errors import OptionError
from wordstitch.options import Options, require_choice

Objective = Literal["sampled-softmax", "softmax", "cosine", "dot", "mse"]
_STEPS = ("rotate", "scale", "standardise", "none")


@dataclass(frozen=True, kw_only=True)
class SlotOptions(Options):
    objective: Objective = "sampled-softmax"
    """What training the slot predictor minimises. `softmax` is exact and far slower."""
    preprocess: str = "rotate,scale"
    """What is done to the vectors that the predictor starts from, in order and separated by
    commas: `rotate` to their principal axes, `scale` by the largest entry, `standardise` each
    dimension; or `none`."""

    def check(self) -> None:
        for step in self.steps():
            require_choice("preprocess", step, _STEPS)
        if "none" in self.steps() and len(self.steps()) > 1:
            raise OptionError("--preprocess none cannot be combined with other steps.")

    def steps(self) -> list[str]:
        """The steps of `preprocess`, in order."""
        return [step.strip() for step in self.preprocess.split(",")]
