"""What the slot benchmarks share: the split of the parsed corpus, and its held-out questions."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import PARSED_WIKI
from xopen import xopen

import wordstitch
from wordstitch.arrays import Bools
from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.slots.contexts import LinkSlots
from wordstitch.syntax.dependencies import dependency_links
from wordstitch.syntax.links import Links
from wordstitch.syntax.parse import GivenParser

LEAST_COUNT = 10


class HeldOut(NamedTuple):
    word: str
    contexts: list[tuple[str, str]]


def learned(path: Path, inputs: Callable[[], Path], **options: object) -> wordstitch.Model:
    """The model at `path`, learned first if it is not there."""
    if not path.exists():
        wordstitch.learn(inputs(), path, **options)
    return wordstitch.load(path)


def documents(data: Path, work: Path, start: int, stop: int) -> Path:
    """A file of the documents from `start` to `stop` percent of the parsed corpus."""
    with xopen(data / PARSED_WIKI, encoding="utf-8") as file:
        texts = file.read().split("# newdoc")[1:]
    path = work / f"documents-{start}-{stop}.conllu"
    chosen = texts[len(texts) * start // 100 : len(texts) * stop // 100]
    path.write_text("".join("# newdoc" + text for text in chosen), encoding="utf-8")
    return path


def links_and_targets(corpus: Corpus, sentences: Subcorpus) -> tuple[Links, Bools]:
    """The links that the given parse yields, and (n_tokens,) whether each is a noun or verb."""
    parse = GivenParser(corpus).parse_corpus(sentences)
    wanted = parse.tags.names.is_in(["NOUN", "VERB"]).arg_true().to_numpy()
    return dependency_links(parse, corpus.vocabulary), np.isin(parse.tags.ids, wanted)


def held_out_slots(data: Path, work: Path, start: int, stop: int) -> Iterable[HeldOut]:
    """Every noun and verb of those documents with its contexts, in a seeded random order."""
    path = work / f"held-out-{start}-{stop}"
    corpus = learned(
        path, lambda: documents(data, work, start, stop), parts="vectors", dim=2
    )._corpus
    everything = Subcorpus.of_units(corpus.sentences, np.arange(len(corpus.sentences) - 1))
    links, is_asked = links_and_targets(corpus, everything)
    words, source = corpus.vocabulary.words.to_list(), LinkSlots.of(corpus.tokens, links)
    for position in np.random.default_rng(0).permutation(np.flatnonzero(is_asked)):
        slot = source.slots(np.array([position]))
        pairs = zip(slot.relations, slot.words, strict=True)
        contexts = [(links.names[relation], words[word]) for relation, word in pairs]
        yield HeldOut(words[corpus.tokens[position]], contexts)


def rank_of(scores: np.ndarray, right: int) -> float:
    """Ties share their places."""
    return (scores > scores[right]).sum() + ((scores == scores[right]).sum() + 1) / 2
