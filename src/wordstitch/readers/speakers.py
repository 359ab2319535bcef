"""Choosing the speakers of a transcript with `--tier`, and reporting the speech left out."""

from wordstitch.options import split_list
from wordstitch.readers.options import InputFile


class Speakers:
    """A file may lack some that are chosen, as one choice serves a whole folder."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._chosen = {name.casefold(): name for name in split_list(file.options.tier or "")}
        self._met: dict[str, str] = {}

    def keeps(self, speaker: str, line: int) -> bool:
        self._met[speaker.casefold()] = speaker
        if not self._chosen or speaker.casefold() in self._chosen:
            return True
        reason = "utterances of speakers that --tier leaves out"
        self._file.report.skipped.add(reason, f"{self._file.name}:{line}")
        return False

    def finish(self) -> None:
        met = " ".join(filter(None, self._met.values())) or "no named speakers"
        report = self._file.report
        reasons = report.noted if self._chosen.keys() & self._met.keys() else report.skipped
        for key, name in self._chosen.items():
            if key not in self._met:
                reason = f"transcripts without the speaker {name} of --tier"
                reasons.add(reason, f"{self._file.name} has {met}")
