"""Reading sentences: labelled ones to learn from, and text or tokens to label."""

import os
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from wordstitch.errors import InputError, warn
from wordstitch.readers.files import name_of
from wordstitch.readers.formats import InputOptions, format_of
from wordstitch.readers.objects import items_of
from wordstitch.readers.records import json_rows, row_passage
from wordstitch.readers.sources import input_items, is_path
from wordstitch.roles.sentences import Sentence, checked_sentence
from wordstitch.text.passage import Break
from wordstitch.text.tokenizer import Tokenizer
lazy from wordstitch.readers.reading import Reading
lazy from wordstitch.text.tokens import Tokens, encode_passages

_PlacedRow = tuple[str, Any]


def labelled_sentences(data: Any, encoding: str = "utf-8") -> list[Sentence]:
    """The sentences of a JSON Lines file, or of an iterable of dicts."""
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser()
        name, rows = name_of(path), _json_lines(path, encoding)
    else:
        name, rows = "The data", ((f"item {n}", row) for n, row in enumerate(items_of(data), 1))
    sentences = [
        checked_sentence(row if isinstance(row, Mapping) else {}, place, framed=True)
        for place, row in rows
    ]
    if not any(frame.roles for sentence in sentences for frame in sentence.frames):
        held = "no frame with a role" if sentences else "no sentences"
        raise InputError(f"{name} has {held}. Give labelled sentences, one JSON object a line.")
    return sentences


def sentences_to_label(
    inputs: Any, options: InputOptions, tokenizer: Tokenizer, framed: bool
) -> Iterator[Sentence]:
    """Rows with `tokens` are taken as they are; all else is cut as a corpus would be."""
    for number, item in enumerate(input_items(inputs), 1):
        path = Path(item).expanduser() if is_path(item) else None
        if path is None:
            yield from _row_sentences(iter([(f"item {number}", item)]), options, tokenizer, framed)
        elif (options.input_format or format_of(path)) == "jsonl" and not path.is_dir():
            yield from _row_sentences(
                _json_lines(path, options.encoding), options, tokenizer, framed
            )
        elif framed:
            raise _no_predicates(name_of(path))
        else:
            yield from _file_sentences(path, options, tokenizer)


def _json_lines(path: Path, encoding: str) -> Iterator[_PlacedRow]:
    return ((f"{name_of(path)}, line {number}", row) for number, row in json_rows(path, encoding))


def _row_sentences(
    rows: Iterator[_PlacedRow], options: InputOptions, tokenizer: Tokenizer, framed: bool
) -> Iterator[Sentence]:
    for place, item in rows:
        key = options.text_field if isinstance(item, str) else "tokens"
        row = item if isinstance(item, Mapping) else {key: item}
        if framed and ("tokens" not in row or "frames" not in row):
            raise _no_predicates(place)
        if "tokens" in row:
            yield checked_sentence(row, place, framed=framed)
            continue

        passage = row_passage(row, options.text_field, place)
        shard = encode_passages([passage], tokenizer)
        if not len(shard.ids):
            warn(f"{place} has no text, so it has no row in the result.")
        for _, tokens in _sentences_of(shard):
            yield Sentence(tokens, place, id=row.get("id"))


def _file_sentences(path: Path, options: InputOptions, tokenizer: Tokenizer) -> Iterator[Sentence]:

    reading, places = Reading(iter([path]), options, tokenizer), [name_of(path)]
    for shard in reading.tokens():
        places = [places[-1], *(", line ".join(one.place.rsplit(":", 1)) for one in shard.openers)]
        for start, tokens in _sentences_of(shard):
            place = places[np.searchsorted(shard.document_starts, start, side="right")]
            if tokens[:2] == ["{", '"'] and not options.input_format:
                raise InputError(f"{place} looks like JSON. Add --input-format jsonl.")
            yield Sentence(tokens, place)


def _sentences_of(tokens: Tokens) -> Iterator[tuple[int, list[str]]]:
    forms, bounds = tokens.forms(), tokens.bounds(Break.SENTENCE).tolist()
    return ((start, forms[start:stop]) for start, stop in pairwise(bounds))


def _no_predicates(place: str) -> InputError:
    return InputError(
        f"{place}: --given-predicates needs JSON Lines with tokens and frames, such as "
        '{"tokens": ["take", "it"], "frames": [{"predicate": 0}]}.'
    )
