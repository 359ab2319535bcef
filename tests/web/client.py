"""A visitor without a browser, and a crawl that checks every page that it can reach."""

import csv
import io
import re
import time
import urllib.error
import urllib.request
from collections import Counter, deque
from copy import copy
from http.cookiejar import CookieJar
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit
from xml.etree import ElementTree

import lxml.html

_SIGNATURES = {"png": b"\x89PNG", "pdf": b"%PDF"}


def build_opener(*handlers):
    return urllib.request.build_opener(urllib.request.ProxyHandler({}), *handlers)


class Answer(NamedTuple):
    status: int
    data: bytes
    path: str

    @property
    def text(self):
        return self.data.decode("utf-8-sig")

    @property
    def tree(self):
        return lxml.html.fromstring(self.text)

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.text, newline="")))


class Site:
    """A client with a cookie jar, which has opened the printed `url` once."""

    def __init__(self, url):
        self.url = url
        self.address, _, self.access_token = url.partition("/?token=")
        self.cookies = CookieJar()
        self._opener = build_opener(urllib.request.HTTPCookieProcessor(self.cookies))
        self.get(f"/complete?token={self.access_token}")

    def without_cookies(self):
        client = copy(self)
        client._opener = build_opener()
        return client

    def get(self, path, data=None, **headers):
        request = urllib.request.Request(self.address + path, data, headers)
        try:
            response = self._opener.open(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return Answer(response.status, response.read(), response.url.removeprefix(self.address))

    def page(self, path, /, **parameters):
        """With its slow panels in their places."""
        answer = self.get(f"{path}?{urlencode(parameters, doseq=True)}" if parameters else path)
        tree = answer.tree
        assert answer.status == 200, (path, words(tree, "//*[@class='problem']"))
        for panel in tree.xpath("//*[@data-source]"):
            loaded = self.get(panel.get("data-source"))
            assert loaded.status == 200, loaded.path
            panel.getparent().replace(panel, loaded.tree)
        return tree

    def total(self, href):
        """How many lines a link opens."""
        answer = self.get(f"{href}&panel=lines&format=html")
        found = re.search(r'data-total="(\d+)"', answer.text)
        assert found, (href, answer.tree.text_content())
        return int(found[1])

    def token(self, path="/"):
        return self.get(path).tree.xpath("//@data-token | //button[@name='token']/@value")[0]

    def post(self, path, token, /, **fields):
        body = urlencode(fields | {"token": token}, doseq=True).encode()
        return self.get(path, body, Origin=self.address)

    def upload(self, token, name, data, folder=""):
        path = f"/upload?{urlencode({'folder': folder, 'name': name})}"
        return self.get(path, data, **{"Origin": self.address, "X-Token": token})

    def finished(self, path):
        """The page of a run, once that has ended."""
        while (tree := self.page(path)).xpath("//*[@data-state='running']"):
            time.sleep(0.3)
        return tree


def words(tree, path):
    return [" ".join(one.text_content().split()) for one in tree.xpath(path)]


def panel(tree, name):
    (found,) = tree.xpath(f"//*[@data-panel='{name}']")
    return lxml.html.fromstring(lxml.html.tostring(found, encoding="unicode"))


def crawl(site, starts, depth=2):
    """Follows one link of each kind, and checks every count and each kind of download there.

    A link's kind is its path and the names of its parameters. Returns how much was checked.
    """
    waiting, kinds, totals, checked = deque((path, 0) for path in starts), set(), {}, Counter()
    while waiting:
        path, distance = waiting.popleft()
        tree, where = site.page(path), set(parse_qs(urlsplit(path).query).get("where", ()))
        checked["pages"] += 1
        said = " ".join(words(tree, "//p[@class='message' or @class='warning' or @class='note']"))
        assert not re.search(r"(?<!serve )(?<!MODEL )--[a-z]|\bNone\b|\bnan\b", said), (path, said)
        assert not tree.xpath("//*[@class='problem']"), path
        for link in tree.xpath("//a[starts-with(@href, '/')]"):
            href = link.get("href").partition("#")[0]
            target = urlsplit(href)
            parameters = parse_qs(target.query)
            if link.xpath("ancestor::*[@data-panel]") and "document" not in parameters:
                assert where <= set(parameters.get("where", ())), (path, href)
            if target.path == "/lines" and link.get("data-count"):
                totals[href] = totals.get(href) or site.total(href)
                assert totals[href] == int(link.get("data-count")), (path, href)
            elif target.path == "/lines" and link.xpath("ancestor::td[contains(@class, 'number')]"):
                raise AssertionError(f"A number that is no count opens lines: {path}, {href}")
            kind = target.path, *sorted(parameters.keys() - {"where", "model"})
            kind += tuple(parameters.get(name, [""])[0] for name in ("panel", "format", "task"))
            if link.get("download") and (kind := (target.path, *kind[-3:])) not in kinds:
                _check_download(site, link)
                checked["downloads"] += 1
            elif kind not in kinds and distance < depth and "space" not in parameters:
                waiting.append((href, distance + 1))
            kinds.add(kind)
    return checked | Counter(counts=len(totals))


def _check_download(site, link):
    label, extension = link.text_content(), link.get("download").rpartition(".")[2]
    if extension in _SIGNATURES:
        return  # They take a second each, and have a test of their own.
    answer = site.get(link.get("href"))
    assert answer.status == 200 and extension.upper() in label, link.get("href")
    if extension == "svg":
        assert ElementTree.fromstring(answer.data).tag.endswith("svg")
    elif extension == "csv":
        shown = len(link.xpath("ancestor::section//tbody/tr"))
        if stated := re.fullmatch(r"CSV, (?:all )?([\d,]+) (?:row|line)s?", label):
            assert len(answer.rows()) == int(stated[1].replace(",", "")), link.get("href")
        else:
            assert re.fullmatch(r"CSV, (every relation and word|up to 100 neighbours)", label)
        assert len(answer.rows()) >= shown, link.get("href")
