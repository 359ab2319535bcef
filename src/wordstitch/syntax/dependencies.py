"""Links from a dependency parse, with prepositions collapsed (Levy and Goldberg 2014).

Universal Dependencies and spaCy's English labels get one set of names, and one shape for
`bit the man with teeth`: `bit` has `pp:with=teeth`, and `teeth` has `pp:with-of=bit` and `pp=with`.
"""

from collections.abc import Sequence

import numpy as np

from wordstitch.arrays import Bools, Ints
from wordstitch.corpus.vocabulary import Vocabulary
from wordstitch.syntax.links import Links
from wordstitch.syntax.parse import Parse

INVERSE = "-of"  # Ends the name of a relation as its dependent sees it.
PREPOSITION = "pp"
_OTHER_PREPOSITIONS = "pp:other"
_MOST_PREPOSITIONS = 300  # The commonest get a relation each, and the rest share one.
_SYNONYMS = {
    "obj": "dobj",
    "dative": "iobj",
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "acl:relcl": "relcl",
    "nmod:poss": "poss",
    "compound:prt": "prt",
    "det:predet": "predet",
    "cc:preconj": "preconj",
    "obl:npmod": "npadvmod",
    "obl:tmod": "npadvmod",
    "obl:unmarked": "npadvmod",
}


def relation_name(label: str) -> str:
    """The one name of a relation, however a treebank or a user spells it."""
    label = label.strip().lower()
    base = label.removesuffix(INVERSE)
    kind, _, word = base.replace("prep_", "prep:").partition(":")
    name = f"{PREPOSITION}:{word}" if kind == "prep" and word else _SYNONYMS.get(base, base)
    return name + label[len(base) :]


def dependency_links(
    given: Parse, vocabulary: Vocabulary, known: Sequence[str] | None = None
) -> Links:
    """The links between the words of a parse that has relations.

    Prepositions without a relation in `known`, or else the rarest, share `pp:other`.
    """
    parse = _Trees(given)
    markers, objects, governors = parse.prepositional_phrases()
    prepositions, numbers = np.unique(parse.tokens[markers], return_inverse=True)
    phrases = _phrase_names(prepositions, vocabulary)
    if known is None:
        known = common_phrases(np.bincount(parse.tokens[markers]), vocabulary)
    own = set(known)
    names = [*parse.names, PREPOSITION, *(n if n in own else _OTHER_PREPOSITIONS for n in phrases)]

    heads, labels = parse.heads.copy(), parse.labels.copy()
    heads[objects], labels[objects] = governors, len(parse.names) + 1 + numbers
    heads[markers], labels[markers] = objects, len(parse.names)
    is_word = vocabulary.is_word[parse.tokens]
    dependents = np.flatnonzero((heads != np.arange(len(heads))) & is_word & is_word[heads])
    heads, labels = heads[dependents], labels[dependents]
    return Links.both_ways(
        [*names, *(name + INVERSE for name in names)],
        (heads, labels),
        (dependents, labels + len(names)),
    )


def prepositions_of(given: Parse) -> Ints:
    """(n_phrases,) the type of each preposition that names a link, in a parse with relations."""
    return given.types[_Trees(given).prepositional_phrases()[0]]


def common_phrases(counts: Ints, vocabulary: Vocabulary) -> list[str]:
    """The relations of the commonest prepositions, from the counts of `prepositions_of`."""
    used = np.flatnonzero(counts)
    return _phrase_names(
        used[np.argsort(-counts[used], kind="stable")][:_MOST_PREPOSITIONS], vocabulary
    )


def _phrase_names(prepositions: Ints, vocabulary: Vocabulary) -> list[str]:
    return [f"{PREPOSITION}:{word}" for word in vocabulary.words.gather(prepositions)]


class _Trees:
    """A parse with heads as places. A token without a head or a label is its own head."""

    def __init__(self, parse: Parse) -> None:
        assert parse.relations is not None
        self.tokens, self.labels, offsets = parse.types, parse.relations.ids, parse.heads
        self.names = [*map(relation_name, parse.relations.names)]
        places = np.arange(len(offsets))
        is_attached = parse.is_attached() & ~self._is("punct")
        is_attached &= places + offsets < len(places)  # A tiny sample may cut its one sentence.
        self.heads = places + np.where(is_attached, offsets, 0)

    def prepositional_phrases(self) -> tuple[Ints, Ints, Ints]:
        """The preposition, the object and the governor of each phrase."""
        heads = self.heads
        is_attached = heads != np.arange(len(heads))
        if "pobj" in self.names:
            objects = np.flatnonzero(self._is("pobj") & is_attached & is_attached[heads])
            markers = heads[objects]
            # In `out of town` and `to and from town`, the phrase hangs from the first one's head.
            is_second = (self._is("prep", "conj") & self._is("prep")[heads])[markers]
            phrases = markers, objects, heads[np.where(is_second, heads[markers], markers)]
        else:
            phrases = (heads[:0],) * 3
        is_oblique = self._is("obl", "nmod") & is_attached
        markers = np.flatnonzero(self._is("case") & is_attached & is_oblique[heads])
        # Of several, the one nearest its noun names the phrase.
        markers = markers[np.argsort(np.abs(heads[markers] - markers), kind="stable")]
        objects, nearest = np.unique(heads[markers], return_index=True)
        markers, objects, governors = map(
            np.append, phrases, (markers[nearest], objects, heads[objects]), strict=True
        )
        return markers, objects, governors

    def _is(self, *kinds: str) -> Bools:
        matches = [name.partition(":")[0] in kinds for name in self.names]
        return np.array([*matches, False])[self.labels]
