"""How well lessons generalise: each part of them is predicted from the rest."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.corpus.subcorpus import Subcorpus
from wordstitch.errors import WordstitchWarning
from wordstitch.lessons.applied import load_training_examples, sense_examples, taught_parser
from wordstitch.lessons.lemmas import Lemmas
from wordstitch.lessons.lessons import LESSONS, read_lesson_table
from wordstitch.numeric.ragged import bounds_of
from wordstitch.parallel.workers import Workers
from wordstitch.senses.inventory import SenseInventory
from wordstitch.senses.taught import Example
from wordstitch.store.folder import Folder
from wordstitch.syntax.taught.examples import Examples
from wordstitch.syntax.taught.parser import TaughtParser
from wordstitch.syntax.taught.training import train
from wordstitch.syntax.taught.validation import cross_validate
from wordstitch.text.tokens import tokenize
from wordstitch.vectors.space import VECTORS, Space

_SENSE_FOLDS, _WORD_FOLDS, _LEMMA_FOLDS = 5, 3, 2
_TAGGED_USES = 20  # Of an example word that is held out.
_FEWEST_LEMMAS = 10  # Fewer are corrections, which say nothing of the other words.


class Result(NamedTuple):
    """`count` items were predicted. `word` is the one whose senses they are, if any."""

    measure: str
    value: float | None
    baseline: float | None
    count_: int
    word: str | None = None


def result_table(results: Iterable[Result]) -> pl.DataFrame:
    kinds = [pl.String, pl.Float64, pl.Float64, pl.Int64, pl.String]
    schema = dict(zip(["measure", "value", "baseline", "count", "word"], kinds, strict=True))
    return pl.DataFrame(list(results), schema, orient="row")


def validate_syntax(folder: Folder, corpus: Corpus, workers: Workers) -> list[Result]:
    if (parser := taught_parser(folder, corpus)) is None:
        return []
    # Predictions are left out of the folds' training too: they echo the held-out sentences.
    examples = load_training_examples(folder, corpus, has_predictions=False)
    seed = folder.manifest["seed"]
    found = cross_validate(examples, corpus, parser.taught.profiles, workers, seed=seed)
    results = [Result(*one) for one in found]
    if parser.taught.tags and not any(one.measure == "upos" for one in results):
        results += _validate_example_words(folder, parser, workers)
    return results


def _validate_example_words(folder: Folder, parser: TaughtParser, workers: Workers) -> list[Result]:
    """Whether most uses of a word get its tag, if only the other words are taught."""
    corpus, pairs = parser.corpus, read_lesson_table(folder.part(LESSONS), "tags")
    pairs = pairs.with_columns(id=corpus.vocabulary.ids(pairs["word"])).filter(pl.col("id") >= 0)
    is_tested = (pl.len().over("tag") > 1) & pl.col("word").is_unique() & ~pl.col("is_predicted")
    fold = pl.when(is_tested).then(pl.int_range(pl.len()).over("tag") % _WORD_FOLDS)
    pairs, answers = pairs.with_columns(fold=fold), []
    for number in pairs["fold"].drop_nulls().unique().sort():
        rest = pairs.filter(pl.col("fold").ne_missing(number))["word", "tag"].rows()
        examples, seed = Examples.of(corpus, words=rest), folder.manifest["seed"]
        taught = train(examples, corpus, parser.taught.profiles, workers, seed=seed)
        held = pairs.filter(fold=number)
        samples = corpus.index.sample(held["id"].to_numpy(), _TAGGED_USES)
        numbers = np.unique(corpus.containing("sentences", np.concatenate(samples)))
        sentences = Subcorpus.of_units(corpus.sentences, numbers)
        tags = TaughtParser(taught, corpus).parse_sentences(sentences).tags
        assert tags is not None
        for tag, uses in zip(held["tag"], samples, strict=True):
            answers.append(
                (tag, taught.tags[np.bincount(tags.ids[sentences.locate(uses)]).argmax()])
            )
    return [_result("tag", answers)] if answers else []


def _result(measure: str, answers: list[tuple[str, str]], word: str | None = None) -> Result:
    """From given and predicted labels. The baseline is the commonest given one."""
    if not answers:
        return Result(measure, None, None, 0, word)
    right = sum(given == found for given, found in answers)
    commonest = max(Counter(given for given, _ in answers).values())
    return Result(measure, right / len(answers), commonest / len(answers), len(answers), word)


def validate_lemmas(folder: Folder, corpus: Corpus) -> list[Result]:
    """Over the listed words of the corpus. The baseline takes each word for its own lemma.

    An edited output of `forms` is neither scored nor trained on: most of its rows are predictions.
    """
    lemmas, rows = Lemmas(folder, corpus), read_lesson_table(folder.part(LESSONS), "lemmas")
    listed = dict(rows.filter(~pl.col("is_predicted"))["word", "lemma"].iter_rows())
    words = pl.Series(list(listed), dtype=pl.String)
    words = words.filter(corpus.vocabulary.ids(words) >= 0)
    if len(words) < _FEWEST_LEMMAS:
        return []
    right, words = 0, words.gather(np.random.default_rng(0).permutation(len(words)))
    for fold in range(_LEMMA_FOLDS):
        asked = words.gather_every(_LEMMA_FOLDS, fold)
        hidden = set(asked)
        forms = lemmas.induced_with({w: one for w, one in listed.items() if w not in hidden})
        found = zip(asked, forms.lemmas_of(asked), strict=True)
        right += sum(listed[word] == lemma for word, lemma in found)
    unchanged = sum(listed[word] == word for word in words)
    return [Result("lemma", right / len(words), unchanged / len(words), len(words))]


def validate_senses(folder: Folder, corpus: Corpus, words: Sequence[str]) -> Iterator[Result]:
    """Raises if a word's examples cannot be learned from.

    A quotation is tested if its sense has another example. Cue words are never tested.
    """
    if not words:
        return
    taught = sense_examples(folder)
    inventory = SenseInventory(corpus, Space.from_part(folder.part(VECTORS)), None)
    for word in sorted(taught.keys() - set(words)):  # A new version may have taken rows back.
        if corpus.vocabulary.find(word) is not None:
            with warnings.catch_warnings(action="ignore", category=WordstitchWarning):
                inventory.classifier(word, taught[word])
    for word in words:
        inventory.classifier(word, taught[word])
        with warnings.catch_warnings(action="ignore", category=WordstitchWarning):
            answers = list(_held_out_senses(word, taught[word], inventory, corpus))
        yield _result("sense", answers, word)


def _held_out_senses(
    word: str, examples: list[Example], inventory: SenseInventory, corpus: Corpus
) -> Iterator[tuple[str, str]]:
    """The given and the predicted sense of each quotation."""
    texts = tokenize([one.text for one in examples], corpus.tokenizer).words_by_document()
    sizes, seen, folds = Counter(one.sense for one in examples), Counter[str](), []
    for example, text in zip(examples, texts, strict=True):
        is_tested = word in text and sizes[example.sense] > 1
        folds.append(seen[example.sense] % _SENSE_FOLDS if is_tested else -1)
        seen[example.sense] += is_tested
    for fold in range(max(folds) + 1):
        rest = [one for one, own in zip(examples, folds, strict=True) if own != fold]
        senses = inventory.classifier(word, rest)
        for example, text, own in zip(examples, texts, folds, strict=True):
            if own == fold:
                tokens, at = corpus.vocabulary.ids(pl.Series(text)), np.array([text.index(word)])
                [found] = senses.assign(tokens, bounds_of([len(tokens)]), at, force=True)
                yield example.sense, senses.names[found]
