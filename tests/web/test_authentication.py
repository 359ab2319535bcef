"""The access token, the session cookie, and the permissions of what the explorer writes."""

import json
import os
import re
import shutil
import stat
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from support import COMMAND, contents, needs_posix
from web.client import Site, build_opener
from web.test_writing import FORM, TABLE, waiting

from wordstitch import WordstitchWarning
from wordstitch.web.credentials import Credentials
from wordstitch.web.responses import ACTIONS, PAGES

READ_PATHS = [f"{path}?model=farm.model&q=cow" for path in [*PAGES, "/complete"]]
READ_PATHS += ["/", "/learn?input=private.csv", "/job?id=1", "/nowhere", "/word/", "/static"]
READ_PATHS += ["/static/missing.js", "/static/../learn?input=private.csv", "/static/%2e%2e/"]
WRITE_PATHS = [*ACTIONS, "/upload?name=a.txt", "/nowhere", "/static/style.css"]
WRITE_BODY = urlencode(FORM | {"input": "private.csv"})
NOBODY = 65534


def get_cookie_header(site):
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in site.cookies)


def get_port(site):
    return urlsplit(site.address).port


@pytest.mark.slow
@pytest.mark.parametrize("token", ["", "wrong", "%C3%A9", "%00"])
def test_every_route_returns_the_same_403_page_without_credentials(folder, serving, token):
    (folder / "private.csv").write_text(TABLE)
    site, before = serving(folder), contents(folder)
    client, body = site.without_cookies(), f"{WRITE_BODY}&token={site.token()}".encode()
    requests = [(path, None) for path in READ_PATHS] + [(path, body) for path in WRITE_PATHS]
    responses = {
        client.get(f"{path}{'&' if '?' in path else '?'}token={token}", data, Origin=site.address)[
            :2
        ]
        for path, data in requests
    }
    ((status, page),) = responses
    assert status == 403 and b"wordstitch serve" in page
    assert not re.search(rb"farm|private|home|\d\.\d", page)
    assert contents(folder) == before
    assert client.get("/static/style.css").status == 200


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root on Linux")
def test_another_user_gets_403_even_with_the_owners_cookie(folder, serving):
    curl = shutil.which("curl") or pytest.skip("needs curl")
    (folder / "private.csv").write_text(TABLE)
    site, before = serving(folder), contents(folder)

    def request_status(path, *options, user=NOBODY):
        command = [curl, "-q", "-s", "--noproxy", "*", "-o", os.devnull, "-w", "%{http_code}"]
        command += ["-b", get_cookie_header(site), "-H", f"Origin: {site.address}", *options]
        return int(subprocess.check_output([*command, site.address + path], user=user, cwd="/"))

    body = f"{WRITE_BODY}&token={site.token()}"
    assert request_status("/", user=0) == 200
    assert {request_status(path) for path in READ_PATHS} == {403}
    assert {request_status(path, "-d", body) for path in WRITE_PATHS} == {403}
    assert contents(folder) == before


@pytest.mark.slow
def test_script_reads_and_writes_with_the_configured_token_and_no_cookies(folder, serving):
    environment = os.environ | {"WORDSTITCH_TOKEN": "s3cret&x"}
    command, query = [*COMMAND, "serve", folder, "--port=0"], "token=s3cret%26x"
    (folder / "private.csv").write_text(TABLE)
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            site = Site(re.search(r"http\S+", server.stderr.readline())[0])
            assert site.url.endswith(f"/?{query}")
            script = site.without_cookies()
            responses = [
                script.get(f"/word?q=cow&{query}"),  # Redirects to the latest model.
                script.get(f"/teach?{query}", urlencode(FORM).encode()),
                script.get(f"/upload?name=a.txt&{query}", b"text"),
                script.get(f"/learn?{query}", b"input=private.csv"),
            ]
            (job,) = psutil.Process(server.pid).children()
            assert "private" not in " ".join(job.cmdline())
            assert "WORDSTITCH_TOKEN" not in job.environ()
            responses.append(script.get(responses[-1].path, b""))  # Cancels the job.
            assert [response.status for response in responses] == [200] * 5
            assert waiting(site) == ["cows is a form of goat"]
            assert script.get(f"/teach?{query}", b"apply=1", Origin="null").status == 403
        finally:
            server.terminate()
        outputs = [server.stderr.read().encode(), get_cookie_header(site).encode()]
    outputs += [*(response.data for response in responses), *contents(folder).values()]
    assert not any(b"s3cret" in output for output in outputs)


def test_cookie_is_valid_only_for_its_own_port_and_directory(folder, serving):
    first, second = serving(folder), serving(folder)
    (cookie,), (second_cookie,) = first.cookies, second.cookies
    assert cookie.has_nonstandard_attr("HttpOnly")
    replayed = f"{second_cookie.name}={cookie.value}"
    assert second.without_cookies().get("/", Cookie=replayed).status == 403
    first.stop()
    serving(folder / "farm.model", port=get_port(first))
    assert first.get("/").status == 403


def test_changing_the_configured_token_revokes_cookies(folder, serving, monkeypatch):
    monkeypatch.setenv("WORDSTITCH_TOKEN", "first")
    site = serving(folder)
    site.stop()
    monkeypatch.setenv("WORDSTITCH_TOKEN", "second")
    serving(folder, port=get_port(site))
    assert site.get("/").status == 403


def test_token_exchange_deletes_the_oldest_session_cookies(folder, serving):
    site, opener = serving(folder), build_opener()
    names = [f"wordstitch-{number:08x}" for number in range(22)]
    opener.addheaders = [("Cookie", "; ".join(f"{name}=1" for name in ["other", *names]))]
    with opener.open(site.url) as response:
        headers = response.headers.get_all("Set-Cookie")
    assert [header.partition("=")[0] for header in headers if "Max-Age=0" in header] == names[:2]


@pytest.mark.skipif(sys.platform != "linux", reason="uses XDG_STATE_HOME")
def test_credentials_work_without_a_writable_state_directory(write, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(write("file", "")))
    with pytest.warns(WordstitchWarning, match="Bookmarks"):
        keys = {Credentials.from_environment(tmp_path).cookie_key for _ in range(2)}
    assert len(keys) == 2


@pytest.mark.slow
def test_bookmark_survives_restarts_of_browser_and_server(browser, folder, serving, tmp_path):
    site, second_site = serving(folder / "farm.model"), serving(folder)
    bookmark = f"{site.address}/word?q=cow"

    def launch_browser():
        program = shutil.which("chromium")
        return browser.browser_type.launch_persistent_context(
            tmp_path / "profile", executable_path=program
        )

    with launch_browser() as context:
        page, requests = context.new_page(), []
        assert page.goto(bookmark).status == 403
        expect(page.locator("main")).to_contain_text("printed in your terminal")
        page.on("request", lambda request: requests.append(request))
        assert page.goto(site.url).status == 200
        assert page.url == f"{site.address}/"
        assert page.evaluate("document.cookie") == ""
        expect(page.locator("[aria-busy]")).to_have_count(0)
        sent = [json.dumps([request.url, request.headers]) for request in requests[1:]]
        assert sent and site.access_token not in "".join([*sent, page.content()])
        assert page.goto(second_site.url).status == 200
        assert page.goto(bookmark).status == 200
    site.stop()
    restarted = serving(folder / "farm.model", port=get_port(site))
    assert restarted.without_cookies().get(f"/?token={site.access_token}").status == 403
    with launch_browser() as context:
        page = context.new_page()
        assert page.goto(second_site.address).status == 200
        page.goto(bookmark)
        expect(page.locator("h1")).to_have_text("cow")
        page.goto(f"{bookmark}&token={site.access_token}")  # The browser's history has this one.
        assert page.url == bookmark


@needs_posix
def test_uploads_drafts_and_jobs_are_private(folder, serving):
    (folder / "private.csv").write_text(TABLE)
    (folder / ".wordstitch").mkdir(0o755)
    site, previous_umask = serving(folder), os.umask(0)
    try:
        token = site.token()
        site.upload(token, "letters/1850/a.txt", b"text")
        site.post("/teach", token, **FORM)
        site.post(site.post("/learn", token, input="private.csv").path, token)
    finally:
        os.umask(previous_umask)
    roots = [folder / "uploads", folder / ".wordstitch", folder / "farm.model/.wordstitch"]
    paths = [*roots, *roots[0].rglob("*"), *roots[1].glob("jobs/*/log")]
    paths += [path for root in roots for path in root.rglob("*/")]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o700, 0o600}


def test_learn_never_replaces_a_path_that_is_not_a_model(folder, serving):
    (folder / "private.csv").write_text(TABLE)
    site, before = serving(folder), contents(folder)
    response = site.post("/learn", site.token(), input="private.csv", name="private.csv", force=1)
    assert response.status == 400 and "is not a model" in response.text
    assert contents(folder) == before
