import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, quote, urlsplit

import lxml.html
import pytest
from support import topical_documents
from web.client import panel, words

import wordstitch
from wordstitch import web
from wordstitch.web.server import listen
from wordstitch.web.wording import in_form_words

SIDES = "1850..1899,1900..1954"


def parameters(link):
    return {name: one for name, (one, *_) in parse_qs(urlsplit(link.get("href")).query).items()}


def problem(site, path):
    answer = site.get(path)
    assert answer.status == 400
    return answer.tree, words(answer.tree, "//*[@class='problem']")[0]


def test_only_local_host_names_are_served(site):
    assert site.get("/", Host="localhost").status == 200
    assert site.get("/", Host="rebound.example").status == 400


def test_a_misspelling_leads_to_its_suggestion(site):
    answer = site.get("/word?q=the+juddge&where=party%3DTory")
    (link,) = answer.tree.xpath("//*[@class='problem']/a")
    assert (answer.status, parameters(link)) == (404, {"q": "the judge", "where": "party=Tory"})
    assert answer.tree.get_element_by_id("search").value == "the juddge"
    (link,) = site.page("/lines?q=cow&near=hayy").xpath("//*[@class='message']/a")
    assert parameters(link) == {"q": "cow", "near": "hay"}
    assert site.total('/lines?q="judge"') == site.total("/lines?q=judge")
    assert site.get("/nowhere").status == 404
    assert "at most 2,000 characters" in site.get(f"/try?text={'a' * 2001}").text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("/word?q=cow", "q skip panel where width"),
        ("/word?q=cow&panel=spaces", "space"),
        ("/lines?q=cow", "near periods sense relation collocate form document sample span show"),
        ("/lines?q=cow&groups=a&sort=random", "by seed tested"),
        ("/compare?q=cow&other=hay", "other periods by"),
        ("/changes?panel=changes", "periods by sort skip format min_count"),
        ("/keywords?panel=keywords&by=party", "groups side"),
        ("/documents?", "q at id"),
        ("/classes?", "name"),
        ("/?choose=1", "from in.party"),
        ("/try?", "text"),
        ("/complete?", "q"),
    ],
)
def test_no_parameter_causes_a_server_error(site, path, names):
    values = ["0", "9" * 30, "\0", "²", "1..", '[("', "zorb ___ ___"]
    for name, value in itertools.product(names.split(), values):
        url = f"{path}&{name}={quote(value)}"
        assert site.get(url).status in (200, 400, 404), url


def test_a_count_of_changes_keeps_its_comparison(site, explored):
    """The test leaves out copies and a small party, and so do the count's lines."""
    table = panel(site.page("/changes", by="party", periods="1850..1900", sort="-count"), "changes")
    word, count, *_ = table.xpath("//tbody/tr[1]//a")
    counted = explored.changes(by="party", periods="1850..1900", words=["the"])["count"][0]
    assert site.total(count.get("href")) == counted < explored.count("the", periods="1850..1900")
    assert parameters(word) == {"q": "the", "by": "party", "periods": "1850..1900"}
    assert {"typical of Tory", "typical of Whig, old"} < set(words(table, "//th"))
    assert "Left out, with under 5 documents each: party Green." in words(table, "//p")


def test_two_words_are_compared_within_the_periods_on_one_scale(site, explored):
    page = site.page("/compare", q="press", other="the", periods="1900..1929")
    expected = [explored.count(word, periods="1900..1929") for word in ("press", "the")]
    assert page.xpath("//*[@class='figures']//@data-count") == [*map(str, expected)]
    assert not {"eats", "chews"} & {
        row.xpath("td")[0].text_content() for row in panel(page, "sketch").xpath("//tr[td[3]/a]")
    }
    ticks = [words(panel(page, f"frequency-{n}"), "//text[@text-anchor='end']") for n in (1, 2)]
    assert ticks[0] == ticks[1] != []


def test_groups_too_small_to_test_are_still_compared(site):
    sides = panel(site.page("/compare", q="cow", by="party", groups="Green,Tory"), "sides")
    assert words(sides, "//h3") == ["Green", "Tory"]
    assert "Nothing was tested: a test needs 5 documents" in sides.text_content()


def test_a_verdict_says_why_the_table_may_differ(site):
    site.page("/changes", periods=SIDES)
    text = panel(site.page("/word", q="press", periods=SIDES), "change").text_content()
    assert "tests it alone" in text and "there it is changed" in text


@pytest.mark.slow
def test_downloads_are_whole(site, explored):
    rows = site.get("/lines?q=the&skip=40&panel=lines&format=csv").rows()
    assert [int(row["position"]) for row in rows] == [*explored.lines("the", top=0)["position"]]
    assert len(rows) > 5000  # More than one batch.
    sketch = site.get("/word?q=the&panel=sketch&format=csv").rows()
    assert len(sketch) == len(explored.sketch("the", top=0))
    assert site.get("/word?q=the+press&panel=history&format=pdf").data.startswith(b"%PDF")


def test_lines_are_sorted_sampled_and_read_in_their_documents(site, explored):
    def shown(**options):
        return site.page("/lines", q="press", **options).xpath("//tbody/tr")

    expected = explored.lines("press", sort="left", span=30, top=40)
    rows = shown(sort="left", span=30)
    assert [row.find_class("col-left")[0].text_content() for row in rows] == [*expected["left"]]
    samples = [[row.text_content() for row in shown(sample=7, seed=seed)] for seed in (1, 1, 2)]
    assert samples[0] == samples[1] != samples[2] and len(samples[0]) == 7
    href = rows[0].xpath(".//a/@href")[0].partition("#")[0]
    document = site.page(href)
    assert words(document, "//h1") == [expected["document"][0]]
    assert words(document, "//mark[@id='here']") == ["press"]
    whole = site.get(f"{href}&panel=text&format=txt").text
    assert words(document, "//*[@class='reading']") == [" ".join(whole.split())]


def test_a_long_document_comes_in_parts_that_miss_nothing(learn, serving):
    text = " ".join(row["text"] for row in topical_documents(200))
    site, href, parts = serving(learn([text], dim=4)), "/documents?at=0&q=the+cow", []
    while href:
        parts += words(page := site.page(href), "//*[@class='reading']")
        href = "".join(page.xpath("//a[.='Later →']/@href"))
    assert (len(parts), " ".join(parts)) == (3, text)


@pytest.mark.slow
def test_every_class_has_one_name_and_a_page_with_all_its_words(site, explored):
    names = set(words(panel(site.page("/classes"), "hierarchy"), "//b"))
    assert set(words(site.page("/"), "//td[contains(@class, 'col-class')]")) <= names
    assert set(explored.classes(top=0)["class"]) <= names
    row = explored.classes(level=1, members=0).row(0, named=True)
    rows = site.get(f"/classes?name={row['class']}&panel=members&format=csv").rows()
    assert {one["word"] for one in rows} == set(row["words"])


def test_the_map_claims_colours_only_with_classes(site, bare, serving):
    coloured, plain = (panel(one.page("/classes"), "map") for one in (site, serving(bare)))
    assert "coloured by class" in coloured.text_content() and coloured.find_class("legend")
    assert "coloured" not in plain.text_content() and not plain.find_class("legend")


def test_groups_and_periods_are_listed_with_their_sizes(site, explored):
    page = site.page("/compare", by="party", groups="Whig, old", periods="1860..1861")
    _, documents, tokens = explored.periods(by="party", groups="Whig, old").row(0)
    ticked = words(page, "//label[input[@checked]]")
    assert ticked[0] == f"Whig, old {documents} documents, {tokens:,} tokens"
    assert ticked[1].startswith("1860–1861 8 documents")


def test_mistakes_are_told_in_the_words_of_the_form_which_stays(site):
    page, message = problem(site, "/changes?width=abc&sort=count")
    assert message == "“Years a period” must be a whole number, not 'abc'."
    form = dict(page.get_element_by_id("options").form_values())
    assert (form["width"], form["sort"]) == ("abc", "count")
    assert "Pick another in “Groups”" in problem(site, "/changes?by=party&groups=Tory")[1]
    page, message = problem(site, "/lines?q=cow&where=party%3DLabour")
    assert message.startswith("“Subcorpus”: no document") and page.find_class("chip")
    assert in_form_words("'--by' is not one. Give --by FIELD, not `a --by`.") == (
        "'--by' is not one. Give “Groups by”, not `a --by`."
    )


def test_skipping_past_the_end_gives_the_last_page(site, explored):
    total = explored.count("press")
    note = words(panel(site.page("/lines?q=press&skip=99999"), "lines"), "//p")[0]
    assert note == f"{(total - 1) // 40 * 40 + 1} to {total} of {total}"


@pytest.mark.slow
@pytest.mark.parametrize("text", ["The cow _ the hay", "The cow [eats] the hay", "nsubj=cow"])
def test_trying_reads_what_fill_reads(parsed, serving, text):
    fillers = panel(serving(parsed).page("/try", text=text), "fill")
    assert words(fillers, "//td[1]") == parsed.fill(text, top=10)["word"].to_list()
    assert fillers.xpath("//a[@data-count]")


@pytest.mark.slow
def test_a_finished_panel_does_not_wait_for_slow_work(explored, serving):
    model, has_begun, may_end = wordstitch.load(explored.path), threading.Event(), threading.Event()
    site, keywords = serving(model), model.keywords
    site.page("/changes")

    def held(**options):
        has_begun.set()
        assert may_end.wait(120)
        return keywords(**options)

    model.keywords = held
    with ThreadPoolExecutor(50) as clients:
        slow = [clients.submit(site.get, "/keywords?panel=keywords") for _ in range(50)]
        assert has_begun.wait(120)
        for path in ("/changes", "/changes?sort=count", "/word?q=hay"):
            site.page(path)
        assert not any(one.done() for one in slow)
        may_end.set()
    assert {one.result().status for one in slow} == {200}


@pytest.mark.slow
def test_twenty_clients_at_once_get_the_same_pages(explored, serving):
    site = serving(wordstitch.load(explored.path))
    panels = "senses", "change", "spaces&space=stitched", "spaces&space=ngram", ""
    urls = [f"/word?q=press&panel={name}&copy={n}" for n in range(4) for name in panels]
    with ThreadPoolExecutor(20) as clients:
        answers = [words(one.tree, "//main") for one in clients.map(site.get, urls)]
    assert answers == answers[:5] * 4
    assert "In the stitched space" in answers[2][0]


def test_a_missing_part_says_how_to_get_it(bare, serving):
    site = serving(bare)
    assert "“Date from”" in site.page("/").text_content()
    for path in ("/classes", "/word?q=cow", "/try?text=a+cow", "/try?text=a+___"):
        assert "“What to learn”" in site.page(path).text_content()


@pytest.mark.usefixtures("serving")  # For its XDG_STATE_HOME.
def test_a_busy_port(run, topical_model):
    with listen(0) as taken:
        outcome = run("serve", topical_model.path, "--port", taken.getsockname()[1])
    assert (outcome.status, "--port" in outcome.err) == (2, True)


def test_a_model_and_a_parse_show_themselves_in_a_notebook(explored):
    assert "<th>documents</th>" in explored._repr_html_()
    parse = explored.parse(["The cow eats <b>"])
    assert parse._repr_html_().count('class="arc"') == 3
    assert "<b>" not in parse._repr_html_()
    assert "<svg" not in parse.tail(2)._repr_html_()


@pytest.mark.slow
def test_every_verdict_has_its_page_and_its_report(learn, serving, tmp_path):
    extra = {"tea": range(0, 120, 30), "radio": range(70, 120), "gig": range(40), "once": [5]}
    documents = topical_documents()
    for word, numbers in extra.items():
        for number in numbers:
            documents[number]["text"] += f" The cow eats {word}."
    model = learn(documents)
    verdicts = dict(model.changes(words=[*extra, "cow", "judge"])["word", "verdict"].iter_rows())
    assert set(verdicts.values()) == {"too-few", "new", "gone", "stable", "changed"}
    site = serving(model)
    for word, verdict in verdicts.items():
        assert (
            f"Verdict: {verdict.replace('-', ' ')}" in site.get(f"/word?q={word}&panel=change").text
        )
        for sides in ("periods=1850..1860,1870..1879", "by=topic"):
            site.page(f"/compare?q={word}&{sides}")
    web.report(model, tmp_path / "report.html", list(verdicts))
    assert "None" not in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("hebrew", "the most changed"),
        ("bare", "differ between periods or groups"),
        ("counted", "common words"),
    ],
)
def test_a_report_without_dates_has_word_pages_and_says_why(request, tmp_path, name, why):
    web.report(request.getfixturevalue(name), tmp_path / "report.html")
    report = lxml.html.fromstring((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert why in words(report, "//*[@class='lead']")[0]
    assert report.xpath("//*[@id='word-1']//*[@data-panel='neighbours']")
    assert report.xpath("//*[@data-panel='map']//a[@href='#word-1']")
    assert words(report, "//*[@id='keywords']//*[@class='lead']")
