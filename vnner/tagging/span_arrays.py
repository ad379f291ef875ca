"""Holds the spans of a batch in arrays, and chooses among those that overlap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.text.layout import Layout
from vnner.text.units import Flags, Offsets

# These stand in `SpanArrays.types` for a type that is not reported, and for a rule's type `O`.
UNWANTED_TYPE, FORBIDDEN_TYPE = -1, -2
_INFINITY = np.iinfo(np.int64).max


class SpanArrays(NamedTuple):
    """Holds the typed spans of a batch of texts that are joined into one string."""

    starts: Offsets
    ends: Offsets
    types: Offsets  # positions in a list of labels
    scores: NDArray[np.float64]
    depths: Offsets  # the level of the model that found the span; 0 is the outermost
    can_nest: Flags  # whether a nested model found the span

    @classmethod
    def flat(cls, starts: Offsets, ends: Offsets, types: Offsets) -> "SpanArrays":
        """Returns outermost spans with a score of 1."""
        count = len(starts)
        return cls(starts, ends, types, np.ones(count), np.zeros_like(types), np.zeros(count, bool))

    @classmethod
    def of_units(cls, rows: Offsets, layout: Layout) -> "SpanArrays":
        """Converts rows of (first unit, stop unit, type) to flat spans of characters."""
        starts = layout.piece_starts[layout.piece_of_unit[rows[:, 0]]]
        ends = layout.piece_ends[layout.piece_of_unit[rows[:, 1] - 1]]
        return cls.flat(starts, ends, rows[:, 2])

    @classmethod
    def concatenate(cls, parts: Sequence["SpanArrays"]) -> "SpanArrays":
        if len(parts) == 1:
            return parts[0]
        empty = cls.flat(np.arange(0), np.arange(0), np.arange(0))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def take(self, chosen: Offsets | Flags) -> "SpanArrays":
        return SpanArrays._make(field[chosen] for field in self)

    def renumber(self, numbers: Offsets) -> "SpanArrays":
        """Returns the spans with `numbers[type]` in place of each type."""
        return self._replace(types=numbers[self.types])


def sort_by_position(spans: SpanArrays) -> SpanArrays:
    """Sorts spans, each before those inside it, and drops duplicates."""
    if not spans.can_nest.any():
        return spans.take(spans.starts.argsort())
    spans = spans.take(np.lexsort((spans.depths, spans.types, spans.ends, spans.starts)))
    changes = np.diff([spans.starts, spans.ends, spans.types], prepend=-1)
    spans = spans.take(np.flatnonzero(changes.any(axis=0)))
    return spans.take(np.lexsort((spans.depths, -spans.ends, spans.starts)))


def sort_by_priority(spans: SpanArrays) -> SpanArrays:
    """Sorts spans by depth, and then by score from high to low.

    A flat model's span takes the depth at which a nested model found the same extent. Otherwise
    its `Nghệ An` would compete with the nested model's `UBND tỉnh Nghệ An`.
    """
    if spans.depths.any():
        distinct, extents = np.unique([spans.starts, spans.ends], axis=1, return_inverse=True)
        least = np.full(distinct.shape[1], _INFINITY)
        np.minimum.at(least, extents[spans.can_nest], spans.depths[spans.can_nest])
        is_shared = ~spans.can_nest & (least[extents] != _INFINITY)
        depths = np.where(is_shared, least[extents], spans.depths)
        spans = spans._replace(depths=depths, can_nest=spans.can_nest | is_shared)
    return spans.take(np.lexsort((-spans.scores, spans.depths)))


def drop_overlaps(spans: SpanArrays) -> SpanArrays:
    """Keeps each span that overlaps no earlier one, or lies inside one of a smaller depth."""
    owners = np.zeros(spans.ends.max(initial=0), np.int32)
    kept = np.empty(len(spans.starts), np.int64)
    count = kernels.keep_fitting(spans.starts, spans.ends, spans.depths, owners, kept)
    return spans.take(kept[:count])


def resolve_with_rules(spans: SpanArrays, matches: SpanArrays) -> SpanArrays:
    """Combines models' spans with rule matches, which win wherever the two conflict."""
    matches = sort_by_position(drop_overlaps(matches))
    wanted = matches.take(matches.types >= 0)
    forbidden = matches.take(matches.types == FORBIDDEN_TYPE)
    unwanted = matches.take(matches.types == UNWANTED_TYPE)
    spans = _drop_conflicts(spans, forbidden, may_contain=True, may_be_inside=False)
    spans = _drop_conflicts(spans, unwanted, may_contain=True, may_be_inside=spans.depths > 0)
    spans = _drop_conflicts(spans, wanted, spans.can_nest, may_be_inside=spans.depths > 0)
    return SpanArrays.concatenate([wanted, drop_overlaps(sort_by_priority(spans))])


def _drop_conflicts(
    spans: SpanArrays, matches: SpanArrays, may_contain: Flags | bool, may_be_inside: Flags | bool
) -> SpanArrays:
    """Drops the spans that overlap any of the sorted, disjoint `matches`, except as allowed."""
    starts, ends = np.append(matches.starts, _INFINITY), np.append(matches.ends, _INFINITY)
    # For each edge of a span, this is the first match that ends after it.
    at_start, at_end = (ends.searchsorted(edge, "right") for edge in (spans.starts, spans.ends))
    is_apart = spans.ends <= starts[at_start]
    contains = (spans.starts <= starts[at_start]) & (spans.ends <= starts[at_end])
    is_inside = (starts[at_start] <= spans.starts) & (spans.ends <= ends[at_start])
    is_allowed = (contains & ~is_inside & may_contain) | (is_inside & ~contains & may_be_inside)
    return spans.take(is_apart | is_allowed)
