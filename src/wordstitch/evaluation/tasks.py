"""Choosing the task that a gold file poses, and running it."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from wordstitch.errors import InputError, OptionError
from wordstitch.evaluation.analogies import read_questions, score_questions
from wordstitch.evaluation.plausibility import parse_link, read_links, score_links
from wordstitch.evaluation.scores import Score, score_table
from wordstitch.evaluation.senses import parse_use, read_uses, score_uses
from wordstitch.evaluation.similarity import parse_pair, read_pairs, score_pairs
from wordstitch.evaluation.substitution import parse_item, read_items, score_items
from wordstitch.options import require_choice
from wordstitch.parallel.workers import Workers
from wordstitch.readers.files import numbered_lines, uncompressed_name
from wordstitch.slots.slot_model import SlotModel
from wordstitch.vectors.word_vectors import WordVectors
lazy from wordstitch.evaluation.treebank import score_treebank
lazy from wordstitch.grammar.parser import InducedParser
lazy from wordstitch.senses.inventory import SenseInventory
lazy from wordstitch.syntax.taught.parser import TaughtParser

_SAMPLED_LINES = 50  # The first lines of a file, which tell its task.


def evaluate(
    gold: Sequence[Path],
    task: str | None,
    workers: Workers,
    *,
    vectors: WordVectors,
    parsers: Callable[[], tuple[InducedParser | None, TaughtParser | None]],
    lessons: Callable[[], pl.DataFrame | None],
    senses: Callable[[], SenseInventory],
    slots: Callable[[], SlotModel],
) -> pl.DataFrame:
    """The scores on each gold file, as the `task` that is named or that the file poses.

    A model may lack the last four parts, so each is opened only if a task asks for it.
    """
    space, tokenizer = vectors.space, vectors.tokenizer

    def treebank(path: Path, name: str) -> list[Score]:

        induced, taught = parsers()
        return score_treebank(induced, path, name, taught=taught, lessons=lessons())

    tasks: dict[str, Callable[[Path, str], list[Score]]] = {
        "similarity": lambda path, name: [score_pairs(space, tokenizer, read_pairs(path), name)],
        "analogy": lambda path, name: [
            score_questions(space, tokenizer, read_questions(path), name, workers)
        ],
        "plausibility": lambda path, name: score_links(slots(), read_links(path), name),
        "substitution": lambda path, name: score_items(slots(), read_items(path), name),
        "treebank": treebank,
        "senses": lambda path, name: score_uses(senses(), tokenizer, read_uses(path), name),
    }
    if task is not None:
        require_choice("task", task, tasks)
    if not gold:
        raise OptionError(f"--task {task} needs a gold file. Give one, or leave --task out.")
    scores = []
    for path in gold:
        scores += tasks[task or _task_of(path, list(tasks))](path, uncompressed_name(path).stem)
    return score_table(scores)


def _task_of(path: Path, tasks: list[str]) -> str:
    if uncompressed_name(path).suffix.lower() == ".conllu":
        return "treebank"
    sample = islice(numbered_lines(path), _SAMPLED_LINES)
    lines = [line for _, line in sample if line.strip() and line[0] != "#"]
    if 2 * sum(parse_use(line) is not None for line in lines) > len(lines):
        return "senses"
    if 2 * sum(parse_item(line) is not None for line in lines) > len(lines):
        return "substitution"
    if 2 * sum(parse_link(line) is not None for line in lines) >= len(lines) > 0:
        return "plausibility"
    if 2 * sum(parse_pair(line) is not None for line in lines) >= len(lines) > 0:
        return "similarity"
    if 2 * sum(line[0] == ":" or len(line.split()) == 4 for line in lines) > len(lines):
        return "analogy"
    raise InputError(
        f"Cannot tell what {path} tests: it has neither rated pairs nor analogies. "
        f"Give --task: {', '.join(tasks)}."
    )
