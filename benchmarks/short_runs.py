"""Whole processes: the first demo beside the second, and `similar` beside a bare import."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from common import WIKI, WORDSTITCH, arguments, load_or_learn, measure, print_table

DEMOS, QUERIES = 3, 31
WORD = "liberty"


def demos(folder: Path) -> tuple[float, float]:
    """Seconds with no kernel compiled, and then again."""
    before = os.environ.copy()
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "kernels")
    try:
        first, second = (
            measure(*WORDSTITCH, "demo", "-o", folder / name, "--quiet").seconds for name in "ab"
        )
    finally:
        os.environ.clear()
        os.environ.update(before)
    return first, second


def row(name: str, pairs: list[tuple[float, float]]) -> list[object]:
    """Each pair ran back to back, so that a change in the machine's load meets both."""
    ratios = [own / other for own, other in pairs]
    seconds = (f"{statistics.median(side):.2f}" for side in zip(*pairs, strict=True))
    return [name, *seconds, f"{statistics.median(ratios):.2f}"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", type=Path, help="a model already learned from wiki")
    given = parser.parse_args()
    model = load_or_learn(given.model, given.data / WIKI, parts="vectors")
    commands = (
        (*WORDSTITCH, "similar", model.path, WORD),
        (sys.executable, "-c", "import numpy, polars"),
    )
    queries = [tuple(measure(*one).seconds for one in commands) for _ in range(QUERIES)]
    with tempfile.TemporaryDirectory() as name:
        runs = [demos(Path(name, str(number))) for number in range(DEMOS)]
    print_table(
        ["process, and what it is compared with", "seconds", "the other's", "ratio"],
        [
            row("`similar`; `import numpy, polars`", queries),
            row("the first `demo`; the second", runs),
        ],
    )


if __name__ == "__main__":
    main()
