"""Stitching: merge words into classes, rewrite every context with them, and merge again.

Every token carries one class, and all contexts are counted anew from the tokens. So a merge shows
in every connector of every space at once, and no count is made or lost.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from wordstitch.arrays import Ints
from wordstitch.corpus.subcorpus import sample_sentences
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.grammar.disjuncts import Connectors
from wordstitch.grammar.hmm import HMM, one_class_each
from wordstitch.grammar.induction.ambiguity import with_further_classes
from wordstitch.grammar.induction.clustering import grouped
from wordstitch.grammar.induction.guidance import Guidance
from wordstitch.grammar.induction.leanings import link_weights
from wordstitch.grammar.induction.mdl import description_length
from wordstitch.grammar.induction.profiles import Profiler
from wordstitch.grammar.induction.rules import merge_by_rule, stitched_counts
from wordstitch.grammar.induction.spelling import Spelling
from wordstitch.grammar.induction.splitting import Halves
from wordstitch.grammar.induction.subclasses import Subclasses
from wordstitch.grammar.induction.traits import Traits
from wordstitch.grammar.linkers import LeaningLinker, Linker, PairLinker, link_all
from wordstitch.grammar.links import ending_keys
from wordstitch.grammar.options import GrammarOptions
from wordstitch.grammar.pairs import pair_pmi
from wordstitch.grammar.sentences import Sentences
from wordstitch.numeric.similarity import unit_rows
from wordstitch.parallel.workers import Workers

_PROBE_TOKENS = 300_000  # The sample on which each round is linked and costed.
_EARLY_TOKENS, _EARLY_TYPES = 2_000_000, 30_000  # All that the rounds without links look at.
# The numbers of classes among which MDL chooses.
_SIZES = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 20, 24, 28, 32, 40, 48)
# A small text cannot pay for the classes that its language has, but is not helped by nouns and
# verbs in one. So there is at least a class for so many types, up to the number of parts of speech.
_TYPES_PER_CLASS, _PARTS_OF_SPEECH = 100, 17
# Nor can the probe see what a far larger text pays for. So that floor grows, by this power of the
# text's size over the probe's, up to a limit.
_GROWTH, _HIGHEST_FLOOR = 1 / 7, 32
_NOISE_BITS = 0.05  # More classes must save more a word than another seed could.
# These were tuned on the dev files of the treebanks:
_SUBCLASSES = 160  # The k of k-means, and the states of the HMM.
_FIRST_CONTEXTS = 200  # The commonest types are the first round's contexts; all others share one.
_EARLY_ROUNDS, _LINKED_ROUNDS = 3, 2
_SPLITTING_GROUPS = 32  # Of the neighbours by which a common word's uses are split.


@dataclass(frozen=True)
class Round:
    """A grammar over subclasses, with the probe's parse and its MDL cost in bits per word.

    Attributes:
        classes: (n_subclasses,) the class of each.
        tags, heads: (n_probe_tokens,) subclasses, and offsets to heads.
    """

    subclasses: Subclasses
    hmm: HMM
    traits: Traits
    linker: Linker
    classes: Ints
    tags: Ints
    heads: Ints
    cost: float


class Stitcher:
    """Classes come from all the text; links and costs within a round, from a probe of it."""

    def __init__(
        self,
        text: Sentences,
        vocabulary: Vocabulary,
        options: GrammarOptions,
        seed: int,
        workers: Workers,
        guidance: Guidance | None = None,
    ) -> None:
        self._text, self._is_word, self._guidance = text, vocabulary.is_word, guidance
        self._options, self._seed, self._workers = options, seed, workers
        self._probe = text.sampled(sample_sentences(text.bounds, _PROBE_TOKENS, seed))
        self._spelling = Spelling.of(text, vocabulary, workers)
        self._size = max(_SUBCLASSES, 2 * (options.classes or 0))
        is_plain = options.link_score == "mi"
        self._pairs = pair_pmi(text, len(vocabulary), workers) if is_plain else None
        self.endings = ending_keys(vocabulary.words)
        self.history: list[dict[str, float]] = []
        """The number of classes and the bits per word of each round that was kept."""

    def stitch(self) -> Round:
        """Keep the cheapest round; then let words divide among classes, if that costs less."""
        found = self._early_rounds()
        halves = self._halves(found) if self._options.merge == "cost" else Halves.none()
        profiler = self._profiler(self._text, len(self._is_word), halves)
        text, probe, (contexts, groups) = (
            profiler.text,
            halves.split(self._probe, self._workers),
            found.contexts(),
        )
        contexts = contexts[halves.originals(len(contexts))]
        best: Round | None = None
        for number in range(_LINKED_ROUNDS):
            self._report(_EARLY_ROUNDS + number)
            connectors = best and _connectors(best, probe, profiler.counts)
            profiles = profiler.profiles(contexts, groups, connectors)
            found = Subclasses.of(profiler, profiles, self._size, self._seed)
            if self._guidance:
                found = self._guidance.constrain(found, halves.types)
            contexts, groups = found.contexts()
            hmm = one_class_each(text, found.of_type, self._workers)
            outcome = self._judge(found, halves.joined(hmm, profiler.counts))
            if best is None or outcome.cost < best.cost:
                best, best_hmm = self._keep(outcome), hmm
        assert best is not None
        self._report(_EARLY_ROUNDS + _LINKED_ROUNDS)
        if self._options.merge != "cost":
            return self._keep(self._by_rule(best))
        kinds = best.subclasses.groups(min(_PARTS_OF_SPEECH, int(best.classes.max()) + 1))
        divided = with_further_classes(best_hmm, text, best.classes, kinds, self._workers)
        outcome = self._judge(best.subclasses, halves.joined(divided, profiler.counts))
        return self._keep(outcome) if outcome.cost < best.cost else best

    def _early_rounds(self) -> Subclasses:
        text = self._text.sampled(sample_sentences(self._text.bounds, _EARLY_TOKENS, self._seed))
        height = min(len(self._is_word), _EARLY_TYPES)
        profiler = self._profiler(text, height, Halves.none())
        contexts: Ints = np.arange(height)[:_FIRST_CONTEXTS]
        groups = None
        for number in range(_EARLY_ROUNDS):
            self._report(number)
            profiles = profiler.profiles(contexts, groups)
            found = Subclasses.of(profiler, profiles, self._size, self._seed)
            contexts, groups = found.contexts()
        return found

    def _halves(self, found: Subclasses) -> Halves:
        text, (contexts, groups) = found.profiler.text, found.contexts()
        labels = grouped(found.context_sums, _SPLITTING_GROUPS)[found.of_type]
        tried = Halves.of(text, labels, found.profiles, self._is_word)
        if not len(tried.types):
            return tried
        profiler = self._profiler(text, len(contexts), tried)
        profiles = profiler.profiles(contexts[tried.originals(len(contexts))], groups)
        return tried.witnessed(profiles, profiler.counts)

    def _profiler(self, text: Sentences, height: int, halves: Halves) -> Profiler:
        """Of the `height` commonest types, after the split."""
        types = halves.originals(height)
        spelling, is_word = self._spelling[types], self._is_word[types]
        return Profiler(halves.split(text, self._workers), spelling, is_word, self._workers)

    def _report(self, done: int) -> None:
        self._workers.report("Stitching", done, _EARLY_ROUNDS + _LINKED_ROUNDS)

    def _keep(self, outcome: Round) -> Round:
        size = len(np.unique(outcome.classes))
        self.history.append({"classes": size, "bits_per_word": round(outcome.cost, 4)})
        return outcome

    def _judge(self, found: Subclasses, hmm: HMM) -> Round:
        """Link the probe, and group the subclasses into the classes that cost least."""
        probe, workers = self._probe, replace(self._workers, listener=None)
        tags, directions = hmm.tag_all(probe, workers), unit_rows(found.context_sums)
        kinds = found.groups(_PARTS_OF_SPEECH)
        traits = Traits.of(probe, tags, self._spelling, kinds, directions @ directions.T)
        linker: Linker
        if self._pairs is None:
            linker = LeaningLinker(link_weights(traits))
        else:
            linker = PairLinker.of(self._pairs, found.size)
        heads = link_all(probe, tags, self.endings, linker, workers)
        dependents = Connectors.of(heads, probe.is_word, to_heads=False)

        def try_size(wanted: int) -> tuple[float, Ints]:
            classes = found.groups(wanted)
            return description_length(probe, classes[tags], dependents), classes

        sizes = [self._options.classes] if self._options.classes else self._sizes(found.size)
        tried = workers.map(try_size, sizes)
        least = min(cost for cost, _ in tried)
        cost, classes = next(one for one in tried if one[0] <= least + _NOISE_BITS)
        return Round(found, hmm, traits, linker, classes, tags, heads, cost)

    def _sizes(self, most: int) -> list[int]:
        """The numbers of classes to try: all at first, then those near the last choice."""
        grown = round(_PARTS_OF_SPEECH * (len(self._text) / len(self._probe)) ** _GROWTH)
        least = min(len(self._is_word) // _TYPES_PER_CLASS, grown, _HIGHEST_FLOOR)
        sizes = sorted({min(max(size, least), most) for size in _SIZES})
        if not self.history:
            return sizes
        at = int(np.searchsorted(sizes, min(self.history[-1]["classes"], most)))
        return sizes[max(at - 2, 0) : at + 3]

    def _by_rule(self, linked: Round) -> Round:
        found, labels = linked.subclasses, linked.classes[linked.tags]
        counts = stitched_counts(self._probe, linked.heads, labels, len(self._is_word))
        hmm = merge_by_rule(
            self._text, counts, found.of_type, found.profiles, self._options, self._workers
        )
        return self._judge(
            Subclasses(found.profiler, found.profiles, hmm.members[:, 0].astype(np.int64)), hmm
        )


def _connectors(linked: Round, probe: Sentences, counts: Ints) -> csr_array:
    """Each type's links, by side, by direction and by the subclass at the other end."""
    links, size = Connectors.of(linked.heads, probe.is_word), len(linked.classes)
    to_head = links.others - links.owners == linked.heads[links.owners]
    columns = (2 * to_head + (links.places > 0)) * size + linked.tags[links.others]
    owners = probe.ids[links.owners]
    seen = np.bincount(probe.ids, minlength=len(counts))
    scaled = (counts[owners] / seen[owners]).astype(np.float32)
    return csr_array((scaled, (owners, columns.astype(np.int32))), (len(seen), 4 * size))
