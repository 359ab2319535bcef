"""The `swell` command: SWELL's arguments and output files, over `learn`, `export` and `embed`."""

from pathlib import Path
from typing import Any

from wordstitch.cli.output import tell
from wordstitch.cli.parameters import Force, Quiet
from wordstitch.cli.progress import progress_bar
from wordstitch.cli.swell_arguments import SwellArguments
from wordstitch.errors import ModelError, warn
from wordstitch.learning.summary import report_text
from wordstitch.model import Model, learn, load, new_text, word_vectors
from wordstitch.parallel.workers import start_workers
lazy from wordstitch.cli.swell_files import Layout, ToolkitLayout
lazy from wordstitch.readers.reading import Reading
lazy from wordstitch.store.output_policy import guard_outputs
lazy from wordstitch.text.options import TokenOptions
lazy from wordstitch.text.tokenizer import Tokenizer
lazy from wordstitch.vectors.formats.swell import write_embeddings
lazy from wordstitch.vectors.formats.word2vec import read_word2vec


def swell(
    *arguments: str, swell_layout: bool = False, force: Force = False, quiet: Quiet = False
) -> None:
    """Run with the SWELL toolkit's own arguments, and write its files.

    ```
    wordstitch swell unlab-train unlab-train-file:corpus.txt algorithm:LSA:TermDoc hidden-state:20
    ```

    Args:
        arguments: `unlab-train` learns a dictionary from `unlab-train-file:PATH`, and `train`
            embeds `train-file:PATH`. Both need `algorithm:NAME:VARIANT`.
        swell_layout: Name, shape and scale each file as SWELL does for that algorithm.
    """
    job = SwellArguments.parse(arguments)
    with guard_outputs(job.named_outputs, job.input_paths, force):
        written = _first_stage(job, swell_layout, quiet) if "unlab-train" in job.given else []
        if dictionary := job.ready_dictionary:
            written += _look_up(job, dictionary, quiet)
        elif job.embeds:
            written += _second_stage(job, swell_layout, quiet)
    if not quiet:
        tell("\n".join(f"Saved {path}" for path in written))


def _layout(job: SwellArguments, model: Model, swell_layout: bool) -> Layout:

    return (ToolkitLayout if swell_layout else Layout)(job, word_vectors(model))


def _first_stage(job: SwellArguments, swell_layout: bool, quiet: bool) -> list[Path]:
    source = job.given["unlab-train-file"]
    with progress_bar(quiet) as progress:
        model = learn(source, job.folder, force=True, progress=progress, **job.learn_options())
    info = model.info()
    if job.gram_size not in (None, found := info["vectors"].get("gram_size")):
        warn(f"{source} holds {found}-grams, and was read so, despite num-grams:{job.gram_size}.")
    if not quiet:
        tell(report_text(info))
    return [job.folder, *_layout(job, model, swell_layout).write_dictionaries()]


def _second_stage(job: SwellArguments, swell_layout: bool, quiet: bool) -> list[Path]:

    embedder = job.embedder()
    if not embedder.folder.exists():
        raise ModelError(
            f"There is no dictionary at {embedder.folder}. Run unlab-train first, with the same "
            "algorithm and output-dir-prefix."
        )
    oblivious, specific = _token_files(job)
    model = load(embedder.folder)
    layout = _layout(embedder, model, swell_layout)
    has_states = not embedder.is_counted and embedder.algorithm != "LSA"
    states = (specific, layout.states()) if has_states else None
    with (
        guard_outputs([], [model.path]),
        progress_bar(quiet) as progress,
        start_workers(listener=progress) as workers,
    ):
        shards = new_text(model, job.given["train-file"], _reading(job)).tokens(workers)
        write_embeddings(word_vectors(model).space, shards, layout.scales_tokens, oblivious, states)
    return [oblivious, specific] if has_states else [oblivious]


def _look_up(job: SwellArguments, dictionary: Path, quiet: bool) -> list[Path]:
    """`induce-embeds` with a text file of vectors, whose rows are copied as they stand."""
    space, oblivious = read_word2vec(dictionary), _token_files(job)[0]
    tokenizer = Tokenizer(TokenOptions(**job.token_options()))
    reading = Reading.like_model(job.given["train-file"], _reading(job), tokenizer, {})
    with progress_bar(quiet) as progress, start_workers(listener=progress) as workers:
        write_embeddings(space, reading.tokens(workers), False, oblivious)
    return [oblivious]


def _token_files(job: SwellArguments) -> tuple[Path, Path]:

    oblivious = job.output(f"contextObliviousEmbed.{job.algorithm}", "context-obl-embed-name")
    specific = job.output(f"contextSpecificEmbed.{job.algorithm}", "context-specific-embed-name")
    return oblivious, specific


def _reading(job: SwellArguments) -> dict[str, Any]:
    return {"input_format": "text", "doc_separator": job.separator}
