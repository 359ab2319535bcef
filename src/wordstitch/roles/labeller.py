"""`Labeller`, `train`, `load` and `evaluate`: the public face, which only delegates.

Modules that need scipy are imported lazily, to keep `--help` quick.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from wordstitch.errors import InputError
from wordstitch.keywords import LabelKeywords, RoleKeywords
from wordstitch.options import require_count, require_range
from wordstitch.parallel.workers import Listener, start_workers
from wordstitch.readers.formats import InputOptions
from wordstitch.roles.options import ROLES, RoleOptions, TextOptions
from wordstitch.roles.sentences import Sentence
from wordstitch.store.folder import open_folder
lazy from wordstitch.readers.sources import list_input_paths
lazy from wordstitch.roles.batch import Batch
lazy from wordstitch.roles.reading import labelled_sentences, sentences_to_label
lazy from wordstitch.roles.scoring import fold_splits, scored_splits
lazy from wordstitch.roles.sources import WordSource, path_of
lazy from wordstitch.roles.trained import Trained
lazy from wordstitch.store.permissions import create_scratch_directory
lazy from wordstitch.store.writing import copy_folder, write_folder

PathLike = str | os.PathLike[str]

_KIND = "labeller"
_BATCH_SENTENCES = 2000
_TABLE = {
    "sentence": int, "predicate": str, "role": str, "word": str, "confidence": float, "text": str,
}  # fmt: skip


class Labeller:
    """Finds who did what to whom. Get one from `train` or `load`."""

    def __init__(self, path: PathLike) -> None:

        self._folder = open_folder(Path(path).expanduser(), _KIND)
        self._folder.verify()  # Labelling reads nearly all of it anyway.
        self._trained = Trained.read(self._folder)
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def __repr__(self) -> str:
        return f"<wordstitch.roles.Labeller at {self.path}: {self.info()['summary']}>"

    @property
    def path(self) -> Path:
        """The labeller's folder: a temporary one if `train` was given no output."""
        return self._folder.path

    def info(self) -> dict[str, Any]:
        """`scheme, roles, sentences, summary, held_out_f1`, and the `options` as resolved.

        `held_out_f1` was cross-validated during training, with the predicates given. It is None
        where the labeller has no such estimate.
        """
        facts = self._folder.part(ROLES).facts
        head = {"scheme": facts["options"]["scheme"], "roles": list(self._trained.scheme.roles)}
        head["held_out_f1"] = self._trained.held_out_f1
        return head | {name: facts[name] for name in ("sentences", "summary", "options")}

    def label(
        self, inputs: Any, *, given_predicates: bool = False, **options: Unpack[LabelKeywords]
    ) -> list[dict[str, Any]]:
        """A dict for each sentence, in the training format, with a `confidence` for each role.

        Args:
            inputs: A path, or an iterable of texts, token lists or dicts with `tokens` or `text`.
            given_predicates: Keep the predicates of the input's `frames` and find only roles.
            options: The input flags of `wordstitch roles label`, such as `pretokenized=True`.
        """
        return list(self.stream(inputs, given_predicates=given_predicates, **options))

    def stream(
        self, inputs: Any, *, given_predicates: bool = False, **options: Unpack[LabelKeywords]
    ) -> Iterator[dict[str, Any]]:
        """As `label`, a sentence at a time, for input too large to hold."""
        sentences = self._sentences(inputs, given_predicates, options)
        while chunk := list(islice(sentences, _BATCH_SENTENCES)):
            with start_workers(1):
                labelled = self._trained.label(
                    Batch.of(chunk, self._trained.source), given_predicates
                )
            for sentence, frames in zip(chunk, labelled, strict=True):
                row = {"tokens": sentence.tokens, "frames": [frame.record() for frame in frames]}
                yield row if sentence.id is None else {"id": sentence.id} | row

    def readout(self, sentence: Any, *, given_predicates: bool = False) -> pl.DataFrame:
        """`step, heard, predicate, word, role, score`: the guesses after each word.

        `sentence` is a text, a list of tokens or a dict. Of several sentences, the first is read.
        """
        row = {"text": sentence} if isinstance(sentence, str) else sentence
        first = next(self._sentences([row], given_predicates, {}), None)
        if first is None:
            raise InputError("There is no sentence to read. Give some words.")
        with start_workers(1):
            return self._trained.readout(first, given_predicates)

    def save(self, output: PathLike, *, force: bool = False) -> None:
        """Write a copy of the labeller."""
        copy_folder(self._folder, Path(output).expanduser(), force=force)

    def _sentences(
        self, inputs: Any, given: bool, options: Mapping[str, Any]
    ) -> Iterator[Sentence]:

        text = TextOptions.from_keywords(options)
        tokenizer = self._trained.source.tokenizer
        tokenizer = tokenizer.splitting_at_spaces() if text.pretokenized else tokenizer
        return sentences_to_label(inputs, InputOptions.picked_from(text.values()), tokenizer, given)


def train(
    data: Any,
    output: PathLike | None = None,
    *,
    vectors: Any = None,
    force: bool = False,
    progress: Listener | None = None,
    **options: Unpack[RoleKeywords],
) -> Labeller:
    """Train a labeller.

    Args:
        data: A JSON Lines file, or an iterable of dicts, each with `tokens` and `frames`.
        output: The folder to write. Without it the labeller lives in a temporary one until saved.
        vectors: A `Model`, its path, or a word2vec file. Without it the input is localist.
            If the model was taught trees, the word scheme also uses its parser.
        force: Replace a labeller that is already at `output`.
        progress: Called with a `Progress` as training advances.
        options: The flags of `wordstitch roles train`, such as `scheme="construction"`.
    """
    settings = RoleOptions.from_keywords(options)

    sentences = labelled_sentences(data, settings.encoding)
    source = WordSource.open(vectors, settings.contextual)
    scratch = None
    if output is None:
        scratch = create_scratch_directory()
        output = Path(scratch.name, _KIND)
    with (
        write_folder(Path(output).expanduser(), _KIND, force=force) as folder,
        start_workers(settings.threads, progress) as workers,
    ):
        folder.inputs += [*list_input_paths(data), *settings.list_paths()]
        folder.inputs += [] if vectors is None else [path_of(vectors, "--vectors")]
        batch = Batch.of(sentences, source)
        trained = Trained.on(batch, source, settings, workers)
        trained.warn_if_few(batch)
        trained.write(folder, settings, len(sentences))
    labeller = Labeller(output)
    labeller._scratch = scratch
    return labeller


def load(path: PathLike) -> Labeller:
    """Open a labeller. It needs nothing of the model that its vectors came from."""
    return Labeller(path)


def evaluate(
    data: Any,
    *,
    vectors: Any = None,
    folds: int = 10,
    test: Any = None,
    progress: Listener | None = None,
    **options: Unpack[RoleKeywords],
) -> pl.DataFrame:
    """Cross-validate on `data`, or train on it and score on `test`. Arguments are as for `train`.

    Returns `predicates, sentences, precision, recall, f1, predicate_f1, meaning_error,
    sentence_error`: a row with the predicates `given`, and one with them `found`.
    """
    settings = RoleOptions.from_keywords(options)
    require_count("folds", folds)
    require_range("folds", folds, 2)

    sets = [labelled_sentences(one, settings.encoding) for one in (data, test) if one is not None]
    source = WordSource.open(vectors, settings.contextual)
    with start_workers(settings.threads, progress) as workers:
        first, *rest = (Batch.of(sentences, source) for sentences in sets)
        splits = [(first, rest[0])] if rest else fold_splits(first, folds, settings.seed)
        return scored_splits(splits, source, settings, workers)


def table(labelled: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    """What `label` returned, as rows `sentence, predicate, role, word, confidence, text`.

    A sentence with no predicate, and a predicate with no role, each get a row of nulls.
    """
    rows: list[tuple[Any, ...]] = []
    for number, sentence in enumerate(labelled, 1):
        tokens = sentence["tokens"]
        found: list[tuple[Any, ...]] = []
        for frame in sentence["frames"]:
            predicate = tokens[frame["predicate"]]
            found += [
                (predicate, role, tokens[head], confidence)
                for role, heads in frame["roles"].items()
                for head, confidence in zip(heads, frame["confidence"][role], strict=True)
            ] or [(predicate, None, None, None)]
        rows += [(number, *row, " ".join(tokens)) for row in found or [(None,) * 4]]
    return pl.DataFrame(rows, _TABLE, orient="row")
