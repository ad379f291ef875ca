"""From mentions that may overlap to the numbered placeholders that stand for them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

from vnner.masking.escapes import OBJECT
from vnner.masking.passages import Mention, Passage, Replacement
from vnner.model.rules import FORBIDDEN

# Line ends, tabs and markup stay, so a name that spans them is hidden in pieces.
_KEPT = rf"\x00-\x1f\x85\u2028\u2029{OBJECT}"
_PIECE = re.compile(rf"[^ {_KEPT}]+(?: +[^ {_KEPT}]+)*")
_START, _END = itemgetter(0), itemgetter(1)


class Placeholders:
    """Numbers the names of each type in each document as they come."""

    def __init__(
        self, name_of: Callable[[int, str], str], taken: Iterable[tuple[int, str]]
    ) -> None:
        """Texts of a document with one `name_of` share a number. It holds `taken` already."""
        self._name_of, self._taken = name_of, set(taken)
        self._given: dict[tuple[int, str], str] = {}
        self._counts: Counter[tuple[int, str]] = Counter()

    def __call__(self, passage: Passage, mentions: list[Mention]) -> list[Replacement]:
        """Of two mentions with one span, the earlier counts unless only the later is sure."""
        text, document = passage.text, passage.document
        replacements = []
        for start, end, label, found, _ in stretches(text, without_spared(mentions)):
            for piece in _PIECE.finditer(text, start, end):
                name = document, self._name_of(document, found)
                if name not in self._given:
                    self._given[name] = self._next(document, label)
                replacements.append(Replacement(*piece.span(), self._given[name]))
        return replacements

    def _next(self, document: int, label: str) -> str:
        while True:
            self._counts[document, label] += 1
            placeholder = f"[{label}_{self._counts[document, label]}]"
            if (document, placeholder) not in self._taken:
                return placeholder


def without_spared(mentions: list[Mention]) -> list[Mention]:
    """Those that lie wholly in none with the label `O`. These lie apart from one another."""
    spared = sorted([each for each in mentions if each.label == FORBIDDEN])

    def is_spared(mention: Mention) -> bool:
        before = bisect_right(spared, mention.start, key=_START)
        return before > 0 and mention.end <= spared[before - 1].end

    return [each for each in mentions if not is_spared(each)] if spared else mentions


def stretches(text: str, mentions: list[Mention]) -> Iterator[Mention]:
    """Mentions that lie apart, in order, and that hide every letter of those given."""
    cluster: list[Mention] = []
    end = 0
    for mention in sorted(mentions, key=_START):
        if cluster and mention.start >= end:
            yield from _covering(text, cluster, end)
            cluster = []
        cluster.append(mention)
        end = max(end, mention.end)
    yield from _covering(text, cluster, end)


def _covering(text: str, cluster: list[Mention], end: int) -> list[Mention]:
    """Of mentions that overlap, the longest sure ones stay, and grow to cover the others."""
    if not cluster or (cluster[0].sure and cluster[0].end == end):
        return cluster[:1]
    kept: list[Mention] = []
    for mention in sorted(cluster, key=lambda m: (not m.sure, m.start - m.end)):
        at = bisect_right(kept, mention.start, key=_END)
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
