"""Subtitles and CHAT."""

import pytest
from readers.damaged_lines import assert_survives_damage
from release.samples import STORED
from support import corpus_of, reported, units

import wordstitch
from wordstitch import InputError

SUBRIP = """\
1
00:00:01,000 --> 00:00:03,000
{\\an8}<i>The ferry</i> <font color="red">leaves</font>

2
00:00:03,200 --> 00:00:05,000 X1:10
at nine. It was
1984

3
00:01:00,000 --> 00:01:02,000
salt &amp; rope

were sold
"""
WEBVTT = """\
WEBVTT - a film
Kind: captions

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.000 align:start
<v Ann Lee>The <c.loud>ferry</c> left.

NOTE checked
twice

reply
00:03.000 --> 00:04.000
<v.calm Bob>Did <ruby>it<rt>gloss</rt></ruby>?</v> <v Ann Lee>Yes.
"""
ROLLING = """\
WEBVTT

00:00:01.000 --> 00:00:02.000
\x20
the<00:00:01.200><c> ferry</c><00:00:01.500><c> left</c>

00:00:02.000 --> 00:00:02.010
the ferry left

00:00:02.010 --> 00:00:03.000
the ferry left
at<00:00:02.500><c> nine</c>
"""
CHAT = """\
@UTF8
@Begin
@Languages:\teng
@Participants:\tCHI Eve Target_Child, MOT Mother
@ID:\teng|Brown|CHI|1;06.00|female|||Target_Child|||
@Date:\t15-OCT-1962
*CHI:\t&-um big [/] big boat@c xxx +... [+ IMP] \x1510_20\x15
%mor:\tadj|big .
@Comment:\tpoints
*MOT:\tye:s ‡ (be)cause it
\tis +/?
%com:\tnods and
\tsmiles
*CHI:\t0 .
@End
"""


def test_subrip(learn, write):
    model = learn(write("film.srt", "\ufeff" + SUBRIP.replace("\n", "\r\n")))
    assert list(map(" ".join, units(model))) == [
        "the ferry leaves at nine .",
        "it was 1984",
        "salt & rope were sold",
    ]
    assert len(units(model, "paragraphs")) == 2 and reported(model) == {}


def test_webvtt_and_its_voices(learn, write):
    path = write("film.vtt", WEBVTT)
    model = learn(path)
    assert corpus_of(model).quote(0, 9) == "The ferry left.\nDid it? Yes." and not reported(model)
    model = learn(path, tier="Ann Lee")
    assert units(model) == [["the", "ferry", "left", "."], ["yes", "."]]
    assert reported(model) == {"utterances of speakers that --tier leaves out": 1}


def test_rolling_captions_count_once(learn, write):
    model = learn(write("auto.vtt", ROLLING))
    assert units(model) == [["the", "ferry", "left", "at", "nine"]]
    assert reported(model) == {"lines that rolling captions repeat": 2}


def test_chat(learn, write):
    model = learn(write("talk.cha", CHAT))
    assert units(model) == [["big", "boat", "..."], ["yes", ",", "because", "it", "is", "?"]]
    assert model.documents().select("id", "year", "day", "child", "age").rows() == [
        ("talk.cha", 1962, 15, "Eve", "1;06.00")
    ]
    assert reported(model) == {
        "untranscribed speech (xxx, yyy, www)": 1,
        "utterances without a word": 1,
    }


def test_an_impossible_date_leaves_a_transcript_undated(learn, write):
    model = learn(write("talk.cha", CHAT.replace("1962", "11962")))
    assert model.documents()["year"].to_list() == [None]
    assert reported(model, "noted")["undated documents"] == 1


def test_roles_are_labelled_in_the_speech_that_tier_picks(write):
    labeller = wordstitch.roles.load(STORED / "format-1-numbers" / "word")
    rows = labeller.label(write("talk.cha", CHAT), tier=["CHI"])
    assert [row["tokens"] for row in rows] == [["big", "boat", "..."]]


def test_tier_picks_speakers(learn, write):
    path = write("talk.cha", CHAT)
    model = learn(path, tier=["MOT", "FAT"])
    assert [sentence[0] for sentence in units(model)] == ["yes"]
    assert reported(model) == {"utterances of speakers that --tier leaves out": 2}
    assert reported(model, "noted")["transcripts without the speaker FAT of --tier"] == 1
    with pytest.raises(InputError, match="CHI MOT"):
        learn(path, tier="FAT")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.srt", SUBRIP.replace("200 -->", "200 ->"), "line 6: .*times"),
        ("a.srt", "just\nprose\n", "line 1: .*--input-format text"),
        ("a.cha", CHAT.replace("*MOT:", "*MOT"), r"line 10: .*\*CHI:"),
        ("a.cha", CHAT.replace("\tis", "is"), "line 11: .*tab"),
        ("a.cha", CHAT.replace("IMP]", "IMP"), "line 7: .*not closed"),
    ],
)
def test_bad_input_names_its_place_and_remedy(learn, write, name, text, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        learn(write(name, text))


@pytest.mark.parametrize(
    ("format", "sample"),
    [("subtitles", SUBRIP), ("subtitles", WEBVTT), ("subtitles", ROLLING), ("chat", CHAT)],
    ids=["subrip", "webvtt", "rolling", "chat"],
)
def test_damaged_copies_are_read_or_refused(tmp_path, format, sample):
    assert_survives_damage(tmp_path / "damaged", sample, format, copies=60)
