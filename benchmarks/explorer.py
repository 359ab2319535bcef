"""How soon the explorer answers on the UN General Debate model, alone and with 20 clients."""

import re
import statistics
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import DEBATES, WORDSTITCH, arguments, print_table

import wordstitch

WORDS = 40
CLIENTS = 20
# Words as often as the text uses them would be mostly `the`; these ranks span the common ones.
FIRST_RANK, RANK_STEP = 50, 100
DIRECT = urllib.request.build_opener(
    urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
)


def fetch(url: str) -> tuple[float, str]:
    """Milliseconds and text. Any status but success raises."""
    start = time.perf_counter()
    with DIRECT.open(url) as response:
        text = response.read().decode()
    return 1000 * (time.perf_counter() - start), text


def visit(address: str, word: str) -> tuple[float, float]:
    """Milliseconds until the page, and until the last of the panels that it then loads."""
    first, text = fetch(f"{address}word?q={urllib.parse.quote(word)}")
    later = [link.replace("&amp;", "&") for link in re.findall(r'data-source="/([^"]+)"', text)]
    start = time.perf_counter()
    with ThreadPoolExecutor() as browser:
        list(browser.map(fetch, [address + link for link in later]))
    return first, first + 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model", type=Path, help="a ready model of that corpus")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        path = given.model or wordstitch.learn(given.data / DEBATES, Path(name, "m")).path
        words = wordstitch.load(path).words()["word"][FIRST_RANK::RANK_STEP][: WORDS + CLIENTS]
        command = [*WORDSTITCH, "serve", path, "--port=0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http\S+", server.stderr.readline())[0]
                address, _, query = url.partition("?")
                fetch(f"{address}complete?{query}")  # Exchanges the token for the cookie.
                cases = {"the first word after starting": [visit(address, "peace")]}
                cases[f"median of {WORDS} words"] = [visit(address, word) for word in words[:WORDS]]
                cases["`the`"] = [visit(address, "the")]
                with ThreadPoolExecutor(CLIENTS) as clients:
                    together = clients.map(lambda word: visit(address, word), words[WORDS:])
                    cases[f"median of {CLIENTS} clients at once, no error"] = list(together)
            finally:
                server.terminate()
    print_table(
        ["case", "the page, ms", "with its slow panels, ms"],
        (
            [case, *(f"{statistics.median(times):.0f}" for times in zip(*runs, strict=True))]
            for case, runs in cases.items()
        ),
    )


if __name__ == "__main__":
    main()
