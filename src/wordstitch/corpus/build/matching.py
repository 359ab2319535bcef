"""Pairing each document given to `add` with its earlier version in the model, if it has one.

The passes run from the strongest evidence to the weakest, and no document is paired twice:

1. equal ids, where the input gave both;
2. equal texts, in the same file and then in any file;
3. near copies in the same file.

Two documents that were given different ids are never paired, whatever their texts. A wrong pair
deletes a document and a missed one only repeats it, so a doubtful pair is not made.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from wordstitch.corpus.copies import SHORTEST_PIECE
from wordstitch.errors import InputError

_ID_NUMBER = re.compile(r"\d{1,18}$")
_MAX_SAMPLED_PAIRS = 200
_MIN_REVISED_FRACTION = 0.25  # Of the documents that share ids, for those ids to identify them.
_MAX_REWRITTEN_DOCUMENTS = 4  # Under shared ids in another file, before that is ambiguous.
_MIN_LONG_TOKENS = 50  # Shorter near copies are often one formula with different fields.


@dataclass(frozen=True, slots=True)
class DocumentKey:
    """What identifies a document.

    Attributes:
        index: Its position in the store, where the model's documents precede the new ones.
        explicit_id: The id that the input gave it; None if the reader numbered it.
        file: The name of its file as the model knows it; None if it came from no file.
        text_digest, field_digest: Hashes of its text, and of the fields that both sides have.
        date: Its year, month and day.
    """

    index: int
    explicit_id: str | None
    file: str | None
    text_digest: bytes
    field_digest: int
    date: tuple[int | None, ...]
    token_count: int


type KeyFunction = Callable[[DocumentKey], Hashable | None]
type Pair = tuple[DocumentKey, DocumentKey]
type FilePair = tuple[str | None, str | None]


class DocumentMatcher:
    """Finds the pairs.

    Args:
        stored, incoming: The model's documents and the new ones, each in order of `index`.
        is_revision: Whether the documents at two indices are near copies.
        find_first_copy: The index of the earliest near copy of a document, or its own.

    Attributes:
        revised_files: The (stored, incoming) files that mostly hold the same texts, in order.
    """

    def __init__(
        self,
        stored: Sequence[DocumentKey],
        incoming: Sequence[DocumentKey],
        is_revision: Callable[[int, int], bool],
        find_first_copy: Callable[[int], int],
    ) -> None:
        self._stored, self._incoming = list(stored), list(incoming)
        self._is_revision, self._find_first_copy = is_revision, find_first_copy
        self._stored_sizes = Counter(key.file for key in stored)
        self._incoming_sizes = Counter(key.file for key in incoming)
        self._pairs: dict[int, int] = {}
        self._paired_stored: set[int] = set()
        self.revised_files: set[FilePair] = set()

    def find_pairs(self) -> dict[int, int]:
        """Return the index of the stored version of each incoming document that has one."""
        self._discard_row_numbers()
        self._find_revised_files()
        self._pair_equal(lambda k: k.explicit_id and (k.file, k.explicit_id, k.text_digest))
        self._pair_unique(lambda k: k.explicit_id and (k.file, k.explicit_id))
        self._pair_equal(lambda k: k.explicit_id and (k.explicit_id, k.text_digest))
        self._pair_unique(lambda k: k.explicit_id)
        self._pair_equal(lambda k: (k.file, k.text_digest, k.field_digest), self._is_same_text)
        self._pair_equal(lambda k: (k.text_digest, k.field_digest), self._is_same_text)
        self._pair_equal(lambda k: k.file and (k.file, k.text_digest), self._is_same_text)
        self._pair_equal(lambda k: k.text_digest, self._are_in_revised_files)
        self._pair_revisions(self._incoming, step=1)
        self._pair_revisions(reversed(self._incoming), step=-1)
        return self._pairs

    def _discard_row_numbers(self) -> None:
        """Ignore the ids of each incoming file in which they do not identify stored documents."""
        stored_by_id = _group_keys(self._stored, lambda key: key.explicit_id)
        stored_by_id.pop(None, None)
        stored_texts = {(key.file, key.text_digest) for key in self._stored}
        renumbered_files = {
            file
            for file, keys in _group_keys(self._incoming, lambda key: key.file).items()
            if self._is_renumbered(keys, stored_by_id, stored_texts)
        }
        self._incoming = [
            replace(key, explicit_id=None) if key.file in renumbered_files else key
            for key in self._incoming
        ]

    def _is_renumbered(
        self,
        keys: list[DocumentKey],
        stored_by_id: dict[Hashable, list[DocumentKey]],
        stored_texts: set[tuple[str | None, bytes]],
    ) -> bool:
        """Whether one file's ids are row numbers that belong to other texts in the model.

        Raises:
            InputError: If they are no row numbers, yet many name unrelated texts in another file.
        """
        colliding = [
            (stored_by_id[k.explicit_id], k) for k in keys if k.explicit_id in stored_by_id
        ]
        if not colliding:
            return False
        sample = colliding[:: len(colliding) // _MAX_SAMPLED_PAIRS + 1]
        unrelated = [
            key
            for candidates, key in sample
            if not any(self._is_revision(old.index, key.index) for old in candidates)
        ]
        is_mostly_unrelated = len(sample) - len(unrelated) < _MIN_REVISED_FRACTION * len(sample)
        (old, *_), new = colliding[0]
        if _are_row_numbers([key.explicit_id for key in keys]):
            # One rewritten row is a correction, unless its file and the stored one hold no other.
            is_lone_file = old.file != new.file and self._stored_sizes[old.file] == 1
            has_shifted = any((key.file, key.text_digest) in stored_texts for key in unrelated)
            return has_shifted or (is_mostly_unrelated and (len(keys) > 1 or is_lone_file))
        if (
            is_mostly_unrelated
            and len(unrelated) > _MAX_REWRITTEN_DOCUMENTS
            and old.file != new.file
        ):
            raise InputError(
                f"{len(colliding):,} documents of {new.file or 'the input'}, such as "
                f"{new.explicit_id!r}, have the ids of unrelated texts in the model. To add them, "
                f"give them new ids; to replace those, name the file {old.file or 'as before'}."
            )
        return False

    def _find_revised_files(self) -> None:
        agreement_counts: Counter[FilePair] = Counter()
        offsets: dict[FilePair, int] = {}
        for stored, incoming in self._propose_equal(lambda key: key.text_digest):
            files, offset = (stored.file, incoming.file), incoming.index - stored.index
            is_in_order = offsets.get(files, offset) == offset
            agreement_counts[files] += is_in_order or incoming.token_count >= SHORTEST_PIECE
            offsets[files] = offset
        self.revised_files = {
            (old, new)
            for (old, new), count in agreement_counts.items()
            if 2 * count > min(self._stored_sizes[old], self._incoming_sizes[new])
            # One shared text does not make a file another's new version.
            and (old == new or 2 * count > self._stored_sizes[old] > 1)
        }

    def _propose_equal(self, get_key: KeyFunction) -> list[Pair]:
        """Return unpaired documents with equal keys: the first of each side, the second, ..."""
        unpaired = (key for key in reversed(self._stored) if key.index not in self._paired_stored)
        candidates, proposals = _group_keys(unpaired, get_key), []
        candidates.pop(None, None)
        for incoming in self._incoming:
            stack = incoming.index not in self._pairs and candidates.get(get_key(incoming))
            if stack and _have_compatible_ids(stack[-1], incoming):
                proposals.append((stack.pop(), incoming))
        return proposals

    def _add_pair(self, stored: DocumentKey, incoming: DocumentKey) -> None:
        self._pairs[incoming.index] = stored.index
        self._paired_stored.add(stored.index)

    def _pair_equal(
        self,
        get_key: KeyFunction,
        accept: Callable[[DocumentKey, DocumentKey], bool] = lambda *_: True,
    ) -> None:
        for pair in self._propose_equal(get_key):
            if accept(*pair):
                self._add_pair(*pair)

    def _pair_unique(self, get_key: KeyFunction) -> None:
        """Pair by the keys that neither side repeats, since only those name one document."""
        stored_counts = Counter(map(get_key, self._stored))
        incoming_counts = Counter(map(get_key, self._incoming))
        self._pair_equal(
            get_key, lambda _, k: stored_counts[get_key(k)] == incoming_counts[get_key(k)] == 1
        )

    def _are_in_revised_files(self, stored: DocumentKey, incoming: DocumentKey) -> bool:
        return (stored.file, incoming.file) in self.revised_files

    def _is_same_text(self, stored: DocumentKey, incoming: DocumentKey) -> bool:
        """Whether equal texts are no coincidence, as they are for rows that say only `Yes.`"""
        is_distinctive = (
            incoming.token_count >= SHORTEST_PIECE or self._incoming_sizes[incoming.file] == 1
        )
        return is_distinctive or self._are_in_revised_files(stored, incoming)

    def _pair_revisions(self, incoming_keys: Iterable[DocumentKey], step: int) -> None:
        """Compare each unpaired document with the stored one at its position in the same file.

        `step` is 1 to walk each file from its first document, and -1 from its last.
        """
        edges = {key.file: key.index - step for key in self._stored[::-step]}
        previous_by_file = {new: edges[old] for old, new in sorted(self.revised_files, key=str)}
        previous_by_file |= {file: index for file, index in edges.items() if file is not None}
        for incoming in incoming_keys:
            if incoming.file not in previous_by_file:
                continue
            expected_index = previous_by_file[incoming.file] + step
            if incoming.index not in self._pairs:
                for index in (expected_index, self._find_first_copy(incoming.index)):
                    is_free = 0 <= index < len(self._stored) and index not in self._paired_stored
                    if is_free and self._is_edit(
                        self._stored[index], incoming, index == expected_index
                    ):
                        self._add_pair(self._stored[index], incoming)
                        break
            if incoming.index in self._pairs:
                previous_by_file[incoming.file] = self._pairs[incoming.index]

    def _is_edit(self, stored: DocumentKey, incoming: DocumentKey, is_in_position: bool) -> bool:
        is_revised = self._are_in_revised_files(stored, incoming)
        is_same_file = stored.file is not None and stored.file == incoming.file
        if not ((is_revised or is_same_file) and _have_compatible_ids(stored, incoming)):
            return False
        has_equal_fields = stored.field_digest == incoming.field_digest
        if is_revised and has_equal_fields and self._is_enclosed(stored, incoming):
            return True
        is_plausible = (
            self._stored_sizes[stored.file] == self._incoming_sizes[incoming.file] == 1
            or (is_revised and is_in_position)
            or (has_equal_fields and incoming.token_count >= SHORTEST_PIECE)
            or (stored.date == incoming.date and incoming.token_count >= _MIN_LONG_TOKENS)
        )
        return is_plausible and self._is_revision(stored.index, incoming.index)

    def _is_enclosed(self, stored: DocumentKey, incoming: DocumentKey) -> bool:
        """Whether the documents before and after these two are paired, within the stored file."""
        return all(
            self._pairs.get(incoming.index + step) == stored.index + step
            and self._stored[stored.index + step].file == stored.file
            for step in (-1, 1)
        )


def _group_keys(
    keys: Iterable[DocumentKey], get_key: KeyFunction
) -> dict[Hashable, list[DocumentKey]]:
    groups = defaultdict(list)
    for key in keys:
        groups[get_key(key)].append(key)
    return dict(groups)


def _have_compatible_ids(stored: DocumentKey, incoming: DocumentKey) -> bool:
    ids = stored.explicit_id, incoming.explicit_id
    return None in ids or ids[0] == ids[1]


def _are_row_numbers(ids: list[str | None]) -> bool:
    """Whether `ids` end in numbers that could count them, in any order and with gaps."""
    numbers = [int(match[0]) for id_ in ids if (match := _ID_NUMBER.search(id_ or ""))]
    return len(numbers) == len(ids) and max(numbers) < 2 * len(ids)
