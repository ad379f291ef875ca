"""From mentions that may overlap to a text with numbered placeholders in their stead."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from vnner.tagging.repeats import Mention, Name

# It reads as a space and outlives masking, so values that it joins can be split again.
JOINER = "\x1f"


def stretches(text: str, mentions: list[Mention]) -> Iterator[Mention]:
    """Mentions that lie apart, in order, and that hide every letter of those given."""
    cluster: list[Mention] = []
    end = 0
    for mention in sorted(mentions, key=attrgetter("start")):
        if cluster and mention.start >= end:
            yield from _covering(text, cluster, end)
            cluster = []
        cluster.append(mention)
        end = max(end, mention.end)
    yield from _covering(text, cluster, end)


def _covering(text: str, cluster: list[Mention], end: int) -> list[Mention]:
    """Of mentions that overlap, the longest sure ones stay, and grow to cover the others."""
    if len(cluster) < 2:
        return cluster
    kept: list[Mention] = []
    for mention in sorted(cluster, key=lambda m: (not m.sure, m.start - m.end)):
        at = bisect_right(kept, mention.start, key=attrgetter("end"))
        if at == len(kept) or kept[at].start >= mention.end:
            kept.insert(at, mention)
    covering, done = [], cluster[0].start
    for mention in kept:
        letters = (at for at in range(done, mention.start) if text[at].isalnum())
        covering.append(mention._replace(start=next(letters, mention.start)))
        done = mention.end
    if any(map(str.isalnum, text[done:end])):
        covering[-1] = covering[-1]._replace(end=end)
    return covering


class Placeholders:
    """Numbers the names of each type in each document as they come."""

    def __init__(self) -> None:
        self._given: dict[Name, str] = {}
        self._counts: Counter[tuple[int, str]] = Counter()

    def replace(self, text: str, edges: list[int], hidden: Iterator[Mention]) -> Iterator[str]:
        """Each passage of `text`, from one of `edges` to the space before the next."""
        mention = next(hidden, None)
        for done, following in pairwise(edges):
            parts = []
            while mention and mention.start < following:
                copies = 1 + text.count(JOINER, mention.start, mention.end)
                parts += [text[done : mention.start], JOINER.join([self._of(mention)] * copies)]
                done, mention = mention.end, next(hidden, None)
            yield "".join(parts) + text[done : following - 1]

    def _of(self, mention: Mention) -> str:
        name, label = mention.name, mention.label
        if name not in self._given:
            self._counts[name.document, label] += 1
            self._given[name] = f"[{label}_{self._counts[name.document, label]}]"
        return self._given[name]
