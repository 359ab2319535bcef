"""The predictor of a gap in a sentence: a log-linear mix of three kinds of evidence.

The network reads the sentence from both ends, and knows what kind of word is missing. N-grams, with
Kneser and Ney's (1995) smoothing, remember names and idioms. The sentence's other words give the
topic, by their vectors and as triggers (Rosenfeld 1996): what the corpus has near them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np

from wordstitch.arrays import Floats, Ints
from wordstitch.counts.pairs import TripleCounts
from wordstitch.numeric.logistic import log_softmax
from wordstitch.numeric.similarity import dot_products, unit_rows
from wordstitch.slots.contexts import BLANK, EDGE, SIDES
from wordstitch.slots.ngrams import Ngrams
from wordstitch.slots.sentence_network import LONGEST, MARKS, SentenceNetwork, SentenceSlots
from wordstitch.store.part import Part
from wordstitch.store.records import StoredAs, read_record
from wordstitch.vectors.space import Space, sif_weights

# Each n-gram backs off to the one before: those that end at the gap, start at it, and span it.
_CHAINS = {"ending": (-1, -2, -3, -4), "starting": (1, 2, 3, 4), "spanning": (-1, 1, -2, 2)}
_BIGRAM_DISCOUNT, _DISCOUNT = 0.75, 0.85
# Tokens that count as near a trigger, and the most that count at all. Adjacent ones are bigrams.
_NEAR, _REACH = 4, 10
_MOST_TRIGGERS = 10  # The nearest to the gap.
_TRIGGER_SHARE = 0.002  # A word with more of the text says nothing of the topic.
_NEAR_PRIOR, _WIDE_PRIOR = 1, 2  # Added to a trigger's observed and expected counts.

# Fitted to gaps in the development file of English EWT, and rounded. The weights that suit a
# corpus's own held-out text differ little from one corpus to another, so none are fitted to it.
FEATURES = {
    "network": 0.45,
    "frequency": 0.2,
    "after a token": 0.35,
    "before a token": 0.35,
    "3-gram ending": 0.35,
    "4-gram ending": 0.35,
    "5-gram ending": 0.2,
    "3-gram starting": 0.4,
    "4-gram starting": 0.3,
    "5-gram starting": 0.2,
    "3-gram spanning": 0.4,
    "4-gram spanning": 0.2,
    "5-gram spanning": 0.2,
    "topic": 0.25,
    "near trigger": 0.17,
    "trigger": 0.45,
    "repeated": 0.4,
    "repeated topic": -0.1,
}
WEIGHTS = np.array([*FEATURES.values()], np.float32)
_FUNCTION_ODDS = 1 / 16  # People seldom ask for a function word, which would else often win.
_LEAST_SPREAD = 0.05  # Of cosines: less is noise, and is not magnified.
_USUAL_END = 0.02  # A word that starts or ends a sentence this often may be taken to do so.
_SHORTEST_WHOLE = 4  # Tokens; fewer are a phrase, unless they end with a stop.


class Evidence(NamedTuple):
    """The (n,) `values` that some of the `FEATURES` has for (n,) distinct `words`, or for all."""

    feature: str
    words: Ints | slice
    values: Floats


_ALL = slice(None)


@dataclass(frozen=True)
class GapPredictor:
    """What is learned about gaps.

    Attributes:
        fillers: The words seen after each token (relation 0) and before it (1). The last row is
            for the `EDGE` of a sentence.
        counts: (n_words,) the uses of each word.
        continuations: (2, n_words) each word's share of the distinct bigrams in those relations.
        stops: The punctuation that ends sentences, commonest first.
        function_words: Those that `log_priors` holds back.
        weights: One for each of the `FEATURES`.
    """

    network: Annotated[SentenceNetwork, StoredAs("")]
    fillers: Annotated[TripleCounts, StoredAs("")]
    counts: Annotated[Ints, StoredAs("frequencies")]
    continuations: Annotated[Floats, StoredAs("continuations")]
    stops: Annotated[Ints, StoredAs("stops")]
    function_words: Annotated[Ints, StoredAs("function_words")]
    weights: Annotated[Floats, StoredAs("weights")]

    @classmethod
    def from_part(cls, part: Part, prefix: str) -> Self:
        """The predictor stored under `prefix`."""
        fillers = TripleCounts.from_part(part, prefix, len(part.array(f"{prefix}frequencies")))
        return read_record(cls, part, prefix, fillers=fillers)

    @cached_property
    def log_priors(self) -> Floats:
        """(n_words,) the log of how apt people are to leave a gap for each word."""
        priors = np.zeros(len(self.log_unigram), np.float32)
        priors[self.function_words] = np.log(_FUNCTION_ODDS)
        return priors

    @cached_property
    def _unigram(self) -> Floats:
        return ((self.counts + 0.5) / (self.counts + 0.5).sum()).astype(np.float32)

    @cached_property
    def log_unigram(self) -> Floats:
        """(n_words,) the log of each word's share of the text."""
        return np.log(self._unigram)

    def predict(
        self, words: Ints, place: int, ngrams: Ngrams, space: Space, inputs: Floats | None = None
    ) -> Floats:
        """(n_words,) the natural log of each word's probability at one place in running text.

        Args:
            words: (n_tokens,) ids, with `BLANK` at each gap and `EDGE` at each known end.
            inputs: (n_tokens, dim) to stand in for their context vectors.
        """
        weights = dict(zip(FEATURES, self.weights, strict=True))
        scores = np.zeros(len(self.counts), np.float32)
        for feature, seen, values in self.evidence(words, place, ngrams, space, inputs):
            scores[seen] += weights[feature] * values
        return log_softmax(scores)

    def evidence(
        self, words: Ints, place: int, ngrams: Ngrams, space: Space, inputs: Floats | None = None
    ) -> Iterator[Evidence]:
        """What speaks for each word. The arguments are those of `predict`."""
        if inputs is None:
            inputs = self.network.contexts.take(words + MARKS, axis=0, mode="clip")
        start = max(min(place - LONGEST // 2, len(words) - LONGEST), 0)
        words, inputs, place = words[start:][:LONGEST], inputs[start:][:LONGEST], place - start
        slot = SentenceSlots.of(np.arange(len(words)), np.array([0, len(words)]), np.array([place]))
        prediction = replace(self.network, contexts=inputs).forward(slot).predictions[0]
        guesses = dot_products(self.network.lexicon, prediction) + self.network.priors
        yield Evidence("network", _ALL, guesses)
        yield Evidence("frequency", _ALL, self.log_unigram)
        yield from self._of_ngrams(words, place, ngrams)
        places = np.flatnonzero((words >= 0) & (words < len(self.counts)))
        if len(places):
            yield from self._of_topic(words[places], space)
            yield from self._of_triggers(words[places], places - place, ngrams)

    def _of_ngrams(self, words: Ints, place: int, ngrams: Ngrams) -> Iterator[Evidence]:
        """The PMI with each adjacent token, and what each longer n-gram adds to the shorter one."""
        if len(words) > 1 and words[-1] == EDGE and words[-2] in self.stops:
            words = words[:-1]  # The stop says as much, and is far quicker to find.
        around = dict(enumerate(words.tolist(), -place))
        left, right = (self._bigram(around.get(at, BLANK), side) for side, at in enumerate(SIDES))
        yield Evidence("after a token", _ALL, np.log(left) - self.log_unigram)
        yield Evidence("before a token", _ALL, np.log(right) - self.log_unigram)
        both = left * right / self._unigram
        shorter = {"ending": left, "starting": right, "spanning": both / both.sum()}
        for name, offsets in _CHAINS.items():
            shares = shorter[name]
            for order, (seen, counts) in enumerate(ngrams.fillers(around, offsets), 3):
                gains = np.log1p((counts - _DISCOUNT) / (_DISCOUNT * len(seen) * shares[seen]))
                yield Evidence(f"{order}-gram {name}", seen, gains)
                shares = _interpolated(shares, seen, counts, _DISCOUNT)

    def _of_topic(self, words: Ints, space: Space) -> Iterator[Evidence]:
        """Cosines with the SIF sum of (n,) words. They are standardised, to suit any space."""
        weights = sif_weights(self._unigram[words])
        topic = np.einsum("w,wd->d", weights, unit_rows(space.vectors[words]))
        cosines = space.cosines(topic)[: len(self.counts)]
        cosines = (cosines - cosines.mean()) / np.maximum(cosines.std(), _LEAST_SPREAD)
        yield Evidence("topic", _ALL, cosines)
        own = np.unique(words)
        yield Evidence("repeated", own, np.ones(len(own), np.float32))
        yield Evidence("repeated topic", own, cosines[own])

    def _of_triggers(self, words: Ints, offsets: Ints, ngrams: Ngrams) -> Iterator[Evidence]:
        """Smoothed PMI with each of (n,) words at their offsets: near on its side, and widely."""
        useful = np.flatnonzero((self._unigram[words] < _TRIGGER_SHARE) & (np.abs(offsets) > 1))
        nearest = useful[np.argsort(np.abs(offsets[useful]), kind="stable")[:_MOST_TRIGGERS]]
        steps = np.arange(2, _REACH + 1)
        for word, offset in zip(words[nearest].tolist(), offsets[nearest].tolist(), strict=True):
            found = ngrams.windows(word, np.append(steps, -steps) * (-1 if offset > 0 else 1))
            scale = np.float32(len(words) ** -0.5)
            yield Evidence("trigger", _ALL, scale * self._pmi(word, found, _WIDE_PRIOR))
            if abs(offset) <= _NEAR:
                near = found[: _NEAR - 1]
                yield Evidence("near trigger", _ALL, self._pmi(word, near, _NEAR_PRIOR))

    def _pmi(self, word: int, found: Ints, prior: float) -> Floats:
        """(n_words,) the log of how much commoner each word is among those found near a word."""
        counts = np.bincount(found.ravel("K"), minlength=len(self.counts))[: len(self.counts)]
        ratios = (counts.astype(np.float32) + prior) / (found.size * self._unigram + prior)
        ratios[word] = 1
        return np.log(ratios, out=ratios)

    def beside(self, word: int, side: int) -> tuple[Ints, Ints]:
        """The words that were seen after (side 0) or before (1) a token, and their counts."""
        return self.fillers.block(word % (len(self.fillers.starts) - 1), side)

    def _bigram(self, word: int, side: int) -> Floats:
        """(n_words,) the probability of each word beside this one."""
        if word == BLANK:
            return self._unigram
        seen, counts = self.beside(word, side)
        if not len(seen):
            return self.continuations[side]
        return _interpolated(self.continuations[side], seen, counts, _BIGRAM_DISCOUNT)

    def ends_of(self, words: Sequence[int]) -> tuple[list[int], list[int]]:
        """What to put before and after typed words, so that the sentence has its ends.

        Words without a stop are taken for a whole sentence if the corpus often starts one with the
        first and ends one with the last. Otherwise an end stays open: more may have stood there.
        """
        stops = self.stops.tolist()
        if words[-1] in stops:
            return [EDGE], [EDGE]
        ending = [*stops[:1], EDGE]
        if len(words) < _SHORTEST_WHOLE or not self._is_usual(words[0], EDGE, 0):
            return [], []
        return [EDGE], ending * self._is_usual(words[-1], ending[0], 1)

    def _is_usual(self, word: int, neighbour: int, side: int) -> bool:
        """Whether a fair share of a word's uses are beside the neighbour."""
        if not 0 <= word < len(self.log_unigram):
            return word >= len(self.network.contexts) - MARKS - 1  # A rare word may stand anywhere.
        seen, counts = self.beside(neighbour, side)
        return bool(counts[seen == word].sum() >= _USUAL_END * self.counts[word])


def _interpolated(shares: Floats, seen: Ints, counts: Ints, discount: float) -> Floats:
    """Absolute discounting: (n,) counts of some words, backed off to (n_words,) `shares`."""
    total = float(counts.sum())
    mixed = shares * np.float32(discount * len(seen) / total)
    mixed[seen] += (counts - discount) / total
    return mixed
