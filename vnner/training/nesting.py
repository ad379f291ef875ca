"""Sorting gold spans into levels: the outermost, those inside them, and so on."""

import logging

import numpy as np

from vnner.text.spans import CROSSING, Adjustments, depths_of
from vnner.text.units import Offsets

logger = logging.getLogger(__name__)

# A level with fewer entities than this, and less than this share of all, is taken for slips.
_HANDFUL, _LEAST_SHARE = 50, 0.01


def sort_into_levels(
    spans: Offsets, levels: int, drop_sparse: bool, adjustments: Adjustments
) -> list[Offsets]:
    """The rows of (first, stop, type) at each depth. They come in order, the outer first."""
    if (spans[1:, 0] >= spans[:-1, 1]).all():
        depths = np.zeros(len(spans), np.int64)
    else:
        spans = _in_usual_order(spans)
        depths = np.fromiter(depths_of(spans), np.int64)
    if drop_sparse:
        levels = _levels_to_learn(depths, levels)
    if levels == 1:
        adjustments.nested += int((depths != 0).sum())
    else:
        adjustments.crossing += int((depths == CROSSING).sum())
        adjustments.too_deep += int((depths >= levels).sum())
    return [spans[depths == depth] for depth in range(levels)]


def _in_usual_order(spans: Offsets) -> Offsets:
    """Each span and type once. Of two types on one span, one is always the outer.

    That is the type which files more often give first, as a list of spans may be in any order.
    """
    spans = spans[np.sort(np.unique(spans, axis=0, return_index=True)[1])]
    first, stop, type_ = spans.T
    doubles = ((np.diff(first) == 0) & (np.diff(stop) == 0)).nonzero()[0]
    size = type_.max(initial=0) + 1
    before, after = (np.bincount(type_[doubles + side], minlength=size) for side in (0, 1))
    return spans[np.lexsort((type_, (after / (before + after + 1))[type_], -stop, first))]


def _levels_to_learn(depths: Offsets, most: int) -> int:
    counts = np.bincount(depths[depths != CROSSING], minlength=most).tolist()
    for depth in range(1, most):
        if counts[depth] < min(_HANDFUL, max(_LEAST_SHARE * len(depths), 1)):
            if counts[depth]:
                logger.info(
                    "Only %d of %s entities lie %s, which is more likely a slip than a level to "
                    "learn. The model %s.",
                    counts[depth],
                    f"{len(depths):,}",
                    "inside another" if depth == 1 else f"inside {depth} others",
                    "stays flat" if depth == 1 else f"has {depth} levels",
                )
            return depth
    return most
