"""Sorts nested gold spans into levels: the outermost, those inside them, and so on."""

import logging

import numpy as np

from vnner.text.spans import CROSSING, Adjustments, depths_of
from vnner.text.units import Offsets

logger = logging.getLogger(__name__)

# A level with fewer entities than this, and less than this share of all, is not learned.
_MIN_ENTITIES, _MIN_SHARE = 50, 0.01


def sort_into_levels(
    spans: Offsets, levels: int, drop_sparse: bool, adjustments: Adjustments
) -> tuple[Offsets, ...]:
    """Splits rows of (first, stop, type) by depth. They must be in order, the outer first."""
    if (spans[1:, 0] >= spans[:-1, 1]).all():
        depths = np.zeros(len(spans), np.int64)
    else:
        spans = _in_consistent_order(spans)
        depths = np.fromiter(depths_of(spans), np.int64)
    if drop_sparse:
        levels = _levels_to_learn(depths, levels)
    if levels == 1:
        adjustments.nested += int((depths != 0).sum())
    else:
        adjustments.crossing += int((depths == CROSSING).sum())
        adjustments.too_deep += int((depths >= levels).sum())
    return tuple(spans[depths == depth] for depth in range(levels))


def _in_consistent_order(spans: Offsets) -> Offsets:
    """Drops duplicates. Of two types on one span, the one usually listed first is the outer."""
    spans = spans[np.sort(np.unique(spans, axis=0, return_index=True)[1])]
    first, stop, type_ = spans.T
    doubles = ((np.diff(first) == 0) & (np.diff(stop) == 0)).nonzero()[0]
    size = type_.max(initial=0) + 1
    before, after = (np.bincount(type_[doubles + side], minlength=size) for side in (0, 1))
    return spans[np.lexsort((type_, (after / (before + after + 1))[type_], -stop, first))]


def _levels_to_learn(depths: Offsets, max_levels: int) -> int:
    counts = np.bincount(depths[depths != CROSSING], minlength=max_levels).tolist()
    for depth in range(1, max_levels):
        if counts[depth] < min(_MIN_ENTITIES, max(_MIN_SHARE * len(depths), 1)):
            if counts[depth]:
                where = "inside another" if depth == 1 else f"inside {depth} others"
                outcome = "stays flat" if depth == 1 else f"has {depth} levels"
                logger.info(
                    f"Only {counts[depth]} of {len(depths):,} entities lie {where}, which is too "
                    f"few to learn. The model {outcome}."
                )
            return depth
    return max_levels
