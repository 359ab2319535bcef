"""`Tokens`, the one batch of new text: up to a few megabytes, with ids of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

import numpy as np
import polars as pl

from wordstitch.arrays import Bools, Bytes, Ints
from wordstitch.errors import InputError
from wordstitch.text.contractions import SHARED, source_marks
from wordstitch.text.elision import split_elisions
from wordstitch.text.passage import LABEL_COLUMNS, NO_HEAD, Break, Passage
from wordstitch.text.phrases import match_phrases
from wordstitch.text.scanning import find_tokens, number_forms
from wordstitch.text.sentences import capitalisation, mark_breaks
from wordstitch.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class Tokens:
    """Arrays have an entry per token, except `types`, which `ids` index and which may repeat.

    `openers` are the passages that open a document here, and `document_starts` their first
    tokens; an empty document starts where the next one does. `heads` are offsets to each token's
    head, 0 at the root.

    `text` is verbatim. If it has contractions such as `zum`, then `expanded` is the text with their
    words spelled out, and the tokens' starts and ends in that. `marks` holds the `sent_id`,
    `contraction` and `contraction_size` of each token, if the input has any.
    """

    text: Bytes
    starts: Ints
    ends: Ints
    ids: Ints
    types: pl.Series
    breaks: Bytes
    capitals: Bytes
    openers: list[Passage]
    document_starts: Ints
    heads: Ints | None = None
    labels: dict[str, pl.Series] = field(default_factory=dict)
    expanded: tuple[Bytes, Ints, Ints] | None = None
    marks: pl.DataFrame | None = None

    def bounds(self, unit: Break) -> Ints:
        """(n_units + 1,) bounds of the sentences or paragraphs, from 0 to the number of tokens."""
        return np.union1d([0, len(self.ids)], np.flatnonzero(self.breaks >= unit.value))

    def words(self) -> list[str]:
        """Each token as the vocabulary spells it."""
        return self.types.gather(self.ids).to_list()

    def forms(self) -> list[str]:
        """Each token as it was written, or as the input spells it out of a contraction."""
        array, starts, ends = self.expanded or (self.text, self.starts, self.ends)
        text, spans = array.tobytes(), zip(starts.tolist(), ends.tolist(), strict=True)
        return [text[start:end].decode() for start, end in spans]

    def spaces_after(self) -> Bools:
        """Whether white space follows each of the `forms`."""
        _, starts, ends = self.expanded or (self.text, self.starts, self.ends)
        return np.append(starts[1:] > ends[:-1], True)

    def words_by_document(self) -> list[list[str]]:
        words = self.words()
        edges = [*self.document_starts.tolist(), len(words)]
        return [words[start:stop] for start, stop in pairwise(edges)]


def tokenize(texts: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """A few short texts as one shard, each a document."""
    return encode_passages([Passage(Break.DOCUMENT, text) for text in texts], tokenizer)


def encode_passages(passages: Sequence[Passage], tokenizer: Tokenizer) -> Tokens:
    """Tokenize passages that are all raw text, or all ready tokens."""
    is_ready = bool(passages) and passages[0].tokens is not None
    notes = [passage.annotation for passage in passages if passage.annotation is not None]
    annotation = pl.concat(notes, how="diagonal_relaxed") if notes else None
    if is_ready:
        text, starts, ends, firsts = _join_tokens(passages, annotation)
    else:
        text, offsets = _join_texts(passages)
        starts, ends = find_tokens(text, tokenizer)
    ids, forms = number_forms(text, starts, ends)
    opens = np.array([passage.opens for passage in passages], np.uint8)
    if not is_ready:
        paragraph_offsets = offsets[opens >= Break.PARAGRAPH]
        if split := split_elisions(text, starts, ends, ids, forms, paragraph_offsets, tokenizer):
            starts, ends, ids, forms = split
        firsts = np.searchsorted(starts, offsets)
    capitals = capitalisation(forms).take(ids)

    breaks = np.zeros(len(ids) + 1, np.uint8)
    if annotation is not None:
        breaks[:-1] = _given_breaks(annotation)
    np.maximum.at(breaks, firsts, opens)
    breaks = breaks[:-1]
    is_undecided = annotation is not None and annotation["is_first"].has_nulls()
    if len(ids) and (is_undecided or not is_ready):
        given = breaks.copy()
        mark_breaks(breaks, text, starts, ends, ids, forms, capitals, tokenizer)
        if annotation is not None:
            breaks = np.where(annotation["is_first"].is_null().to_numpy(), breaks, given)

    openers = [passage for passage in passages if passage.opens is Break.DOCUMENT]
    types = tokenizer.normalise(forms)
    document_starts = firsts[opens == Break.DOCUMENT]
    shard = Tokens(text, starts, ends, ids, types, breaks, capitals, openers, document_starts)
    if annotation is not None:
        shard = _annotate(shard, annotation, tokenizer)
    if tokenizer.phrases and len(ids) > 1:
        shard = _join_phrases(shard, tokenizer)
    return shard if annotation is None else _as_given(shard, passages, annotation, starts)


def _given_breaks(annotation: pl.DataFrame) -> Bytes:
    breaks = annotation["is_first"].fill_null(False).to_numpy().astype(np.uint8)
    if "opens_paragraph" in annotation:
        breaks[annotation["opens_paragraph"].fill_null(False).to_numpy()] = Break.PARAGRAPH
    return breaks


def _as_given(
    shard: Tokens, passages: Sequence[Passage], annotation: pl.DataFrame, word_starts: Ints
) -> Tokens:
    """With the input's sentence ids, and with its contractions in the text."""
    # The rows of the annotation that each token covers: several, if it is a phrase.
    bounds = np.append(np.searchsorted(word_starts, shard.starts), len(annotation))
    shard = replace(shard, marks=source_marks(annotation, bounds))
    if "written" not in annotation or not annotation["written"].count():
        return shard
    written = annotation.with_columns(
        form=pl.coalesce(pl.col("written").replace("", SHARED), "form"),
        follows_space=pl.col("follows_space") & pl.col("written").ne_missing(""),
    )
    text, starts, ends, _ = _join_tokens(passages, written)
    expanded = shard.text, shard.starts, shard.ends
    return replace(
        shard, text=text, starts=starts[bounds[:-1]], ends=ends[bounds[1:] - 1], expanded=expanded
    )


def _utf8(text: str, passages: Sequence[Passage]) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        half = text[error.start]
        place = next(p.place for p in passages if half in p.text or half in "".join(p.tokens or ()))
        raise InputError(
            f"{place}: the text holds {half!a}, half of a character. "
            "It was probably cut short; remove or mend it."
        ) from error


def _join_texts(passages: Sequence[Passage]) -> tuple[Bytes, Ints]:
    """The bytes of all passages, and where each begins."""
    pieces = [
        (b"\n\n" if passage.opens is Break.DOCUMENT else b"") + _utf8(passage.text, [passage])
        for passage in passages
    ]
    offsets = np.cumsum([0, *map(len, pieces)])[:-1]
    return np.frombuffer(b"".join(pieces), np.uint8), offsets


def _join_tokens(
    passages: Sequence[Passage], annotation: pl.DataFrame | None
) -> tuple[Bytes, Ints, Ints, Ints]:
    """Text made of ready tokens, their spans in it, and each passage's first token."""
    firsts = np.cumsum([0, *(len(passage.tokens or ()) for passage in passages)])
    spaces = np.ones(firsts[-1] + 1, np.uint8)
    if annotation is None:
        joined = "\0".join(chain.from_iterable(passage.tokens or () for passage in passages))
        tokens = pl.Series([_utf8(joined, passages)]).cast(pl.String).str.split("\0").explode()
        tokens = tokens.head(firsts[-1])
    else:
        tokens = annotation["form"]
        spaces[:-1] = np.maximum(annotation["follows_space"].to_numpy(), _given_breaks(annotation))
    spaces[firsts[:-1][[passage.opens >= Break.PARAGRAPH for passage in passages]]] = 2
    leads = pl.Series(["", " ", "\n\n"]).gather(spaces[:-1])
    text = np.frombuffer((leads + tokens).str.join("").cast(pl.Binary).item(), np.uint8)
    lengths = tokens.str.len_bytes().to_numpy().astype(np.int32)
    ends = np.cumsum(lengths + spaces[:-1], dtype=np.int32)
    return text, ends - lengths, ends, firsts[:-1]


def _annotate(shard: Tokens, annotation: pl.DataFrame, tokenizer: Tokenizer) -> Tokens:
    labels = {name: annotation[name] for name in LABEL_COLUMNS}
    labels["lemmas"] = tokenizer.normalise(labels["lemmas"])
    shard = replace(shard, heads=annotation["heads"].to_numpy(), labels=labels)
    if not tokenizer.options.lemmas:
        return shard
    if labels["lemmas"].null_count() == len(annotation):
        raise InputError("The LEMMA column of this input is empty or missing. Leave out --lemmas.")
    lemmas = labels["lemmas"].fill_null(shard.types.gather(shard.ids))
    return replace(shard, ids=np.arange(len(lemmas), dtype=np.int32), types=lemmas)


def _join_phrases(shard: Tokens, tokenizer: Tokenizer) -> Tokens:
    matches = match_phrases(shard.ids, shard.types, shard.breaks, tokenizer.phrases)
    if not matches:
        return shard
    ids, ends = shard.ids.copy(), shard.ends.copy()
    kept = np.ones(len(ids), bool)
    # A phrase takes the annotation of its word that has its head outside the phrase.
    spokesmen = np.arange(len(ids))
    for number, (start, stop, _) in enumerate(matches):
        ids[start], ends[start] = len(shard.types) + number, ends[stop - 1]
        kept[start + 1 : stop] = False
        if shard.heads is not None:
            targets = np.arange(start, stop) + shard.heads[start:stop]
            leaves = (targets < start) | (targets >= stop) | (shard.heads[start:stop] == 0)
            spokesmen[start] += np.argmax(leaves)
    places, spokesmen = np.cumsum(kept) - 1, spokesmen[kept]
    heads = shard.heads
    if heads is not None:
        heads = heads[spokesmen]
        known = heads != NO_HEAD
        heads[known] = places[spokesmen[known] + heads[known]] - places[spokesmen[known]]
    types = pl.concat([shard.types, pl.Series(shard.types.name, [name for *_, name in matches])])
    labels = {name: column.gather(spokesmen) for name, column in shard.labels.items()}
    if labels:
        joined = np.flatnonzero(ids[kept] >= len(shard.types))
        labels["lemmas"].scatter(joined, types.tail(len(matches)))
    return replace(
        shard,
        starts=shard.starts[kept],
        ends=ends[kept],
        ids=ids[kept],
        types=types,
        breaks=shard.breaks[kept],
        capitals=shard.capitals[kept],
        document_starts=np.append(places, places[-1] + 1)[shard.document_starts],
        heads=heads,
        labels=labels,
    )
