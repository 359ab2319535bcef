"""The sentences most worth correcting, with a model's guesses, as rows and as a file to edit."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from wordstitch.arrays import Ints
from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import OptionError, counted, warn
from wordstitch.lessons.applied import syntax_examples
from wordstitch.lessons.guesses import Guess, is_untouched, picked_id, sealed
from wordstitch.lessons.lessons import SCHEMAS
from wordstitch.lessons.sentences import as_tokens
from wordstitch.options import require_count, require_range
from wordstitch.parallel.workers import Workers
from wordstitch.parsing import Annotator
from wordstitch.store.folder import Folder
from wordstitch.store.output import write_file
from wordstitch.store.output_policy import get_output_policy
from wordstitch.syntax.conllu import as_conllu
from wordstitch.syntax.taught.picking import pick_sentences
from wordstitch.syntax.taught.profiles import learn_profiles
from wordstitch.text.contractions import MARKS
from wordstitch.text.passage import NO_HEAD
from wordstitch.vectors.space import VECTORS, Space


def annotate(
    folder: Folder, annotator: Annotator, count: int, output: Path | None, workers: Workers
) -> pl.DataFrame:
    """`sentence, id, form, lemma, tag, head, relation, class, space_after, sent_id`, best first."""
    require_count("pick", count)
    require_range("pick", count, 1)
    if output:
        _require_no_corrections(output)
    corpus, taught = annotator.corpus, annotator.taught.taught if annotator.taught else None
    space = Space.from_part(folder.part(VECTORS))
    profiles = taught.profiles if taught else learn_profiles(corpus, space, workers)
    examples = syntax_examples(folder, corpus)
    numbers = pick_sentences(corpus, profiles, count, workers, taught=taught, examples=examples)
    if not len(numbers):
        raise OptionError("No sentence of the corpus is left to annotate. `add` more text.")
    if len(numbers) < count:
        warn(f"The corpus has only {counted(len(numbers), 'sentence')} left to annotate.")
    words = pl.DataFrame(list(_words(corpus, numbers)), SCHEMAS["sentences"])
    rows = annotator.rows(as_tokens(words, corpus.tokenizer), has_lemmas=True)
    names = words.filter("is_first")["sent_id"]
    rows = rows.with_columns(sent_id=names.gather(rows["sentence"] - 1)).select(
        "sentence",
        "id",
        "form",
        "lemma",
        "tag",
        "head",
        "relation",
        "class",
        "space_after",
        "sent_id",
    )
    if output:
        text = as_lesson(rows)
        _require_no_corrections(output)
        with write_file(output) as file:
            file.write(text.encode())
    return rows


def as_lesson(rows: pl.DataFrame) -> str:
    """The rows of `annotate` as CoNLL-U, with the marks by which `teach` knows them again."""
    blanks = {name: pl.lit(None, kind) for name, kind in MARKS.items() if name not in rows}
    rows = rows.with_columns(
        opens=0, document=pl.lit(""), cost=None, sense=pl.lit(None, pl.String), **blanks
    )
    marked = []
    for sentence in "".join(as_conllu([rows])).split("\n\n")[:-1]:
        name, text, *words = sentence.split("\n")
        marked += [name, text, Guess.of_lines(words).comment(), *words, ""]
    return sealed("\n".join(marked) + "\n")


def _words(corpus: Corpus, numbers: Ints) -> Iterator[dict[str, object]]:
    """The tokens of some sentences as they were written, in the form of a lesson's rows."""
    for number in numbers.tolist():
        start, stop = corpus.sentences[number : number + 2].tolist()
        types = corpus.vocabulary.words.gather(corpus.tokens[start:stop]).to_list()
        quoted = [
            corpus.quote_around(max(at - 1, start), (at, at + 1), at + 1)[:2]
            for at in range(start, stop)
        ]
        keys = corpus.tokenizer.keys([written for _, written in quoted])
        name = picked_id(number, types)
        for at, (word, key, (before, written)) in enumerate(zip(types, keys, quoted, strict=True)):
            # The words of a contraction such as `zum` have no text of their own.
            is_own = key == word or corpus.tokenizer.options.lemmas
            yield {
                "sent_id": name,
                "form": written if is_own else word,
                "lemmas": word,
                "heads": NO_HEAD,
                "is_first": at == 0,
                "follows_space": not before or before[-1].isspace(),
            }


def _require_no_corrections(output: Path) -> None:
    if (policy := get_output_policy()) and policy.force:
        return
    if output.is_file() and (data := output.read_bytes()) and not is_untouched(data):
        raise OptionError(
            f"{output} exists and may hold your corrections, so it is kept. Choose another name, "
            "or add --force to replace it."
        )
