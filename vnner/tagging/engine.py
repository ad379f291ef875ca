"""From a layout to its entities, counted in units."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.model.keys import Keys
from vnner.model.trained import Model
from vnner.model.vocabulary import Words, key_words
from vnner.tagging.decoder import Found, Scores
from vnner.tagging.gate_cache import GateCache
from vnner.tagging.nesting import nested_order
from vnner.tagging.network import Gates, Network
from vnner.text.layout import Layout
from vnner.text.units import Offsets, code_points

_MOST_UNITS = 2**14  # at a time, which bounds memory however long a record is


class Entities(NamedTuple):
    """In order of position, each before those that it holds."""

    spans: Offsets  # [entities, (first unit, stop unit, type)]
    depths: Offsets  # the level that found each, from 0 for the outermost
    probabilities: NDArray[np.float64]  # given the level above; empty unless asked for


_NO_ENTITIES = Entities(np.empty((0, 3), np.int64), np.empty(0, np.int64), np.empty(0))
_Run = tuple[int, Offsets, Scores]  # sentences: the first unit, bounds counted from it, emissions


class Engine:
    """Runs one model: its network, and then the decoder of each level."""

    def __init__(self, model: Model) -> None:
        self._vocabulary = model.vocabulary
        self._network = Network(model)
        self._cache = GateCache(self._network.gate_shape, _MOST_UNITS)

    def find(self, layout: Layout, *, scored: bool) -> Entities:
        return self._entities(_tokens(layout), self._emissions(layout), scored)

    def find_leniently(self, layout: Layout, bonuses: Scores) -> tuple[Entities, Entities]:
        """The best path's entities, and those found when each tag's score has a bonus [tags]."""
        tokens, sure, lenient = _tokens(layout), [], []
        for first, bounds, emissions in self._emissions(layout):
            raised = emissions + np.resize(bonuses, emissions.shape[1])  # at each level
            sure.append(self._entities(tokens, [(first, bounds, emissions)], False))
            lenient.append(self._entities(tokens, [(first, bounds, raised)], False))
        return _joined(sure), _joined(lenient)

    def _entities(self, tokens: Offsets, runs: Iterable[_Run], scored: bool) -> Entities:
        parts = []
        for first, bounds, emissions in runs:
            own_tokens = tokens[first : first + len(emissions) + 2]
            levels = self._decode(emissions, bounds, own_tokens, scored)
            for depth, (spans, probabilities) in enumerate(levels):
                if first:
                    spans[:, :2] += first
                parts.append(Entities(spans, np.full(len(spans), depth), probabilities))
        spans, depths, probabilities = _joined(parts)
        if not self._network.inner_levels:
            return Entities(spans, depths, probabilities)
        order = nested_order(spans[:, 0], spans[:, 1], spans[:, 2], depths)
        return Entities(spans[order], depths[order], probabilities[order if scored else []])

    def marginals(self, layout: Layout) -> Iterator[Scores]:
        """[units, tags]: each outermost tag's probability, for one run of sentences at a time."""
        network = self._network
        for _, bounds, emissions in self._emissions(layout):
            _, counts = network.decoder.forward_backward(network.outermost(emissions), bounds)
            yield counts.marginals

    def _decode(
        self, emissions: Scores, bounds: Offsets, tokens: Offsets, scored: bool
    ) -> list[Found]:
        """The entities of each level, from the outermost inwards."""
        network = self._network
        levels = [network.decoder.decode(network.outermost(emissions), bounds, tokens, scored)]
        for level in network.inner_levels:
            levels.append(level.decode(emissions, levels[-1].spans, tokens, scored))
        return levels

    def _emissions(self, layout: Layout) -> Iterator[_Run]:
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


def _tokens(layout: Layout) -> Offsets:
    """Each unit's token, and one more at each end, as the decoder takes them."""
    return np.concatenate([[-1], layout.piece_of_unit, [-1]])


def _joined(parts: list[Entities]) -> Entities:
    if len(parts) == 1:
        return parts[0]
    return Entities(*map(np.concatenate, zip(_NO_ENTITIES, *parts, strict=True)))


def _word_keys(layout: Layout, columns: list[list[str]]) -> Keys:
    """A 64-bit hash of each unit's form and column values: too wide for two words to share one."""
    keys = np.zeros(len(layout.starts), np.uint64)
    if columns:
        keys[:] = np.array([hash(row) for row in zip(*columns, strict=True)], np.int64)
    kernels.hash_spans(code_points(layout.text), layout.starts, layout.ends, keys)
    return keys
