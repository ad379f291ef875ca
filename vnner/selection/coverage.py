"""Picking records that are unlike each other: a word counts for less each time it is picked."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.document import Document
from vnner.model.keys import Keys

Floats = NDArray[np.float64]

_DISCOUNT = 0.3
_LONG = 100  # units


def labelling_cost(units: NDArray[np.int64]) -> Floats:
    """The root of a record's length, as part of the work is per record; past a point, its length.

    So neither fragments nor whole pages win by their size alone.
    """
    return np.sqrt(np.maximum(units, 1) * np.maximum(units / _LONG, 1))


class Candidate(NamedTuple):
    """A record that may be picked, and what labelling it would teach."""

    document: Document
    words: list[int]  # each once
    gains: list[float]  # from labelling each, over the record's cost

    @classmethod
    def of(cls, document: Document, words: Keys, weights: Floats) -> "Candidate":
        """From the word and the weight of each unit. A word that repeats counts at its highest."""
        distinct, rows = np.unique(words, return_inverse=True)
        gains = np.zeros(len(distinct))
        np.maximum.at(gains, rows, weights / labelling_cost(np.array(len(words))))
        return cls(document, distinct.tolist(), gains.tolist())


class Coverage:
    """The words of the records picked so far."""

    def __init__(self) -> None:
        self._discounts: dict[int, float] = {}

    def add(self, words: Sequence[int]) -> None:
        for word in words:
            self._discounts[word] = self._discounts.get(word, 1.0) * _DISCOUNT

    def picks(self, candidates: Sequence[Candidate]) -> Iterator[Document]:
        """Always the one that adds most. Gains only fall, so few need working out again."""
        heap = [(-self._gain(each), number) for number, each in enumerate(candidates)]
        heapq.heapify(heap)
        while heap:
            _, number = heapq.heappop(heap)
            current = (-self._gain(candidates[number]), number)
            if heap and current > heap[0]:
                heapq.heappush(heap, current)
            else:
                self.add(candidates[number].words)
                yield candidates[number].document

    def _gain(self, candidate: Candidate) -> float:
        pairs = zip(candidate.words, candidate.gains, strict=True)
        return sum([gain * self._discounts.get(word, 1.0) for word, gain in pairs])
