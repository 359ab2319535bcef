"""From a model and some lessons to a taught model. What the lessons do not touch is copied."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import ModelError, warn
from wordstitch.learning.options import LearnOptions, PartOptions
from wordstitch.learning.pipeline import learn_parts, model_workers
from wordstitch.lessons.applied import TAUGHT
from wordstitch.lessons.lessons import LESSONS, Lessons
from wordstitch.lessons.merging import merge_lessons
from wordstitch.lessons.reading import lesson_paths, read_lessons
from wordstitch.lessons.validation import (
    result_table,
    validate_lemmas,
    validate_senses,
    validate_syntax,
)
from wordstitch.parallel.workers import Listener
from wordstitch.readers.sources import list_input_paths
from wordstitch.slots.options import SlotOptions
from wordstitch.slots.slot_model import SLOTS
from wordstitch.store.folder import Folder, open_folder
from wordstitch.store.manifest import is_stored_folder
from wordstitch.store.writing import FolderWriter, write_folder
from wordstitch.text.passage import NO_HEAD


def teach_model(
    lessons: Sequence[Any],
    source: Path,
    output: Path | None,
    listener: Listener | None,
    close: Callable[[], None],
) -> pl.DataFrame:
    """Returns the cross-validated accuracy of what these lessons bear on.

    `close` lets go of the caller's own mapping of the old files, before any is moved.
    """
    target = output or source
    is_in_place = target.resolve() == source.resolve()
    if not is_in_place and is_stored_folder(target):
        raise ModelError(f"{target} exists. Teach it in place, without -o, or choose another name.")
    close()
    with lesson_paths(lessons) as paths, write_folder(target, force=is_in_place) as model:
        # Opened under the lock, so that another writer's lessons cannot be lost.
        items = (lesson if isinstance(lesson, list | tuple) else [lesson] for lesson in lessons)
        model.inputs += [path for item in chain(*items) for path in list_input_paths(item)]
        return _teach(paths, open_folder(source), model, listener)


def _teach(
    paths: Sequence[Path], earlier: Folder, model: FolderWriter, listener: Listener | None
) -> pl.DataFrame:
    corpus = Corpus.of(earlier)
    given, before = read_lessons(paths, corpus), Lessons()
    if LESSONS.name in earlier.parts:
        before = Lessons.from_part(earlier.part(LESSONS))
    lessons = merge_lessons(before, given)
    _warn_of_idle_relations(lessons)
    stale = [LESSONS.name]
    if not lessons.teach_same_syntax(before):
        stale += [TAUGHT.name, SLOTS.name]
    model.facts |= {name: earlier.manifest[name] for name in ("seed", "options", "tokenizer")}
    model.inherit_inputs(earlier)
    for name, part in earlier.parts.items():
        if name not in stale:
            model.copy(name, part)
    lessons.write(model.part(LESSONS))

    # Only these bear on the parts that are learned again; another may name a file that is gone.
    names = [*PartOptions.names(), *SlotOptions.names()]
    chosen = {name: value for name, value in earlier.manifest["options"].items() if name in names}
    options = LearnOptions.from_keywords(chosen)
    kinds = {kind for lesson in given for kind in lesson.rows}
    words = [word for one in given if "senses" in one.rows for word in one.rows["senses"]["word"]]
    with model_workers(model, options.run, listener) as workers:
        # First, so that a sense that cannot be learned does not wait for the parser's pass.
        results = list(validate_senses(model.so_far(), corpus, list(dict.fromkeys(words))))
        if TAUGHT.name in stale:
            again = [TAUGHT.name, *[SLOTS.name] * (SLOTS.name in earlier.parts)]
            learn_parts(model, options, workers, again)
        if "lemmas" in kinds:
            results = validate_lemmas(model.so_far(), corpus) + results
        if kinds & {"sentences", "tags"}:
            results = validate_syntax(model.so_far(), corpus, workers) + results
    if TAUGHT.name in stale and SLOTS.name not in earlier.parts:
        warn(
            "This model has no slots, so no `sketch` and no `fill`. `wordstitch learn MODEL -o "
            "NEW` learns them, and keeps the lessons."
        )
    return result_table(results)


def _warn_of_idle_relations(lessons: Lessons) -> None:
    words = lessons.rows["sentences"]
    labelled = words.drop_nulls("relations")
    if len(labelled) and words["heads"].is_in([0, NO_HEAD]).all():
        lesson, line = labelled["lesson", "line"].row(0)
        warn(
            f"{lessons.files[lesson].name}, line {line}: DEPREL is kept, but teaches nothing until "
            "some words have a HEAD."
        )
