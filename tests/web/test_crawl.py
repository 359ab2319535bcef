"""No link leads to an error, every count opens its own lines, and downloads hold what they say."""

from urllib.parse import quote

import pytest
from web.client import crawl

pytestmark = pytest.mark.slow

PAGES = ["/", "/changes", "/keywords", "/classes", "/forms", "/documents", "/teach"]


def test_dated_text(site):
    starts = [*PAGES, "/word?q=press", "/compare?q=cow&other=judge", "/try?text=The+cow+eats+___"]
    checked = crawl(site, [*starts, "/word?q=the+c*", "/classes?q=press"], depth=1)
    assert checked["pages"] > 25 and checked["counts"] > 200 and checked["downloads"] > 25


@pytest.mark.parametrize(
    "comparison",
    [
        "by=party&periods=1850..1940&where=year%3D..1930",
        "periods=1860..1889&periods=1910..1940&where=party!%3DTory",
    ],
)
def test_comparisons_in_subcorpora(site, comparison):
    pages = ["/changes?q=press", "/keywords?q=c*", "/word?q=press", "/compare?q=press"]
    starts = [f"{path}&{comparison}" for path in [*pages, "/compare?q=cow&other=press"]]
    assert crawl(site, starts, depth=0)["counts"] > 50


def test_the_other_pages_in_a_subcorpus(site):
    pages = ["/?", "/classes?name=C1", "/forms?", "/documents?q=cow", "/try?text=The+___+eats"]
    starts = [f"{path}&where=year%3D1900..&where=party%3DTory" for path in pages]
    assert crawl(site, starts, depth=0)["counts"] > 30


def test_parsed_text(parsed, serving):
    queries = ["cow", "{eat}", '[tag="NOUN"] [lemma="eat"]']
    starts = [f"/word?q={quote(query)}" for query in queries] + ["/try?text=nsubj%3Dcow"]
    assert crawl(serving(parsed), [*starts, "/", "/classes"], depth=0)["counts"] > 30


def test_undated_groups_from_right_to_left(hebrew, hebrew_site):
    word = quote(hebrew.words()["word"][3])
    starts = [*PAGES, f"/word?q={word}", f"/compare?q={word}", f"/try?text={word}+{word}"]
    assert crawl(hebrew_site, starts, depth=0)["counts"] > 50


def test_vectors_only(bare, serving):
    assert crawl(serving(bare), [*PAGES, "/word?q=cow"], depth=1)["counts"] > 20


def test_a_model_without_text(counted, serving):
    checked = crawl(serving(counted), ["/", "/word?q=cow", "/compare?q=cow&other=goat"])
    assert checked["pages"] > 12 and not checked["counts"]
