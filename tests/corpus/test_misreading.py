import pytest
from support import reported, topical_documents

from wordstitch.readers.misreading import Sample
from wordstitch.text.options import TokenOptions
from wordstitch.text.passage import Break, Passage

PROSE = " ".join(row["text"] for row in topical_documents(30))
UNPUNCTUATED = "the ferry left\nthe gulls followed it\nnobody waved\n" * 4


def note(text, **options):
    sample = Sample()
    sample.add(Passage(Break.DOCUMENT, text))
    return sample.note(TokenOptions(**options))


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("The_DT ferry_NN left_VBD ._.\nWe_PRP turned_VBD ,_, then_RB", "format tagged"),
        ("The/at ferry/nn left/vbd ./.", "format tagged"),
        ("deb.u1\tThe member asked.\ndeb.u2\tThe minister promised a boat.", "--columns"),
        ("id\tdate\ttext\r\n1\t1861\tThe port is open.\r\n2\t1862\tIt is shut.", "format tsv"),
        ("tx@A\tA\t00:00:01.200\t00:00:02.900\tnaka wiri tamu", "--tier"),
        ("['boats', 'leave', 'early']", "--pretokenized"),
        ('<?xml version="1.0"?>\n<TEI><p>The <hi>ferry</hi> left.</p></TEI>', "format xml"),
        ("1\n00:00:01,000 --> 00:00:03,000\n<i>The ferry leaves</i>\n", "format subtitles"),
        ('<text id="t1">\n<s>\nThe\tDT\tthe\nferries\tNNS\tferry\n.\tSENT\t.\n</s>', "vertical"),
        ("@Begin\n*CHI:\tbig boat .\n%mor:\tadj|big n|boat .\n@End", "format chat"),
        ("# text = Go\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n", "format conllu"),
        (UNPUNCTUATED, "--sentences line"),
    ],
)
def test_the_note_names_the_option(text, option):
    assert option in note(text)


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        "1.\tI thank the President.\n2.\tWe meet at 10:30 and/or later.",
        "\tAn indented paragraph.\n\tAnother, where a < b and b > c.",
        "HAMLET:\tWho is there?\nHORATIO:\tA friend.",
        "It was _very_ odd. See https://example.org/a/b for more.",
        "his/her and/or he/she are pairs.",
        UNPUNCTUATED.replace("\n", "\n\n"),
    ],
    ids=range(7),
)
def test_prose_raises_no_alarm(text):
    assert note(text) is None


def test_the_file_is_named_until_the_option_is_given(learn, write):
    files = [write("a.txt", PROSE), write("b.txt", UNPUNCTUATED)]
    (row,) = learn(files).info()["noted"]
    assert row["examples"] == ["b.txt"]
    assert note(UNPUNCTUATED, sentences="line") is note(UNPUNCTUATED, pretokenized=True) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rest", "option"),
    [
        ("<p>A <b>ship</b> left.</p> " * 200, "format xml"),
        ("A_DT ship_NN left_VBD the_DT old_JJ port_NN at_IN once_RB. " * 200, "format tagged"),
        ("the ship left and " * 500, "--sentences line"),
    ],
    ids=range(3),
)
def test_the_whole_corpus_is_checked_too(learn, rest, option):
    model = learn([PROSE, rest])
    model.add(["One more."])
    (row,) = model.info()["noted"]
    assert option in row["reason"]
    assert reported(learn([PROSE, rest]), "noted") == {row["reason"]: row["count"]}
