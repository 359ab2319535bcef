"""The reading report: what was read, and everything that was not."""

from dataclasses import dataclass, field
from typing import Any

from wordstitch.errors import counted
lazy from wordstitch.text.cleaning.passages import HYPHENS, Changes

EXCLUDED_DOCUMENTS = "documents that --where leaves out"
UNMATCHED_METADATA = "metadata rows that match no document"
HIDDEN_FILES = "hidden files"
UNKNOWN_FILES = "files of unknown type; see --input-format"
NESTED_MODELS = "models inside an input folder"
HIDDEN_SHEETS = "hidden sheets"
OTHER_SHEETS = "sheets without the column to read"
OTHER_TIERS = "tiers that --tier does not name"
UNSTORED_EXAMPLES = frozenset({
    EXCLUDED_DOCUMENTS, UNMATCHED_METADATA, HIDDEN_FILES, UNKNOWN_FILES, NESTED_MODELS,
    HIDDEN_SHEETS, OTHER_SHEETS, OTHER_TIERS,
})  # fmt: skip
"""The reasons whose examples name what is not in the corpus. A model stores only their counts."""
_EXAMPLES = 3


@dataclass
class Reasons:
    """Counts by reason, each with its first few places."""

    entries: dict[str, dict[str, Any]] = field(default_factory=dict)

    def add(self, reason: str, *places: str, count: int = 1, token_count: int = 0) -> None:
        entry = self.entries.setdefault(reason, {"reason": reason, "count": 0, "examples": []})
        entry["count"] += count
        entry["examples"] += places[: _EXAMPLES - len(entry["examples"])]
        if token_count:
            entry["tokens"] = entry.get("tokens", 0) + token_count

    def extend(self, rows: list[dict[str, Any]]) -> None:
        for row in rows:
            self.add(
                row["reason"],
                *row["examples"],
                count=row["count"],
                token_count=row.get("tokens", 0),
            )

    def rows(self) -> list[dict[str, Any]]:
        return [self.entries[reason] for reason in sorted(self.entries)]


@dataclass
class Report:
    """`skipped` is input that is not in the corpus; `noted` is input kept with something amiss."""

    skipped: Reasons = field(default_factory=Reasons)
    noted: Reasons = field(default_factory=Reasons)

    def add_cleaning(self, changes: Changes) -> None:
        """Count what cleaning removed as skipped, and the words that it joined as noted."""
        for reason, examples in changes.examples.items():
            reasons = self.noted if reason == HYPHENS else self.skipped
            token_count = changes.token_counts[reason]
            reasons.add(reason, *examples[:_EXAMPLES], count=len(examples), token_count=token_count)


def describe(row: dict[str, Any]) -> str:
    """One entry of a tally as a line of text."""
    more = ", ..." if row["count"] > len(row["examples"]) else ""
    places = f" ({', '.join(row['examples'])}{more})" if row["examples"] else ""
    tokens = f", with {counted(row['tokens'], 'token')}" if "tokens" in row else ""
    return f"{row['reason']}: {row['count']:,}{tokens}{places}"
