"""Takes a weighted sample of a stream of any length, in bounded memory."""

from collections import Counter
from collections.abc import Set
from typing import NamedTuple
from zlib import crc32

from vnner.document import Document
from vnner.rules.keys import fingerprints
from vnner.selection.coverage import bigrams
from vnner.text.layout import syllable_layouts

_MINHASH_SIZE = 3


class _Entry(NamedTuple):
    priority: float
    minhash: tuple[int, ...]  # Near copies are likely to have the same MinHash.
    document: Document


class WeightedSample:
    """Keeps `size` records by priority sampling: each with a chance proportional to its weight.

    It holds no blank record, no text twice, and none whose fingerprint is `excluded`.
    """

    def __init__(self, size: int, excluded: Set[int]) -> None:
        self._size, self._excluded = size, excluded
        self._entries: dict[int, _Entry] = {}
        self._pending: list[tuple[Document, float]] = []
        self._min_priority = -1.0

    def offer(self, document: Document, weight: float) -> None:
        # A hash of the text stands in for a random number, so that every run gives the same sample.
        priority = weight / (crc32(document.text.encode(errors="replace")) + 1)
        if priority > self._min_priority:
            self._pending.append((document, priority))
            if len(self._pending) >= self._size:
                self._merge_pending()

    def documents(self) -> list[Document]:
        self._merge_pending()
        return [entry.document for entry in self._entries.values()]

    def _merge_pending(self) -> None:
        priorities = (priority for _, priority in self._pending)
        for layout in syllable_layouts(document for document, _ in self._pending):
            records = layout.documents, fingerprints(layout), bigrams(layout), priorities
            for document, fingerprint, keys, priority in zip(*records, strict=False):
                if fingerprint and fingerprint not in self._excluded:
                    minhash = tuple(sorted(set(keys))[:_MINHASH_SIZE])
                    self._entries.setdefault(fingerprint, _Entry(priority, minhash, document))
        self._pending = []
        # Each further near copy counts for half, or one template could fill the whole sample.
        copies: Counter[tuple[int, ...]] = Counter()
        reduced = {}
        for fingerprint, entry in sorted(self._entries.items(), key=lambda item: -item[1].priority):
            reduced[fingerprint] = entry.priority * 0.5 ** copies[entry.minhash]
            copies[entry.minhash] += 1
        best = sorted(reduced, key=lambda fingerprint: -reduced[fingerprint])[: self._size]
        self._entries = {fingerprint: self._entries[fingerprint] for fingerprint in best}
        if len(best) == self._size:
            self._min_priority = reduced[best[-1]]
