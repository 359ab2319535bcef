"""Reading what a user asks `fill`: contexts such as `nsubj=dog`, or a sentence with a gap."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.errors import OptionError
from wordstitch.text.passage import Break
from wordstitch.text.tokenizer import Tokenizer
lazy from wordstitch.text.scanning import find_tokens
lazy from wordstitch.text.tokens import tokenize

_BLANK = re.compile(r"_{2,}|(?<!\w)_(?!\w)")
_MARKED = re.compile(r"\[([^\[\]]*[^\[\]\s][^\[\]]*)\]")
_MAY_END_SENTENCE = re.compile(r"[^\w\s,'’-]\W*\w|[\n\x85\u2028\u2029]")
_STAND_IN = "Someword"
_MOST_GAPS = 8
_USAGE = (
    "Give contexts such as nsubj=dog dobj=man, a sentence with a gap such as "
    '"the dog ___ the man", or one with a word to replace such as "the dog [bit] the man".'
)


@dataclass(frozen=True)
class Gap:
    """The normalised words on each side of a gap, and the word that stood in it, if any.

    None stands for another gap.
    """

    before: Sequence[str | None]
    after: Sequence[str | None]
    replaced: str | None = None

    @property
    def words(self) -> list[str]:
        return [word for word in (*self.before, *self.after) if word is not None]

    def at(self, offset: int) -> str | None:
        """The word so many places after the gap, or before it if negative."""
        side = self.before[::-1] if offset < 0 else self.after
        return side[abs(offset) - 1] if abs(offset) <= len(side) else None


@dataclass(frozen=True)
class Cloze:
    """The sentences that have gaps.

    Attributes:
        words: Normalised. A gap has the word to replace, or None.
        places: Where the gaps are among them.
        bounds: Of the sentences.
    """

    words: list[str | None]
    places: list[int]
    bounds: list[int]

    def gap(self, number: int, fillers: Sequence[str]) -> Gap:
        """One gap in its sentence, with `fillers` in the first gaps."""
        words, place = self.words.copy(), self.places[number]
        for at, filler in zip(self.places, fillers, strict=False):
            words[at] = filler
        after = bisect_right(self.bounds, place)
        start, stop = self.bounds[after - 1 : after + 1]
        return Gap(words[start:place], words[place + 1 : stop], self.words[place])


def read_query(query: str | Iterable[str], tokenizer: Tokenizer) -> Cloze | list[tuple[str, str]]:
    """Text with gaps, or the relation and the word of each context."""
    pieces = list(query) if isinstance(query, Iterable) and not isinstance(query, str) else [query]
    if not all(isinstance(piece, str) for piece in pieces) or isinstance(query, dict):
        raise OptionError(f"Cannot read {query!r}. {_USAGE}")
    text = " ".join(pieces)
    if len(pieces) == 1 and all("=" in piece for piece in text.split()):
        pieces = text.split()
    contexts = [(name.strip(), word) for name, _, word in (p.partition("=") for p in pieces)]
    faulty = [
        piece
        for piece, (name, word) in zip(pieces, contexts, strict=True)
        if not word.strip() or len(name.split()) != 1
    ]
    gaps = [*_BLANK.finditer(text)] or [*_MARKED.finditer(text)]
    if contexts and not faulty and not (gaps and any(" " in piece for piece in pieces)):
        return contexts
    if len(gaps) > _MOST_GAPS:
        raise OptionError(f"The text has {len(gaps)} gaps. Leave at most {_MOST_GAPS}.")
    if gaps:
        return _cloze(text, gaps, tokenizer)
    raise OptionError(f"{faulty[0]!r} is no context and has no gap. {_USAGE}" if faulty else _USAGE)


def _cloze(text: str, gaps: list[re.Match[str]], tokenizer: Tokenizer) -> Cloze:
    edges = [0, *(edge for gap in gaps for edge in gap.span()), len(text)]
    between = [text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]
    is_plain = not (tokenizer.phrases or _MAY_END_SENTENCE.search(_STAND_IN.join(between)))
    whole = f" {_STAND_IN} ".join(between)
    keys, starts, sentences = (_one_sentence if is_plain else _sentences)(whole, tokenizer)
    sizes = (len(piece.encode(errors="replace")) + len(_STAND_IN) + 2 for piece in between[:-1])
    places = np.searchsorted(starts, np.array([*accumulate(sizes)]) - len(_STAND_IN) - 1).tolist()
    words: list[str | None] = [*keys]
    for place, gap in zip(places, gaps, strict=True):
        words[place] = tokenizer.key(gap[1]) if gap.groups() else None

    cloze = Cloze([], [], [0])
    for start, stop in pairwise(sentences):
        own = [place - start + len(cloze.words) for place in places if start <= place < stop]
        if len(own) == stop - start:
            raise OptionError(f"The gap in {text!r} has no word beside it. {_USAGE}")
        if own:
            cloze.words.extend(words[start:stop])
            cloze.places.extend(own)
            cloze.bounds.append(len(cloze.words))
    return cloze


_Tokenized = tuple[list[str], Ints, list[int]]  # Words, their first bytes, and sentence bounds.


def _one_sentence(text: str, tokenizer: Tokenizer) -> _Tokenized:
    """Looking for the ends of sentences would take longer than all the rest of a query."""
    data = text.encode(errors="replace")
    starts, ends = find_tokens(np.frombuffer(data, np.uint8), tokenizer)
    words = tokenizer.keys([data[a:b].decode() for a, b in zip(starts, ends, strict=True)])
    return words, starts, [0, len(words)]


def _sentences(text: str, tokenizer: Tokenizer) -> _Tokenized:

    shard = tokenize([text], tokenizer)
    starts = shard.starts - shard.text.tobytes().index(text.encode())
    return shard.words(), starts, shard.bounds(Break.SENTENCE).tolist()
