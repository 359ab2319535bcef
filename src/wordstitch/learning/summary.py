"""What a model says about itself, as facts and as the reading report."""

import copy
from typing import Any

from wordstitch.citing import identify_release
from wordstitch.corpus.build.redaction import redact_facts
from wordstitch.errors import counted
from wordstitch.readers.report import describe
from wordstitch.store.folder import Folder
from wordstitch.store.part import Part

_UNITS = {
    "given": "",
    "file": "one a file",
    "line": "one a line",
    "paragraph": "one a paragraph",
    "block": "blocks of sentences; see --documents",
}
_UNIT_NOUNS = {"file": "undivided text", "paragraph": "paragraph", "block": "sentence block"}
_COUNTS = ("documents", "sentences", "tokens", "types")


def summarise(folder: Folder) -> dict[str, Any]:
    """The corpus's facts at the top level, then each learned part's under its name."""
    manifest = folder.manifest
    facts = {name: part.facts for name, part in folder.parts.items()}
    corpus = dict.fromkeys(_COUNTS) | facts.pop("corpus", {})
    if "corpus" in folder.parts:
        corpus |= redact_facts(corpus)
        corpus["document_kinds"] = _describe_documents(folder.parts["corpus"])
    summary = {
        "format": manifest["format"],
        "wordstitch": identify_release(manifest),
        "parts": list(folder.parts),
        "checksums": folder.has_checksums,
        **{"input" if name == "options" else name: fact for name, fact in corpus.items()},
        "tokenizer": manifest["tokenizer"]["options"],
        "seed": manifest["seed"],
        **facts,
    }
    return copy.deepcopy(summary)


def report_rows(info: dict[str, Any]) -> list[tuple[str, str]]:
    rows = _reading(info) if "corpus" in info["parts"] else []
    parts = sorted(info["parts"], key=lambda part: part in ("lessons", "taught"))
    return rows + [(part, info[part]["summary"]) for part in parts if part != "corpus"]


def report_text(info: dict[str, Any]) -> str:
    return "\n".join(f"{name:<10} {value}" for name, value in report_rows(info))


def format_merge_counts(counts: dict[str, int]) -> str:
    """Return the line that says what became of the documents given to `add`."""
    added = counted(counts["added"], "document")
    return f"Added {added}, replaced {counts['replaced']:,}, skipped {counts['skipped']:,}."


def _describe_documents(corpus: Part) -> str:
    """Return what the documents are: those that the input marks, and those cut by `--documents`."""
    facts, is_divisible = corpus.facts, corpus.array("given_divisible")
    marked_count = int(len(is_divisible) - is_divisible.sum())
    unit, cut_count = facts["document_unit"], facts["documents"] - marked_count
    is_tei = "chapter" in facts["fields"] or "division" in facts["fields"]
    if not marked_count or unit == "line" or not (cut_count or is_tei):
        return _UNITS[unit]
    kinds = [
        f"{marked_count:,} {'chapters or other divisions' if is_tei else 'marked in the input'}"
    ]
    kinds += [counted(cut_count, _UNIT_NOUNS[unit])] if cut_count else []
    file_count = corpus.table("sources")["file"].count()
    return " and ".join(kinds) + (f", from {counted(file_count, 'file')}" if file_count else "")


def _reading(info: dict[str, Any]) -> list[tuple[str, str]]:
    dates = f"{info['first_date']} to {info['last_date']}" if info["first_date"] else "none"
    kinds = info["document_kinds"]
    return [
        ("documents", f"{info['documents']:,}{f' ({kinds})' if kinds else ''}"),
        ("sentences", f"{info['sentences']:,}"),
        ("tokens", f"{info['tokens']:,} ({info['words']:,} without punctuation)"),
        ("types", f"{info['types']:,}"),
        ("dates", dates),
        *(("where", condition) for condition in info.get("where", ())),
        *([("skipped", describe(row)) for row in info["skipped"]] or [("skipped", "nothing")]),
        *(("noted", describe(row)) for row in info["noted"]),
    ]
