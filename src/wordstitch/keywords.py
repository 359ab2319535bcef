"""The keywords of the public calls, for editors and type checkers.

`tests/write_keywords.py` writes this file from the dataclasses that make the flags.
"""

import os
from collections.abc import Sequence
from typing import Literal, TypedDict


class LearnKeywords(TypedDict, total=False):
    encoding: str
    text_field: str
    date_field: str | None
    id_field: str | None
    metadata: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
    documents: Literal["auto", "file", "paragraph", "line"]
    doc_separator: str | None
    select: str | None
    columns: Sequence[str | float] | str | None
    tier: Sequence[str | float] | str | None
    fields: Sequence[str | float] | str | None
    date_order: Literal["dmy", "mdy"] | None
    no_clean: bool
    repeats: Literal["keep", "drop"]
    input_format: (
        Literal[
            "text",
            "jsonl",
            "csv",
            "tsv",
            "parquet",
            "conllu",
            "xml",
            "html",
            "docx",
            "pdf",
            "xlsx",
            "vertical",
            "subtitles",
            "elan",
            "chat",
            "tagged",
            "ngrams",
            "pairs",
        ]
        | None
    )
    where: str | Sequence[str] | None
    language: str | None
    sentences: Literal["auto", "line"]
    pretokenized: bool
    tokenizer: Literal["unicode", "icu"]
    keep_case: bool
    apostrophes: Literal["auto", "keep", "split"]
    numbers: Literal["keep", "merge"]
    word_chars: str
    phrases: str | os.PathLike[str] | None
    spelling_map: str | os.PathLike[str] | None
    lemmas: bool
    parser: str | None
    parts: Sequence[str | float] | str | None
    sample: int
    seed: int
    method: Literal[
        "blend", "ppmi", "cca", "pca", "two-step", "two-step-pca", "lr-mvl", "lr-mvl-1", "lsa"
    ]
    dim: int | None
    min_count: int | None
    vocab_size: int | None
    window: int | None
    context: Literal["left", "right", "both"] | None
    smooths: Sequence[str | float] | str | None
    iterations: int | None
    context_dictionary: str | os.PathLike[str] | None
    context_vocab_size: int | None
    transform: Literal["sqrt", "log", "none"] | None
    eigen_weight: float
    classes: int | None
    link_score: Literal["grammar", "mi"]
    merge: Literal["cost", "sum", "intersection", "alpha", "cosine", "group"]
    merge_test: Literal["class", "members"] | None
    alpha: float | None
    beta: float | None
    objective: Literal["sampled-softmax", "softmax", "cosine", "dot", "mse"]
    preprocess: str
    threads: int | None
    memory: str | None
    scheduler: str | None


class AddKeywords(TypedDict, total=False):
    encoding: str
    text_field: str
    date_field: str | None
    id_field: str | None
    metadata: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
    documents: Literal["auto", "file", "paragraph", "line"]
    doc_separator: str | None
    select: str | None
    columns: Sequence[str | float] | str | None
    tier: Sequence[str | float] | str | None
    fields: Sequence[str | float] | str | None
    date_order: Literal["dmy", "mdy"] | None
    no_clean: bool
    repeats: Literal["keep", "drop"]
    input_format: (
        Literal[
            "text",
            "jsonl",
            "csv",
            "tsv",
            "parquet",
            "conllu",
            "xml",
            "html",
            "docx",
            "pdf",
            "xlsx",
            "vertical",
            "subtitles",
            "elan",
            "chat",
            "tagged",
            "ngrams",
            "pairs",
        ]
        | None
    )
    threads: int | None
    memory: str | None
    scheduler: str | None


class EmbedKeywords(TypedDict, total=False):
    encoding: str
    text_field: str
    date_field: str | None
    id_field: str | None
    metadata: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
    documents: Literal["auto", "file", "paragraph", "line"]
    doc_separator: str | None
    select: str | None
    columns: Sequence[str | float] | str | None
    tier: Sequence[str | float] | str | None
    fields: Sequence[str | float] | str | None
    date_order: Literal["dmy", "mdy"] | None
    no_clean: bool
    repeats: Literal["keep", "drop"]
    input_format: (
        Literal[
            "text",
            "jsonl",
            "csv",
            "tsv",
            "parquet",
            "conllu",
            "xml",
            "html",
            "docx",
            "pdf",
            "xlsx",
            "vertical",
            "subtitles",
            "elan",
            "chat",
            "tagged",
            "ngrams",
            "pairs",
        ]
        | None
    )
    pretokenized: bool


class ParseKeywords(TypedDict, total=False):
    encoding: str
    text_field: str
    date_field: str | None
    id_field: str | None
    metadata: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None
    documents: Literal["auto", "file", "paragraph", "line"]
    doc_separator: str | None
    select: str | None
    columns: Sequence[str | float] | str | None
    tier: Sequence[str | float] | str | None
    fields: Sequence[str | float] | str | None
    date_order: Literal["dmy", "mdy"] | None
    no_clean: bool
    repeats: Literal["keep", "drop"]
    input_format: (
        Literal[
            "text",
            "jsonl",
            "csv",
            "tsv",
            "parquet",
            "conllu",
            "xml",
            "html",
            "docx",
            "pdf",
            "xlsx",
            "vertical",
            "subtitles",
            "elan",
            "chat",
            "tagged",
            "ngrams",
            "pairs",
        ]
        | None
    )
    pretokenized: bool
    membership: Literal["likelihood", "cosine", "cross"]


class UseKeywords(TypedDict, total=False):
    where: str | Sequence[str] | None
    near: str | Sequence[str] | None
    periods: Sequence[str | float] | str | None
    by: str | None
    groups: Sequence[str | float] | str | None
    sense: int | str | None
    relation: str | None
    collocate: str | Sequence[str] | None


class SketchKeywords(TypedDict, total=False):
    where: str | Sequence[str] | None
    contrast: bool
    by: str | None
    groups: Sequence[str | float] | str | None
    periods: Sequence[str | float] | str | None
    unit: str | None


class FrequencyKeywords(TypedDict, total=False):
    where: str | Sequence[str] | None
    periods: Sequence[str | float] | str | None
    width: int | None
    step: int | None
    by: str | None
    groups: Sequence[str | float] | str | None
    unit: str | None


class KeywordKeywords(TypedDict, total=False):
    where: str | Sequence[str] | None
    periods: Sequence[str | float] | str | None
    width: int | None
    step: int | None
    by: str | None
    groups: Sequence[str | float] | str | None
    unit: str | None
    no_names: bool


class PeriodKeywords(TypedDict, total=False):
    where: str | Sequence[str] | None
    periods: Sequence[str | float] | str | None
    width: int | None
    step: int | None
    by: str | None
    groups: Sequence[str | float] | str | None


class ChangeKeywords(TypedDict, total=False):
    where: str | Sequence[str] | None
    periods: Sequence[str | float] | str | None
    width: int | None
    step: int | None
    by: str | None
    groups: Sequence[str | float] | str | None
    unit: str | None
    measure: Literal["usage", "drift", "overlap", "relative-cosine", "procrustes"]
    least_effect: float
    min_count: int | None
    neighbours: int
    damping: bool
    gaps: bool
    punctuation: bool
    no_names: bool
    shuffle: bool
    seed: int


class RoleKeywords(TypedDict, total=False):
    scheme: Literal["word", "construction"]
    contextual: bool
    learning: Literal["final", "continuous"]
    closed_class: str | os.PathLike[str] | None
    units: int | None
    ridge: float | None
    encoding: str
    seed: int
    threads: int | None


class LabelKeywords(TypedDict, total=False):
    input_format: (
        Literal[
            "text",
            "jsonl",
            "csv",
            "tsv",
            "parquet",
            "conllu",
            "xml",
            "html",
            "docx",
            "pdf",
            "xlsx",
            "vertical",
            "subtitles",
            "elan",
            "chat",
            "tagged",
            "ngrams",
            "pairs",
        ]
        | None
    )
    encoding: str
    text_field: str
    select: str | None
    columns: Sequence[str | float] | str | None
    tier: Sequence[str | float] | str | None
    documents: Literal["line", "paragraph"]
    pretokenized: bool
