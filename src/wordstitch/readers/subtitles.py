"""Subtitles in SubRip and WebVTT: the text of the cues, which sentences run across."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from wordstitch.errors import InputError, import_extra
from wordstitch.readers.annotated import unescaped
from wordstitch.readers.files import name_of, numbered_lines
from wordstitch.readers.options import InputFile
from wordstitch.readers.speakers import Speakers
from wordstitch.text.passage import Break, Passage

PARAGRAPH_PAUSE = 5000
"""Milliseconds without a cue that end a paragraph, and so a sentence that has no full stop."""
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_BROKEN_TIMING = re.compile(r"[\d:.,\s]*\d\s*-+\s*>\s*[\d:.,\s]*|\d+:\d+:\d+[.,]\d+\W+\d+:\d+.*")
_WORD_TIME = re.compile(rf"<{_TIME}>")
_RUBY = re.compile(r"<rt>[^<]*(?:</rt>)?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")


@dataclass
class _Cue:
    line: int
    start: int
    end: int
    lines: list[str] = field(default_factory=list)


def read_subtitles(file: InputFile) -> Iterator[Passage]:
    """A file is a document and a cue a line. `--tier` picks among WebVTT's voices."""
    cues, speakers = _cues(file), Speakers(file)
    if any(_WORD_TIME.search(line) for cue in cues for line in cue.lines):
        _drop_rolled_lines(file, cues)
    has_voices = any(_VOICE.search(line) for cue in cues for line in cue.lines)
    pieces: list[str] = []
    end = 0
    for cue in cues:
        parts = ["", *_VOICE.split(" ".join(cue.lines))]
        turns = zip(parts[::2], map(_plain, parts[1::2]), strict=True)
        kept = [
            text
            for voice, text in turns
            if text and (not has_voices or speakers.keeps(voice.strip(), cue.line))
        ]
        if kept:
            pieces += ["\n\n" if cue.start - end >= PARAGRAPH_PAUSE else "\n", " ".join(kept)]
            end = cue.end
    speakers.finish()
    if pieces:
        text, fields = "".join(pieces[1:]), {"id": file.name}
        yield Passage(Break.DOCUMENT, text, fields=fields, place=file.name, divisible=True)


def _cues(file: InputFile) -> list[_Cue]:
    """Cut here, as pysubs2 takes WebVTT's notes and cue names for speech, and knows no lines."""
    cues: list[_Cue] = []
    is_webvtt, strays = False, []
    for block in _blocks(file):
        is_webvtt |= not cues and block[0][1].startswith("WEBVTT")
        is_speech = bool(cues) and not is_webvtt  # In SubRip a blank line may lie within a cue.
        timings = [_TIMING.fullmatch(text) for _, text in block]
        is_remark = is_webvtt and bool(_NOT_A_CUE.match(block[0][1]))
        for at, ((line, text), timing) in enumerate(zip(block, timings, strict=True)):
            precedes_timing = any(timings[at + 1 : at + 2])
            is_alone = len(block) == 1 and text.isdecimal()
            if timing:
                times = timing.groups("0")
                cues.append(_Cue(line, _milliseconds(*times[:4]), _milliseconds(*times[4:])))
                is_speech = True
            elif _BROKEN_TIMING.fullmatch(text) or ("-->" in text and text[0].isdecimal()):
                raise _no_timing(file, line)
            elif is_alone or (precedes_timing and (text.isdecimal() or (is_webvtt and not at))):
                continue  # The cue's number or name.
            elif is_speech:
                cues[-1].lines.append(text)
            elif not is_remark:
                strays.append(line)
    if strays and not cues:
        raise _no_timing(file, strays[0])
    for line in strays:
        file.report.skipped.add("lines outside any subtitle", f"{file.name}:{line}")
    return cues


def _blocks(file: InputFile) -> Iterator[list[tuple[int, str]]]:
    """The numbered lines between empty ones. A line of spaces can be part of a WebVTT cue."""
    lines = numbered_lines(file.path, file.options.encoding)
    for _, run in groupby(lines, lambda line: line[1] == "\n"):
        stripped = ((number, text.lstrip("\ufeff").strip()) for number, text in run)
        if block := [(number, text) for number, text in stripped if text]:
            yield block


def _milliseconds(hours: str, minutes: str, seconds: str, fraction: str) -> int:
    whole = (int(hours) * 60 + int(minutes)) * 60 + int(seconds)
    return 1000 * whole + int(fraction.ljust(3, "0"))


def _no_timing(file: InputFile, line: int) -> InputError:
    return InputError(
        f"{name_of(file.path)}, line {line}: a subtitle begins with its times, such as "
        "00:00:01,000 --> 00:00:03,000. Mend the line, or give --input-format text."
    )


def _plain(text: str) -> str:
    """Without styling, which pysubs2 removes, and without word times and ruby glosses."""
    text = _WORD_TIME.sub("", _RUBY.sub("", text))
    if re.search(r"[<{\\]", text):
        cue = f"00:00:00,000 --> 00:00:01,000\n{text}"
        events = import_extra("pysubs2", "formats").SSAFile.from_string(cue, format_="srt")
        text = events[0].plaintext if len(events) == 1 else text
    return " ".join(unescaped(text).split())


def _drop_rolled_lines(file: InputFile, cues: list[_Cue]) -> None:
    """Automatic captions, which time each word, show a line again as it rolls upward."""
    shown = None
    for cue in cues:
        if cue.lines and not _WORD_TIME.search(cue.lines[0]) and _plain(cue.lines[0]) == shown:
            file.report.skipped.add("lines that rolling captions repeat", f"{file.name}:{cue.line}")
            del cue.lines[0]
        shown = _plain(cue.lines[-1]) if cue.lines else shown
