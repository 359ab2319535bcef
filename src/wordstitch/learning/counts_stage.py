"""Learning vectors from counted n-grams or dependency pairs. Such a model has no corpus."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from wordstitch.corpus.vocabulary import frequent_types, numbered_with_oov
from wordstitch.counts.ngram_files import read_ngrams
from wordstitch.counts.ngrams import NgramNeighbours, Ngrams, word_place
from wordstitch.errors import InputError, OptionError, warn
from wordstitch.learning.options import LearnOptions
from wordstitch.learning.stages import store_space
from wordstitch.options import flag
from wordstitch.parallel.workers import Workers
from wordstitch.readers.folders import named_files
from wordstitch.readers.report import Report, describe
from wordstitch.readers.sources import is_path
from wordstitch.readers.word_lists import build_tokenizer
from wordstitch.store.writing import FolderWriter
from wordstitch.vectors.methods.eigenwords import from_neighbours
from wordstitch.vectors.methods.training import MOST_CONTEXTS, completed, require_words
from wordstitch.vectors.options import COUNT_METHODS, VectorOptions
from wordstitch.vectors.space import VECTORS

_APPLICABLE = {"input_format", "encoding", "pretokenized", "keep_case", "spelling_map", "numbers"}
_MOST_PAIR_CONTEXTS = 200_000


def learn_from_counts(
    items: Iterable[Any], model: FolderWriter, options: LearnOptions, workers: Workers
) -> None:
    _check(options)
    are_pairs = options.input.input_format == "pairs"
    tokenizer = build_tokenizer(replace(options.tokens, pretokenized=True))
    model.facts["tokenizer"] = tokenizer.record()
    paths, encoding = _files(list(items), options), options.input.encoding
    ngrams = read_ngrams(paths, encoding, tokenizer, 2 if are_pairs else None, workers)
    size, total = len(ngrams.ids), int(ngrams.counts.sum())
    settings = _fitted(options.vectors, size, are_pairs).resolved(total)
    neighbours = _neighbours(ngrams, settings, are_pairs)
    space = completed(from_neighbours(neighbours, settings, options.parts.seed, workers))
    source = f"{len(ngrams.counts):,} counted {'pairs' if are_pairs else f'{size}-grams'}"
    origin = f", from {source}: this model has no text and no quotations"
    store_space(space, settings, total, model.part(VECTORS), origin, gram_size=size)


def _check(options: LearnOptions) -> None:
    given = [*options.input.changed(), *options.choice.changed(), *options.tokens.changed()]
    if needless := [name for name in given if name not in _APPLICABLE]:
        raise OptionError(f"{flag(needless[0])} is for running text, not counts. Leave it out.")
    if options.parts.parts is not None and options.parts.wanted() != [VECTORS.name]:
        raise OptionError("Only vectors can be learned from counts. Leave out --parts.")
    if options.vectors.method not in ("blend", *COUNT_METHODS):
        raise OptionError(
            f"--method {options.vectors.method} needs running text. "
            f"For counts use {', '.join(COUNT_METHODS)}."
        )
    if options.vectors.given().get("method") == "blend":
        warn("--method blend needs running text, so these counts are learned with cca.")


def _files(items: list[Any], options: LearnOptions) -> list[Path]:
    if not all(map(is_path, items)):
        raise InputError("Counts are read from files. Give their paths, each as a pathlib.Path.")
    report = Report()
    files = named_files([Path(item).expanduser() for item in items], options.input, report)
    for row in report.skipped.rows():
        warn(f"Skipped {describe(row)}.")
    return [file.path for file in files]


def _fitted(options: VectorOptions, size: int, are_pairs: bool) -> VectorOptions:
    """With the method, side and window that n-grams of this size allow."""
    method = "cca" if options.method == "blend" else options.method
    context = options.context or ("right" if are_pairs else "both")
    if are_pairs and (context != "right" or options.context_dictionary):
        raise OptionError(
            "A pair is a word and then its context. Leave out --context and --context-dictionary."
        )
    if size == 2 and method.startswith("two-step"):
        raise OptionError(f"--method {method} needs 3-grams or longer. Use cca or pca.")
    if size == 2 and context == "both" and options.context_dictionary:
        raise OptionError("On bigrams, --context-dictionary needs --context left or right.")
    widest = max((size - 1) // 2, 1) if context == "both" else size - 1
    if (options.window or widest) > widest:
        raise OptionError(f"These {size}-grams allow --window {widest} at most. Leave it out.")
    fitted = replace(options, method=method, context=context, window=options.window or widest)
    fitted.check_method()
    return fitted


def _neighbours(ngrams: Ngrams, options: VectorOptions, are_pairs: bool) -> NgramNeighbours:
    size, offsets, min_count = len(ngrams.ids), options.offsets(), cast(int, options.min_count)
    # As near the middle as the window allows: there, padded n-grams hold every token once.
    centre = min((size - 1) // 2, size - 1 - max(*offsets, 0))
    if options.context == "left":
        centre = max(centre, -offsets[0])
    words, word_ids = ngrams.vocabulary([word_place(centre, offset) for offset in offsets])
    contexts, context_ids = ngrams.vocabulary([1] if are_pairs else range(size))
    most = options.context_vocab_size or (
        _MOST_PAIR_CONTEXTS
        if are_pairs
        else min(options.vocab_size or MOST_CONTEXTS, MOST_CONTEXTS)
    )
    rows = require_words(words, frequent_types(words, min_count, options.vocab_size), min_count)
    columns = frequent_types(contexts, min_count, most)
    return NgramNeighbours(
        ngrams,
        centre,
        words.subset(rows),
        contexts.subset(columns),
        offsets,
        np.append(numbered_with_oov(words, rows)[word_ids], np.int32(-1)),
        np.append(numbered_with_oov(contexts, columns)[context_ids], np.int32(-1)),
    )
