import os

import psutil
import pytest
from support import needs_linux

from wordstitch.parallel.options import RunOptions
from wordstitch.parallel.workers import usable_cores

GIBIBYTE = 2**30
V1_UNLIMITED = 9223372036854771712
V2 = "0::/job/step", "/", "cgroup2 cgroup2 rw"
V2_NAMESPACE = "0::/", "/", "cgroup2 cgroup2 rw,nsdelegate"
V1 = "4:memory:/job/step\n3:cpu,cpuacct:/job/step", "/", "cgroup cgroup rw,memory,cpu,cpuacct"
V1_CONTAINER = "4:memory:/docker/1\n3:cpu:/docker/1", "/docker/1", "cgroup cgroup rw,memory,cpu"


@pytest.fixture
def create_cgroups(write, tmp_path, monkeypatch):
    """Return a function that writes /proc/self and a cgroup mount for 64 cores and 64 GiB."""
    memory = psutil.virtual_memory()._replace(total=64 * GIBIBYTE)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    monkeypatch.setattr("wordstitch.parallel.cgroups.PROCESS_DIRECTORY", tmp_path / "proc")

    def write_files(layout, files):
        membership, root, filesystem = layout
        mount_point = (tmp_path / "cgroup fs").as_posix().replace(" ", r"\040")
        write("proc/cgroup", f"9:name=systemd:/other\n{membership}\n")
        write(
            "proc/mountinfo",
            "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
            f"30 21 0:26 {root} {mount_point} rw,relatime shared:4 - {filesystem}\n",
        )
        for name, value in files.items():
            write(f"cgroup fs/{name}", f"{value}\n")

    return write_files


@pytest.mark.parametrize(
    ("layout", "files", "expected_gibibytes"),
    [
        (V2_NAMESPACE, {"memory.max": 4 * GIBIBYTE}, 2),
        (V2_NAMESPACE, {"memory.max": "max", "memory.high": 6 * GIBIBYTE}, 3),
        (V2_NAMESPACE, {"memory.max": 128 * GIBIBYTE}, 32),
        (V2, {"job/memory.max": 2 * GIBIBYTE, "job/step/memory.max": 8 * GIBIBYTE}, 1),
        (V2, {"job/step/memory.max": "max", "other/memory.max": GIBIBYTE}, 32),
        (V1, {"job/memory.limit_in_bytes": 4 * GIBIBYTE}, 2),
        (V1, {"job/step/memory.limit_in_bytes": V1_UNLIMITED}, 32),
        (V1_CONTAINER, {"memory.limit_in_bytes": 4 * GIBIBYTE}, 2),
        (V1_CONTAINER, {"memory.stat": f"rss 1\nhierarchical_memory_limit {2 * GIBIBYTE}"}, 1),
    ],
)
def test_default_budget_is_half_of_lowest_limit(create_cgroups, layout, files, expected_gibibytes):
    create_cgroups(layout, files)
    assert RunOptions().budget() == expected_gibibytes * GIBIBYTE
    assert RunOptions(memory="5G").budget() == 5 * GIBIBYTE


@pytest.mark.parametrize(
    ("layout", "files", "expected_cores"),
    [
        (V2_NAMESPACE, {"cpu.max": "250000 100000"}, 3),
        (V2_NAMESPACE, {"cpu.max": "10000 100000"}, 1),
        (V2_NAMESPACE, {"cpu.max": "max 100000"}, 64),
        (V2, {"job/cpu.max": "200000 100000", "job/step/cpu.max": "400000 100000"}, 2),
        (V1, {"job/cpu.cfs_quota_us": 200000, "job/cpu.cfs_period_us": 50000}, 4),
        (V1_CONTAINER, {"cpu.cfs_quota_us": -1, "cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_usable_cores_follow_lowest_quota(create_cgroups, layout, files, expected_cores):
    create_cgroups(layout, files)
    assert usable_cores() == expected_cores


@pytest.mark.usefixtures("create_cgroups")
def test_defaults_without_cgroups_use_host_resources():
    assert (RunOptions().budget(), usable_cores()) == (32 * GIBIBYTE, 64)


@needs_linux
def test_usable_cores_follow_affinity():
    affinity = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(affinity)])
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, affinity)
