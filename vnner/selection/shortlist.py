"""The best records of a stream of any length, in bounded memory."""

from collections import Counter
from collections.abc import Set
from typing import NamedTuple

import numpy as np

from vnner.document import Document
from vnner.model.keys import Keys
from vnner.rules.keys import fingerprints
from vnner.selection.words import word_keys
from vnner.text.layout import syllable_layouts

_MINHASH_SIZE = 4


class _Entry(NamedTuple):
    worth: float
    family: bytes
    document: Document


class Shortlist:
    """Holds no blank record, none that is `excluded` by its fingerprint, and no text twice."""

    def __init__(self, size: int, excluded: Set[int]) -> None:
        self._size, self._excluded = size, excluded
        self._entries: dict[int, _Entry] = {}
        self._offered: list[tuple[Document, float]] = []
        self._bar = -1.0

    def offer(self, document: Document, worth: float) -> None:
        if worth > self._bar:
            self._offered.append((document, worth))
            if len(self._offered) >= self._size:
                self._settle()

    def documents(self) -> list[Document]:
        self._settle()
        return [entry.document for entry in self._entries.values()]

    def _settle(self) -> None:
        worths = (worth for _, worth in self._offered)
        for layout in syllable_layouts(document for document, _ in self._offered):
            records = layout.documents, fingerprints(layout), word_keys(layout), worths
            for document, fingerprint, words, worth in zip(*records, strict=False):
                if fingerprint and fingerprint not in self._excluded:
                    self._entries.setdefault(fingerprint, _Entry(worth, _family(words), document))
        self._offered = []
        # The nth of a family counts 1/n, or the fillings of one template could take every place.
        members: Counter[bytes] = Counter()
        shared = {}
        for fingerprint, entry in sorted(self._entries.items(), key=lambda item: -item[1].worth):
            members[entry.family] += 1
            shared[fingerprint] = entry.worth / members[entry.family]
        best = sorted(shared, key=lambda fingerprint: -shared[fingerprint])[: self._size]
        self._entries = {fingerprint: self._entries[fingerprint] for fingerprint in best}
        if len(best) == self._size:
            self._bar = shared[best[-1]]


def _family(words: Keys) -> bytes:
    """A MinHash: records that share most of their words are likely to share it."""
    return np.unique(words)[:_MINHASH_SIZE].tobytes()
