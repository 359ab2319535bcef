"""Reading a user's phrase list and spelling map into a tokenizer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from wordstitch.errors import InputError
from wordstitch.readers.files import numbered_lines
from wordstitch.text.clitics import can_split_elisions, split_clitics
from wordstitch.text.languages import standard_code
from wordstitch.text.options import TokenOptions
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import tokenize

_COLUMN_SEPARATORS = (r"\t+", r"->|=>|→", r";", r",", r"\s+")


def build_tokenizer(options: TokenOptions) -> Tokenizer:
    if options.language is not None:
        # Checked here and not with the options, so that opening a model does not load babel.
        options = replace(options, language=standard_code(options.language))
    plain = Tokenizer(options)
    spellings = _read_spellings(options.spelling_map, plain) if options.spelling_map else {}
    respelling = Tokenizer(options, spellings)
    listed = [line for _, line in _entries(options.phrases)] if options.phrases else []
    # A spelling such as `to-day` is several tokens, which have to be joined like a phrase.
    written = listed + list(spellings)
    if not written:
        return respelling
    runs = list(zip(_token_runs(written, respelling), respelling.keys(written), strict=True))
    if can_split_elisions(respelling):
        # An elision is split or not by its paragraph, so an entry must match either way.
        unsplit = replace(respelling, options=replace(options, apostrophes="keep"))
        for run, (_, word) in zip(_token_runs(written, unsplit), runs.copy(), strict=True):
            segments = [segment for token in run for segment in split_clitics(token)]
            runs += [(run, word), (tuple(respelling.keys(segments)), word)]
    return Tokenizer(options, spellings, {run: word for run, word in runs if len(run) > 1})


def _entries(path: Path) -> Iterator[tuple[int, str]]:
    lines = ((number, line.strip()) for number, line in numbered_lines(path))
    return ((number, line) for number, line in lines if line.strip(",;"))


def _read_spellings(path: Path, plain: Tokenizer) -> dict[str, str]:
    numbers, cells = [], []
    for number, line in _entries(path):
        splits = (re.split(separator, line) for separator in _COLUMN_SEPARATORS)
        pair = [cell.strip(' "') for cell in next((row for row in splits if len(row) > 1), [])]
        if len(pair) != 2 or not all(pair):
            raise InputError(
                f"{path}, line {number}: expected a spelling and its replacement, separated by "
                f"a tab or a comma, and found {line[:80]!r}."
            )
        numbers.append(number)
        cells += pair
    keys = plain.keys(cells)
    spellings: dict[str, str] = {}
    for number, old, new in zip(numbers, keys[::2], keys[1::2], strict=True):
        if spellings.setdefault(old, new) != new:
            raise InputError(
                f"{path}, line {number}: {old!r} is mapped to both {spellings[old]!r} and "
                f"{new!r}. Keep one."
            )
    return spellings


def _token_runs(lines: list[str], tokenizer: Tokenizer) -> list[tuple[str, ...]]:
    return [tuple(words) for words in tokenize(lines, tokenizer).words_by_document()]
