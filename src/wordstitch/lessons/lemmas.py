"""A model's lemmas: those taught in a table, else given with the text, else induced."""

from functools import cached_property

import numpy as np
import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.layers import Layer
from wordstitch.errors import UnknownWordError
from wordstitch.lessons.lessons import LESSONS
from wordstitch.numeric.ragged import spread_sample
from wordstitch.store.folder import Folder
from wordstitch.vectors.space import VECTORS, Space
lazy from wordstitch.forms.forms import Forms, commonest_lemmas
lazy from wordstitch.forms.induction import induce_forms

_SAMPLED_TOKENS = 5_000_000  # Of a corpus with lemmas, to tell the commonest of a word's.


class Lemmas:
    """Nothing is stored: forms are grouped when they are first asked for."""

    def __init__(self, folder: Folder, corpus: Corpus) -> None:
        self._folder, self._corpus = folder, corpus

    @cached_property
    def listed(self) -> dict[str, str]:
        """The lemmas of the `word, lemma` tables."""
        if LESSONS.name not in self._folder.parts:
            return {}
        return dict(self._folder.part(LESSONS).table("lemmas")["word", "lemma"].iter_rows())

    @cached_property
    def forms(self) -> Forms:
        """One lemma for each word."""
        return self.induced_with(self.listed)

    def induced_with(self, listed: dict[str, str]) -> Forms:
        """The forms, if the tables held just these words."""
        space = Space.from_part(self._folder.part(VECTORS))
        return induce_forms(self._corpus.vocabulary, space, self._annotated | listed)

    @cached_property
    def layer(self) -> Layer:
        """One lemma for each token. Only those given with the text can tell homographs apart."""
        corpus, given = self._corpus, self._corpus.layers.get("lemma")
        if given and not self.listed and given.ids.min() >= 0:
            return given
        own = self.forms.lemmas
        both = Layer.of_labels(pl.concat([own, given.names]) if given else own)
        if given is None:
            return Layer(both.ids, both.names, tokens=corpus.tokens)
        is_listed = corpus.vocabulary.words.is_in(list(self.listed)).to_numpy()
        is_own = (given.ids < 0) | is_listed[corpus.tokens]
        return Layer(both.ids[np.where(is_own, corpus.tokens, len(own) + given.ids)], both.names)

    def table(self, word: str | None) -> pl.DataFrame:
        """The rows of `Model.forms`."""
        if word is None:
            return self.forms.table()
        rows = self.forms.table(self._corpus.tokenizer.required_key(word))
        if rows.is_empty():
            raise UnknownWordError(self._corpus.absence(word))
        return rows

    def are_one_word(self, types: Ints) -> bool:
        return self.forms.lemmas.gather(types).n_unique() == 1

    @cached_property
    def _annotated(self) -> dict[str, str]:
        """Each word's commonest lemma in the corpus's annotation, else in the lessons'."""
        corpus, found = self._corpus, {}
        if LESSONS.name in self._folder.parts:
            words = self._folder.part(LESSONS).table("sentences").drop_nulls("lemmas")
            found = commonest_lemmas(*map(corpus.tokenizer.normalise, words["form", "lemmas"]))
        if given := corpus.layers.get("lemma"):
            known = np.flatnonzero(given.ids >= 0)
            one_each = np.full(len(corpus.vocabulary), -1)
            one_each[corpus.tokens[known]] = known  # The sample would miss the rare words.
            at = np.union1d(spread_sample(known, _SAMPLED_TOKENS), one_each[one_each >= 0])
            forms = corpus.vocabulary.words.gather(corpus.tokens[at])
            found |= commonest_lemmas(forms, given.names.gather(given.ids[at]))
        return found
