"""From mentions that may overlap to the stretches of text that are hidden."""

from bisect import bisect_right
from operator import itemgetter

import numpy as np

from vnner.masking.mentions import Mentions
from vnner.text.units import Offsets

_END = itemgetter(1)


def stretches(text: str, mentions: Mentions) -> tuple[Offsets, Offsets, Mentions]:
    """Starts and ends that lie apart and hide every letter of `mentions`, and what each stands for.

    Of mentions that overlap, the longest sure ones stay, and grow to cover the others. Of two with
    one span, the earlier counts unless only the later is sure.
    """
    ranked, bounds, first, last = _clusters(mentions)
    best = ranked[bounds[:-1]]
    is_plain = (mentions.starts[best] == first) & (mentions.ends[best] == last)
    starts, ends, numbers = mentions.starts.data, mentions.ends.data, ranked.data
    tangled = (each[~is_plain].data for each in (bounds[:-1], bounds[1:], first, last))
    grown = (
        row
        for a, b, start, end in zip(*tangled, strict=True)
        for row in _covering(text, [[starts[n], ends[n], n] for n in numbers[a:b]], start, end)
    )
    plain = np.stack([first[is_plain], last[is_plain], best[is_plain]], axis=1)
    rows = np.concatenate([plain, np.fromiter(grown, np.dtype((np.int64, 3)))])
    rows = rows[rows[:, 0].argsort(kind="stable")]
    return rows[:, 0], rows[:, 1], mentions.take(rows[:, 2])


def _clusters(mentions: Mentions) -> tuple[Offsets, Offsets, Offsets, Offsets]:
    """Of mentions that overlap: their numbers, best first; and the bounds, starts and ends."""
    order = mentions.starts.argsort(kind="stable")
    starts, ends = mentions.starts[order], mentions.ends[order]
    reached = np.maximum.accumulate(np.append(0, ends))
    opens = starts >= reached[:-1]
    bounds = np.append(opens.nonzero()[0], len(starts))
    ranked = order[np.lexsort((starts - ends, ~mentions.sure[order], opens.cumsum()))]
    return ranked, bounds, starts[opens], reached[bounds[1:]]


def _covering(text: str, cluster: list[list[int]], start: int, end: int) -> list[list[int]]:
    """`cluster` has each mention's start, end and number, those that should stay first."""
    kept: list[list[int]] = []
    for mention in cluster:
        at = bisect_right(kept, mention[0], key=_END)
        if at == len(kept) or kept[at][0] >= mention[1]:
            kept.insert(at, mention)
    for mention in kept:
        while start < mention[0] and not text[start].isalnum():
            start += 1
        mention[0], start = start, mention[1]
    if any(map(str.isalnum, text[start:end])):
        kept[-1][1] = end
    return kept
