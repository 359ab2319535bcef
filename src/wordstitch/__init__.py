"""Learn a language from your own corpus."""

from wordstitch.errors import (
    InputError,
    ModelError,
    OptionError,
    UnknownWordError,
    WordstitchError,
    WordstitchWarning,
)
from wordstitch.version import VERSION as __version__

# These load numpy and polars, which the command must not do before it can handle Ctrl-C.
lazy from wordstitch.model import Model, demo, learn, load
lazy from wordstitch.parallel.workers import Progress

__all__ = [
    "InputError",
    "Model",
    "ModelError",
    "OptionError",
    "Progress",
    "UnknownWordError",
    "WordstitchError",
    "WordstitchWarning",
    "__version__",
    "demo",
    "learn",
    "load",
]
