import subprocess
import sys

import pytest

from wordstitch.parallel import ahead

pytestmark = pytest.mark.slow

ASK = """
from wordstitch.counts.table import _tally
from wordstitch.parallel import ahead
import numpy as np
with ahead.compiling_ahead():
    _tally(np.zeros(1, np.int32), np.zeros(1, np.int64))
    print(ahead._helper.process is not None)
print(ahead._helper.process and ahead._helper.process.returncode is not None)
"""


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout


def test_a_missing_kernel_starts_the_helper_and_a_listed_one_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    assert python(ASK).split() == [b"True", b"True"]

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "filled"))
    (line,) = (one for one in ahead.LISTING.read_text("utf-8").splitlines() if " _tally " in one)
    (listing := tmp_path / "kernels.txt").write_text(line)
    python(
        "from wordstitch.parallel import ahead; "
        f"ahead.LISTING = ahead.Path({str(listing)!r}); ahead.compile_listed()"
    )
    assert python(ASK).split() == [b"False", b"None"]
