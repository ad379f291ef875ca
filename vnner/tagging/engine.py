"""From a layout to its entities, counted in units."""

from collections.abc import Iterator

import numpy as np

from vnner import kernels
from vnner.model.keys import Keys
from vnner.model.trained import Model
from vnner.model.vocabulary import Words, key_words
from vnner.tagging.decoder import Decoder, Found, Scores
from vnner.tagging.gate_cache import GateCache
from vnner.tagging.network import Gates, Network
from vnner.text.layout import Layout
from vnner.text.units import Offsets, code_points

_MOST_UNITS = 2**14  # at a time, which bounds memory however long a record is


class Engine:
    def __init__(self, model: Model) -> None:
        self._vocabulary = model.vocabulary
        self._network = Network(model)
        self._decoder = Decoder(self._network.transitions)
        self._cache = GateCache(self._network.gate_shape, _MOST_UNITS)

    def find(self, layout: Layout, *, scored: bool) -> Found:
        tokens = np.concatenate([[-1], layout.piece_of_unit, [-1]])
        spans, probabilities = [np.empty((0, 3), np.int64)], [np.empty(0)]
        for first, bounds, emissions in self._emissions(layout):
            own_tokens = tokens[first : first + len(emissions) + 2]
            found = self._decoder.decode(emissions, bounds, own_tokens, scored)
            found.spans[:, :2] += first
            spans.append(found.spans)
            probabilities.append(found.probabilities)
        return Found(np.concatenate(spans), np.concatenate(probabilities))

    def marginals(self, layout: Layout) -> Iterator[Scores]:
        """[units, tags]: the probability of each tag, for one run of sentences after another."""
        for _, bounds, emissions in self._emissions(layout):
            yield self._decoder.forward_backward(emissions, bounds)[1].marginals

    def _emissions(self, layout: Layout) -> Iterator[tuple[int, Offsets, Scores]]:
        """For each run of sentences: its first unit, its bounds counted from there, its scores."""
        vocabulary = self._vocabulary
        columns = [layout.column(name) for name in vocabulary.architecture.columns]
        keys = _word_keys(layout, columns)
        remaining = layout.bounds
        while len(remaining) > 1:
            first = remaining[0]
            bounds = remaining[: remaining.searchsorted(first + _MOST_UNITS, "right")]
            stop, remaining = bounds[-1], remaining[len(bounds) - 1 :]

            def gates(positions: Offsets, first: int = first) -> tuple[Gates, Keys]:
                units = positions + first
                words = Words(layout.forms(units), [[c[unit] for unit in units] for c in columns])
                encoded = vocabulary.encode(key_words(words, vocabulary.architecture))
                return self._network.word_gates(encoded), encoded.keys

            bounds = bounds - first
            table, rows, lexicon_keys = self._cache.look_up(keys[first:stop], gates)
            phrases = vocabulary.segment(lexicon_keys, bounds)
            yield first, bounds, self._network.emissions(table, rows, phrases, bounds)


def _word_keys(layout: Layout, columns: list[list[str]]) -> Keys:
    """A 64-bit hash of each unit's form and column values: too wide for two words to share one."""
    keys = np.zeros(len(layout.starts), np.uint64)
    if columns:
        keys[:] = np.array([hash(row) for row in zip(*columns, strict=True)], np.int64)
    kernels.hash_spans(code_points(layout.text), layout.starts, layout.ends, keys)
    return keys
