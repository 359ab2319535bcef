"""Splitting the tokens of running text at their elisions: `l'école` into `l'` and `école`.

Spelling alone cannot decide this: `t'aime` is two French words, and `t'anta` is one Quechua word.
With no language given, each token of the paragraph is counted as evidence for a Romance language,
for English, or for an orthography with another use of the apostrophe.
"""

from functools import lru_cache
from itertools import accumulate

import numpy as np
import polars as pl

from wordstitch.arrays import Bytes, Ints
from wordstitch.numeric.ragged import crosstab, ranges
from wordstitch.text.clitics import (
    DISTINCTIVE_PROCLITICS,
    HAS_ENCLITIC,
    HAS_PROCLITIC,
    can_split_elisions,
    compile_form_regex,
    split_clitics,
)
from wordstitch.text.entities import unescape_forms, unescape_text
from wordstitch.text.languages import base_language
from wordstitch.text.normalisation import APOSTROPHES
from wordstitch.text.scanning import BLANK_LINE_GAP, gaps_before, number_forms
from wordstitch.text.tokenizer import Tokenizer

_EVIDENCE_TYPES = _NEUTRAL, _ROMANCE, _CATALAN, _ENGLISH, _OTHER_APOSTROPHE = range(5)
# `_ENCLITIC_S` is apart because it is also the English possessive.
_NO_CLITIC, _DISTINCTIVE_PROCLITIC, _AMBIGUOUS_PROCLITIC, _ENCLITIC, _ENCLITIC_S = range(5)
_CACHED_FORMS = 1 << 16

_FUNCTION_WORDS = {
    _ROMANCE: "je il ils elle elles nous vous ne pas qui que est et une les des du dans pour avec "
    "sur mais che non di della sono una per gli è però",
    _CATALAN: "els dels amb això és què perquè també molt aquest aquesta aquests",
    _ENGLISH: "the and of to is it that was with you his her she they this from have what said",
}
_EVIDENCE_BY_FORM = {
    form: evidence
    for evidence, words in _FUNCTION_WORDS.items()
    for word in words.split()
    for form in (word, word.capitalize(), word.upper())
}

# A final apostrophe is a letter (`t'ot'`). So is Breton `c'h`, unlike Italian `c'ha`.
_HAS_LETTER_APOSTROPHE = compile_form_regex("'$|^c'h(?!(?:o|a|ai|anno)$)")
_HAS_DISTINCTIVE_PROCLITIC = compile_form_regex(f"^(?:{DISTINCTIVE_PROCLITICS})'")
# Names such as `D'Arcy` are no evidence, nor are most words with `t'` or `ch'`, which are
# ejective consonants in many orthographies.
_ROMANCE_ELISION = compile_form_regex(
    f"^(?:{DISTINCTIVE_PROCLITICS}|un|cos|com|dov|anch|tutt|senz)'|^(?-i:[cdmns])'"
    "|^[cdmns]'(?-i:[^A-Z]|[A-Z]+$)|^t'(?:a[is]?|e[ns]|est|y|h[oa]|aime|amo|estimo)$"
    "|^ch'(?:io|è|egli|ella|era)$"
)
_FRENCH_COMPOUND = compile_form_regex("^(?:aujourd'hui|quelqu'une?|presqu'îles?)$")
_CATALAN_ELISION = compile_form_regex("[ae]'(?:ls?|ns)$|^[mts]e'n$")
_ENGLISH_CONTRACTION = compile_form_regex("[^aeiu]'[mst]$|'(?:d|ll|re|ve|ye|you|ee)$|^o'")


def split_elisions(
    text: Bytes,
    starts: Ints,
    ends: Ints,
    ids: Ints,
    forms: pl.Series,
    paragraph_offsets: Ints,
    tokenizer: Tokenizer,
) -> tuple[Ints, Ints, Ints, pl.Series] | None:
    """Return `(starts, ends, ids, forms)` with elisions split, or None if no token changes.

    The segments are appended to `forms`, which can then have repeated and unused entries.

    Args:
        starts, ends: (n_tokens,) byte offsets in `text`.
        ids: (n_tokens,) indices into the distinct surface `forms`.
        paragraph_offsets: Byte offsets at which a paragraph starts even without a blank line.
    """
    if not can_split_elisions(tokenizer):
        return None
    language, unescaped = base_language(tokenizer.options.language), unescape_forms(forms)
    has_apostrophe = unescaped.str.contains_any(list(APOSTROPHES))
    form_classes = np.zeros((len(forms), 2), np.int8)
    if has_apostrophe.any():
        apostrophe_forms = unescaped.filter(has_apostrophe).to_list()
        form_classes[has_apostrophe.to_numpy()] = list(map(_classify_form, apostrophe_forms))
    clitic_types, evidence = form_classes.T
    is_candidate = clitic_types != _NO_CLITIC
    if not language:
        evidence += unescaped.replace_strict(_EVIDENCE_BY_FORM, default=_NEUTRAL).to_numpy()
        is_candidate &= (clitic_types != _ENCLITIC_S) | (evidence == _CATALAN).any()
    elif language != "ca":
        is_candidate &= clitic_types < _ENCLITIC
    if not is_candidate.any():
        return None
    token_indices = np.flatnonzero(is_candidate.take(ids))
    if not language:
        bounds = _find_paragraph_bounds(text, starts, ends, paragraph_offsets, tokenizer.version)
        _, romance, catalan, english, other = _count_evidence(evidence, ids, bounds, token_indices)
        token_clitics = clitic_types[ids[token_indices]]
        is_split = np.select(
            [token_clitics == _DISTINCTIVE_PROCLITIC, token_clitics == _ENCLITIC_S],
            [romance + catalan >= other, catalan > english + other],
            romance + catalan > english + other,
        )
        token_indices = token_indices[is_split]
    if not len(token_indices):
        return None
    return _split_tokens(text, starts, ends, ids, forms, token_indices)


@lru_cache(_CACHED_FORMS)
def _classify_form(form: str) -> tuple[int, int]:
    """Return the clitic type and the evidence type of a form that has an apostrophe."""
    is_english = _ENGLISH_CONTRACTION.search(form)
    if HAS_PROCLITIC.search(form) and not _HAS_LETTER_APOSTROPHE.search(form):
        evidence = (
            _ENGLISH if is_english else _ROMANCE if _ROMANCE_ELISION.search(form) else _NEUTRAL
        )
        is_distinctive = _HAS_DISTINCTIVE_PROCLITIC.search(form)
        return _DISTINCTIVE_PROCLITIC if is_distinctive else _AMBIGUOUS_PROCLITIC, evidence
    if HAS_ENCLITIC.search(form):
        evidence = _CATALAN if _CATALAN_ELISION.search(form) else _NEUTRAL
        return _ENCLITIC_S if form[-2] in APOSTROPHES and form[-1] in "sS" else _ENCLITIC, evidence
    if not form[0].isalpha():
        return _NO_CLITIC, _NEUTRAL
    if _FRENCH_COMPOUND.search(form):
        return _NO_CLITIC, _ROMANCE
    return _NO_CLITIC, _ENGLISH if is_english else _OTHER_APOSTROPHE


def _find_paragraph_bounds(
    text: Bytes, starts: Ints, ends: Ints, paragraph_offsets: Ints, version: int
) -> Ints:
    """Return (n_paragraphs + 1,) token bounds."""
    after_blank_line = np.flatnonzero(gaps_before(text, starts, ends, version) == BLANK_LINE_GAP)
    declared = np.searchsorted(starts, paragraph_offsets)
    return np.unique(np.concatenate([[0, len(starts)], after_blank_line, declared]))


def _count_evidence(evidence: Ints, ids: Ints, bounds: Ints, token_indices: Ints) -> Ints:
    """Return (n_evidence_types, n_token_indices) counts over the paragraph of each token."""
    paragraphs, rows = np.unique(
        np.searchsorted(bounds, token_indices, side="right") - 1, return_inverse=True
    )
    row_ids, positions = ranges(bounds[paragraphs], bounds[paragraphs + 1])
    shape = len(paragraphs), len(_EVIDENCE_TYPES)
    return crosstab(row_ids, evidence[ids[positions]], shape)[rows].T


def _split_tokens(
    text: Bytes, starts: Ints, ends: Ints, ids: Ints, forms: pl.Series, token_indices: Ints
) -> tuple[Ints, Ints, Ints, pl.Series]:
    """Return `(starts, ends, ids, forms)` with the tokens at `token_indices` split."""
    distinct_ids, rows = np.unique(ids[token_indices], return_inverse=True)
    offset_lists = [_find_split_offsets(form) for form in forms.gather(distinct_ids)]
    offsets = pl.Series(offset_lists, dtype=pl.List(pl.Int32)).gather(rows)
    split_indices = np.repeat(token_indices, offsets.list.len().to_numpy())
    boundaries = starts[split_indices] + offsets.explode().to_numpy()
    starts = np.insert(starts, split_indices + 1, boundaries)
    ends = np.insert(ends, split_indices, boundaries)
    left_indices = split_indices + np.arange(len(split_indices))
    segment_indices = np.union1d(left_indices, left_indices + 1)
    segment_ids, segments = number_forms(text, starts[segment_indices], ends[segment_indices])
    ids = np.insert(ids, split_indices, 0)
    ids[segment_indices] = len(forms) + segment_ids
    return starts, ends, ids, pl.concat([forms, segments], rechunk=True)


@lru_cache(_CACHED_FORMS)
def _find_split_offsets(form: str) -> list[int]:
    """Return the byte offsets between the segments of a form, which may hold entities."""
    unescaped, entity_ends, saved_bytes = unescape_text(np.frombuffer(form.encode(), np.uint8))
    segments = split_clitics(unescaped.tobytes().decode())
    offsets = accumulate(len(segment.encode()) for segment in segments[:-1])
    return [
        offset + int(saved_bytes[entity_ends.searchsorted(offset, "right")]) for offset in offsets
    ]
