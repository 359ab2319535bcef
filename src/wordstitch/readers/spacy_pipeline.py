"""Raw text through a spaCy pipeline: its tokens with their lemmas, tags and dependencies."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
lazy from spacy.tokens import Doc

from wordstitch.errors import OptionError, import_extra
from wordstitch.text.passage import Break, Passage
from wordstitch.text.tokenizer import Tokenizer
from wordstitch.text.tokens import Tokens, encode_passages

_PIECE_TOKENS = 1000
_PIECES_AT_ONCE = 16
_SCHEMA = {
    **dict.fromkeys(["form", "lemmas", "tags", "relations"], pl.String),
    "heads": pl.Int32,
    **dict.fromkeys(["is_first", "follows_space"], pl.Boolean),
}


def parse_batches(
    batches: Iterable[list[Passage]], name: str, tokenizer: Tokenizer
) -> Iterator[Passage]:
    """Annotated passages. Those that have an annotation keep it, and ready tokens stay whole."""
    pipeline = _pipeline(name)
    if tokenizer.options.lemmas and not _assigns(pipeline, "token.lemma"):
        raise OptionError(f"--parser {name} has no lemmatizer. Leave out --lemmas.")
    # Our own tokens only say where the paragraphs and sentences are.
    plain = Tokenizer(replace(tokenizer.options, lemmas=False), version=tokenizer.version)
    for batch in batches:
        if batch[0].annotation is not None:
            yield from batch
            continue
        shard = encode_passages(batch, plain)
        pieces = list(_pieces(shard, batch[0].place))
        spans = [span for _, span in pieces]
        if batch[0].tokens is not None or tokenizer.options.pretokenized:
            inputs = _ready_documents(shard, spans, pipeline)
        else:
            inputs = (_text(shard, span) for span in spans)
        documents = pipeline.pipe(inputs, batch_size=_PIECES_AT_ONCE)
        for (passage, _), document in zip(pieces, documents, strict=True):
            rows = _annotation(document)
            yield replace(passage, text="", tokens=rows["form"].to_list(), annotation=rows)


@cache
def _pipeline(name: str) -> Any:
    spacy = import_extra("spacy", "spacy")
    try:
        pipeline = spacy.load(name, exclude=["ner"])
    except (OSError, ValueError, ImportError, AttributeError, TypeError) as error:
        raise OptionError(
            f"--parser {name}: spaCy cannot load a pipeline of this name, or from this folder. "
            f"Install one, as with: python -m spacy download en_core_web_sm ({error})"
        ) from error
    if not _assigns(pipeline, "token.dep"):
        raise OptionError(f"--parser {name} has no dependency parser. Give a pipeline with one.")
    return pipeline


def _assigns(pipeline: Any, attribute: str) -> bool:
    return any(attribute in pipeline.get_pipe_meta(part).assigns for part in pipeline.pipe_names)


def _pieces(shard: Tokens, place: str) -> Iterator[tuple[Passage, slice]]:
    """Each paragraph's tokens, with long ones cut between sentences to bound spaCy's memory."""
    edges = [*shard.document_starts.tolist(), len(shard.ids)]
    openers = [None, *shard.openers]
    for opener, (first, last) in zip(openers, pairwise([0, *edges]), strict=True):
        if opener is not None:
            place = opener.place
        start = first
        while start < last or opener is not None:
            stop = _piece_end(shard, start, last)
            if opener is None:
                opens = Break(min(max(shard.breaks[start], Break.SENTENCE), Break.PARAGRAPH))
                opener = Passage(opens, place=place)
            yield opener, slice(start, stop)
            start, opener = stop, None


def _piece_end(shard: Tokens, start: int, last: int) -> int:
    ahead = shard.breaks[start + 1 : min(last, start + 2 * _PIECE_TOKENS)]
    ends = ahead >= Break.PARAGRAPH
    ends[_PIECE_TOKENS:] = ahead[_PIECE_TOKENS:] >= Break.SENTENCE
    return min(last, start + 1 + (int(ends.argmax()) if ends.any() else len(ahead)))


def _text(shard: Tokens, span: slice) -> str:
    """With single spaces, as spaCy would make tokens of other white space."""
    if span.start == span.stop:
        return ""
    text = shard.text[shard.starts[span.start] : shard.ends[span.stop - 1]].tobytes().decode()
    return " ".join(text.split())


def _ready_documents(shard: Tokens, spans: list[slice], pipeline: Any) -> Iterator[Any]:

    forms = shard.forms()
    for span in spans:
        starts = (shard.breaks[span] > 0) | (np.arange(span.stop - span.start) == 0)
        yield Doc(pipeline.vocab, words=forms[span], sent_starts=starts.tolist())


def _annotation(document: Any) -> pl.DataFrame:
    rows = [
        (
            token.text,
            token.lemma_ or None,
            token.pos_ or None,
            token.dep_.lower() or None,
            token.head.i - token.i,
            bool(token.is_sent_start),
            token.i == 0 or bool(document[token.i - 1].whitespace_),
        )
        for token in document
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")
