"""Joins several passages into one text, because searching many short texts in turn is slow."""

from bisect import bisect_right

from vnner.masking.escapes import SEPARATOR, decode_escapes
from vnner.masking.passages import Passage
from vnner.text.layout import starts_when_joined


class JoinedPassages:
    """Holds passages with their escapes decoded. Placeholders of the types `labels` are skipped.

    Attributes:
        passages: The passages as they were written.
        written_text: Their texts, joined by `SEPARATOR`.
        texts: Their decoded texts.
        text: The decoded texts, joined by `SEPARATOR`.
        starts: Where each passage starts in `text`.
    """

    def __init__(self, passages: list[Passage], labels: frozenset[str]) -> None:
        written = [passage.text.replace(SEPARATOR, "\f") for passage in passages]
        self.written_text = SEPARATOR.join(written)
        self._decoded = decode_escapes(self.written_text, labels)
        self.passages, self.text = passages, self._decoded.text
        self.texts = self.text.split(SEPARATOR)
        self.starts: list[int] = starts_when_joined(self.texts).tolist()

    def position(self, offset: int) -> int:
        """Returns the position of the passage that holds `offset`."""
        return bisect_right(self.starts, offset) - 1

    def passage_at(self, offset: int) -> Passage:
        return self.passages[self.position(offset)]

    def as_written(self, position: int, start: int, end: int) -> tuple[int, int]:
        """Converts a span of `text` to offsets in a passage as it was written."""
        offset_of = self._decoded.written_offset
        passage_start = offset_of(self.starts[position])
        return offset_of(start) - passage_start, offset_of(end) - passage_start
