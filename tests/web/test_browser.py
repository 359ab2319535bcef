import csv
import zipfile
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support import topical_documents

pytestmark = pytest.mark.browser

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>{id}</title></titleStmt><sourceDesc><bibl><date>{date}</date></bibl></sourceDesc>
</fileDesc></teiHeader><text><body><p>{text}</p></body></text></TEI>"""


def panel(page, name):
    return page.locator(f"[data-panel={name}]:not([aria-busy])")


def visit(page, site, path):
    page.goto(f"{site.address}{path}{'&' if '?' in path else '?'}token={site.access_token}")
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_from_a_zip_of_tei_to_the_figure_of_a_phrase(page, serving, tmp_path, axe):
    with zipfile.ZipFile(tmp_path / "novels.zip", "w") as archive:
        for row in topical_documents(60):
            archive.writestr(f"novels/{row['id']}.xml", TEI.format(**row))
    (tmp_path / "home").mkdir()
    visit(page, serving(tmp_path / "home"), "/")
    faults = axe(page)
    page.get_by_label("Choose files").set_input_files(tmp_path / "novels.zip")
    expect(panel(page, "preview").locator("tbody tr").first).to_contain_text("1850")
    expect(panel(page, "preview").locator(".tokens bdi").first).to_have_text("the")
    page.get_by_label("Language").select_option("en")
    page.get_by_text("More options").click()
    page.get_by_label("What to learn").select_option("vectors")
    command = "wordstitch learn uploads/novels -o novels.model --language en --parts vectors"
    expect(panel(page, "command")).to_contain_text(command)
    faults += axe(page)
    page.get_by_role("button", name="Learn").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    faults += axe(page)
    page.get_by_role("link", name="Open the model").click()
    page.get_by_role("combobox", name="Search").fill("the cow")
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        panel(page, "history").get_by_role("link", name="PNG").click()
    assert download.value.suggested_filename == "the-cow-history.png"
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    assert faults == []


def test_files_can_be_dropped(page, serving, tmp_path):
    visit(page, serving(tmp_path), "/")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        for (const year of [1871, 1902]) {
            dataTransfer.items.add(new File(["The ferry left."], `letter ${year}.txt`));
        }
        document.querySelector(".drop").dispatchEvent(
            new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    page.get_by_label("Date from").select_option("file")
    expect(panel(page, "preview").locator("td.col-date")).to_have_text(["1871", "1902"])


def test_a_sense_taught_in_the_browser_shows_on_the_command_line(page, folder, serving, run, axe):
    site = serving(folder / "farm.model", teach=True)
    visit(page, site, "/word?q=press")
    page.get_by_role("link", name="Mark its senses yourself").click()
    page.get_by_label("Sense 1").fill("fodder")
    page.get_by_label("Sense 2").fill("news")
    for line in page.locator(".marking").all():
        before = line.locator("p").inner_text().partition(" press")[0].split()
        line.get_by_label("fodder" if before[-2] in ("eats", "chews") else "news").check()
    page.get_by_role("button", name="Save the lesson").click()
    expect(panel(page, "lessons")).to_contain_text("Senses of press")
    faults = axe(page)
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("link", name="Open the model")).to_be_focused()
    rows = run("senses", folder / "farm.model", "press", "--format", "json").json()
    assert {"fodder", "news"} <= {row["name"] for row in rows}
    visit(page, site, "/word?q=press")
    expect(panel(page, "senses")).to_contain_text("fodder")
    for task in ("form&q=cow", "class&name=C1", "sentence&text=The cow eats the hay"):
        visit(page, site, f"/teach?task={task}")
        faults += axe(page)
    page.get_by_label("The tag of cow").fill("BEAST")
    page.keyboard.press("Tab")
    expect(panel(page, "diagram")).to_contain_text("BEAST")
    assert faults == []


def test_a_search_by_keyboard_in_a_picked_subcorpus(page, site, explored):
    visit(page, site, "/")
    page.get_by_role("link", name="Choose a subcorpus").click()
    page.get_by_label("Whig, old").check()
    page.get_by_label("From year").fill("1900")
    page.keyboard.press("Enter")
    expect(page.locator(".scope .chip")).to_have_count(2)
    page.wait_for_load_state()
    page.keyboard.press("/")
    expect(page.locator(".hints")).to_contain_text("any ending")
    page.keyboard.type("Pre")
    expect(page.locator("datalist option")).to_have_text(["press"])
    page.keyboard.type("ss\n")
    count = explored.count("press", where=["party=Whig, old", "year=1900.."])
    page.locator(".figures").get_by_role("link", name=str(count), exact=True).click()
    expect(panel(page, "lines").locator(".note")).to_contain_text(f"of {count}")


def test_picking_groups_keeps_the_order_of_the_table(page, site):
    visit(page, site, "/changes")
    expect(panel(page, "changes").locator("td.col-word").first).to_have_text("press")
    page.get_by_role("link", name="count", exact=True).click()
    expect(panel(page, "changes").locator("td.col-word").first).to_have_text("the")
    page.get_by_label("Groups by").select_option("party")
    for name in ("Tory", "Whig, old"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_role("button", name="Show").click()
    expect(panel(page, "changes")).to_contain_text("typical of Whig, old")
    expect(panel(page, "changes").locator("td.col-word").first).to_have_text("the")


def test_the_map_and_the_arcs_by_keyboard(page, site):
    visit(page, site, "/classes")
    frame, chart = page.locator(".map-frame"), page.locator("svg.map")
    before = chart.get_attribute("viewBox")
    frame.press("Control++")
    assert chart.get_attribute("viewBox") == before
    frame.press("+")
    assert chart.get_attribute("viewBox") != before
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("the")
    visit(page, site, "/try?text=The cow eats the hay")
    expect(panel(page, "parse").locator("path.arc")).to_have_count(4)
    expect(panel(page, "roles").locator("tr", has_text="Agent")).to_contain_text("cow")
    for key in ("Tab", "Tab", "Enter"):
        page.locator(".arcs:not(:focus-within), :focus").first.press(key)
    expect(page.locator("h1")).to_have_text("cow")


def test_hebrew_runs_from_right_to_left(page, hebrew, hebrew_site):
    def runs_leftward(locator):
        first, second = (locator.nth(n).bounding_box() for n in (0, 1))
        return first["x"] > second["x"]

    word = hebrew.words()["word"][3]
    visit(page, hebrew_site, f"/word?q={word}")
    assert runs_leftward(panel(page, "senses").locator(".col-similar a"))
    visit(page, hebrew_site, "/lines?q=1990")
    assert runs_leftward(page.locator("td.col-left, td.col-word"))
    visit(page, hebrew_site, f"/try?text=NATO {' '.join([word] * 40)}")
    first, frame = (page.locator(one).first.bounding_box() for one in (".arcs text", ".arcs"))
    assert 0.9 < (first["x"] - frame["x"]) / frame["width"] < 1


def test_every_page_is_accessible_and_fits_a_phone(page, site, axe):
    paths = ["/", "/word?q=press", "/word?q=prss", "/lines?q=cow&where=party=Tory", "/classes"]
    paths += ["/changes?by=party", "/keywords", "/compare?q=cow&other=judge", "/classes?name=C1"]
    paths += ["/forms", "/documents", "/documents?at=9&q=the", "/?panel=subcorpus"]
    paths += ["/try?text=The cow eats the hay", "/try?text=The cow ___"]
    faults = []
    for path in paths:
        page.set_viewport_size({"width": 360, "height": 700})
        visit(page, site, path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        page.set_viewport_size({"width": 1200, "height": 700})
        faults += axe(page)
    assert faults == []


def test_markup_in_the_corpus_stays_text(page, site):
    for path in ("/lines?q=carries", "/word?q=</script>", "/compare?q=the&by=topic"):
        visit(page, site, path)
        assert any(text in page.text_content("main") for text in ("<img/", "</script>", "<b>"))
        expect(page.locator("main img, main script, h3 b, label b")).to_have_count(0)
    visit(page, site, f"/lines?q={quote('=1+1')}")
    with page.expect_download() as download:
        page.get_by_text("CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {row["word"] for row in rows} == {"'=1+1"}


def test_the_report_opens_with_the_network_off(page, explored, run, tmp_path, axe):
    assert run("report", explored.path, "Press", "</script>", "-o", tmp_path / "r.html").status == 0
    page.context.set_offline(True)
    page.goto((tmp_path / "r.html").as_uri())
    titles = ["model", "Changes", "Keywords", "Classes", "Press", "</script>"]
    expect(page.locator("h1")).to_have_text(titles)
    page.locator("#corpus").get_by_role("link", name="press", exact=True).first.click()
    expect(page.locator("#word-1")).to_be_in_viewport()
    expect(page.locator("a[href^='/'], [aria-busy]")).to_have_count(0)
    expect(page.locator("#word-1 [data-panel=lines] [download]")).to_have_text(
        "CSV, the 8 rows shown"
    )
    assert page.evaluate("getComputedStyle(document.querySelector('.panels')).display") == "grid"
    assert axe(page) == []
