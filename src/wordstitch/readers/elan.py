"""ELAN transcripts: a document for each tier that is chosen, and a paragraph for each utterance."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from wordstitch.errors import InputError
from wordstitch.options import split_list
from wordstitch.readers.files import name_of
from wordstitch.readers.options import InputFile
from wordstitch.readers.records import as_fields
from wordstitch.readers.report import OTHER_TIERS
from wordstitch.readers.xml_parsing import whole_tree
from wordstitch.text.passage import Break, Passage


def read_elan(file: InputFile) -> Iterator[Passage]:
    place = name_of(file.path)
    if (root := whole_tree(file, "Divide it.")) is None:
        return
    if root.tag != "ANNOTATION_DOCUMENT":
        raise InputError(
            f"{place} is not an ELAN file, as its root is <{root.tag}>. Try --input-format xml."
        )
    tiers = [tier for tier in root.iter("TIER") if "".join(tier.itertext()).strip()]
    chosen = _chosen(tiers, file)
    if others := [f"{file.name}: {_name(tier)}" for tier in tiers if tier not in chosen]:
        file.report.skipped.add(OTHER_TIERS, *others[:3], count=len(others))
    timeline = _Timeline(root)
    for tier in chosen:
        name = file.name if len(chosen) == 1 else f"{file.name}#{_name(tier)}"
        # The root's DATE is when the file was made, which says nothing of the recording.
        fields = as_fields({"id": name, "tier": _name(tier), "speaker": tier.get("PARTICIPANT")})
        text = "\n\n".join(timeline.utterances(tier))
        yield Passage(Break.DOCUMENT, text, fields=fields, place=place, divisible=True)


def _name(tier: Any) -> str:
    return tier.get("TIER_ID", "")


def _chosen(tiers: list[Any], file: InputFile) -> list[Any]:
    """By a tier's name; else by its name before `@`; else by its speaker."""
    typed, place = file.options.tier, name_of(file.path)
    listed = ", ".join(map(_name, tiers))
    if not typed or not tiers:
        if len(tiers) > 1:
            raise InputError(f"{place} has several tiers: {listed}. Choose with --tier NAME,...")
        return tiers
    chosen = []
    for name in split_list(typed):
        found = (
            [tier for tier in tiers if _name(tier) == name]
            or [tier for tier in tiers if _name(tier).partition("@")[0] == name]
            or [tier for tier in tiers if tier.get("PARTICIPANT") == name]
        )
        if not found:
            reason = f"transcripts without the tier {name} of --tier"
            file.report.noted.add(reason, f"{file.name} has {listed}")
        chosen += found
    if not chosen:
        raise InputError(f"--tier {typed}: {place} has no such tier with text. It has: {listed}.")
    return [tier for tier in tiers if tier in chosen]


class _Timeline:
    """When each annotation starts, and which utterance it is a part of."""

    def __init__(self, root: Any) -> None:
        self._tiers = {_name(tier): tier for tier in root.iter("TIER")}
        self._annotations = {one.get("ANNOTATION_ID"): one for one in root.iterfind("TIER/*/*")}
        self._times: dict[str, int] = {}
        time = 0
        for slot in root.iter("TIME_SLOT"):  # A slot with no time follows the one before it.
            written = slot.get("TIME_VALUE", "")
            time = int(written) if written.isdecimal() and len(written) < 20 else time
            self._times[slot.get("TIME_SLOT_ID")] = time

    def utterances(self, tier: Any) -> Iterator[str]:
        """In order of time. The words of a tier that divides another are put together again."""
        top = tier
        for _ in self._tiers:  # Bounded, as references may run in a circle.
            top = self._tiers.get(top.get("PARENT_REF"), top)
        starts = sorted(map(self._start, top.iterfind("*/*")))
        annotations = sorted(tier.iterfind("*/*"), key=self._start)

        def utterance_of(annotation: Any) -> object:
            return annotation if top is tier else bisect_right(starts, self._start(annotation))

        for _, parts in groupby(annotations, utterance_of):
            if words := " ".join(part.findtext("ANNOTATION_VALUE", "") for part in parts).split():
                yield " ".join(words)

    def _start(self, annotation: Any) -> int:
        for _ in self._tiers:
            if (parent := self._annotations.get(annotation.get("ANNOTATION_REF", ""))) is None:
                break
            annotation = parent
        return self._times.get(annotation.get("TIME_SLOT_REF1"), 0)
