"""The decoder that training and tagging share: a CRF over sentences laid end to end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.kernels.tags import tags_for, types_among
from vnner.text.units import Offsets

Scores = NDArray[np.float32]


class Found(NamedTuple):
    spans: Offsets  # [entities, (first unit, stop unit, type)]
    probabilities: NDArray[np.float64]  # of each exact span and type; empty unless asked for


class Counts(NamedTuple):
    """How often each tag and transition is taken: by one path, or on average by all."""

    marginals: Scores  # [units, tags]
    transition_counts: NDArray[np.float64]  # [from, to]

    def mixed(self, other: "Counts", share: float) -> "Counts":
        """The mean counts if this share of the paths are drawn as `other`'s are."""
        return Counts(
            self.marginals + np.float32(share) * (other.marginals - self.marginals),
            self.transition_counts + share * (other.transition_counts - self.transition_counts),
        )


class Decoder:
    def __init__(self, transitions: Scores) -> None:
        self._transitions = np.ascontiguousarray(transitions, np.float32)
        tags = tags_for(types_among(len(transitions)))
        begin = np.arange(tags.types)
        end, inside = tags.end + begin, tags.inside + begin
        boundary = transitions[tags.single : tags.inside, : tags.end]
        entity = transitions[[begin, begin, inside, inside], [end, inside, end, inside]]
        self._beams = (boundary.max(axis=0) - boundary).max(axis=1) + np.float32(1e-3)
        self._weights = (
            np.exp(np.array([boundary, boundary.T], np.float64)),
            np.exp(entity, dtype=np.float64),
        )

    def decode(self, emissions: Scores, bounds: Offsets, tokens: Offsets, scored: bool) -> Found:
        """The best path's entities. `tokens` has each unit's token, and one more at each end."""
        lattice = self._lattice(bounds)
        spans = np.empty((len(emissions), 3), np.int64)
        probabilities = np.empty(len(emissions) if scored else 0)
        count = kernels.decode(
            emissions,
            bounds,
            tokens,
            self._transitions,
            self._beams,
            *self._weights,
            *np.empty((2, *lattice.shape[1:]), np.float32),
            np.empty(lattice.shape[1], np.int64),
            lattice,
            spans,
            probabilities,
        )
        return Found(spans[:count].copy(), probabilities[:count].copy())

    def forward_backward(self, emissions: Scores, bounds: Offsets) -> tuple[float, Counts]:
        """The log of the summed weight of all legal paths, and its gradient: their mean counts."""
        counts = Counts(np.empty_like(emissions), np.zeros(self._transitions.shape))
        scales = np.empty(len(emissions))
        lattice = self._lattice(bounds)
        kernels.forward_backward(emissions, bounds, *self._weights, lattice, *counts, scales)
        return float((emissions.max(axis=1) - np.log(scales)).sum()), counts

    def _lattice(self, bounds: Offsets) -> NDArray[np.float64]:
        return np.empty((4, (bounds[1:] - bounds[:-1]).max(initial=0), len(self._transitions)))
