import pytest
from readers.markup_support import Read, assert_survives_damage

from wordstitch import InputError

PAGE = """<html><head><title>Tides</title><meta name="date" content="2020-03-04">
<style>p{color:red}</style><script>var a = "<p>no</p>";</script></head><body class="sidebar">
<header>The Site</header><nav><a href="/">Home</a></nav>
<ul><li><a href="a">News</a> | <li><a href="b">Sport</a> | <li><a href="c">Shop</a></ul>
<article><header><h1>High tide</h1></header><p class="c1">The <b>f</b>erry didn&rsquo;t
   <a href="w">wait</a>.<span class="pagenum">[12]</span><p>Salt<br>rope<br> <br>Tar</article>
<div class="cookie-banner">Accept</div><footer>Copyright</footer></body></html>"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.html"


def test_a_page_gives_its_main_text(path):
    read = Read(path, PAGE)
    assert read.texts == ["High tide\n\nThe ferry didn’t wait.\n\nSalt\nrope\n\nTar"]
    assert read.fields == [{"title": "Tides", "date": "2020-03-04", "id": "a.html"}]
    assert list(read.skipped.values()) == [6]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Advert</p><div class='menu'><main>Story</main></div><p>More</p>", "Story"),
        ("<pre>com-\n  mittee\n\nmet</pre>", "com-\nmittee\n\nmet"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\n\nc"),
        ("<p><ruby>猫<rt>ねこ</rt></ruby>だ<!-- no --></p>", "猫だ"),
        ("<p>a</p><footer id='pg-footer'>*** END</footer>", "a\n\n*** END"),
        ("<body><p>a</p></body></html><p>b</p>", "a\n\nb"),
        ("<nav><button>" + "word " * 100, " ".join(["word"] * 100)),
        ("<font>word " * 1000, " ".join(["word"] * 1000)),
    ],
    ids=["main", "pre", "table", "ruby", "licence", "after the end", "open menu", "open tags"],
)
def test_no_text_is_lost(path, markup, text):
    assert Read(path, markup).texts == [text]


def test_encodings_are_declared_or_given(path):
    assert Read(path, '<meta charset="ISO-8859-1"><p>“é”'.encode("cp1252")).texts == ["“é”"]
    assert Read(path, "<p>é".encode("utf-16")).texts == Read(path, "<p>é").texts == ["é"]
    assert Read(path, "<p>é".encode("cp1252"), encoding="cp1252").texts == ["é"]
    with pytest.raises(InputError, match="--encoding"):
        Read(path, "<p>é.".encode("cp1252"))
    with pytest.raises(InputError, match="declares the encoding utf-8"):
        Read(path, "<meta charset=utf-8><p>é.".encode("cp1252"))


def test_nesting_has_a_limit(path):
    with pytest.raises(InputError, match="nested over 10,000 deep"):
        Read(path, "<div>" * 10_001)


def test_damaged_copies(path):
    assert_survives_damage(path, PAGE, 300)
