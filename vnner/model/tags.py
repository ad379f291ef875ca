"""The network's tags: BIOES, numbered so that the decoder can work on contiguous ranges.

With T types the order is  B × T,  S × T,  O,  E × T,  I × T.  The first 2T + 1 tags (B, S, O) may
start a sentence or follow a finished entity; the 2T + 1 from T on (S, O, E) leave no entity open.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def tag_names(labels: Sequence[str]) -> list[str]:
    def prefixed(prefixes: str) -> list[str]:
        return [f"{prefix}-{label}" for prefix in prefixes for label in labels]

    return [*prefixed("BS"), "O", *prefixed("EI")]


def encode(spans: NDArray[np.int64], length: int, types: int) -> NDArray[np.int64]:
    """The tags of `length` units that hold `spans`, rows of (first, stop, type)."""
    first, stop, kind = spans.T
    inside = np.zeros(length + 1, np.int64)
    inside[first] += types + 1 + kind
    inside[stop] -= types + 1 + kind
    tags = 2 * types + inside[:-1].cumsum()
    tags[stop - 1] = 2 * types + 1 + kind
    tags[first] = np.where(stop - first == 1, types + kind, kind)
    return tags
