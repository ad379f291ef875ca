"""Settling the overlaps between what several models and rules find."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.tagging.nesting import nested_order
from vnner.text.units import Flags, Offsets

_FAR = np.iinfo(np.int64).max


class Spans(NamedTuple):
    """Offsets into a layout's text, with positions in the combination's labels."""

    starts: Offsets
    ends: Offsets
    types: Offsets
    scores: NDArray[np.float64]
    depths: Offsets  # the level that found each, from 0 for the outermost
    nests: Flags  # whether its model is a nested one

    @classmethod
    def flat(cls, starts: Offsets, ends: Offsets, types: Offsets) -> "Spans":
        """With a score of 1."""
        count = len(starts)
        return cls(starts, ends, types, np.ones(count), np.zeros_like(types), np.zeros(count, bool))

    def take(self, chosen: Offsets | Flags) -> "Spans":
        return Spans._make(field[chosen] for field in self)


_NO_SPANS = Spans.flat(np.arange(0), np.arange(0), np.arange(0))


def joined(parts: list[Spans]) -> Spans:
    return Spans(*map(np.concatenate, zip(_NO_SPANS, *parts, strict=True)))


def in_order(spans: Spans) -> Spans:
    """By position, each before those that it holds, and each span and type once."""
    if not spans.nests.any():
        return spans.take(spans.starts.argsort())
    return spans.take(nested_order(spans.starts, spans.ends, spans.types, spans.depths))


def best_first(spans: Spans) -> Spans:
    """By depth, and then by score.

    A flat model's span competes at the depth where a nested model has the same, or finding
    `Nghệ An` would count against `UBND tỉnh Nghệ An`.
    """
    if spans.depths.any():
        distinct, extents = np.unique([spans.starts, spans.ends], axis=1, return_inverse=True)
        least = np.full(distinct.shape[1], _FAR)
        np.minimum.at(least, extents[spans.nests], spans.depths[spans.nests])
        follows = ~spans.nests & (least[extents] != _FAR)
        spans = spans._replace(depths=np.where(follows, least[extents], spans.depths))
        spans = spans._replace(nests=spans.nests | follows)
    return spans.take(np.lexsort((-spans.scores, spans.depths)))


def fitting(spans: Spans) -> Spans:
    """Those that overlap none kept from earlier in `spans`, except to lie in shallower ones."""
    owners = np.zeros(spans.ends.max(initial=0), np.int32)
    kept = np.empty(len(spans.starts), np.int64)
    count = kernels.keep_fitting(spans.starts, spans.ends, spans.depths, owners, kept)
    return spans.take(kept[:count])


def clear_of(
    matches: Spans, spans: Spans, *, may_hold: Flags | bool, may_lie_in: Flags | bool
) -> Spans:
    """The spans that touch none of `matches`, which are in order and lie apart.

    Also those that may hold shorter matches and do, and those that may lie in a longer one and do.
    """
    starts, ends = np.append(matches.starts, _FAR), np.append(matches.ends, _FAR)
    # The first match that ends after each edge.
    at_start, at_end = (ends.searchsorted(edge, "right") for edge in (spans.starts, spans.ends))
    apart = spans.ends <= starts[at_start]
    holds = (spans.starts <= starts[at_start]) & (spans.ends <= starts[at_end])
    lies_in = (starts[at_start] <= spans.starts) & (spans.ends <= ends[at_start])
    return spans.take(apart | (holds & ~lies_in & may_hold) | (lies_in & ~holds & may_lie_in))


def other_than(known: Spans, spans: Spans) -> Spans:
    """The spans that have the extent of none that is `known`."""
    extents, known_extents = (each.starts << 32 | each.ends for each in (spans, known))
    return spans.take(~np.isin(extents, known_extents))
