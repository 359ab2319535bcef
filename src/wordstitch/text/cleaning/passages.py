"""Cleaning a batch of passages, and putting the verbatim text back around its tokens."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress, pairwise

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.numeric.ragged import bounds_of
from wordstitch.text.cleaning import hyphens, licences, running_heads
from wordstitch.text.cleaning.cuts import Cut, blanked, kept_pieces, merged
from wordstitch.text.options import TokenOptions
from wordstitch.text.passage import Break, Passage
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import Tokens, tokenize

LICENCES = "e-book licences left out; --no-clean keeps them"
RUNNING_HEADS = "running heads and page numbers left out; --no-clean keeps them"
HYPHENS = "words joined over a line end; --no-clean keeps them apart"


@dataclass(frozen=True)
class Changes:
    """By reason: an example of each cut, and the number of tokens that the cuts removed."""

    examples: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    token_counts: Counter[str] = field(default_factory=Counter)

    def extend(self, other: Changes) -> None:
        for reason, examples in other.examples.items():
            self.examples[reason] += examples
        self.token_counts.update(other.token_counts)


@dataclass(frozen=True)
class _Findings:
    """A passage's original text, and the cuts for each reason."""

    text: str
    cuts: dict[str, list[Cut]]
    guesses: list[hyphens.Guess]

    @cached_property
    def all_cuts(self) -> list[Cut]:
        return merged(chain.from_iterable(self.cuts.values()))

    def in_bytes(self, offsets: list[int]) -> Ints:
        places = np.unique([0, *offsets])
        lengths = [len(self.text[start:stop].encode()) for start, stop in pairwise(places.tolist())]
        return bounds_of(lengths)[np.searchsorted(places, offsets)]


@dataclass(frozen=True)
class Cleaned:
    """`passages` to tokenize, in place of the originals that had anything to find."""

    passages: list[Passage]
    _found: dict[int, _Findings] = field(default_factory=dict)

    def verbatim(self, shard: Tokens) -> Tokens:
        """The tokens of `passages`, as spans of the text before it was cleaned."""
        if not any(found.all_cuts for found in self._found.values()):
            return shard
        places, removed = [], []
        for found, start, _ in self._placed:
            lengths = [len(piece.encode()) for piece in kept_pieces(found.text, found.all_cuts)]
            places.append(start + bounds_of(lengths)[1:-1])
            removed += [found.text[cut.start : cut.stop].encode() for cut in found.all_cuts]
        at = np.concatenate(places)
        pieces = zip(np.split(shard.text, at), [*removed, b""], strict=True)
        whole = b"".join(piece for kept, cut in pieces for piece in (kept.data, cut))
        shifts = bounds_of([len(cut) for cut in removed]).astype(shard.starts.dtype)
        # A cut at a token's edge stays outside it.
        starts, ends = (
            edges + np.repeat(shifts, np.diff(firsts, prepend=0, append=len(edges)))
            for edges, firsts in (
                (shard.starts, np.searchsorted(shard.starts, at, "left")),
                (shard.ends, np.searchsorted(shard.ends, at, "right")),
            )
        )
        return replace(shard, text=np.frombuffer(whole, np.uint8), starts=starts, ends=ends)

    def changes(self, tokenizer: Tokenizer, but_for: Collection[tuple[int, int]] = ()) -> Changes:
        """Return what was cut, `but_for` the cuts at these (passage, offset)."""
        changes = Changes()
        removed_texts: defaultdict[str, list[str]] = defaultdict(list)
        for number, found in self._found.items():
            for reason, cuts in found.cuts.items():
                for cut in cuts:
                    if (number, cut.start) not in but_for:
                        changes.examples[reason].append(cut.example)
                    if reason != HYPHENS:
                        removed_texts[reason].append(found.text[cut.start : cut.stop])
        for reason, texts in removed_texts.items():
            changes.token_counts[reason] = len(tokenize(texts, tokenizer).ids)
        return changes

    def account(self, shard: Tokens, tokenizer: Tokenizer) -> tuple[Changes, pl.DataFrame | None]:
        """The changes that are final, and a table of the hyphens that a corpus may settle.

        `shard` is verbatim. The table's columns are described in corpus/build/open_hyphens.py.
        """
        guesses = [(n, guess) for n, found in self._found.items() for guess in found.guesses]
        if not guesses or "-" in tokenizer.options.word_chars:
            return self.changes(tokenizer), None
        starts, stops = (
            np.concatenate(
                [
                    start + found.in_bytes([edge for guess in found.guesses for edge in guess[:2]])
                    for found, _, start in self._placed
                ]
            )
            .reshape(-1, 2)
            .T
        )
        written = pl.DataFrame([guess for _, guess in guesses], orient="row")
        left, right, joins = written["left"], written["right"], written["joins"].to_numpy()
        first = np.searchsorted(shard.starts, starts).clip(max=len(shard.ids) - 1)
        last = (first + 2 * ~joins).clip(max=len(shard.ids) - 1)
        table = pl.DataFrame(
            {
                "position": first.astype(np.int64),
                "left": tokenizer.normalise(left),
                "right": tokenizer.normalise(right),
                "whole": tokenizer.normalise(left + right),
                "left_bytes": left.str.len_bytes().cast(pl.Int32),
                "right_bytes": right.str.len_bytes().cast(pl.Int32),
                "guess": joins,
                "is_joined": joins,
            }
        )
        # Only what the tokenizer took for one word, or for three tokens, can become the other.
        is_open = (shard.starts[first] == starts) & (shard.ends[last] == stops)
        is_open &= joins | (shard.breaks[last] == 0) & (last == first + 2)
        is_open[1:] &= starts[1:] >= stops[:-1]
        for tokens, half in ((first, "left"), (last, "right")):
            expected = table["whole"].zip_with(table["guess"], table[half])
            is_open &= (shard.types.gather(shard.ids[tokens]) == expected).to_numpy()
        left_open = {(n, guess.start + len(guess.left)) for n, guess in compress(guesses, is_open)}
        return self.changes(tokenizer, left_open), table.filter(is_open)

    @cached_property
    def _placed(self) -> list[tuple[_Findings, int, int]]:
        """Each with its passage's first byte in the shard's text, cleaned and verbatim."""
        placed = []
        end = removed = 0
        for number, passage in enumerate(self.passages[: max(self._found) + 1]):
            end += 2 * (passage.opens is Break.DOCUMENT)  # The blank line before a document.
            length = len(passage.text if passage.text.isascii() else passage.text.encode())
            if found := self._found.get(number):
                placed.append((found, end, end + removed))
                removed += len(found.text.encode()) - length
            end += length
        return placed


def clean_passages(passages: list[Passage], options: TokenOptions) -> Cleaned:
    """Each passage is judged by its own text, so its neighbours in the batch change nothing."""
    lined = [
        n for n, passage in enumerate(passages) if "\n" in passage.text or "\f" in passage.text
    ]
    if not lined:
        return Cleaned(passages)
    try:
        texts = pl.Series([passages[number].text for number in lined], dtype=pl.String)
    except UnicodeEncodeError:  # The tokenizer names the place.
        return Cleaned(passages)
    # Where a line is a sentence, the lines are not a printed page's.
    is_laid_out = not options.pretokenized and options.sentences != "line"
    has_licence = texts.str.contains(licences.SIGN).to_numpy()
    has_hyphens = texts.str.contains(hyphens.SIGN).to_numpy() & is_laid_out
    has_heads = running_heads.may_have_heads(texts) & is_laid_out

    cleaned, findings = list(passages), {}
    for at in np.flatnonzero(has_licence | has_heads | has_hyphens):
        passage = passages[lined[at]]
        text, cuts = passage.text, {}
        guesses: list[hyphens.Guess] = []
        if has_licence[at]:
            cuts[LICENCES] = licences.find_licences(text)
            text = blanked(text, cuts[LICENCES], " ")
        if has_heads[at]:
            cuts[RUNNING_HEADS] = running_heads.find_running_heads(text)
            text = blanked(text, cuts[RUNNING_HEADS], "\f")
        if has_hyphens[at]:
            cuts[HYPHENS], guesses = hyphens.find_hyphens(text)
        found = _Findings(passage.text, cuts, guesses)
        if found.all_cuts or guesses:
            findings[lined[at]] = found
            kept = "".join(kept_pieces(passage.text, found.all_cuts))
            cleaned[lined[at]] = replace(passage, text=kept)
    return Cleaned(cleaned, findings)
