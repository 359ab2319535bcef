"""What teaching learns, as it is stored. Nothing here needs a kernel."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

from wordstitch.arrays import Array, Bools, Floats, Ints
from wordstitch.store.records import StoredAs


class Profiles(NamedTuple):
    """What the raw corpus says of its commonest types, by their ids.

    Attributes:
        vectors: (n_types, dim) float16; `words.py` names the blocks of columns.
        capitalised: (n_types,) the share of its uses within a sentence that have a capital, or -1.
        affix_vectors, affixes: (n_affixes, dim) mean vectors, and (n_affixes,) their sorted keys.
    """

    vectors: Annotated[Floats, StoredAs("vectors")]
    capitalised: Annotated[Floats, StoredAs("capitalised")]
    affix_vectors: Annotated[Floats, StoredAs("affix_vectors")]
    affixes: Annotated[Array, StoredAs("affixes")]


class Linear(NamedTuple):
    """A linear map from keyed and dense features.

    Attributes:
        keys: (n_keys,) the features that training saw.
        sparse: (n_keys + 1, n_outputs) their weights. The last row, for all others, is zero.
        dense: (dim, n_outputs).
    """

    keys: Annotated[Array, StoredAs("keys")]
    sparse: Annotated[Floats, StoredAs("sparse")]
    dense: Annotated[Floats, StoredAs("dense")]


class Tagger(NamedTuple):
    """A linear-chain CRF. `transitions` is (n_tags, n_tags), from a tag to the next."""

    emissions: Annotated[Linear, StoredAs("emissions_")]
    transitions: Annotated[Floats, StoredAs("transitions")]


class ArcNetwork(NamedTuple):
    """Scores every ordered pair of tokens in a sentence; `pairs.py` says how.

    Attributes:
        encoder: From a token's features to its state.
        projection: (n_states, n_terms * width) from a state to the token's terms in a pair.
        distances: (n_distances, width) a term for each signed distance.
        outputs: (2, n_factors, width).
        relations: (width, n_relations) scores of the relations of an arc.
    """

    encoder: Annotated[Linear, StoredAs("encoder_")]
    projection: Annotated[Floats, StoredAs("projection")]
    distances: Annotated[Floats, StoredAs("distances")]
    outputs: Annotated[Floats, StoredAs("outputs")]
    relations: Annotated[Floats, StoredAs("relations")]


class Labeller(NamedTuple):
    """`allowed` is (2, n_relations): those that a dependent may have, and those that a root may."""

    classifier: Annotated[Linear, StoredAs("classifier_")]
    allowed: Annotated[Bools, StoredAs("allowed")]


@dataclass(frozen=True)
class Taught:
    """A tagger and a parser for one corpus. What was not taught has no names, and empty arrays."""

    profiles: Annotated[Profiles, StoredAs("profiles_")]
    tags: Annotated[list[str], StoredAs("tag_names")]
    tagger: Annotated[Tagger, StoredAs("tagger_")]
    network: Annotated[ArcNetwork, StoredAs("network_")]
    relations: Annotated[list[str], StoredAs("relation_names")]
    labeller: Annotated[Labeller, StoredAs("labeller_")]

    @property
    def has_trees(self) -> bool:
        return self.network.outputs.size > 0


class Annotation(NamedTuple):
    """(n_tokens,) ids of tags, head offsets and ids of relations; each empty if not taught."""

    tags: Annotated[Ints, StoredAs("token_tags")]
    heads: Annotated[Ints, StoredAs("token_heads")]
    relations: Annotated[Ints, StoredAs("token_relations")]
