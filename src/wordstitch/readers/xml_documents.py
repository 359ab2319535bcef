"""Gathering the text of an XML file into documents, whatever its vocabulary."""

from collections import Counter
from collections.abc import Iterator

from wordstitch.readers import flow
from wordstitch.readers.files import LONGEST_RECORD
from wordstitch.readers.options import InputFile
from wordstitch.readers.records import as_fields
from wordstitch.readers.xml_parsing import Attributes, LimitError, local_attributes
from wordstitch.readers.xml_select import MATCHED
from wordstitch.text.passage import Break, Passage

_LONG_PARAGRAPH = 1 << 20
_ENDS = (flow.PARAGRAPH, flow.SENTENCE)


def attribute_fields(attributes: Attributes) -> dict[str, str]:
    own = {n: v for n, v in attributes.items() if n != MATCHED and "XMLSchema-instance" not in n}
    return as_fields(local_attributes(own))


class Documents:
    """Text goes into `pieces`, and comes out of `passages`.

    A document is opened by its first text, so an empty one never is, and until then its `fields`
    may change. Text that comes while `fields` is None is left out.
    """

    def __init__(self, file: InputFile) -> None:
        self.pieces: list[str] = []
        self.fields: dict[str, str] | None = None
        self.divisible = False
        self.has_words = False
        self.is_open = False
        self.count = 0
        self.left_out: Counter[str] = Counter()
        self._file = file
        self._ready: list[Passage] = []
        self._place = file.name
        self._was_raw = self._is_stale = False

    def begin(self, fields: dict[str, str] | None, divisible: bool = False) -> None:
        """End the document so far. Without an `id` among its fields, the next gets a number."""
        self._flush(len(self.pieces))
        self.fields, self.divisible = fields, divisible
        self.is_open = self.has_words = self._is_stale = False

    def passages(self) -> Iterator[Passage]:
        ready, self._ready = self._ready, []
        return iter(ready)

    def release(self) -> None:
        """Between chunks, let go of a long document's text, up to where no word is harmed."""
        pieces, is_stale, self._is_stale = self.pieces, self._is_stale, True
        if not is_stale:
            return
        ends = (at for at in range(len(pieces) - 1, 0, -1) if pieces[at] in _ENDS)
        if stop := next(ends, 0):
            self._flush(stop)
        elif sum(map(len, pieces)) > _LONG_PARAGRAPH:
            self._flush(self._last_word_break())
        self.check_size()

    def check_size(self) -> None:
        if sum(map(len, self.pieces)) > LONGEST_RECORD:
            raise LimitError(f"one stretch of text has over {LONGEST_RECORD:,} characters")

    def _last_word_break(self) -> int:
        """How many pieces come before it, once the piece that holds it is cut in two."""
        pieces = self.pieces
        for at in range(len(pieces) - 1, 0, -1):
            if type(pieces[at]) is flow.Word and pieces[at - 1].isspace():
                return at
            if type(pieces[at]) is str and len(halves := pieces[at].rsplit(None, 1)) == 2:
                cut = len(halves[0])
                pieces[at : at + 1] = [halves[0], pieces[at][cut:]]
                return at + 1
            if pieces[at] == flow.LINE and pieces[at - 1][-1:].isalnum():
                return at
        return 0

    def _flush(self, stop: int) -> None:
        pieces = self.pieces[:stop]
        del self.pieces[:stop]
        if flow.is_blank(pieces):
            return
        if self.fields is None:
            self.left_out["stretches of XML text outside --select"] += 1
            return
        if not self.is_open:
            self.count += 1
            self._place = self.fields.get("id") or f"{self._file.name}#{self.count}"
        is_raw = not (self.has_words and flow.is_tokenized(pieces))
        passage = self._raw(pieces) if is_raw else self._tokens(pieces)
        if not self.is_open:
            passage.opens, passage.divisible = Break.DOCUMENT, self.divisible
            passage.text = passage.text.lstrip()
            passage.fields = self.fields | {"id": self._place}
        self.is_open, self._was_raw = True, is_raw
        self._ready.append(passage)

    def _tokens(self, pieces: list[str]) -> Passage:
        opens = Break.PARAGRAPH if pieces[0] == flow.PARAGRAPH else Break.SENTENCE
        return flow.token_passage(pieces, opens, self._place)

    def _raw(self, pieces: list[str]) -> Passage:
        if self.has_words and any(
            type(one) is flow.Word and (one.lemma or one.tag) for one in pieces
        ):
            reason = "passages read without their lemmas and tags, as most words are not in <w>"
            self._file.report.noted.add(reason, self._place)
        lead = "\n\n" if pieces[0] in _ENDS else " "
        opens = Break.NONE if self._was_raw else Break.PARAGRAPH
        return Passage(opens, lead + flow.laid_out(pieces), place=self._place)
