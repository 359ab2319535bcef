"""The taught tagger and parser beside UDPipe: accuracy, picking and example words; or --speed."""

import lzma
import random
import warnings
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, fastest, print_table, work_folder
from peers import import_peer

import wordstitch
from wordstitch.corpus.corpus import Corpus
from wordstitch.evaluation.treebank import score_treebank
from wordstitch.parallel.workers import start_workers
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.store.folder import open_folder
from wordstitch.syntax.taught.annotating import annotate_corpus
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.parser import TaughtParser
from wordstitch.syntax.taught.picking import pick_sentences
from wordstitch.syntax.taught.profiles import learn_profiles
from wordstitch.syntax.taught.records import Profiles
from wordstitch.syntax.taught.training import train
from wordstitch.syntax.taught.validation import cross_validate
from wordstitch.vectors.word_vectors import WordVectors

TREEBANKS = ["en_ewt", "de_gsd", "fi_tdt", "tr_boun"]
SIZES, USUAL_SIZE, TINY_SIZE = [25, 100, 500], 100, 4
ROUNDS, RANDOM_DRAWS, WORDS_PER_TAG = 4, 5, 3


def blocks(path):
    """The sentences of a treebank's file, each as CoNLL-U text."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return [block.strip("\n") + "\n\n" for block in file.read().split("\n\n") if block.strip()]


class Treebank:
    """Lessons come from the dev file, in a fixed random order. The corpus is the files' words."""

    def __init__(self, data, name, work, workers, sees_test=True):
        self.name, self.work, self.workers = name, work, workers
        self.test = data / "ud" / f"{name}-test.conllu.xz"
        files = sorted((data / "ud").glob(f"{name}-*.conllu.xz"))
        self.files = [path for path in files if sees_test or path != self.test]
        self.dev = blocks(data / "ud" / f"{name}-dev.conllu.xz")
        random.Random(0).shuffle(self.dev)
        self._model = wordstitch.learn(self.files, parts="vectors", threads=1)
        folder = open_folder(self._model.path)
        self.corpus, self.space = Corpus.of(folder), WordVectors.of(folder).space

    @cached_property
    def profiles(self):
        return learn_profiles(self.corpus, self.space, self.workers)

    def lesson(self, sentences):
        path = self.work / "lesson.conllu"
        path.write_text("".join(sentences), encoding="utf-8")
        reading = Reading(iter([path]), InputOptions(), self.corpus.tokenizer)
        return Examples.of(self.corpus, list(reading.tokens()))

    def taught(self, examples, profiles=None):
        return train(examples, self.corpus, profiles or self.profiles, self.workers)

    def scores(self, examples, profiles=None):
        """UPOS, UAS and LAS on the test file, as far as they were taught."""
        parser = TaughtParser(self.taught(examples, profiles), self.corpus)
        return [row.value for row in score_treebank(None, self.test, self.name, parser)]


def get_udpipe_path(bank, size):
    return bank.work / f"{bank.name}-{size}.udpipe"


def score_udpipe(bank, size):
    """Return UPOS, UAS and LAS on the test file. A model in the work directory is reused."""
    udpipe, path = import_peer("udpipe", "udpipe_tasks"), get_udpipe_path(bank, size)
    if not path.exists():
        udpipe.train_model("".join(bank.dev[:size]), path)
    _, gold_rows, predicted_rows = udpipe.annotate_text("".join(blocks(bank.test)), path)
    tag, head, relation = (np.array(predicted_rows) == np.array(gold_rows)).T
    return [tag.mean(), head.mean(), (head & relation).mean()]


def with_mean(found):
    """A cell for each treebank's scores, and one for their mean."""
    return [" / ".join(f"{v:.3f}" for v in own) for own in [*found, np.mean(found, axis=0)]]


def curve_rows(banks, blind_banks, sizes, has_peer):
    def ours(bank, size):
        return bank.scores(bank.lesson(bank.dev[:size]))

    def without_corpus(bank, size):
        nothing = Profiles(*(part[:0] for part in bank.profiles))
        return bank.scores(bank.lesson(bank.dev[:size]), nothing)

    systems = [
        ("wordstitch", ours, banks),
        ("without the test file's words", ours, blind_banks),
        ("without the corpus", without_corpus, banks),
        *[("UDPipe", score_udpipe, banks)] * has_peer,
    ]
    for size in sizes:
        for name, score, own in systems:
            yield size, name, *with_mean([score(bank, size) for bank in own])


def validation_rows(banks, size):
    reports = [
        cross_validate(bank.lesson(bank.dev[:size]), bank.corpus, bank.profiles, bank.workers)
        for bank in banks
    ]
    yield "cross-validated", *with_mean([[row.value for row in own] for own in reports])
    yield "its baseline", *with_mean([[row.baseline for row in own] for own in reports])


def picked_and_random(bank, size):
    """Sentences, tokens and scores of picked dev sentences, and the mean of random draws."""
    corpus, dev = bank.corpus, bank.lesson(bank.dev)
    spans = list(pairwise(dev.batch.bounds))
    types, lengths = dev.batch.types[dev.batch.ids].tolist(), np.diff(dev.batch.bounds)
    in_dev = {tuple(types[start:stop]): at for at, (start, stop) in enumerate(spans)}
    texts = (tuple(corpus.tokens[a:b].tolist()) for a, b in pairwise(corpus.sentences))
    places = np.array([in_dev.get(text, -1) for text in texts])
    pick = partial(pick_sentences, corpus, bank.profiles, size // ROUNDS, bank.workers)
    chosen = np.zeros(0, int)
    for _ in range(ROUNDS):
        lesson = dev.select(chosen)
        taught = bank.taught(lesson) if len(chosen) else None
        new = pick(taught=taught, examples=lesson, among=np.flatnonzero(places >= 0))
        chosen = np.append(chosen, places[new])
    lessons = [chosen]
    for seed in range(RANDOM_DRAWS):
        order = np.random.default_rng(seed).permutation(len(lengths))
        lessons.append(order[: np.searchsorted(lengths[order].cumsum(), lengths[chosen].sum()) + 1])
    return [[len(own), lengths[own].sum(), *bank.scores(dev.select(own))] for own in lessons]


def picking_rows(banks, size):
    found = np.array([picked_and_random(bank, size) for bank in banks])
    picked, drawn = found[:, 0], found[:, 1:]
    yield "picked", *with_mean(picked[:, 2:])
    yield "random, mean", *with_mean(drawn.mean(axis=1)[:, 2:])
    yield "random, best", *with_mean(drawn.max(axis=1)[:, 2:])
    for name, own in (("tokens picked", picked[:, 1]), ("random sentences", drawn[..., 0].mean(1))):
        yield name, *(round(value) for value in [*own, own.mean()])


def example_words(bank):
    """For each tag the commonest words that mostly have it, outside the test file."""
    known = bank.lesson(text for path in bank.files if path != bank.test for text in blocks(path))
    tags = pl.Series(known.tag_names).gather(known.tags)
    uses = pl.DataFrame({"word": known.batch.words.gather(known.batch.ids), "tag": tags})
    counts = uses.group_by("word", "tag").len().sort("len", "word", "tag", descending=True)
    usual = counts.unique("word", keep="first", maintain_order=True)
    return usual.group_by("tag").head(WORDS_PER_TAG).select("word", "tag").rows()


def speed_row(bank, size, has_peer):
    lesson, given = bank.lesson(bank.dev[:size]), (bank.corpus, bank.profiles, bank.workers)
    profiling, _ = fastest(lambda: learn_profiles(bank.corpus, bank.space, bank.workers), 2)
    training, taught = fastest(lambda: bank.taught(lesson), 2)
    validating, _ = fastest(lambda: cross_validate(lesson, *given), 1)
    annotating, _ = fastest(lambda: annotate_corpus(taught, bank.corpus, bank.workers), 2)
    n_tokens, teaching = len(bank.corpus.tokens), profiling + training + validating
    row = [bank.name, profiling, training, validating, round(n_tokens / annotating)]
    if not has_peer:
        return row
    udpipe, model_path = import_peer("udpipe", "udpipe_tasks"), get_udpipe_path(bank, size)
    peer_training = udpipe.train_model("".join(bank.dev[:size]), model_path)
    conllu = "".join(text for path in bank.files for text in blocks(path))
    peer_annotating, _, _ = udpipe.annotate_text(conllu, model_path)
    ratios = teaching / peer_training, peer_annotating / annotating
    return [*row, peer_training, round(n_tokens / peer_annotating), *ratios]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--speed", action="store_true", help="time both systems on one thread")
    parser.add_argument("--tiny", action="store_true", help="a few sentences, and no UDPipe")
    parser.add_argument("--work", type=Path, help="a folder in which to keep UDPipe's models")
    given = parser.parse_args()
    warnings.simplefilter("ignore", wordstitch.WordstitchWarning)
    names, has_peer = TREEBANKS[: 1 if given.tiny else None], not given.tiny
    sizes, size = ([TINY_SIZE], TINY_SIZE) if given.tiny else (SIZES, USUAL_SIZE)
    with work_folder(given.work) as work, start_workers(1) as workers:
        banks = [Treebank(given.data, name, work, workers) for name in names]
        if given.speed:
            ours = ["profiles, s", "training, s", "cross-validation, s", "tokens/s"]
            peer = ["UDPipe, s", "UDPipe, tokens/s", "share of its time", "times its speed"]
            rows = (speed_row(bank, size, has_peer) for bank in banks)
            print_table(["treebank", *ours, *peer * has_peer], rows)
            return
        blind = [Treebank(given.data, name, work, workers, sees_test=False) for name in names]
        columns = [*names, "mean"]
        print_table(["sentences", "system", *columns], curve_rows(banks, blind, sizes, has_peer))
        print_table(["", *columns], validation_rows(banks, size))
        print_table(["lesson", *columns], picking_rows(banks, size))
        found = [bank.scores(Examples.of(bank.corpus, words=example_words(bank))) for bank in banks]
        print_table(["words a tag", *columns], [[WORDS_PER_TAG, *with_mean(found)]])


if __name__ == "__main__":
    main()
