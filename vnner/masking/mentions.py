"""The mentions of many passages as arrays, since a long document has too many for objects."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.masking.passages import Mention, Passage
from vnner.model.rules import FORBIDDEN
from vnner.text.layout import starts_when_joined
from vnner.text.units import Flags, Offsets


class Joined:
    """Texts, each of some document, with a space between one and the next."""

    def __init__(self, parts: Sequence[Passage | tuple[str, int]]) -> None:
        self.parts, texts = parts, [part[0] for part in parts]
        self.text, self.edges = " ".join(texts), starts_when_joined(texts)
        self.documents = np.zeros(len(parts), np.int64)

    def documents_at(self, offsets: Offsets) -> Offsets:
        return self.documents[self.edges.searchsorted(offsets, "right") - 1]

    def cut(self, starts: Offsets, ends: Offsets) -> Iterator[str]:
        text = self.text
        return (text[start:end] for start, end in zip(starts.data, ends.data, strict=True))


class Mentions(NamedTuple):
    """The fields of `Mention`, with offsets into a joined text."""

    starts: Offsets
    ends: Offsets
    labels: NDArray[np.object_]
    sure: Flags

    @classmethod
    def of(cls, lists: Sequence[list[Mention]], offsets: Offsets) -> "Mentions":
        """From lists whose texts start at these `offsets`."""
        fields = np.fromiter(chain.from_iterable(chain.from_iterable(lists)), object)
        starts, ends, labels, sure = fields.reshape(-1, len(cls._fields)).T
        shifts = offsets.repeat([len(each) for each in lists])
        starts, ends = (each.astype(np.int64) + shifts for each in (starts, ends))
        return cls(starts, ends, labels.copy(), sure.astype(bool))

    def take(self, chosen: Offsets | Flags) -> "Mentions":
        return Mentions._make(field[chosen] for field in self)

    def followed_by(self, *others: "Mentions") -> "Mentions":
        return Mentions._make(map(np.concatenate, zip(self, *others, strict=True)))

    def unspared(self) -> "Mentions":
        """Those that lie wholly in none with the label `O`. These lie apart from one another."""
        is_spared = self.labels == FORBIDDEN
        if not is_spared.any():
            return self
        starts, ends = (np.sort(np.append(each[is_spared], -1)) for each in self[:2])
        return self.take(self.ends > ends[starts.searchsorted(self.starts, "right") - 1])
