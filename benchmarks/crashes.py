"""Stop `learn --force` and `add` by `kill -9` and by a full disk, beside a user's own file."""

import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from common import WIKI, WORDSTITCH, arguments, measure, print_table

import wordstitch

DOCUMENTS = 300
OPTIONS = "--parts=vectors", "--quiet"
NOTES = "years of notes"
# The last trials are given more than the command needs, so that some stop as it finishes.
OVERSHOOT = 1.1
# The command, killed just before its nth change to a file or a folder from the swap on.
KILLED_IN_SWAP = """
import os, sys
from wordstitch.cli.app import main
left, is_swapping = int(sys.argv[1]), False
def count(event, arguments):
    global left, is_swapping
    is_swapping |= event == "os.rename" and str(arguments[0]).endswith(".partial")
    if is_swapping and event in ("os.rename", "os.remove", "os.rmdir"):
        left -= 1
        if left < 0:
            print(flush=True)
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
main(sys.argv[2:])
"""
SWAP_STEPS = 19

Stop = Callable[[list[str], Path, float], None]


def tokens_of_whole(path: Path) -> int | None:
    try:
        model = wordstitch.load(path)
        is_whole = len(model.similar("war")) == len(model.lines("war")) == 20
        is_whole &= (path / "NOTES.txt").read_text() == NOTES
        return model.info(verify=True)["tokens"] if is_whole else None
    except wordstitch.WordstitchError, OSError:
        return None


def killed(seconds: float, size: int) -> Stop:
    def stop(words: list[str], model: Path, share: float) -> None:
        with subprocess.Popen([*WORDSTITCH, *words], stderr=subprocess.DEVNULL) as process:
            # The first third is Python starting, when nothing is written.
            time.sleep(seconds * (1 + 2 * OVERSHOOT * share) / 3)
            process.kill()

    return stop


def killed_in_swap(seconds: float, size: int) -> Stop:
    def stop(words: list[str], model: Path, share: float) -> None:
        command = [sys.executable, "-c", KILLED_IN_SWAP, str(int(share * (SWAP_STEPS - 1))), *words]
        assert subprocess.run(command, capture_output=True).stdout, "It ended before it was killed."

    return stop


def out_of_room(seconds: float, size: int) -> Stop:
    def stop(words: list[str], model: Path, share: float) -> None:
        with model.with_name("ballast").open("wb") as ballast:
            left = int(size * OVERSHOOT * share)
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(model).free - left)
        outcome = subprocess.run([*WORDSTITCH, *words], capture_output=True, text=True)
        is_told = "No space left" in outcome.stderr and "Traceback" not in outcome.stderr
        assert outcome.returncode == 0 or is_told, outcome.stderr

    return stop


def outcomes(
    words: list[str], original: Path, model: Path, mishap: Callable[[float, int], Stop], trials: int
) -> list[int]:
    """How often the model is then the old one, the new one, or anything else."""

    def restore() -> None:
        shutil.rmtree(model.parent, ignore_errors=True)
        shutil.copytree(original, model)

    restore()
    seconds = measure(*WORDSTITCH, *words).seconds
    stop = mishap(seconds, sum(file.stat().st_size for file in model.rglob("*")))
    old, new = tokens_of_whole(original), tokens_of_whole(model)
    assert old and new and old != new
    found = Counter()
    for trial in range(1, trials + 1):
        restore()
        stop(words, model, trial / trials)
        found[tokens_of_whole(model)] += 1
    return [found[old], found[new], trials - found[old] - found[new]]


def rows(text: Path, original: Path, small_disk: Path | None, kills: int) -> Iterator[list[object]]:
    in_swap = -(-kills // 6)
    mishaps = [("`kill -9` at any time", killed, None, kills // 2 - in_swap)]
    mishaps += [("`kill -9` during the swap", killed_in_swap, None, in_swap)]
    mishaps += [("a full disk", out_of_room, small_disk, kills // 10)] if small_disk else []
    for cause, mishap, place, trials in mishaps:
        with tempfile.TemporaryDirectory(dir=place) as name:
            model = Path(name, "folder/model")
            commands = {
                "learn --force": ["learn", text, "-o", model, "--force", *OPTIONS],
                "add": ["add", model, text, "--quiet"],
            }
            for shown, words in commands.items():
                found = outcomes([*map(str, words)], original, model, mishap, trials)
                yield [f"`{shown}`", cause, *found]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--small-disk", type=Path, help="a file system that may be filled")
    parser.add_argument("--kills", type=int, default=200)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        first, second, original = (Path(name, n) for n in ("a.jsonl", "b.jsonl", "original"))
        with lzma.open(given.data / WIKI) as file:
            for path in (first, second):
                path.write_bytes(b"".join(islice(file, DOCUMENTS)))
        measure(*WORDSTITCH, "learn", first, "-o", original, *OPTIONS)
        (original / "NOTES.txt").write_text(NOTES)
        print_table(
            ["command", "stopped by", "old model, whole", "new model, whole", "anything else"],
            rows(second, original, given.small_disk, given.kills),
        )


if __name__ == "__main__":
    main()
