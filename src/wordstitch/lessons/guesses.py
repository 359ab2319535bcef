"""The marks that `annotate` leaves on a sentence, by which `teach` knows it again.

Its `sent_id` outlasts any correction. A comment holds checksums of the guesses, which tell what the
user has changed. An editor may drop either: the sentence is then like any other.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

PICKED_ID = re.compile(r"pick-\d+-[0-9a-f]{8}")
_COMMENT = re.compile(r"#\s*guessed\s*=\s*([0-9a-f]{8}(?:-[0-9a-f]{8}){2,4})\s*")
_LEMMA, _UPOS, _HEAD, _DEPREL = 2, 3, 6, 7
_JUDGED = (1, _LEMMA, _UPOS, _HEAD, _DEPREL)  # 1 is FORM.


def picked_id(number: int, words: Iterable[str]) -> str:
    """For sentence `number` of a corpus. The checksum tells it from that of another corpus."""
    return f"pick-{number + 1}-{_checksum(words)}"


class Guess(NamedTuple):
    """Checksums of a sentence's columns, and of all together. A comment may lack the last two."""

    lemmas: str
    heads: str
    whole: str
    tags: str = ""
    relations: str = ""

    @classmethod
    def of_lines(cls, lines: Sequence[str]) -> Self:
        """From the lines of CoNLL-U that hold its words."""
        rows = [cells for line in lines if len(cells := line.split("\t")) > max(_JUDGED)]
        whole = (cells[column] for cells in rows for column in _JUDGED)
        lemmas, heads, tags, relations = (
            _checksum(cells[column] for cells in rows) for column in (_LEMMA, _HEAD, _UPOS, _DEPREL)
        )
        return cls(lemmas, heads, _checksum(whole), tags, relations)

    @classmethod
    def of_comment(cls, line: str) -> Self | None:
        found = _COMMENT.fullmatch(line)
        return cls(*found[1].split("-")) if found else None

    def find_unedited_columns(self, current: Guess) -> list[str]:
        """Return the columns of `current` that are as predicted here.

        Heads and relations form one tree, so an edit to either shows that both were reviewed.
        """
        is_same_tree = current.heads == self.heads and self.relations in ("", current.relations)
        is_unedited = {
            "lemmas": current.lemmas == self.lemmas,
            "tags": current.tags == self.tags or current.whole == self.whole,
            "heads": is_same_tree,
            "relations": is_same_tree,
        }
        return [name for name, is_same in is_unedited.items() if is_same]

    def comment(self) -> str:
        return f"# guessed = {'-'.join(self)}"


def sealed(text: str) -> str:
    """With a first line by which `is_untouched` knows it."""
    return f"# guessed_file = {_checksum([text])}\n{text}"


def is_untouched(data: bytes) -> bool:
    """Whether a file is still just as `annotate` wrote it."""
    text = data.decode(errors="replace")
    return text == sealed(text.partition("\n")[2])


def _checksum(cells: Iterable[str]) -> str:
    text = "\t".join(cells)
    return f"{zlib.crc32(text.encode()):08x}"
