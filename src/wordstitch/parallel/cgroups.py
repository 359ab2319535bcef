"""The memory limit and CPU quota that Linux control groups set, as in a container or a batch job.

A limit on any ancestor of the process's cgroup applies too. Other systems report no limit.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PROCESS_DIRECTORY = Path("/proc/self")

_MOUNT = re.compile(
    r"^(?:\S+ ){3}(?P<root>\S+) (?P<path>\S+) .* - (?P<type>cgroup2?) \S* (?P<options>\S+)$",
    re.MULTILINE,
)


def read_memory_limit() -> float:
    """Return the lowest memory limit in bytes, or infinity."""
    limits = []
    for directory in _iter_directories("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits.append(_read_text(directory / name).strip())
        # Version 1 also reports the limits of ancestors that a container cannot see.
        statistics = _read_text(directory / "memory.stat")
        limits += re.findall(r"^hierarchical_memory_limit (\d+)", statistics, re.MULTILINE)
    return min((int(limit) for limit in limits if limit.isdecimal()), default=math.inf)


def read_cpu_quota() -> float:
    """Return the lowest CPU quota in cores, or infinity."""
    quotas = []
    for directory in _iter_directories("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            match " ".join(_read_text(directory / name) for name in names).split():
                case [quota, period] if quota.isdecimal():  # No quota is "max" or -1.
                    quotas.append(int(quota) / int(period))
    return min(quotas, default=math.inf)


def _iter_directories(controller: str) -> Iterator[Path]:
    """Yield the v1 and v2 directories of this process's cgroup and its visible ancestors."""
    groups = {}
    for line in _read_text(PROCESS_DIRECTORY / "cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for mount in _MOUNT.finditer(_read_text(PROCESS_DIRECTORY / "mountinfo")):
        has_controller = mount["type"] == "cgroup2" or controller in mount["options"].split(",")
        if has_controller and (path := groups.get(mount["type"])):
            root, mount_point = _unescape_path(mount["root"]), _unescape_path(mount["path"])
            for ancestor in (path, *path.parents):
                if ancestor.is_relative_to(root):
                    yield Path(mount_point, ancestor.relative_to(root))


def _unescape_path(field: str) -> str:
    """Decode the octal escapes that mountinfo uses for whitespace and backslashes."""
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), field)


def _read_text(path: Path) -> str:
    """Return the file's text, or nothing if this system or cgroup lacks it."""
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:
        return ""
