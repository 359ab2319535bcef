"""Where sentences and paragraphs start in raw text."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Bytes, Ints
from wordstitch.text import languages
from wordstitch.text.entities import unescape_forms
from wordstitch.text.passage import Break
from wordstitch.text.scanning import BLANK_LINE_GAP, LINE_GAP, NO_GAP, gaps_before
from wordstitch.text.tokenizer import Tokenizer

LOWER, CAPITALISED, UPPER = range(3)

_STOP = {
    1: r"^(?:\p{Sentence_Terminal}+|…|\u037e)$",
    2: r"^(?:\p{Sentence_Terminal}+|[…\u037e\u0f0d-\u0f11])$",  # With the Tibetan shad.
}
# The Greek question mark and the Armenian full stop, as they are usually typed.
_STOP_OF_SCRIPT = {";": r"\p{Greek}\P{L}*\p{Greek}\pM*$", ":": r"\p{Armenian}{2}$"}
_CLOSER = r"""^[\p{Pe}\p{Pi}\p{Pf}"']$"""
_CONTINUATION = r"^[,;:、，]$"
# An initial, a capitalised word without vowels (Mr, St, Sgt), or a common title or reference.
_ABBREVIATION = (
    r"^(?:\p{Lu}|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}|(?i:mrs?|ms|dr|st|vs|cf|viz|prof|messrs"
    r"|mme|mlle|sra|bzw|vgl)|Adm|Brig|Capt|Col|Gen|Gov|Hon|Lieut|Maj|Pres|Rep|Rev|Sen)$"
)
_ORDINAL = r"^(?:\d{1,3}|[IVX]{2,5})$"
_BEFORE_GERMAN_ORDINAL = r"^(?:[AaIi]m|[Vv]om|[Zz]u[mr]|[Bb]eim|[Dd]e[mnrs]|[Dd]as|[Ss]einem)$"
_AFTER_GERMAN_ORDINAL = (
    r"^(?:Januar|Jänner|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Jahrhundert(?:s|e|en)?|Jh)$"
)
# German capitalises its nouns, so only another kind of word shows that a sentence has begun.
_OPENS_GERMAN_SENTENCE = (
    r"^(?:D(?:e[mnrs]|ie|ies\w*|as|a|ann|a(?:bei|mit|nach|her|zu|für)|och|ort|u)|Ein(?:e[mnrs]?)?"
    r"|E[rs]|Sie|Ich|Wir|Ihre?|Man|Seine?|I[mn]|A[bmn]|Als|Au[fs]|Auch|Aber|Außerdem|Bei|Beim|Bis"
    r"|Durch|Für|Heute|Hier|Mit|Nach|Nun|Seit|So|Um|Und|Unter|Vo[mnr]|Während|Wa[rs]|Wenn|Wer|Wie"
    r"|Zu[mr]?)$"
)


def capitalisation(forms: pl.Series) -> Bytes:
    """LOWER, CAPITALISED or UPPER for each written form."""
    starts_upper = forms.str.contains(r"^[\p{Lu}\p{Lt}]").to_numpy()
    all_upper = forms.filter(starts_upper).str.contains(r"^\p{Lu}\P{Ll}*\p{Lu}\P{Ll}*$")
    cases = starts_upper.astype(np.uint8)
    cases[starts_upper] += all_upper.to_numpy()
    return cases


def mark_breaks(
    breaks: Bytes,
    text: Bytes,
    starts: Ints,
    ends: Ints,
    ids: Ints,
    forms: pl.Series,
    capitals: Bytes,
    tokenizer: Tokenizer,
) -> None:
    """Raise (n_tokens,) `breaks` in place where a sentence or a paragraph starts."""
    options, version = tokenizer.options, tokenizer.version
    gaps = gaps_before(text, starts, ends, version)
    _raise_to(breaks, gaps == BLANK_LINE_GAP, Break.PARAGRAPH)
    if options.pretokenized or options.sentences == "line":
        _raise_to(breaks, gaps == LINE_GAP, Break.SENTENCE)
        return
    forms = unescape_forms(forms) if version > 1 else forms
    language = languages.base_language(options.language)
    prose = _Prose(breaks, gaps, ids, forms, capitals, language, version)
    _raise_to(breaks, prose.sentence_starts(), Break.SENTENCE)


@dataclass(frozen=True)
class _Prose:
    """Running text, in which a stop may end a sentence. Arrays have an entry per token."""

    breaks: Bytes
    gaps: Bytes
    ids: Ints
    forms: pl.Series
    capitals: Bytes
    language: str
    version: int

    @property
    def _stop_pattern(self) -> str:
        return _STOP[min(self.version, 2)]

    def sentence_starts(self) -> Ints:
        stops = self._stops()
        needs_space = self._match(r"^[.!?…;:]", stops)
        nexts = self._after_closers(stops, needs_space)
        in_range = nexts < len(self.ids)
        stops, nexts, needs_space = stops[in_range], nexts[in_range], needs_space[in_range]

        goes_on = needs_space & (
            self._small_letter_follows(stops, nexts) | self._is_attached(nexts)
        )
        goes_on |= self._match(f"{self._stop_pattern}|{_CONTINUATION}", nexts)
        dots = np.flatnonzero(~goes_on & self._is_attached(stops) & self._match(r"^\.$", stops))
        goes_on[dots] = self._abbreviates(stops[dots], nexts[dots])
        return nexts[~goes_on]

    def _stops(self) -> Ints:
        is_stop = self.forms.str.contains(self._stop_pattern).to_numpy()
        if self.version == 1 or not self.forms.str.contains(r"[\p{Greek}\p{Armenian}]").any():
            return np.flatnonzero(is_stop.take(self.ids[:-1]))
        is_mark = {mark: (self.forms == mark).to_numpy() for mark in _STOP_OF_SCRIPT}
        tokens = np.flatnonzero(np.any([is_stop, *is_mark.values()], axis=0).take(self.ids[:-1]))
        ids = self.ids[tokens]
        stops = is_stop[ids]
        for mark, word in _STOP_OF_SCRIPT.items():
            places = np.flatnonzero(is_mark[mark][ids])
            marks = tokens[places]
            words = marks - 1 - self._match(_CLOSER, marks - 1)
            # A Greek word that is cited in English prose has an English semicolon after it.
            is_cited = self._match(r"^[\p{Latin}&&\p{Ll}]", marks + 1)
            stops[places] = self._match(word, words) & ~is_cited
        return tokens[stops]

    def _after_closers(self, stops: Ints, needs_space: Bools) -> Ints:
        """The token after each stop and the quotes and brackets that close with it."""
        nexts, open_ended = stops + 1, np.arange(len(stops))
        for _ in range(3):
            open_ended = open_ended[nexts[open_ended] < len(self.ids)]
            open_ended = open_ended[self._match(_CLOSER, nexts[open_ended])]
            marks = nexts[open_ended]
            closes = self._is_attached(marks)
            if self.version > 1:
                # 。“ opens a quotation, though the German .“ closes one.
                closes &= needs_space[open_ended] | ~self._match("^[“‘«]", marks)
                # French closes with a space before », and German opens with no space after it.
                opens = self._is_attached(marks + 1) & ~self._match(r"^[\p{Pe}\p{Po}]", marks + 1)
                closes |= self._match("^[»›]", marks) & ~opens & (self.breaks[marks] == 0)
            open_ended = open_ended[closes]
            nexts[open_ended] += 1
        return nexts

    def _small_letter_follows(self, stops: Ints, nexts: Ints) -> Bools:
        counts = self._is_attached(stops)
        small = r"^\p{Ll}"
        if self.version > 1:
            small = r"^[\p{Ll}--\p{Georgian}]"  # Georgian opens a sentence with no capital.
            is_quoted = nexts > stops + 1
            if self.language in languages.SMALL_OPENINGS:
                counts &= is_quoted
            else:
                counts &= is_quoted | ~self._match("^[;:]", stops)
            # « Oui ! » dit-il. Elsewhere a spaced stop is a sign of text that is cut already.
            counts |= is_quoted & self._match("^[»›]", nexts - 1)
            if self.language == "fr":
                counts |= self._match("^[!?…]", stops)
        return (
            counts
            & self._match(small, nexts)
            & _in_cased_paragraph(self.breaks, self.capitals, stops)
        )

    def _abbreviates(self, dots: Ints, nexts: Ints) -> Bools:
        """Whether each dot belongs to the word before it."""
        words = dots - 1
        found = self._match(_ABBREVIATION, words)
        found |= self._match(r"^\d", nexts) & self._match(r"^\pL{1,3}$", words)  # No. 5, p. 12
        if self.version == 1:
            return found
        found |= self._match(languages.abbreviation_pattern(self.language), words)
        letters = np.flatnonzero(self._match(r"^\p{Ll}$", words))
        found[letters] |= self._is_abbreviating_letter(words[letters])
        numbers = np.flatnonzero(self._match(_ORDINAL, words) & (nexts == dots + 1))
        found[numbers] |= self._is_ordinal(words[numbers])
        return found

    def _is_abbreviating_letter(self, letters: Ints) -> Bools:
        opens_pair = self._match(r"^\pL$", letters + 2) & self._match(r"^\.$", letters + 3)  # z. B.
        # в г. Туле goes on, but в 1990 г. and и т. д. may well end.
        is_prefix = self._match("^[гдзимопрстκ]$", letters) & ~self._match(r"^[\d.]", letters - 1)
        return opens_pair | is_prefix

    def _is_ordinal(self, numbers: Ints) -> Bools:
        nexts = numbers + 2
        is_german = self.language in ("de", "gsw", "lb")
        if is_german:
            is_ordinal = self._match(r"^[\pL\d]", nexts) & ~self._match(r"^[,:/–-]$", numbers - 1)
        elif self.language in languages.DOTTED_ORDINALS:
            # A small letter follows most ordinals. These are the others: 14. 10. and II. Dünya.
            is_ordinal = self._match(r"^\d", nexts) | self._match("^[IVX]", numbers)
            opens = (self.breaks[numbers] > 0) | self._match(r"^[.!?:]$", numbers - 1)
            is_ordinal |= opens | (self.language == "tr")
        else:
            is_ordinal = np.zeros(len(numbers), bool)
        if is_german or not self.language:
            is_ordinal |= self._match(_AFTER_GERMAN_ORDINAL, nexts)
            is_english = self._match("^[Ii]$", numbers - 2)  # I am 14.
            is_ordinal |= self._match(_BEFORE_GERMAN_ORDINAL, numbers - 1) & ~is_english
            is_ordinal &= ~self._match(_OPENS_GERMAN_SENTENCE, nexts)
        return is_ordinal

    def _is_attached(self, tokens: Ints) -> Bools:
        return self.gaps.take(tokens, mode="clip") == NO_GAP

    def _match(self, pattern: str, tokens: Ints) -> Bools:
        """A token beyond either end of the text stands for the one at that end."""
        ids = self.ids.take(tokens, mode="clip")
        by_form = np.zeros(len(self.forms), bool)
        by_form[ids] = True
        if len(distinct := np.flatnonzero(by_form)):
            by_form[distinct] = self.forms.gather(distinct).str.contains(pattern).to_numpy()
        return by_form[ids]


def _in_cased_paragraph(breaks: Bytes, capitals: Bytes, tokens: Ints) -> Bools:
    """A small letter after a stop says nothing in text that was lower-cased throughout."""
    starts = np.append(0, 1 + np.flatnonzero(breaks[1:] >= Break.PARAGRAPH.value))
    has_capitals = np.maximum.reduceat(capitals, starts) > LOWER
    return has_capitals[np.searchsorted(starts, tokens, side="right") - 1]


def _raise_to(breaks: Bytes, where: Bools | Ints, level: Break) -> None:
    breaks[where] = np.maximum(breaks[where], level.value)
