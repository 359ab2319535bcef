"""Evaluating a model without gold: coverage, held-out prediction, and stability of neighbours.

Everything is learned again from random halves of the documents, so no figure rests on text that
its learner saw. The model itself had twice the text, and is somewhat better than they say.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus, RunningText
from wordstitch.corpus.index import Index
from wordstitch.corpus.subcorpus import DEFAULT_SAMPLE, sample_sentences
from wordstitch.errors import InputError, warn
from wordstitch.evaluation.halves import split_corpus
from wordstitch.evaluation.scores import Score, score_table
from wordstitch.numeric.ragged import spread_sample
from wordstitch.numeric.similarity import top_k_cosine
from wordstitch.parallel.workers import Workers
from wordstitch.slots.contexts import BLANK, EDGE
from wordstitch.slots.gap_learner import GapLearner
from wordstitch.slots.learn import gap_plan, starting_vectors
from wordstitch.slots.learner import NothingToLearn, train_together
from wordstitch.slots.ngrams import Ngrams
from wordstitch.slots.options import SlotOptions
from wordstitch.slots.text import TrainingText, word_ids
from wordstitch.vectors.methods.training import learn_space
from wordstitch.vectors.options import VectorOptions
from wordstitch.vectors.space import Space
from wordstitch.vectors.word_vectors import WordVectors

_GOOD_COVERAGE = 0.9  # The share of a new document's words that should have a vector.
_NO_BETTER = "no better than the baseline"

_Judged = tuple[Score, str]


def evaluate_without_gold(
    corpus: Corpus, vectors: WordVectors, slot_options: SlotOptions, seed: int, workers: Workers
) -> pl.DataFrame:
    """The usual columns and a `verdict`. The last row says whether the corpus is big enough."""
    if vectors.options.get("context_dictionary"):
        warn("The model does not hold its --context-dictionary, so the halves learn without it.")
    options = VectorOptions.picked_from({**vectors.options, "context_dictionary": None})
    rows, halves = [_coverage(corpus, vectors)], split_corpus(corpus, seed)
    try:
        if not halves:
            raise NothingToLearn
        spaces = [learn_space(half, options, seed, workers) for half in halves]
        rows.append(_prediction(halves, spaces[0], slot_options, seed, workers))
        rows += _stability(*spaces)
    except InputError, NothingToLearn:
        rows.append(_overall(None, "too small: half of this corpus is too little to learn from"))
    else:
        rows.append(_conclusion(rows, vectors.space))
    scores, verdicts = zip(*rows, strict=True)
    return score_table(scores).with_columns(verdict=pl.Series(verdicts))


def _coverage(corpus: Corpus, vectors: WordVectors) -> _Judged:
    """The share of running words that would have a vector had their document been left out."""
    vocabulary = corpus.vocabulary
    bounds = corpus.documents if len(corpus.documents) > 10 else corpus.sentences
    sample = sample_sentences(bounds, DEFAULT_SAMPLE // 10, 0)
    units = np.repeat(np.arange(len(sample.starts)), np.diff(sample.bounds))
    cells, own = np.unique(units * len(vocabulary) + sample.take(corpus.tokens), return_counts=True)
    types = cells % len(vocabulary)
    least = vectors.options["min_count"]
    has_vector = vectors.space.vocabulary.ids(vocabulary.words) >= 0
    is_covered = has_vector[types] & (vocabulary.counts[types] - own >= least)
    share = float(own[is_covered].sum() / max(own[vocabulary.is_word[types]].sum(), 1))
    verdict = "good" if share >= _GOOD_COVERAGE else "low"
    score = Score("coverage", "held-out", "words with a vector", share, None, 1.0)
    return score, f"{verdict}: {1 - share:.0%} of the words of a new document have no vector"


_GUESSES = 2000  # Held-out words to predict.
_MOST_EXAMPLES = 500_000  # Caps the training of the predictor that guesses them.
# To beat the baseline, a relative gain must pass both.
_LEAST_GAIN, _LEAST_STANDARD_ERRORS = 0.15, 3


def _prediction(
    halves: list[RunningText], space: Space, options: SlotOptions, seed: int, workers: Workers
) -> _Judged:
    """Guess words of the second half from their sentences, having learned from the first."""
    first, second = halves
    text = TrainingText.of(
        first, sample_sentences(first.sentences, DEFAULT_SAMPLE, seed), space, seed, workers
    )
    plan = gap_plan(text, options, seed)
    plan = replace(plan, examples=min(plan.examples, _MOST_EXAMPLES))
    vectors = starting_vectors(text, space.vectors, options, seed, workers)
    index = Index(first.tokens, np.bincount(first.tokens, minlength=text.all_types))
    learner = GapLearner(text, vectors, plan, np.empty(0, np.int64))
    train_together([learner.trainer], workers)
    predictor = learner.finish(workers)

    ids = word_ids(second.vocabulary, text.types)
    words, ngrams = ids[second.tokens], Ngrams(first, index, ids, len(text.vocabulary))
    known = np.flatnonzero(words < len(text.vocabulary))
    if not len(known):
        raise NothingToLearn
    positions = np.random.default_rng(seed).permutation(known)[:_GUESSES]

    def ranks_at(position: int) -> list[int]:
        number = second.containing("sentences", np.array([position]))[0]
        start, stop = second.sentences[number : number + 2]
        sentence, place = np.concatenate([[EDGE], words[start:stop], [EDGE]]), position - start + 1
        sentence[place] = BLANK
        guesses = predictor.predict(sentence, place, ngrams, space), predictor.log_unigram
        return [int((scores >= scores[words[position]]).sum()) for scores in guesses]

    ranks = np.array([ranks_at(position) for position in positions.tolist()]).T
    value, baseline = (1 / ranks).mean(axis=1).tolist()
    error = np.diff(1 / ranks, axis=0).std() / len(positions) ** 0.5
    is_better = value - baseline > max(_LEAST_GAIN * baseline, _LEAST_STANDARD_ERRORS * error)
    coverage = len(known) / max(int(second.vocabulary.is_word[second.tokens].sum()), len(known))
    score = Score("prediction", "held-out", "mean reciprocal rank", value, baseline, coverage)
    return score, ("better than the baseline" if is_better else _NO_BETTER) + ", word frequency"


_BANDS = ((500, None), (100, 499), (20, 99))  # Of counts; stability is reported for each.
_PROBES = 300  # Words tested in each band.
# Neighbours compared, and the commonest words to seek them among.
_NEIGHBOURS, _MOST_RIVALS = 10, 30_000
_STABLE = 0.3  # The share of neighbours on which the halves must agree.


def _stability(first: Space, second: Space) -> Iterator[_Judged]:
    """The share of a word's nearest neighbours on which the halves agree, beside chance."""
    counts = first.vocabulary.counts
    rivals = min(int((counts >= _BANDS[-1][0]).sum()), _MOST_RIVALS)
    top = min(_NEIGHBOURS, rivals // 10)
    for least, most in _BANDS:
        band = np.flatnonzero((counts >= least) & (counts <= (most or np.inf)))
        if len(band) and top:
            probes = spread_sample(band, _PROBES)
            lists = (_nearest(space, probes, rivals, top) for space in (first, second))
            shared = np.mean([len(a & b) for a, b in zip(*lists, strict=True)]) / top
            name = f"seen {least}-{most} times" if most else f"seen {least}+ times"
            figures = float(shared), top / rivals, len(band) / len(counts)
            score = Score("stability", name, "shared neighbours", *figures)
            yield score, "stable" if shared >= _STABLE else "unstable"


_ROUNDING = 3e-7  # Cosines this close differ only by float32's error.


def _nearest(space: Space, probes: Ints, rivals: int, top: int) -> list[set[int]]:
    """Words that tie with the first one left out are no neighbours: only their order chose them.

    That leaves none to a word that its half never saw, or to any word in one dimension.
    """
    units, own = space.unit_vectors, np.where(probes < rivals, probes, -1)[:, None]
    best, cosines = top_k_cosine(units[probes], units[:rivals], top + 1, own)
    is_clear = cosines > cosines.min(axis=1, keepdims=True) + _ROUNDING
    return [set(words[kept].tolist()) for words, kept in zip(best, is_clear, strict=True)]


_ENOUGH_WORDS = 250  # Stable words that make a corpus big enough.


def _conclusion(rows: list[_Judged], space: Space) -> _Judged:
    if rows[1][1].startswith(_NO_BETTER):
        return _overall(
            0, f"the model is {_NO_BETTER}: the corpus is too small, or is not running text"
        )
    words, least = 0, 0
    for score, verdict in rows[2:]:
        if verdict != "stable":
            break
        words += round((score.coverage or 0) * len(space.vocabulary))
        least = int(space.vocabulary.counts[words - 1])
    if words >= _ENOUGH_WORDS:
        verdict = f"big enough for the {words:,} words seen {least:,} times or more"
    else:
        verdict = f"too small: the model learns, but only {words:,} words have stable neighbours"
    return _overall(words, verdict)


def _overall(words: int | None, verdict: str) -> _Judged:
    return Score("verdict", "corpus", "dependable words", words, None, None), verdict
