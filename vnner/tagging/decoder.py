"""Runs Viterbi and forward-backward on concatenated sentences, for tagging and training."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.kernels import IMPOSSIBLE
from vnner.kernels.memory import aligned, aligned_empty
from vnner.kernels.tags import slots_for, tags_for, types_among
from vnner.text.units import Offsets

Floats = NDArray[np.float32]


class DecodedSpans(NamedTuple):
    """Holds the entities on the best paths."""

    spans: Offsets  # [entities, (first unit, stop unit, type)]
    probabilities: NDArray[np.float64]  # of each exact span and type; empty unless asked for


class Counts(NamedTuple):
    """Says how often each tag and each transition is used: by one path, or in expectation."""

    marginals: Floats  # [units, tags]
    transition_counts: NDArray[np.float64]  # [from, to]


class Decoder:
    """Decodes with a CRF whose `transitions` [from tag, to tag] are fixed.

    Legal transitions are of two kinds. A boundary transition goes from O or an entity's last tag
    to O or an entity's first tag. An entity transition stays inside one entity and one type.
    """

    def __init__(self, transitions: Floats) -> None:
        self._tags = tags = tags_for(types_among(len(transitions)))
        width, self._slots, start, stop = slots_for(tags.types)
        closing, opening = self._slots[tags.single : tags.inside] - width, self._slots[: tags.end]
        # A slot is a tag's position in the kernels' padded arrays: see `vnner.kernels.tags.Slots`.
        self._boundary_slots = np.ix_(closing, opening)
        begin = np.arange(tags.types)
        end, inside = tags.end + begin, tags.inside + begin
        self._entity_tags = [begin, begin, inside, inside], [end, inside, end, inside]

        boundary = np.full((2 * width, 2 * width), IMPOSSIBLE, np.float32)
        boundary[self._boundary_slots] = transitions[tags.single : tags.inside, : tags.end]
        boundary[start - width, opening] = boundary[[*closing, start - width], stop] = 0
        entity = np.full((4, width), IMPOSSIBLE, np.float32)
        entity[:, : tags.types] = transitions[self._entity_tags]
        # Viterbi prunes with these bounds on each tag's transition scores, relative to those of O.
        gains = (boundary - boundary[tags.types])[:, [*opening, stop]]
        margins = np.array([gains.min(axis=1), gains.max(axis=1)])
        self._transitions = aligned(boundary), entity, margins
        self._weights = (
            aligned(np.exp([boundary, boundary.T])),
            np.exp([entity, entity[[0, 2, 1, 3]]], dtype=np.float64),
        )

    def decode(
        self, emissions: Floats, bounds: Offsets, tokens: Offsets, scored: bool
    ) -> DecodedSpans:
        """Finds the entities on each sentence's best path.

        Args:
            emissions: [units, tags].
            bounds: [sentences + 1], in units.
            tokens: The number of each unit's token, padded at both ends. No entity cuts a token.
            scored: Whether to compute each entity's probability.
        """
        scores = self._blank_scores(bounds)
        rows, slots = scores.shape
        sentences = emissions, bounds, tokens, scores
        active, path = np.empty((rows, slots // 2 + 1), np.int64), np.empty(rows, np.int64)
        spans = np.empty((len(emissions), 3), np.int64)
        best = np.empty_like(scores)
        count = kernels.best_spans(*sentences, *self._transitions, best, active, path, spans)
        found = DecodedSpans(spans[:count].copy(), np.empty(count if scored else 0))
        if scored and count:
            kernels.span_probabilities(*sentences, *self._lattice(rows, slots), *found)
        return found

    def forward_backward(self, emissions: Floats, bounds: Offsets) -> tuple[float, Counts]:
        """Returns the log partition function, and its gradient, which is the expected counts."""
        tags, scores = self._tags, self._blank_scores(bounds)
        counts = Counts(np.empty_like(emissions), np.zeros((tags.total, tags.total)))
        boundary, entity = (np.zeros(weights.shape[1:]) for weights in self._weights)
        totals = np.empty(len(emissions))
        outputs = counts.marginals, boundary, entity, totals
        lattice = self._lattice(*scores.shape)
        kernels.forward_backward(emissions, bounds, self._slots, scores, *lattice, *outputs)
        boundary *= self._weights[0][0]
        entity *= self._weights[1][0]
        transitions = counts.transition_counts
        transitions[tags.single : tags.inside, : tags.end] = boundary[self._boundary_slots]
        transitions[self._entity_tags] = entity[:, : tags.types]
        return float((emissions.max(axis=1) + np.log(totals)).sum()), counts

    def _blank_scores(self, bounds: Offsets) -> Floats:
        """Allocates [rows, slots] for the longest sentence, with its start and its stop."""
        rows = max((bounds[1:] - bounds[:-1]).tolist(), default=0) + 2
        return np.empty((rows, self._transitions[1].size), np.float32)

    def _lattice(self, rows: int, slots: int) -> tuple[NDArray[Any], ...]:
        """Returns the arrays of forward-backward: potentials, weights, active tags, betas, etc."""
        work = aligned_empty((4, rows, slots), np.float64)
        active = np.empty((1, slots // 2), np.int64), np.empty(slots // 2, np.float32)
        return work[0], *self._weights, *active, work[1], work[2:], np.empty((2, rows))
