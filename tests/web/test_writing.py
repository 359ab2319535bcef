"""All that the explorer writes, and all that it must refuse to."""

import re
import shlex
import shutil
import subprocess
from urllib.parse import quote

import psutil
import pytest
from support import COMMAND, contents, needs_posix, topical_documents
from web.client import Site, panel, words

import wordstitch
from wordstitch.web.bench import uploads
from wordstitch.web.bench.home import Home
from wordstitch.web.bench.jobs import Jobs

pytestmark = pytest.mark.slow

TEACH = "/teach?model=farm.model"
TABLE = "Title;Body;Written\n" + "".join(
    f"{row['id']};{row['text']};{row['date']}\n" for row in topical_documents(30)
)
FORM = {"model": "farm.model", "task": "form", "q": "cow", "word-1": "cows", "lemma-1": "goat"}


def problem(answer):
    return " ".join(words(answer.tree, "//*[@class='problem']"))


def waiting(site, path=TEACH):
    return words(site.page(path), "//*[@class='waiting']//bdi")


def test_a_lone_model_is_only_read(folder, serving):
    site, before = serving(folder / "farm.model"), contents(folder)
    assert "--teach" in site.page("/teach?q=cow").text_content()
    assert not site.page("/teach?q=cow").xpath("//*[@name='token']")
    for path in ("/teach", "/learn", "/job", "/upload"):
        assert site.post(path, "", **FORM).status == 403
    teaching = serving(folder / "farm.model", teach=True)
    token = teaching.token("/teach?q=cow")
    assert teaching.post("/learn", token, input=".").status == 403
    assert teaching.upload(token, "a.txt", b"a").status == 403
    assert contents(folder) == before
    assert teaching.post("/teach", token, **FORM).status == 200
    assert all(path.is_relative_to(folder / "farm.model") for path in contents(folder))


def test_a_write_needs_the_token_and_the_origin(folder, serving):
    (folder / "a.csv").write_text(TABLE)
    site, other = serving(folder), serving(folder)
    token, before = site.token(), contents(folder)
    bodies = {
        "/teach": "model=farm.model&task=form&q=cow&word-1=cows&lemma-1=goat",
        "/learn": "input=a.csv",
        "/job": "id=1",
        "/upload?name=b.txt": "",
    }
    cases = [("", site.address), (other.token(), site.address), ("é", site.address)]
    cases += [(token, origin) for origin in (None, "null", other.address)]
    for path, body in bodies.items():
        for given, origin in cases:
            headers = {"X-Token": given} | ({"Origin": origin} if origin else {})
            assert site.get(path, f"{body}&token={given}".encode(), **headers).status == 403
        site.get(f"{path}{'&' if '?' in path else '?'}{body}&token={token}", Origin=site.address)
    assert contents(folder) == before


def test_a_form_from_an_earlier_server_comes_back_filled_in(folder, serving):
    answer = serving(folder).post("/teach", "stale", **FORM)
    assert "send it again" in problem(answer)
    assert answer.tree.xpath("//input[@name='lemma-1']/@value") == ["goat"]


@needs_posix
def test_nothing_is_read_or_written_outside_the_folder(folder, serving, explored):
    outside = folder.parent / "outside"
    shutil.copytree(explored.path, outside / "other.model")
    (outside / "a.csv").write_text(TABLE)
    (folder / "a.csv").write_text(TABLE)
    (folder / "door").symlink_to(outside)
    (folder / "linked.model").symlink_to(outside / "other.model")
    site = serving(folder)
    token, before = site.token(), contents(folder.parent)
    for name in ("../x", str(outside / "x"), "door/x", "~", "-x", "a\0", "linked.model"):
        assert site.post("/learn", token, input="a.csv", name=name, force=1).status == 400
    for path in ("../outside/a.csv", str(outside / "a.csv"), "door/a.csv"):
        for fields in ({"input": path}, {"input": "a.csv", "metadata": path}):
            assert "outside the folder" in problem(site.post("/learn", token, **fields))
        assert not site.get(f"/learn?input={path}").tree.find_class("tokens")
    assert "a.csv" not in site.get("/?folder=door").text
    for model in ("linked.model", "../outside/other.model"):
        assert site.post("/learn", token, input="a.csv", add=model).status == 400
        assert site.post("/teach", token, **FORM | {"model": model}).status == 400
    for name, into in [("../x.txt", ""), (f"{outside}/x.txt", ""), ("x.txt", "../outside")]:
        assert site.upload(token, name, b"a", into).status == 400
    for own in ("uploads", ".wordstitch", "farm.model/.wordstitch"):
        (folder / own).symlink_to(outside)
    assert site.upload(token, "x.txt", b"a").status == 400
    assert site.post("/learn", token, input="a.csv").status == 400
    assert site.post("/teach", token, **FORM).status == 400
    assert contents(folder.parent) == before
    (folder / ".wordstitch").unlink()


@needs_posix
def test_neither_a_list_nor_a_link_in_a_folder_leads_outside(folder, serving):
    secret = folder.parent / "secret.txt"
    secret.write_text("The zebu grazes. " * 50)
    (folder / "texts").mkdir()
    (folder / "texts" / "link.txt").symlink_to(secret)
    site = serving(folder)
    assert "zebu" not in site.get("/learn?input=texts&panel=preview").tree.text_content()
    assert "is outside" in problem(site.post("/learn", site.token(), input="texts", name="a.model"))
    listed = Jobs(Home(folder), folder).argument(folder / f'["{secret}"]')
    assert listed.startswith(str(folder))


def test_a_link_cannot_tick_replace(folder, serving):
    (folder / "a.csv").write_text(TABLE)
    page = serving(folder).page("/learn?input=a.csv&name=farm.model&force=1")
    (box,) = page.xpath("//input[@name='force']")
    assert "checked" not in box.attrib


def test_text_that_looks_like_a_suggestion_stays_text(folder, serving):
    query = quote(r'"\N" is not in a Did you mean "a"?')
    assert serving(folder / "farm.model").get(f"/lines?q={query}").status < 500


def test_uploads_have_a_stated_limit_and_replace_nothing(tmp_path, serving, monkeypatch):
    site = serving(tmp_path)
    assert "Up to 2 GB in 20,000 files" in site.page("/").text_content()
    monkeypatch.setattr(uploads, "MOST_BYTES", 100)
    token = site.token()
    assert site.upload(token, "letters/a.txt", b"a" * 60).text == '{"folder":"uploads/letters"}'
    assert site.upload(token, "letters/a.txt", b"b", "uploads/letters").status == 400
    assert site.upload(token, "b.txt", b"b" * 60, "uploads/letters").status == 413
    assert site.upload(token, "c.txt", iter([b"c" * 30] * 2), "uploads/letters").status == 413
    assert site.upload(token, "letters/a?.txt", b"d").text == '{"folder":"uploads/letters-2"}'
    assert contents(tmp_path) == {
        tmp_path / "uploads/letters/letters/a.txt": b"a" * 60,
        tmp_path / "uploads/letters-2/letters/a_.txt": b"d",
    }


def test_the_preview_shows_what_its_command_learns(tmp_path, serving, run, monkeypatch):
    (tmp_path / "my table.csv").write_text(TABLE)
    site = serving(tmp_path)
    guessed = site.page("/learn", input="my table.csv")
    assert "None of these has a date" in guessed.text_content()
    assert "written" in guessed.xpath("//select[@name='date_field']/option/@value")
    fixed = {"date_field": "written", "id_field": "title", "parts": "vectors"}
    page = site.page("/learn", input="my table.csv", **fixed)
    assert list(tmp_path.iterdir()) == [tmp_path / "my table.csv"]
    monkeypatch.chdir(tmp_path)
    assert run(*shlex.split(words(page, "//pre")[0])[1:]).status == 0
    model = wordstitch.load("my table.model")
    rows = [words(row, "td") for row in panel(page, "preview").xpath("//tbody/tr")]
    assert [row[:2] for row in rows] == [
        [i, str(y)] for i, y in model.documents()["id", "year"][:12].rows()
    ]
    text = topical_documents(1)[0]["text"].lower().replace(".", " .")
    assert rows[0][-1].split() == text.split()[:24]


def test_a_model_is_replaced_only_if_asked_and_never_by_half(folder, serving):
    (folder / "a.csv").write_text(TABLE)
    site = serving(folder)
    token, before = site.token(), contents(folder / "farm.model")
    refused = site.post("/learn", token, input="a.csv", name="farm.model")
    assert "exists" in problem(refused) and refused.tree.xpath("//input[@name='force']")
    job = site.post("/learn", token, input="a.csv", name="farm.model", force=1).path
    assert "still running" in problem(site.post("/learn", token, input="a.csv"))
    assert site.page("/word?q=cow&model=farm.model").find_class("figures")
    assert site.post(job, token).tree.xpath("//@data-state") == ["cancelled"]
    assert contents(folder / "farm.model") == before
    assert {path.name for path in folder.iterdir()} == {".wordstitch", "a.csv", "farm.model"}


def test_a_killed_server_loses_no_model_and_no_lesson(folder, serving, learn):
    learn(topical_documents(), folder / "small.model", dim=8)
    (folder / "new.txt").write_text("The zebra eats the hay.")
    (folder / "json.py").write_text("raise SystemExit('A file of the folder was imported.')")
    command = [COMMAND[0], "-P", *COMMAND[1:], "serve", "--port=0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            first = Site(re.search(r"http\S+", server.stderr.readline())[0])
            token = first.token()
            assert first.post("/teach", token, **FORM).status == 200
            job = first.post("/learn", token, input="new.txt", add="small.model").path
            assert psutil.Process(server.pid).children()
        finally:
            server.kill()
    second = serving(folder)
    assert waiting(second) == ["cows is a form of goat"]
    assert second.page("/").xpath(f"//a[@href='{job}']")
    assert second.finished(job).xpath("//@data-state") == ["done"]
    assert second.total("/lines?q=zebra&model=small.model") == 1


def test_each_kind_of_lesson_is_checked_saved_and_taught(folder, serving, run, monkeypatch):
    site = serving(folder)
    token, model = site.token(), wordstitch.load(folder / "farm.model")

    def save(task, **fields):
        return site.post("/teach", token, model="farm.model", task=task, **fields)

    for tag, word in {"ANIMAL": "cow", "ACT": "eats"}.items():
        name = model.classes(word)["class"][0]
        ticked = site.page(f"{TEACH}&task=class&name={name}").xpath("//input[@checked]/@value")
        assert save("class", name=name, tag=tag, word=ticked).status == 200
    sentence = {"text": "cows eat hay", "edited": 1, "tag-1": "ANIMAL", "tag-2": "ACT", "head-1": 2}
    circle = save("sentence", **sentence | {"head-2": 1})
    assert problem(circle).startswith("Word 1, 'cows': following HEAD") and circle.tree.xpath(
        "//input[@name='tag-2']/@value"
    ) == ["ACT"]
    assert save("sentence", **sentence | {"head-2": 0, "relation-1": "nsubj"}).status == 200
    at = model.lines("press")["position"][0]
    assert "two senses" in problem(save("senses", q="press", **{"sense-1": "a", f"line-{at}": 1}))
    for word, lemma in [("cows", "goat"), ("cows", "horse"), ("eat", "hay")]:
        assert save("form", q="cow", **{"word-1": word, "lemma-1": lemma}).status == 200
    site.post(TEACH, token, remove=site.page(TEACH).xpath("//input[@name='remove']/@value")[-1])
    assert waiting(site)[2:] == ["The sentence: cows eat hay", "cows is a form of horse"]

    monkeypatch.chdir(folder)
    assert run(*shlex.split(words(site.page(TEACH), "//pre")[0])[1:]).status == 0
    assert waiting(site) == []
    assert "cows" in words(site.page("/forms?q=horse&model=farm.model"), "//td")
    assert "Taught as ACT" in site.page(f"/classes?name={name}&model=farm.model").text_content()


@pytest.mark.parametrize("value", ["\0", "9" * 30, "../x", "é²", "--force"])
def test_no_parameter_of_the_workbench_causes_a_server_error(folder, serving, value):
    (folder / "a.csv").write_text(TABLE)
    site, quoted = serving(folder), value.replace("\0", "%00").replace("é²", "%C3%A9%C2%B2")
    paths = ["/?folder=", "/?model=", "/job?id=", "/learn?input=", "/learn?add="]
    paths += [f"/learn?input=a.csv&{name}=" for name in ("name", "encoding", "language", "select")]
    paths += [f"{TEACH}&task=", f"{TEACH}&q=", f"{TEACH}&task=sentence&text=a+b&edited=1&head-1="]
    for path in paths:
        assert site.get(path + quoted).status in (200, 400), path
