"""Lessons in CoNLL-U, in which any column may be `_`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from wordstitch.corpus.corpus import Corpus
from wordstitch.errors import InputError, counted, warn
from wordstitch.lessons.guesses import Guess
from wordstitch.lessons.lessons import PREDICTED, SCHEMAS
from wordstitch.lessons.tables import cite_words
from wordstitch.readers.annotated import line_tables, refuse
from wordstitch.readers.conllu import read_conllu
from wordstitch.readers.options import InputFile, ReaderOptions
from wordstitch.readers.report import Report
from wordstitch.syntax.conllu import NO_RELATION, NO_TAG, ROOT
from wordstitch.text.passage import LABEL_COLUMNS, NO_HEAD, Break, Passage
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import Tokens, encode_passages

SENTENCE = pl.col("is_first").cum_sum().alias("sentence")
"""Numbers the sentences of some rows."""
TEXT = pl.col("form").str.join("").str.replace_all(r"\s", "")
"""What a sentence is known by, however it was cut into words."""
GIVEN = {
    **{name: pl.col(name).is_not_null() for name in LABEL_COLUMNS},
    "heads": pl.col("heads") != NO_HEAD,
}
"""Whether a word is annotated, for each column that can be."""
_HEADINGS = {"lemmas": "LEMMA", "tags": "UPOS", "relations": "DEPREL", "heads": "HEAD"}


def read_sentences(path: Path, report: Report, corpus: Corpus) -> pl.DataFrame:
    """A row for each word of the sentences that have any annotation."""
    file = InputFile(path, path.name, ReaderOptions(), report)
    pieces = [one.annotation for one in read_conllu(file) if one.annotation is not None]
    if not pieces:
        raise InputError(f"{path} holds no sentence. Check the file.")
    words = pl.concat(pieces, how="diagonal_relaxed").with_columns(
        SENTENCE, pl.col(LABEL_COLUMNS).str.strip_chars().replace(["", "_"], None)
    )
    lines = pl.concat(line_tables(file))
    words = words.join(lines, "line", "left", maintain_order="left")
    _require_trees(file, words)
    words = _without_placeholders(words, lines)

    is_annotated = pl.any_horizontal(*GIVEN.values()).any().over("sentence")
    bare, words = words.filter(~is_annotated, "is_first"), words.filter(is_annotated)
    if words.is_empty():
        raise InputError(
            f"{path} teaches nothing: no word has a LEMMA, UPOS, HEAD or DEPREL of yours. Annotate "
            "some first."
        )
    for line in bare["line"]:
        report.skipped.add("sentences that are not annotated yet", f"{path.name}:{line}")
    is_unedited = pl.all_horizontal(PREDICTED.values())
    for line in words.filter(is_unedited, "is_first")["line"]:
        report.noted.add("unedited predictions, taught but not scored", f"{path.name}:{line}")
    _check_repeats(path, words)
    _warn_of_unknown(path, words, corpus)
    schema = {name: kind for name, kind in SCHEMAS["sentences"].items() if name != "lesson"}
    return words.select(pl.col(name).cast(kind) for name, kind in schema.items())


def as_tokens(words: pl.DataFrame, tokenizer: Tokenizer) -> Tokens:
    """Rows of `sentences` as new text that carries its annotation."""
    if tokenizer.options.lemmas:  # That model's words are lemmas, which a lesson may leave out.
        words = words.with_columns(pl.col("lemmas").fill_null(pl.col("form")))
    passage = Passage(Break.DOCUMENT, "", words["form"].to_list(), words.drop("sent_id"))
    return encode_passages([passage], tokenizer)


def clear_columns(words: pl.DataFrame, masks: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """Blank each annotation column where its mask is true, and drop sentences left with none."""
    words = words.with_columns(
        pl.when(mask).then(NO_HEAD if name == "heads" else None).otherwise(name).alias(name)
        for name, mask in masks.items()
    )
    return words.filter(pl.any_horizontal(GIVEN.values()).any().over(SENTENCE))


def _require_trees(file: InputFile, words: pl.DataFrame) -> None:
    cells = pl.col("text").str.split("\t").list
    # The reader gives such a word the offset 0, as it does a root.
    is_own_head = (cells.len() == 10) & (cells.first() == cells.get(6, null_on_oob=True))
    refuse(
        file,
        words,
        is_own_head & (pl.col("heads") == 0),
        "this word is its own HEAD. Give the root the HEAD 0.",
    )
    offsets = words["heads"].to_numpy()
    heads = np.arange(len(words)) + np.where(offsets == NO_HEAD, 0, offsets)
    ancestors = heads
    for _ in range(len(words).bit_length()):
        ancestors = ancestors[ancestors]
    if len(in_cycles := ancestors[heads[ancestors] != ancestors]):
        refuse(
            file,
            words[int(in_cycles.min())],
            pl.lit(True),
            "following HEAD from this word leads back to it. Correct one of those heads.",
        )
    is_root = pl.col("heads") == 0
    for line in words.filter(is_root & (is_root.cum_sum().over("sentence") == 2))["line"]:
        file.report.noted.add("sentences with a second root", f"{file.name}:{line}")


def _without_placeholders(words: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
    """Blanks what `annotate` wrote for lack of anything taught, and the user left as it was.

    Adds the `PREDICTED` flags.
    """
    comments = lines.filter(pl.col("text").str.starts_with("#") & pl.col("text").str.contains("="))
    sentences = words.group_by("sentence", maintain_order=True).agg(pl.first("line"), "text")
    firsts = sentences["line"].to_numpy()
    picked, same_heads, untouched, checks_lemmas = [], [], [], False
    unedited: dict[str, list[int]] = {name: [] for name in PREDICTED}
    for line, comment in comments.iter_rows():
        guess = Guess.of_comment(comment)
        if guess and (at := int(np.searchsorted(firsts, line))) < len(sentences):
            sentence, _, texts = sentences.row(at)
            now = Guess.of_lines(texts)
            picked.append(sentence)
            checks_lemmas |= now.lemmas != guess.lemmas
            same_heads += [sentence] * (now.heads == guess.heads)
            untouched += [sentence] * (now.whole == guess.whole)
            for name in guess.find_unedited_columns(now):
                unedited[name].append(sentence)

    def among(numbers: list[int]) -> pl.Expr:
        return pl.col("sentence").is_in(numbers)

    tag, relation = pl.col("tags"), pl.col("relations")
    # The explorer's sentences have no id and no placeholders: there, X and dep were typed.
    has_placeholders = among(picked) & pl.col("sent_id").is_not_null()
    is_blank = relation.is_null() | (has_placeholders & (relation == NO_RELATION))
    has_relations = (~is_blank & (relation != ROOT)).any().over("sentence")
    has_tags = (tag != NO_TAG).any().over("sentence")
    is_unlabelled = (has_placeholders & (relation == NO_RELATION)) | (
        among(picked) & ~has_relations
    )
    is_unattached = is_unlabelled & (has_relations | among(same_heads))
    # Someone who corrects no lemma in a whole file has not been reading that column.
    is_read = (~among(untouched) | has_tags | has_relations) & checks_lemmas
    return words.with_columns(
        *(among(numbers).alias(PREDICTED[name]) for name, numbers in unedited.items()),
        lemmas=pl.when(~among(picked) | is_read).then("lemmas"),
        tags=pl.when(~has_placeholders | (tag != NO_TAG)).then(tag),
        relations=pl.when(~is_unlabelled).then(relation),
        heads=pl.when(is_unattached).then(NO_HEAD).otherwise("heads"),
    )


def _check_repeats(path: Path, words: pl.DataFrame) -> None:
    """Treebanks do annotate the same words in two ways, but not under one `sent_id`."""
    words = words.with_columns(
        pl.when(GIVEN["heads"]).then("heads"),
        pl.col("tags", "relations").str.to_lowercase(),
        text=pl.col("form").str.join("\t").over("sentence"),
        number=pl.int_range(pl.len()).over("sentence"),
    )
    repeated = words.filter(pl.struct("text", "number").is_duplicated())
    if fault := _disagreement(path, repeated.drop_nulls("sent_id"), ["sent_id", "text", "number"]):
        raise InputError(f"{fault} Keep one of the two sentences.")
    if fault := _disagreement(path, repeated, ["text", "number"]):
        warn(f"{fault} Both sentences are taught.")


def _disagreement(path: Path, words: pl.DataFrame, key: list[str]) -> str | None:
    for column, heading in _HEADINGS.items():
        given = words.drop_nulls(column).with_columns(first=pl.col("line").first().over(key))
        faulty = given.filter(pl.col(column) != pl.col(column).first().over(key))
        if len(faulty):
            line, form, first = faulty.select("line", "form", "first").row(0)
            return (
                f"{path}, line {line}: {form!r} has another {heading} than in the same sentence at "
                f"line {first}."
            )
    return None


def _warn_of_unknown(path: Path, words: pl.DataFrame, corpus: Corpus) -> None:
    if corpus.tokenizer.options.lemmas:
        words = words.with_columns(form=pl.coalesce("lemmas", "form"))
    unknown = words.filter(corpus.vocabulary.ids(corpus.tokenizer.normalise(words["form"])) < 0)
    if len(unknown := unknown.unique("form", keep="first", maintain_order=True)):
        warn(
            f"{path}: the corpus lacks {counted(len(unknown), 'word')}, taught by spelling and "
            f"context alone: {cite_words(unknown['form'], unknown['line'])}."
        )
