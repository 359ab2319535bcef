"""Stretches of a text that the tokenizer is not to see."""

from collections.abc import Iterable
from typing import NamedTuple


class Cut(NamedTuple):
    """Offsets in characters, and what the report shows of it."""

    start: int
    stop: int
    example: str = ""


def merged(cuts: Iterable[Cut]) -> list[Cut]:
    """In order, with those that touch or overlap as one."""
    found: list[Cut] = []
    for cut in sorted(cuts):
        if found and cut.start <= found[-1].stop:
            found[-1] = Cut(found[-1].start, max(cut.stop, found[-1].stop))
        else:
            found.append(cut)
    return found


def kept_pieces(text: str, cuts: list[Cut]) -> list[str]:
    """The text before, between and after `merged` cuts."""
    starts, stops = [0, *(cut.stop for cut in cuts)], [*(cut.start for cut in cuts), len(text)]
    return [text[start:stop] for start, stop in zip(starts, stops, strict=True)]


def blanked(text: str, cuts: list[Cut], blank: str) -> str:
    """The text with `blank`s in place of the cuts, so that offsets in it still hold."""
    cuts = merged(cuts)
    blanks = [*(blank * (cut.stop - cut.start) for cut in cuts), ""]
    return "".join(map(str.__add__, kept_pieces(text, cuts), blanks, strict=False))
