"""CHAT, the transcripts of CHILDES and TalkBank: each utterance is a sentence of ready tokens."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from wordstitch.errors import InputError, import_extra
from wordstitch.readers.files import name_of, numbered_lines
from wordstitch.readers.options import InputFile
from wordstitch.readers.records import as_fields
from wordstitch.readers.speakers import Speakers
from wordstitch.text.passage import Break, Passage

_TIER = re.compile(r"([*%][^\s:]+)\s*:\s*(.*)")
_UNHEARD = re.compile(r"\b(?:xxx|yyy|www)\b")
_TERMINATOR = re.compile(r'\+[/."!?]*([.?!])')
_PROSODY = re.compile(r"(?<=[^\W\d])[:^]+|[↑↓⌈⌉⌊⌋]")
_PUNCTUATION = {"+...": "...", "‡": ",", "„": ","}


def read_chat(file: InputFile) -> Iterator[Passage]:
    """A file is a document, of all its speakers unless `--tier` picks some."""
    headers, utterances = _tiers(file)
    lines = [*headers, *(text for _, text in utterances)]
    # Without %mor, as pylangacq gives no words for an utterance that this tier does not match.
    chat = import_extra("pylangacq", "formats").CHAT.from_strs(
        ["\n".join(lines) + "\n"], parallel=False, strict=False, mor_tier=None, gra_tier=None
    )
    parsed = [one for one in chat.utterances() if one.participant is not None]
    speakers, is_first = Speakers(file), True
    for (line, text), utterance in zip(utterances, parsed, strict=True):
        if not speakers.keeps(utterance.participant, line):
            continue
        place = f"{file.name}:{line}"
        if unheard := len(_UNHEARD.findall(text)):
            file.report.skipped.add("untranscribed speech (xxx, yyy, www)", place, count=unheard)
        words = [word for token in utterance.tokens if (word := _spelled(token.word))]
        if not any(character.isalnum() for word in words for character in word):
            file.report.skipped.add("utterances without a word", place)
        elif is_first:
            fields, is_first = {"id": file.name} | _fields(chat.headers()[0], headers), False
            yield Passage(Break.DOCUMENT, tokens=words, fields=fields, place=place, divisible=True)
        else:
            yield Passage(Break.SENTENCE, tokens=words, place=place)
    speakers.finish()


def _tiers(file: InputFile) -> tuple[list[str], list[tuple[int, str]]]:
    """The headers above the first utterance, and the utterances with their line numbers.

    Checked here, as pylangacq takes a stray line for speech and drops one that lacks its colon.
    """
    records: list[tuple[int, list[str]]] = []
    for number, line in numbered_lines(file.path, file.options.encoding):
        if not (text := " ".join(line.lstrip("\ufeff").split())):
            continue
        if tier := _TIER.fullmatch(text):
            records.append((number, [f"{tier[1]}:\t{tier[2]}"]))
        elif text.startswith("@"):
            records.append((number, [re.sub(r": ?", ":\t", text, count=1)]))
        elif records and line[0].isspace():
            records[-1][1].append(text)
        else:
            raise InputError(
                f"{name_of(file.path)}, line {number}: a line of CHAT starts with @, with a code "
                "such as *CHI: or %mor:, or with a tab if it goes on from the last. Mend the line."
            )
    headers: list[str] = []
    utterances: list[tuple[int, str]] = []
    for number, pieces in records:
        if (text := " ".join(pieces)).startswith("*"):
            if re.search(r"[\[\]]", re.sub(r"\[[^\[\]]*\]", "", text)) or text.count("\x15") % 2:
                raise InputError(
                    f"{name_of(file.path)}, line {number}: a code in brackets, or a time mark, is "
                    "not closed. Mend the line."
                )
            utterances.append((number, text))
        elif text.startswith("@") and not utterances:
            headers.append(text)
    return headers, utterances


def _spelled(word: str) -> str:
    """A token without the marks of how it was said: `no:o` is `noo`, and `+/.` a full stop."""
    if word in _PUNCTUATION:
        return _PUNCTUATION[word]
    return ending[1] if (ending := _TERMINATOR.fullmatch(word)) else _PROSODY.sub("", word)


def _fields(header: Any, lines: list[str]) -> dict[str, str]:
    date = next((line.partition(":")[2] for line in lines if line.startswith("@Date:")), None)
    with suppress(ValueError):  # An impossible date stays as written, and is reported later.
        date = header.date or date
    fields = {"date": date, "languages": ", ".join(header.languages)}
    children = [one for one in header.participants if one.role == "Target_Child"]
    if len(children) == 1:
        child = children[0]
        fields |= {"child": child.name, "age": child.age, "corpus": child.corpus}
    return as_fields(fields)
