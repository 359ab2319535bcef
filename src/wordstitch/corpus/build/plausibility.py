"""Noticing a corpus whose commonest tokens or whose sentences are not those of running text."""

import numpy as np

from wordstitch.arrays import Ints
from wordstitch.corpus.build.outline import Outline
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.readers.misreading import LINES, MARKUP, TAGGED
from wordstitch.readers.report import Report

_COMMONEST = 20
_LONG_SENTENCE = 200
_MARKUP = "common tokens that look like markup; strip it, or try --input-format xml or html"
_TAGS = "common tokens that look like word_TAG; try --input-format tagged"
_LONG = f"sentences of over {_LONG_SENTENCE} tokens; if a line is a sentence, try --sentences line"
NOTES = (_MARKUP, _TAGS, _LONG)
_EXPLAINING = {LINES, MARKUP, TAGGED, _MARKUP, _TAGS}  # Each makes for long sentences too.


def check_plausible(vocabulary: Vocabulary, outline: Outline, report: Report) -> None:
    """Note what the start of no input has shown already."""
    noted = report.noted
    common = vocabulary.words.head(_COMMONEST)
    if {"<", ">"} <= set(common) and {"/", "="} & set(common) and MARKUP not in noted.entries:
        markup = common.filter(common.is_in(["<", ">", "/", "="]))
        noted.add(_MARKUP, *markup, count=len(markup))
    tagged = common.filter(common.str.contains(r"^[^_]+_[A-Za-z]{2,5}\d?\$?$"))
    if len(tagged) >= _COMMONEST // 3 and TAGGED not in noted.entries:
        noted.add(_TAGS, *tagged, count=len(tagged))
    lengths: Ints = np.diff(outline.sentences)
    long = np.flatnonzero(lengths > _LONG_SENTENCE)
    if 3 * lengths[long].sum() > outline.length and not _EXPLAINING & noted.entries.keys():
        documents = np.searchsorted(outline.documents, outline.sentences[long[:3]], "right") - 1
        noted.add(_LONG, *outline.fields["id"].gather(np.unique(documents)), count=len(long))
