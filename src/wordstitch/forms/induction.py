"""From a vocabulary, its vectors and perhaps a lesson to `Forms`."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.forms.forms import Forms
from wordstitch.forms.grouping import Grouping
from wordstitch.forms.naming import name_groups
from wordstitch.forms.reliability import Reliability, outcomes
from wordstitch.parallel.blas import one_blas_thread
from wordstitch.vectors.space import Space


def induce_forms(
    vocabulary: Vocabulary, space: Space, taught: Mapping[str, str] | None = None
) -> Forms:
    """Group the types of a corpus by lemma.

    `taught` maps normalised words to their lemmas. These always stand. A lemma is its own lemma
    unless it is taught another, and the lesson's alternations sway those of all other words.
    """
    grouping = Grouping(space, taught or {})
    lesson = grouping.lesson
    with one_blas_thread():
        groups = grouping.groups
    reliability = Reliability.of(pl.concat([outcomes(grouping.pairs, groups), grouping.taught]))

    # The grouped words come first, then the corpus's others, and then the lesson's.
    grouped = pl.DataFrame({"word": grouping.words, "count": grouping.counts})
    tables = grouped, vocabulary.table(), lesson.select("word", count=0)
    rows = pl.concat(tables, how="vertical_relaxed").filter(pl.col("word").is_first_distinct())
    rows = rows.join(lesson, "word", "left", maintain_order="left")
    roots = reliability.parents(reliability.cuts(rows["word"]), len(groups), len(rows), len(rows))
    roots[: len(groups)] = groups
    while (roots != roots[roots]).any():
        roots = roots[roots]
    is_bare = np.zeros(len(rows), bool)
    is_bare[grouping.bare_words] = True
    lemmas = name_groups(rows.with_columns(group=roots, is_bare=is_bare), grouping.links)
    known = rows.select("word", lemma=lemmas)
    types = vocabulary.words.to_frame("word").join(known, "word", "left", maintain_order="left")
    return Forms(vocabulary, types["lemma"], known, reliability)
