"""Ranks records so that the first ones cover much of what the model still has to learn.

A record is described by its bigrams, because most Vietnamese words have two syllables. Labelling
a bigram gains the product of three factors:

- its weight in this record, such as the model's uncertainty about it;
- the square root of its total weight in all candidates, so that typical text beats off-topic text;
- a discount for each labelled or chosen record that has it. This avoids near copies, and phrases
  that stay uncertain only because they are labelled inconsistently.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from vnner.document import Document
from vnner.model.features import word
from vnner.rules.keys import UnitKeys
from vnner.text.layout import Layout, Unit, batches

UnitWeights = NDArray[np.float64]

_DISCOUNT = 0.3
_LONG_RECORD = 100  # units
_word_keys = UnitKeys(word)  # Numbers of one length have the same key, as they do in a model.


def labelling_cost(units: NDArray[np.int64]) -> UnitWeights:
    """Estimates the work of labelling records of these lengths.

    Part of the work is the same for every record, so the cost grows as the square root of the
    length. For a long record it grows linearly, so that whole pages do not win by their size.
    """
    return np.sqrt(np.maximum(units, 1) * np.maximum(units / _LONG_RECORD, 1))


def bigrams(layout: Layout) -> list[list[int]]:
    """Returns, for each record, a hash of each word together with the word before it."""
    words, bounds = _word_keys(layout.text, layout.starts, layout.ends), layout.record_bounds
    previous = np.insert(words, 0, 0)
    previous[bounds] = 0
    keys = previous[:-1] * np.uint64(1_000_003) + words
    return [record.tolist() for record in np.split(keys, bounds[1:-1])]


class Coverage:
    """Remembers how many labelled or chosen records have each bigram."""

    def __init__(self, labelled: Iterable[Document], unit: Unit) -> None:
        self._unit = unit
        self._times_covered: Counter[int] = Counter()
        for batch in batches(labelled):
            for keys in bigrams(Layout(batch, unit)):
                self._times_covered.update(set(keys))

    def rank(
        self, candidates: Sequence[Document], weigh: Callable[[Layout], UnitWeights]
    ) -> Iterator[Document]:
        """Yields the candidates greedily, by their remaining gain. `weigh` gives units' weights."""
        gains = self._gains(candidates, weigh)

        def entry(index: int) -> tuple[float, int]:
            times = self._times_covered.get
            return -sum([g * _DISCOUNT ** times(key, 0) for key, g in gains[index].items()]), index

        # This is lazy greedy selection: a gain can only fall, so few need to be computed again.
        heap = sorted(map(entry, range(len(candidates))))
        while heap:
            _, index = best = entry(heapq.heappop(heap)[1])
            if heap and best > heap[0]:
                heapq.heappush(heap, best)
            else:
                self._times_covered.update(gains[index].keys())
                yield candidates[index]

    def _gains(
        self, candidates: Sequence[Document], weigh: Callable[[Layout], UnitWeights]
    ) -> list[dict[int, float]]:
        """Computes what each bigram of each candidate gains, before any discount."""
        records: list[dict[int, float]] = []
        costs: list[float] = []
        for batch in batches(candidates):
            layout = Layout(batch, self._unit)
            costs += labelling_cost(np.diff(layout.record_bounds)).tolist()
            by_record = np.split(weigh(layout), layout.record_bounds[1:-1])
            for keys, weights in zip(bigrams(layout), by_record, strict=True):
                weights[1:] = np.maximum(weights[1:], weights[:-1])
                records.append(dict(zip(keys, weights.tolist(), strict=True)))
        # Records that differ only in their numbers count once.
        totals: Counter[int] = Counter()
        for record in {tuple(record): record for record in records}.values():
            totals.update(record)
        return [
            {key: weight * totals[key] ** 0.5 / cost for key, weight in record.items()}
            for record, cost in zip(records, costs, strict=True)
        ]
