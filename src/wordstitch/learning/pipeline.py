"""From input to a model folder."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any

from wordstitch.corpus.build.encoding import RunReport
from wordstitch.corpus.corpus import CORPUS, Corpus
from wordstitch.errors import warn
from wordstitch.learning.budget import (
    check_budget,
    has_room_to_compile_ahead,
    threads_for_learning,
    threads_for_reading,
)
from wordstitch.learning.corpus_stage import extend_corpus, store_corpus
from wordstitch.learning.counts_stage import learn_from_counts
from wordstitch.learning.options import LearnOptions
from wordstitch.learning.stages import STAGES
from wordstitch.lessons.applied import TAUGHT
from wordstitch.lessons.exporting import rescue_lessons
from wordstitch.lessons.lessons import LESSONS
from wordstitch.parallel.ahead import compiling_ahead
from wordstitch.parallel.memory import Memory
from wordstitch.parallel.options import RunOptions
from wordstitch.parallel.workers import Listener, Workers, start_workers
from wordstitch.readers.formats import COUNTED_FORMATS
from wordstitch.readers.sources import (
    check_inherited_encoding,
    check_omitted_columns,
    input_items,
    is_path,
    list_input_paths,
)
from wordstitch.store.folder import Folder, open_folder
from wordstitch.store.input_files import iter_input_files
from wordstitch.store.manifest import is_stored_folder
from wordstitch.store.writing import FolderWriter, write_folder
from wordstitch.version import VERSION


def learn_model(
    inputs: Any, target: Path, options: LearnOptions, force: bool, listener: Listener | None
) -> RunReport:
    report = RunReport()
    with (
        write_folder(target, force=force, job=job_key(inputs, options)) as model,
        model_workers(model, options.run, listener) as workers,
    ):
        model.inputs += options.list_paths()
        if finished := list(model.so_far().parts):
            model.inputs += list_input_paths(inputs)
            warn(f"Resuming an interrupted run, which had finished: {', '.join(finished)}.")
        else:
            model.facts |= {"seed": options.parts.seed, "options": options.learning_choices()}
            items = _record_inputs(input_items(inputs), model)
            if options.input.input_format in COUNTED_FORMATS:
                learn_from_counts(items, model, options, workers)
                rescue_lessons(target, model.so_far())
                return report
            options.vectors.check_method()
            head = list(islice(items, 1))
            report = store_corpus(chain(head, items), model, options, workers)
            if head and is_path(head[0]) and is_stored_folder(Path(head[0])):
                _inherit_from_model(open_folder(Path(head[0])), model)
        learn_parts(model, options, workers)
        rescue_lessons(target, model.so_far())
    return report


def add_to_model(
    inputs: Any,
    target: Path,
    given: dict[str, Any],
    listener: Listener | None,
    close: Callable[[], None],
) -> RunReport:
    """Read the new input after the model's own corpus, then learn every part again.

    `close` lets go of the caller's own mapping of the old files, before any is moved.
    """
    LearnOptions.for_adding(open_folder(target), given)  # Mistakes show before anything is written.
    close()  # An earlier writer may have left files to move.
    with write_folder(target, force=True) as model:
        # Opened again under the lock, so that another writer's text cannot be lost.
        report = _add(inputs, open_folder(target), model, given, listener)
        close()
    return report


def _add(
    inputs: Any,
    earlier: Folder,
    model: FolderWriter,
    given: dict[str, Any],
    listener: Listener | None,
) -> RunReport:
    options, items = (
        LearnOptions.for_adding(earlier, given),
        _record_inputs(input_items(inputs), model),
    )
    model.inputs += options.list_paths()
    if "encoding" not in given:
        items = check_inherited_encoding(items, options.input)
    if "columns" not in given and (columns := earlier.part(CORPUS).facts["options"].get("columns")):
        file_names = earlier.part(CORPUS).table("sources")["file"]
        items = check_omitted_columns(items, options.input, columns, file_names)
    model.facts |= {name: earlier.manifest[name] for name in ("seed", "options")}
    with model_workers(model, options.run, listener) as workers:
        report = extend_corpus(earlier, items, model, options.input, workers)
        _inherit_from_model(earlier, model)
        learn_parts(model, options, workers)
    return report


def _record_inputs(items: Iterator[Any], model: FolderWriter) -> Iterator[Any]:
    """Yield `items`, and add the paths among them to the inputs of `model`."""
    for item in items:
        if is_path(item):
            model.inputs.append(Path(item))
        yield item


def _inherit_from_model(earlier: Folder, model: FolderWriter) -> None:
    model.inherit_inputs(earlier)
    if LESSONS.name in earlier.parts:
        model.copy(LESSONS.name, earlier.part(LESSONS))


@contextmanager
def model_workers(
    model: FolderWriter, run: RunOptions, listener: Listener | None
) -> Iterator[Workers]:
    memory = Memory(run.budget(), model.path)
    threads = run.threads or threads_for_reading(memory.budget)
    with start_workers(threads, listener, memory, run.scheduler) as workers:
        check_budget(workers)
        with compiling_ahead() if has_room_to_compile_ahead(workers) else nullcontext():
            yield workers


def learn_parts(
    model: FolderWriter, options: LearnOptions, workers: Workers, only: Sequence[str] = ()
) -> None:
    """Run the stages that the options want, or `only` these, unless their parts are there."""
    corpus = Corpus.of(model.so_far())
    wanted = only or ("vectors", TAUGHT.name, *options.parts.wanted())
    threads = options.run.threads or threads_for_learning(corpus, options, workers.memory.budget)
    with workers.resized(threads) as fitting:
        for name, stage in STAGES.items():
            if name in wanted and name not in model.so_far().parts:
                model.checkpoint()
                stage(corpus, model, options, fitting)


def job_key(inputs: Any, options: LearnOptions) -> str | None:
    """A digest of the options and each input file's size and time; None unless all are files."""
    items = [Path(inputs)] if isinstance(inputs, str) or is_path(inputs) else inputs
    if not isinstance(items, list | tuple) or not all(map(is_path, items)):
        return None
    groups = [group for group in vars(options).values() if group is not options.run]
    digest = hashlib.sha256(repr((VERSION, groups)).encode())
    for path in (Path(item).expanduser() for item in [*items, *options.list_paths()]):
        if not (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113
            return None
        for file in iter_input_files(path):
            status = file.stat()
            digest.update(ascii((file.absolute(), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()
