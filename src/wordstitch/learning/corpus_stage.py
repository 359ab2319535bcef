"""The first stage: the corpus part, read from the input, taken from an earlier model, or both."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from wordstitch.corpus.build.encoding import RunReport, encode_corpus
from wordstitch.corpus.build.redaction import redact_facts
from wordstitch.corpus.build.selecting import EVERY_DOCUMENT, Selection
from wordstitch.corpus.corpus import CORPUS, Corpus
from wordstitch.errors import OptionError
from wordstitch.learning.options import NOT_RECORDED, LearnOptions
from wordstitch.options import flag
from wordstitch.parallel.workers import Workers
from wordstitch.readers.formats import InputOptions
from wordstitch.readers.reading import Reading
from wordstitch.readers.sources import is_path
from wordstitch.readers.word_lists import build_tokenizer
from wordstitch.store.folder import Folder, open_folder
from wordstitch.store.manifest import is_stored_folder
from wordstitch.store.writing import FolderWriter
from wordstitch.text.languages import standard_code


def store_corpus(
    items: Iterator[Any], model: FolderWriter, options: LearnOptions, workers: Workers
) -> RunReport:
    head, where = list(islice(items, 2)), options.choice.where or ()
    if not (head and is_path(head[0]) and is_stored_folder(Path(head[0]))):
        tokenizer = build_tokenizer(options.tokens)
        model.facts["tokenizer"] = tokenizer.record()
        reading = Reading(chain(head, items), options.input, tokenizer)
        return encode_corpus(reading, model.part(CORPUS), workers, selection=Selection(where))
    earlier, has_more = open_folder(Path(head[0])), len(head) > 1
    settled = InputOptions().values() | NOT_RECORDED | earlier.part(CORPUS).facts["options"]
    settled |= Corpus.of(earlier).tokenizer.options.values()
    given = options.tokens.given() | ({} if has_more else options.input.given())
    if given.get("language"):
        given["language"] = standard_code(given["language"])
    fields = given.pop("fields", None)
    if changed := [n for n, value in given.items() if value not in (None, settled.get(n))]:
        raise OptionError(
            f"{earlier.path} is a model whose corpus is read already, so {flag(changed[0])} "
            "cannot apply. Leave it out, or learn from the original files."
        )
    selection = Selection(where, adds_no_text=not has_more, drops_stored_fields=True)
    if has_more:
        return extend_corpus(
            earlier, chain(head[1:], items), model, options.input, workers, selection
        )
    if where or fields or "where" in earlier.part(CORPUS).facts:
        recorded = InputOptions.picked_from(settled | ({"fields": fields} if fields else {}))
        selection = replace(selection, drops_stored_fields=bool(fields))
        return extend_corpus(earlier, iter(()), model, recorded, workers, selection)
    model.facts["tokenizer"] = earlier.manifest["tokenizer"]
    facts = model.copy(CORPUS.name, earlier.part(CORPUS)).facts
    facts |= redact_facts(facts)
    return RunReport()


def extend_corpus(
    earlier: Folder,
    items: Iterator[Any],
    model: FolderWriter,
    options: InputOptions,
    workers: Workers,
    selection: Selection = EVERY_DOCUMENT,
) -> RunReport:
    earlier.part(CORPUS).verify()  # The new checksums would vouch for any damage.
    corpus = Corpus.of(earlier)
    if "no_clean" not in options.given():
        options = replace(options, no_clean=(NOT_RECORDED | corpus.facts["options"])["no_clean"])
    model.facts["tokenizer"] = earlier.manifest["tokenizer"]
    selection = replace(selection, inherited=tuple(corpus.facts.get("where", ())))
    reading = Reading(items, options, corpus.tokenizer)
    return encode_corpus(reading, model.part(CORPUS), workers, corpus, selection)
