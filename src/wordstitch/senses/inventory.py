"""A model's senses. Nothing is stored: a word's are found when it is first asked for."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
import polars as pl

from wordstitch.arrays import Floats, Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.corpus.recent import Recent
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.errors import OptionError, UnknownWordError, WordstitchWarning, some, suggestion
from wordstitch.grammar.grammar import Grammar
from wordstitch.grammar.parser import InducedParser, unlabelled_parser
from wordstitch.numeric.similarity import top_k, unit_rows
from wordstitch.options import require_count, require_range
from wordstitch.parallel.workers import Workers, even_slices, start_workers
from wordstitch.query.concordance import quotations
from wordstitch.query.matches import Matches
from wordstitch.senses.a_la_carte import ALaCarte, fit_a_la_carte, sense_features
from wordstitch.senses.description import attribute_sets, cue_words, links_at
from wordstitch.senses.encoding import UseEncoder
from wordstitch.senses.first_induction import FirstInducer
from wordstitch.senses.induction import FEWEST_USES, METHOD, Inducer
from wordstitch.senses.names import sense_names
from wordstitch.senses.taught import DOUBTFUL, Example, TaughtSenses, teach_senses
from wordstitch.senses.uses import ParsedText, Uses
from wordstitch.vectors.space import Space
from wordstitch.vectors.tokens.uses import UseFeatures

DOUBTFUL_NAME = "doubtful"
"""Follows a word's senses, for the uses that fit none of them clearly."""
_DESCRIBED_USES = {1: 5000, METHOD: 1000}  # The sample that describes a sense, by method.
_MOST_LABELLED_WORDS = 200  # Whose senses one query can ask for.
_BATCH = 4096  # Uses assigned at once, which bounds the memory.
_MOST_DIMENSIONS = 300  # Longer word vectors are cut to their leading dimensions.
_PARTS_OF_SPEECH = 12  # The grammar's classes are merged down to this many.
_CUE_WINDOW = 7  # Tokens on each side in which cues are sought.
_SIMILAR_WORDS = 6  # Shown for each sense.
_SCHEMA: dict[str, pl.DataType] = {
    "sense": pl.Int64(),
    "share": pl.Float64(),
    "count": pl.Int64(),
    **dict.fromkeys(["class", "verdict"], pl.String()),
    **dict.fromkeys(["cues", "similar", "attributes", "examples"], pl.List(pl.String)),
}


class _Classifier(Protocol):
    def __len__(self) -> int:
        """The number of senses."""

    def assign(self, uses: Uses, force: bool = False) -> Ints:
        """(n_uses,) senses from 0; one past the last for a doubtful use, unless `force`."""


class SenseInventory:
    """Senses are numbered from 1, and are the same wherever they are shown.

    Induced ones come commonest first. A word with `examples` has those senses, in their order, and
    so has a query for several types, among them that word, that `are_one_word`. Doubtful uses get
    the number after the last sense. `method` is the mark that the vectors were stored with.
    """

    def __init__(
        self,
        corpus: Corpus,
        space: Space,
        grammar: Grammar | None,
        examples: Mapping[str, Sequence[Example]] | None = None,
        are_one_word: Callable[[Ints], bool] = lambda _: False,
        method: int = 1,
    ) -> None:
        self._corpus, self._grammar, self._dim = corpus, grammar, space.dim
        self._space = Space(space.vocabulary, space.vectors[:, :_MOST_DIMENSIONS])
        # The part of speech of each class, and lastly that of a token with no class.
        self._parts_of_speech = np.append(
            grammar.coarse(_PARTS_OF_SPEECH) if grammar else [], -1
        ).astype(int)
        self._a_la_carte: ALaCarte | None = None
        self._method, self._text = min(method, METHOD), ParsedText.of_corpus(corpus, grammar)
        self._found: dict[int, _Classifier | None] = {}
        self._recent = Recent()
        ids = corpus.vocabulary.ids(pl.Series(list(examples or {}), dtype=pl.String)).tolist()
        self._examples = dict(zip(ids, (examples or {}).values(), strict=True))
        self._examples.pop(-1, None)  # `learn --where` can leave a taught word out.
        self._are_one_word = are_one_word
        self._taught: dict[int, TaughtSenses] = {}

    def table(
        self, matches: Matches, examples: int = 3, within: Subcorpus | None = None
    ) -> pl.DataFrame:
        """A row per sense of the matches. `within` a subcorpus the senses keep their numbers."""
        require_count("examples", examples)
        whole = matches
        senses, names = self.senses_of(matches), self.names_of(matches)
        verdict = "one sense" if senses.max(initial=1) == 1 else "several senses"
        if len(matches) < FEWEST_USES:
            verdict = "too few uses"
        if names:
            verdict = "taught"
        if within is not None:
            is_inside = within.locate(matches.starts) >= 0
            matches, senses = matches[is_inside], senses[is_inside]
        rows = []
        with start_workers(1) as workers:
            for sense in np.unique(senses):
                own, others = matches[senses == sense], matches[senses != sense]
                row = {"sense": sense, "share": len(own) / len(matches), "count": len(own)}
                entry = self._entry(own, others, examples, workers)
                rows.append(row | entry | {"verdict": verdict})
        table = pl.DataFrame(rows, _SCHEMA)
        if names:
            names = [names[sense - 1] for sense in table["sense"]]
        elif within is not None and rows:  # A sense has one name, wherever it is counted.
            named = dict(self.table(whole, 0)["sense", "name"].iter_rows())
            names = [named[sense] for sense in table["sense"]]
        else:
            vocabulary = self._corpus.vocabulary
            word = "" if matches.type_id is None else vocabulary.words[matches.type_id]
            sure = table.filter(pl.col("sense") <= self._count(whole))
            names = sense_names(sure["cues"].to_list(), sure["similar"].to_list(), word, vocabulary)
            names += [DOUBTFUL_NAME] * (len(table) - len(sure))
        return table.with_columns(name=pl.Series(names, dtype=pl.String))

    def names_of(self, matches: Matches) -> list[str]:
        """The names of the matches' senses in order of number, if they were taught; else none."""
        word = self._taught_word(matches)
        return [] if word is None else self._names(word)

    def labels_of(self, matches: Matches, prefix: str = "") -> list[str]:
        """What to call each number of `senses_of`: its taught name, or `prefix` and the number."""
        if names := self.names_of(matches):
            return names
        return [f"{prefix}{n + 1}" for n in range(self._count(matches))] + [DOUBTFUL_NAME]

    def in_sense(self, matches: Matches, sense: int | str) -> Matches:
        """Those of one sense, given by its name or else its number."""
        typed, names = " ".join(str(sense).split()), self.names_of(matches)
        numbers = self.senses_of(matches)
        named = {name: number for number, name in enumerate(names, 1)}
        if typed not in named and typed.isdecimal():
            require_range("sense", int(typed), 1, len(names) or int(numbers.max(initial=1)))
            return matches[numbers == int(typed)]
        named = named or dict(self.table(matches, 0)["name", "sense"].iter_rows())
        if typed not in named:
            raise OptionError(
                f"There is no sense {typed!r}.{suggestion(typed, named)} Give a number, or one of "
                f"these names: {some([*named], 20)}."
            )
        return matches[numbers == named[typed]]

    def senses_of(self, matches: Matches, force: bool = False) -> Ints:
        """(n_matches,) the sense of each: as its word has them, or found among these matches.

        With `force`, a doubtful use of an induced sense gets the likeliest.
        """
        uses = self._text.at(matches.starts, matches.lengths)

        def assigned() -> Ints:
            with start_workers() as workers:
                if (word := self._taught_word(matches)) is not None:
                    return self._assign(word, uses)
                return _numbers(self._induced(matches, workers), uses, force)

        return self._recent.get("numbers", (*_key(uses), matches.type_id, force), assigned).copy()

    def layer_at(self, positions: Ints) -> Layer:
        """The sense of each of (n,) tokens among those of its own word, by place.

        A taught sense goes by its name, and an induced one by its number.
        """
        corpus = self._corpus
        types = corpus.tokens[positions]
        words = np.unique(types[corpus.vocabulary.is_word[types]])
        if np.count_nonzero(corpus.vocabulary.counts[words] >= FEWEST_USES) > _MOST_LABELLED_WORDS:
            raise OptionError(
                f"A query can ask for the senses of at most {_MOST_LABELLED_WORDS} words, as each "
                'has its own. Name the word, as in [word="power" & sense="2"].'
            )
        senses = np.zeros(len(positions), np.int64)
        with start_workers() as workers:
            self._find(words, workers)
            senses[corpus.vocabulary.is_word[types]] = 1
            for word in words.tolist():
                if self._found.get(word) or word in self._examples:
                    at = np.flatnonzero(types == word)
                    senses[at] = self._assign(word, self._text.at(positions[at]))
        numbers = pl.Series(senses).replace(0, None).cast(pl.String)
        return Layer.of_labels(self._taught_names(types, senses).fill_null(numbers))

    def prepare(self, ids: Ints, workers: Workers) -> None:
        """Find the senses of some types side by side, before they are asked for one by one."""
        self._find(ids[self._corpus.vocabulary.is_word[ids]], workers)

    def vector_of(self, matches: Matches) -> Floats:
        """(dim,) the vector that a word with just these uses would have."""
        with start_workers() as workers:
            vector = self._learned(workers).vectors(self._features.of(matches).mean(axis=0))
        return np.pad(vector, (0, self._dim - len(vector)))

    def tag(
        self, words: pl.Series, bounds: Ints, classes: Ints | None = None, heads: Ints | None = None
    ) -> Ints:
        """(n_tokens,) the sense of each word of a new text; 0 for punctuation and unseen words.

        Args:
            words: (n_tokens,) normalised.
            bounds: (n_units + 1,) of the units that contexts stay within.
            classes, heads: (n_tokens,) the grammar's, if the text was parsed.
        """
        vocabulary = self._corpus.vocabulary
        tokens = vocabulary.ids(words)
        text = ParsedText(tokens, bounds, classes, heads)
        senses = np.zeros(len(tokens), np.int64)
        known = np.flatnonzero((tokens >= 0) & vocabulary.is_word[tokens])
        known = known[np.argsort(tokens[known], kind="stable")]
        ids, starts = np.unique(tokens[known], return_index=True)
        with start_workers() as workers:
            self._find(ids, workers)
            for word, at in zip(ids.tolist(), np.split(known, starts)[1:], strict=True):
                senses[at] = self._assign(word, text.at(at))
        return senses

    def taught_names(self, words: pl.Series, senses: Ints) -> pl.Series:
        """(n_tokens,) the names of the senses that `tag` gave; null unless they were taught."""
        return self._taught_names(self._corpus.vocabulary.ids(words), senses)

    def classifier(self, word: str, examples: Sequence[Example]) -> TaughtSenses:
        """What some examples teach of a word's senses."""
        with start_workers() as workers:
            a_la_carte = self._learned(workers)
        return teach_senses(word, examples, self._corpus, self._features, a_la_carte)

    def divide(
        self,
        words: pl.Series,
        bounds: Ints,
        positions: Ints,
        heads: Ints | None = None,
        force: bool = False,
    ) -> Ints:
        """(n_uses,) senses of one word at `positions` in a new text, from those uses alone.

        `force` is as for `senses_of`, and the rest as for `tag`.
        """
        text = ParsedText(self._corpus.vocabulary.ids(words), bounds, heads=heads)
        uses = text.at(positions)
        with start_workers() as workers:
            return _numbers(self._inducer(workers).induce(uses), uses, force)

    @cached_property
    def parser(self) -> InducedParser | None:
        """The parser whose heads `divide` is meant to be given, if any."""
        return InducedParser(self._grammar) if self._grammar and self._method >= METHOD else None

    @cached_property
    def _encoder(self) -> UseEncoder:
        return UseEncoder.fit(self._corpus, self._space, self._text)

    def _inducer(self, workers: Workers) -> Inducer | FirstInducer:
        if self._method >= METHOD:
            return Inducer(self._encoder, self._features, self._learned(workers))
        return FirstInducer(self._features, self._learned(workers), self._parts_of_speech)

    @cached_property
    def _features(self) -> UseFeatures:
        return sense_features(self._corpus, self._space)

    def _learned(self, workers: Workers) -> ALaCarte:
        if self._a_la_carte is None:
            self._a_la_carte = fit_a_la_carte(self._corpus, self._features, workers)
        return self._a_la_carte

    def _taught_word(self, matches: Matches) -> int | None:
        """The commonest word that was taught senses, if the matches are all forms of it."""
        if matches.type_id is not None or not self._examples or (matches.lengths > 1).any():
            return matches.type_id if matches.type_id in self._examples else None
        types = np.unique(self._corpus.tokens[matches.starts])
        taught = np.intersect1d(types, list(self._examples))
        return int(taught[0]) if len(taught) and self._are_one_word(types) else None

    def _names(self, word: int) -> list[str]:
        return [*dict.fromkeys(example.sense for example in self._examples[word]), DOUBTFUL_NAME]

    def _taught_names(self, types: Ints, senses: Ints) -> pl.Series:
        names = pl.Series(dtype=pl.String).clear(len(types))
        for word in np.intersect1d(types, list(self._examples)).astype(int).tolist():
            at = np.flatnonzero(types == word)
            names.scatter(at, pl.Series(self._names(word)).gather(senses[at] - 1))
        return names

    def _count(self, matches: Matches) -> int:
        """How many senses are induced for some matches."""
        with start_workers() as workers:
            senses = self._induced(matches, workers)
        return len(senses) if senses else 1

    def _induced(self, matches: Matches, workers: Workers) -> _Classifier | None:
        vocabulary = self._corpus.vocabulary
        if (word := matches.type_id) is not None:
            if not vocabulary.is_word[word]:
                raise UnknownWordError(
                    f"{vocabulary.words[word]!r} has no senses: it is punctuation. "
                    "Read its uses with `lines`."
                )
            self._find(np.array([word]), workers)
            return self._found.get(word)
        if len(matches) < FEWEST_USES:
            return None
        inducer = self._inducer(workers)
        sample = inducer.thinned(self._text.at(matches.starts, matches.lengths))
        return self._recent.get("senses", _key(sample), lambda: inducer.induce(sample))

    def _find(self, ids: Ints, workers: Workers) -> None:
        corpus = self._corpus
        common = ids[corpus.vocabulary.counts[ids] >= FEWEST_USES]
        new = [w for w in common.tolist() if w not in self._found and w not in self._examples]
        if not new:
            return
        inducer = self._inducer(workers)
        samples = inducer.samples(self._text, corpus.index, np.array(new))
        self._found.update(zip(new, workers.map(inducer.induce, samples), strict=True))

    def _assign(self, word: int, uses: Uses) -> Ints:
        if word not in self._examples:
            return _numbers(self._found.get(word), uses)
        if word not in self._taught:
            spelled = self._corpus.vocabulary.words[word]
            with warnings.catch_warnings(action="ignore", category=WordstitchWarning):
                # `teach` has shown them.
                self._taught[word] = self.classifier(spelled, self._examples[word])
        found = self._taught[word].assign(uses.text.tokens, uses.text.bounds, uses.starts)
        return np.where(found == DOUBTFUL, len(self._names(word)), found + 1)

    def _entry(
        self, own: Matches, others: Matches, examples: int, workers: Workers
    ) -> dict[str, object]:
        own, others = (one.spread(_DESCRIBED_USES[self._method]) for one in (own, others))
        corpus, features, space = self._corpus, self._features, self._space
        text = corpus.tokens, corpus.paragraphs
        vectors = self._learned(workers).vectors(features.of(own))
        centre = vectors.mean(axis=0)
        own_rows = features.rows[own.own_types()]
        inside, outside = (
            features.rows[features.around(*text, one.starts, _CUE_WINDOW, one.lengths)]
            for one in (own, others)
        )
        paragraphs = corpus.containing("paragraphs", own.starts)
        classes = np.bincount(self._text.at(own.starts, own.lengths).classes() + 1)[1:]
        parser = unlabelled_parser(corpus, self._grammar)
        links = links_at(parser, own, self._parts_of_speech)
        return {
            "class": self._grammar.names[classes.argmax()]
            if self._grammar and classes.any()
            else None,
            "cues": cue_words(inside, outside, paragraphs, space.vocabulary),
            "similar": space.nearest(centre, _SIMILAR_WORDS, own_rows.tolist())["word"].to_list(),
            "attributes": attribute_sets(links, corpus.vocabulary),
            "examples": _quotations(own[top_k(unit_rows(vectors) @ centre, 0)], examples),
        }


def _key(uses: Uses) -> tuple[bytes, bytes]:
    return uses.starts.tobytes(), uses.lengths.tobytes()


def _numbers(senses: _Classifier | None, uses: Uses, force: bool = False) -> Ints:
    """(n_uses,) senses from 1."""
    numbers = np.ones(len(uses), np.int64)
    if senses is not None and len(uses):
        for at in even_slices(len(uses), _BATCH):
            numbers[at] += senses.assign(uses[at], force)
    return numbers


_QUOTED_TOKENS = 9  # On each side of an example.


def _quotations(ranked: Matches, count: int) -> list[str]:
    """The most typical uses, from different documents as far as there are any."""
    is_repeat = np.ones(len(ranked), bool)
    is_repeat[np.unique(ranked.documents, return_index=True)[1]] = False
    return quotations(ranked[np.argsort(is_repeat, kind="stable")[:count]], _QUOTED_TOKENS)
