"""The numbered placeholders that stand for mentions."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from vnner.masking.escapes import OBJECT
from vnner.masking.mentions import Joined, Mentions
from vnner.masking.passages import Replacement
from vnner.masking.stretches import stretches

# Line ends, tabs and markup stay, so a name that spans them is hidden in pieces.
_KEPT = rf"\x00-\x1f\x85\u2028\u2029{OBJECT}"
_PIECE = re.compile(rf"[^ {_KEPT}]+(?: +[^ {_KEPT}]+)*")


class Placeholders:
    """Numbers the names of each type in each document as they come."""

    def __init__(
        self, name_of: Callable[[int, str], str], taken: Iterable[tuple[int, str]]
    ) -> None:
        """Texts of a document with one `name_of` share a number. It holds `taken` already."""
        self._name_of, self._taken = name_of, set(taken)
        self._given: dict[tuple[int, str], str] = {}
        self._counts: dict[tuple[int, str], int] = {}

    def __call__(self, passages: Joined, mentions: Mentions) -> Iterator[list[Replacement]]:
        """For each passage, what to hide in it."""
        text, edges = passages.text, passages.edges
        starts, ends, names = stretches(text, mentions)
        found = passages.cut(names.starts, names.ends)
        rows = zip(starts.data, ends.data, names.labels, found, strict=True)
        counts = np.diff(starts.searchsorted(edges))
        for document, offset, count in zip(
            passages.documents.data, edges[:-1].data, counts.data, strict=True
        ):
            yield [
                Replacement(
                    piece.start() - offset, piece.end() - offset, self._of(document, label, name)
                )
                for start, end, label, name in islice(rows, count)
                for piece in _PIECE.finditer(text, start, end)
            ]

    def _of(self, document: int, label: str, text: str) -> str:
        name = document, self._name_of(document, text)
        while (placeholder := self._given.get(name)) is None:
            number = self._counts[document, label] = self._counts.get((document, label), 0) + 1
            if (document, placeholder := f"[{label}_{number}]") not in self._taken:
                self._given[name] = placeholder
        return placeholder
