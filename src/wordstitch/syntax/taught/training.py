"""From examples to a tagger, then a parser over its tags, then a labeller of the parser's arcs."""

import numpy as np

from wordstitch.arrays import Floats
from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import InputError
from wordstitch.parallel.workers import Workers
from wordstitch.syntax.taught.examples import ROOT, Examples
from wordstitch.syntax.taught.prototypes import train_from_words
from wordstitch.syntax.taught.records import ArcNetwork, Labeller, Linear, Profiles, Tagger, Taught
from wordstitch.syntax.taught.relations import arc_features, train_labeller
from wordstitch.syntax.taught.tagger import TaggedText, tag_features, tag_posteriors, train_tagger
from wordstitch.syntax.taught.trees import best_trees, token_features, train_network
from wordstitch.syntax.taught.words import MARK, Words, describe
from wordstitch.text.passage import NO_HEAD

_NOTHING = np.zeros((0, 0), np.float32)
_NO_MAP = Linear(np.zeros(0, np.uint64), _NOTHING, _NOTHING)
_STAGE, _N_STEPS = "Teaching", 3


def train(
    examples: Examples, corpus: Corpus, profiles: Profiles, workers: Workers, seed: int = 0
) -> Taught:
    """Learn whichever of tags, heads and relations the examples have. Relations need heads."""
    if examples.is_empty:
        raise InputError(
            "These lessons give no tag and no head. Fill in the UPOS or the HEAD column of some "
            "words, or give a table of `word, tag`."
        )
    rng, words = np.random.default_rng(seed), describe(examples.batch, profiles)
    examples = examples.cut(words.shapes == MARK)
    tagger, tags = Tagger(_NO_MAP, _NOTHING), np.ones((len(examples.batch), 1), np.float32)
    network, labeller = ArcNetwork(_NO_MAP, *[_NOTHING] * 4), Labeller(_NO_MAP, _NOTHING > 0)
    names: list[str] = []
    workers.report(_STAGE, 0, _N_STEPS)
    if examples.has_tags:
        tagger, tags = _tagger(examples, words, corpus, profiles, rng)
    workers.report(_STAGE, 1, _N_STEPS)
    if examples.has_trees:
        names = _relation_names(examples)
        network = _network(examples, words, tags, len(names), rng)
    workers.report(_STAGE, 2, _N_STEPS)
    if names:
        labeller = _labeller(examples, words, tags, network, names, rng)
    workers.report(_STAGE, _N_STEPS, _N_STEPS)
    tag_names = examples.tag_names if examples.has_tags else []
    return Taught(profiles, tag_names, tagger, network, names, labeller)


def _tagger(
    examples: Examples, words: Words, corpus: Corpus, profiles: Profiles, rng: np.random.Generator
) -> tuple[Tagger, Floats]:
    """The tagger, and the (n_tokens, n_tags) tags of the examples: as given, or else its own."""
    batch, given = examples.batch, examples.tags[:, None]
    allowed = (given < 0) | (given == np.arange(len(examples.tag_names)))
    text = TaggedText(tag_features(batch, words), batch.bounds, allowed)
    if len(examples.words):
        tagger = train_from_words(examples, text, corpus, profiles, rng)
    else:
        tagger = train_tagger(text, rng)
    return tagger, tag_posteriors(tagger, *text)


def _network(
    examples: Examples, words: Words, tags: Floats, n_relations: int, rng: np.random.Generator
) -> ArcNetwork:
    batch, at = examples.batch.select(examples.batch.holding(examples.heads != NO_HEAD))
    features, relations = token_features(batch, words, tags[at]), examples.relations[at]
    return train_network(features, batch.bounds, examples.heads[at], relations, n_relations, rng)


def _relation_names(examples: Examples) -> list[str]:
    """Those given, and `root` if no root has a name. None, if only roots have."""
    names, is_named = examples.relation_names, examples.relations >= 0
    if not (is_named & (examples.heads != 0)).any():
        return []
    has_root = ROOT in names or (is_named & (examples.heads == 0)).any()
    return names if has_root else [*names, ROOT]


def _labeller(
    examples: Examples,
    words: Words,
    tags: Floats,
    network: ArcNetwork,
    names: list[str],
    rng: np.random.Generator,
) -> Labeller:
    batch, heads, relations = examples.batch, examples.heads.copy(), examples.relations
    # The features of an arc need the rest of its tree, so the parser fills in what is missing.
    part, at = batch.select(batch.holding(heads == NO_HEAD))
    if len(at):
        found = best_trees(network, token_features(part, words, tags[at]), part.bounds, heads[at])
        heads[at] = np.where(heads[at] == NO_HEAD, found.heads, heads[at])
    named = np.flatnonzero(relations >= 0)
    allowed = np.zeros((2, len(names)), bool)
    allowed[(examples.heads[named] == 0).astype(int), relations[named]] = True
    if not allowed[1].any():
        allowed[1, names.index(ROOT)] = True
    features = arc_features(batch, words, tags, heads).at(named)
    return Labeller(train_labeller(features, relations[named], len(names), rng), allowed)
