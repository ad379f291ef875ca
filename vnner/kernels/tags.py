"""Numbers the network's BIOES tags so that the decoder can work on contiguous ranges.

With T types the order is  B × T,  S × T,  O,  E × T,  I × T.  The *opening* tags B, S and O may
start a sentence or follow a finished entity. The *closing* tags S, O and E leave no entity open.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner.kernels.memory import rounded_up


class Tags(NamedTuple):
    """Says where each run of tags starts: S of type k is `single + k`, and B of type k is k.

    The opening tags are [0, end), and the closing tags [single, inside).
    """

    types: int
    single: int
    outside: int
    end: int
    inside: int
    total: int


def tags_for(types: int) -> Tags:
    return Tags(types, types, 2 * types, 2 * types + 1, 3 * types + 1, 4 * types + 1)


def types_among(total: int) -> int:
    """Returns the number of entity types that have `total` tags."""
    return total // 4


class Slots(NamedTuple):
    """Positions the tags for the CRF's kernels: each of the runs B, S, E and I fills whole vectors.

    The slot after a run's last type has a special use. In the run of S it holds O. In the run of E
    it holds the start of the sentence, and in the run of B its stop.
    """

    width: int  # of a run
    of_tags: NDArray[np.int64]  # [tags]
    start: int
    stop: int


@cache
def slots_for(types: int) -> Slots:
    width = rounded_up(types + 1)
    runs = [run * width + np.arange(types + (run == 1)) for run in range(4)]
    return Slots(width, np.concatenate(runs), 2 * width + types, types)


def tag_names(labels: Sequence[str]) -> list[str]:
    def prefixed(prefixes: str) -> list[str]:
        return [f"{prefix}-{label}" for prefix in prefixes for label in labels]

    return [*prefixed("BS"), "O", *prefixed("EI")]


def encode_spans(spans: NDArray[np.int64], length: int, types: int) -> NDArray[np.int64]:
    """Returns the tags of `length` units that hold `spans`, rows of (first, stop, type)."""
    tags = tags_for(types)
    first, stop, type_ = spans.T
    steps = np.zeros(length + 1, np.int64)
    steps[first] += tags.inside + type_ - tags.outside
    steps[stop] -= tags.inside + type_ - tags.outside
    path = tags.outside + steps[:-1].cumsum()
    path[stop - 1] = tags.end + type_
    path[first] = np.where(stop - first == 1, tags.single + type_, type_)
    return path
