import random
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import TOPICS, topical_documents
from web.client import Site

import wordstitch
from wordstitch import roles
from wordstitch.web.credentials import Credentials
from wordstitch.web.server import build_server, listen
from wordstitch.web.workspace import Workspace

MARKUP = "<img/src=x/onerror=console.error(1)>"
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_HEBREW = str.maketrans("abcdefghijklmnopqrstuvwxyz", "אבגדהוזחטיכלמנסעפצקרשתךםןף")

expect.set_options(timeout=120_000)


def documents():
    """Farm, port and court. After 1900 a `press` is no longer eaten by cows, and judges read it.

    A test leaves out the copies of documents, and the party with only two.
    """
    rng = random.Random(0)
    for number, row in enumerate(topical_documents(420)):
        sentences = row["text"].replace(".", " .\n").splitlines()
        if row["topic"] == ("farm" if int(row["date"]) < 1900 else "court"):
            for at in rng.sample(range(8), 2):
                sentences[at] = sentences[at].rsplit(" ", 2)[0] + " press ."
        if row["topic"] == "port":
            sentences.append(f"The ship carries {rng.choice([MARKUP, '=1+1', '</script>'])} .")
        if number % 7 == 0:
            sentences.append(f"In {1990 + number % 2} the cows eat the hay .")
        party = "Green" if number in (3, 6) else rng.choice(["Whig, old", "Tory"])
        row |= {"text": "\n".join(sentences), "topic": f"<b>{row['topic']}</b>", "party": party}
        yield from [row, row | {"id": f"copy{number}"}][: 1 + (number % 100 == 0)]


def treebank():
    for row in topical_documents(90):
        yield f"# newdoc id = {row['id']}\n# meta::date = {row['date']}\n"
        for sentence in row["text"].rstrip(".").split(". "):
            columns = zip(
                [*sentence.split(), "."],
                ["DET", "NOUN", "VERB", "DET", "NOUN", "PUNCT"],
                [2, 3, 0, 5, 3, 3],
                ["det", "nsubj", "root", "det", "obj", "punct"],
                strict=True,
            )
            for at, (form, tag, head, relation) in enumerate(columns, 1):
                lemma = form.lower().removesuffix("s")
                yield f"{at}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
            yield "\n"


@pytest.fixture(scope="session")
def explored(tmp_path_factory):
    """Dated, in groups, and with every part."""
    path = tmp_path_factory.mktemp("web") / "model"
    return wordstitch.learn(documents(), path, pretokenized=True, dim=12)


@pytest.fixture(scope="session")
def parsed(tmp_path_factory):
    path = tmp_path_factory.mktemp("parsed") / "text.conllu"
    path.write_text("".join(treebank()))
    return wordstitch.learn(path, dim=12, parts="vectors,slots")


@pytest.fixture(scope="session")
def hebrew():
    """Undated, in groups, and written from right to left."""
    rows = (
        {"topic": row["topic"].translate(_HEBREW), "text": f"{text.translate(_HEBREW)} 1990"}
        for row in topical_documents(250)
        for text in [row["text"].lower()]
    )
    return wordstitch.learn(rows, dim=12, parts="vectors,grammar")


@pytest.fixture(scope="session")
def bare():
    """Vectors only, with no date and no field."""
    return wordstitch.learn((row["text"] for row in topical_documents(30)), dim=8, parts="vectors")


@pytest.fixture(scope="session")
def counted(tmp_path_factory):
    """Made from counts, so it has no text."""
    path = tmp_path_factory.mktemp("counted") / "pairs.tsv"
    pairs = [
        (a, b) for nouns, verbs, things in TOPICS.values() for a in nouns for b in verbs + things
    ]
    path.write_text("".join(f"{a}\t{b}\t{9 + len(a) * len(b) % 7}\n" for a, b in pairs))
    return wordstitch.learn(path, input_format="pairs", dim=3)


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Starts an explorer of a model or a folder, by default on a free port."""
    running = []

    def serve(place, labeller=None, teach=False, port=0):
        listener, workspace = listen(port), Workspace(place, labeller, teach)
        credentials = Credentials.from_environment(workspace.home.root)
        server = build_server(workspace, credentials)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        running.append((server, thread, workspace))
        site = Site(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={credentials.token}")

        def stop():
            server.should_exit = True
            thread.join()

        site.stop = stop
        return site

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.delenv("WORDSTITCH_TOKEN", raising=False)
        yield serve
    for server, _, workspace in running:
        server.should_exit = True
        if job := workspace.jobs.running():
            workspace.jobs.cancel(job)
    for _, thread, _ in running:
        thread.join()


@pytest.fixture(scope="session")
def site(explored, serving):
    frame = {"predicate": 2, "roles": {"Agent": [1], "Theme": [4]}}
    texts = (text for row in topical_documents(9) for text in row["text"].split(". "))
    labeller = roles.train([{"tokens": text.split(), "frames": [frame]} for text in texts])
    return serving(explored, labeller)


@pytest.fixture(scope="session")
def hebrew_site(hebrew, serving):
    return serving(hebrew)


@pytest.fixture
def folder(tmp_path, explored):
    """A folder to serve, with a model of its own."""
    shutil.copytree(explored.path, tmp_path / "home/farm.model")
    return tmp_path / "home"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A tab whose test fails on a console error, or on a request that leaves this machine."""
    tab = browser.new_page()
    tab.set_default_timeout(120_000)
    faults = []

    def note(message):
        if message.type == "error" and "responded with a status of 40" not in message.text:
            faults.append(message.text)

    tab.on("console", note)
    tab.on("pageerror", faults.append)
    local = ("http://127.0.0.1:", "file:", "data:")
    tab.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []


@pytest.fixture(scope="session")
def axe():
    """Gives the serious violations that axe-core finds in a tab."""
    if not AXE.exists():
        pytest.skip("needs axe-core: make node_modules/axe-core")
    source = AXE.read_text("utf-8")

    def violations(tab):
        expect(tab.locator("[aria-busy]")).to_have_count(0)
        tab.evaluate(source)
        found = tab.evaluate("axe.run({resultTypes: ['violations']}).then(all => all.violations)")
        return [
            (tab.url, one["id"], one["nodes"][0]["html"][:200])
            for one in found
            if one["impact"] in ("serious", "critical")
        ]

    return violations
