"""The decoder that training and tagging share: a CRF over sentences laid end to end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.text.units import Offsets

Scores = NDArray[np.float32]


class Found(NamedTuple):
    spans: Offsets  # [entities, (first unit, stop unit, type)]
    probabilities: NDArray[np.float64]  # of each exact span and type; empty unless asked for


class Expectations(NamedTuple):
    log_partition: float
    marginals: Scores  # [units, tags]
    moves: NDArray[np.float64]  # [tags, tags]


class Decoder:
    def __init__(self, transitions: Scores) -> None:
        self._transitions = np.ascontiguousarray(transitions, np.float32)
        types = len(transitions) // 4
        begin = np.arange(types)
        end, inside = begin + 2 * types + 1, begin + 3 * types + 1
        across = transitions[types : 3 * types + 1, : 2 * types + 1]
        self._leads = (across.max(axis=0) - across).max(axis=1) + np.float32(1e-3)
        self._across = np.exp(np.array([across, across.T], np.float64))
        within = transitions[[begin, begin, inside, inside], [end, inside, end, inside]]
        self._within = np.exp(within, dtype=np.float64)

    def decode(self, emissions: Scores, bounds: Offsets, pieces: Offsets, scored: bool) -> Found:
        """The best path's entities. `pieces` has each unit's piece, and one more at each end."""
        work = self._work(bounds)
        spans = np.empty((len(emissions), 3), np.int64)
        probabilities = np.empty(len(emissions) if scored else 0)
        count = kernels.decode(
            emissions,
            bounds,
            pieces,
            self._transitions,
            self._leads,
            self._across,
            self._within,
            np.empty(work.shape[1:], np.float32),
            np.empty(work.shape[1], np.int64),
            work,
            spans,
            probabilities,
        )
        return Found(spans[:count].copy(), probabilities[:count].copy())

    def expect(self, emissions: Scores, bounds: Offsets) -> Expectations:
        """The log of the summed weight of all legal paths, and its two gradients."""
        marginals = np.empty_like(emissions)
        moves = np.zeros(self._transitions.shape)
        scales = np.empty(len(emissions))
        work = self._work(bounds)
        kernels.expect(
            emissions, bounds, self._across, self._within, work, marginals, moves, scales
        )
        return Expectations(float((emissions.max(axis=1) - np.log(scales)).sum()), marginals, moves)

    def _work(self, bounds: Offsets) -> NDArray[np.float64]:
        return np.empty((4, (bounds[1:] - bounds[:-1]).max(), len(self._transitions)))
