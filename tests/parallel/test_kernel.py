"""Kernels compile less than Numba would, and still do all that it does."""

import gc
import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from support import needs_posix

from wordstitch.parallel.kernel import kernel


@kernel
def _shifted(row, at, by):
    return row[at] + by


@kernel
def _corners(table):
    total = 0
    for row in table:
        total += _shifted(row, 0, 1) + _shifted(row, -1, by=2) + _shifted(row[1:], 0, total)
    return total


@kernel
def _scratch(size):
    return np.empty(size, np.uint8)


@kernel
def _scratch_size(size):
    return len(_scratch(size))


def _fresh(compiled):
    """The kernel's signatures and code are those of this compilation, not of a cache."""
    compiled._cache.disable()
    return compiled


def test_a_helper_is_compiled_once_for_all_constants_and_python_can_still_call_it():
    table = np.arange(6).reshape(2, 3)
    assert _fresh(_corners)(table) == 1 + 4 + 1 + 4 + 7 + 4 + 6
    assert len(_shifted._helpers) == 1
    assert not _shifted.signatures
    assert _shifted(table[1], -1, 10) == 15
    assert "NRT_incref" not in _corners.inspect_llvm(_corners.signatures[0])
    assert gc.isenabled()


def test_an_array_that_a_helper_makes_is_freed():
    _fresh(_scratch_size)(1)
    tracemalloc.start()
    try:
        assert _scratch_size(10**7) == 10**7
        left, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert left < 10**7 <= peak


def test_a_kernel_is_pickled_by_name():
    from wordstitch.text.word_breaks import scan

    assert pickle.loads(pickle.dumps(scan)) is scan
    assert len(pickle.dumps(scan)) < 100


@pytest.fixture
def run_program(tmp_path):
    """Return a function that runs a kernel in a new process, and returns what that prints."""

    def run_kernel(factor=2, prelude="", cache_directory=tmp_path):
        source = (
            f"import sys\n{prelude}\n"
            "from wordstitch.parallel.kernel import kernel\n"
            "@kernel\n"
            "def multiply(x):\n"
            f"    return {factor}.0 * x\n"
            "value = int(multiply(4))\n"
            "print(value, 'compiled' if 'numba.np.linalg' in sys.modules else 'cached')\n"
        )
        program = tmp_path / "program.py"
        if not program.exists() or program.read_text() != source:  # A write outdates the cache.
            program.write_text(source)
        # With no NUMBA_CACHE_DIR, this locator finds no directory, as on a read-only system.
        variables = {
            "NUMBA_CACHE_DIR": str(cache_directory),
            "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        }
        command = [sys.executable, program]
        return subprocess.check_output(command, env=os.environ | variables, text=True).strip()

    return run_kernel


@pytest.mark.slow
def test_kernel_runs_without_cache_directory(run_program):
    assert run_program(cache_directory="") == "8 compiled"


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_kernel_recompiles_and_repairs_truncated_cache_file(run_program, tmp_path, pattern):
    assert [run_program(), run_program()] == ["8 compiled", "8 cached"]
    (path,) = tmp_path.rglob(pattern)
    for size in (path.stat().st_size // 2, 0):
        os.truncate(path, size)
        assert [run_program(), run_program()] == ["8 compiled", "8 cached"]


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_kernel_runs_when_cache_file_cannot_be_replaced(run_program, tmp_path, pattern):
    run_program()
    (path,) = tmp_path.rglob(pattern)
    path.unlink()
    path.mkdir()
    assert run_program() == "8 compiled"


@pytest.mark.slow
@needs_posix
def test_failed_cache_write_leaves_no_stale_code(run_program, tmp_path):
    """The size limit lets the index be written, but not the data file."""
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (size := {}, size))".format
    assert run_program(2, limit(10**9)) == "8 compiled"
    (index,) = tmp_path.rglob("*.nbi")
    prelude = limit(index.stat().st_size + 100)
    assert [run_program(3, prelude), run_program(3, prelude)] == ["12 compiled"] * 2
