"""How a job runs."""

import re
from dataclasses import dataclass

lazy import psutil

from wordstitch.errors import OptionError
from wordstitch.options import Options, require_range
lazy from wordstitch.parallel.cgroups import read_memory_limit

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([MGT])(?:i?B)?\s*", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    threads: int | None = None
    """Worker threads; all cores that --memory allows. The result is the same for any number."""
    memory: str | None = None
    """Memory to stay within, such as 4G; half of RAM or of a container's limit by default.
    Mapped files do not count.
    """
    scheduler: str | None = None
    """Address of a Dask scheduler, on whose workers to read, count, multiply and link."""

    def check(self) -> None:
        require_range("threads", self.threads, 1, 1024)
        if self.memory is not None and not _SIZE.fullmatch(self.memory):
            raise OptionError(f"--memory needs a size such as 4G or 1500M, not {self.memory!r}.")

    def budget(self) -> float:
        """The memory budget in bytes."""
        if size := _SIZE.fullmatch(self.memory or ""):
            return float(size[1]) * 1024 ** (2 + "MGT".index(size[2].upper()))
        return min(psutil.virtual_memory().total, read_memory_limit()) / 2
