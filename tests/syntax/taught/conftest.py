"""A toy treebank, in which each word has one tag and a sentence's tags decide its tree."""

import random

import pytest
from support import corpus_of

import wordstitch
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.profiles import learn_profiles
from wordstitch.syntax.taught.training import train

_STEMS = [a + b + c for a in "bdgkm" for b in "aiu" for c in "lnr"]
WORDS = {
    "DET": ["the", "a", "each"],
    "ADJ": [stem + "ish" for stem in _STEMS[:10]],
    "NOUN": [stem + "o" for stem in _STEMS[10:35]],
    "VERB": [stem + "ed" for stem in _STEMS[35:]],
    "PUNCT": ["."],
}


def _sentence(rng):
    """`form, tag, head, relation` rows."""
    before, after = (["DET", *["ADJ"] * rng.randrange(3), "NOUN"] for _ in range(2))
    tags = [*before, "VERB", *after, "PUNCT"]
    verb, last = len(before) + 1, len(tags) - 1
    arcs = [
        *((verb - 1, "det" if tag == "DET" else "amod") for tag in before[:-1]),
        (verb, "nsubj:agent"),
        (0, "root"),
        *((last, "det" if tag == "DET" else "amod") for tag in after[:-1]),
        (verb, "obj"),
        (verb, "punct"),
    ]
    return [(rng.choice(WORDS[tag]), tag, *arc) for tag, arc in zip(tags, arcs, strict=True)]


class Toy:
    """The first 24 sentences are the lesson, and the last 40 are held out."""

    def __init__(self, folder, workers):
        rng = random.Random(0)
        self.folder, self.workers, self.words = folder, workers, WORDS
        self.sentences = [_sentence(rng) for _ in range(300)]
        self.lesson, self.held = self.sentences[:24], self.sentences[-40:]
        text = [[row[0] for row in rows] for rows in self.sentences]
        self.model = wordstitch.learn(text, folder / "model", parts="vectors", dim=6, min_count=2)
        self.corpus = corpus_of(self.model)
        self.profiles = learn_profiles(self.corpus, self.model._vectors.space, workers)
        self.taught = self.train(self.lesson)

    def file(self, sentences):
        lines = []
        for rows in sentences:
            for number, (form, tag, head, relation) in enumerate(rows, 1):
                lines.append(f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n")
            lines.append("\n")
        (path := self.folder / "sentences.conllu").write_text("".join(lines), encoding="utf-8")
        return path

    def shards(self, sentences):
        options = InputOptions(input_format="conllu")
        return list(Reading(iter([self.file(sentences)]), options, self.corpus.tokenizer).tokens())

    def examples(self, sentences=(), words=()):
        return Examples.of(self.corpus, self.shards(sentences) if sentences else (), words)

    def train(self, sentences=(), words=(), seed=0):
        examples = self.examples(sentences, words)
        return train(examples, self.corpus, self.profiles, self.workers, seed)


@pytest.fixture(scope="session")
def toy(tmp_path_factory, workers):
    return Toy(tmp_path_factory.mktemp("toy"), workers)
