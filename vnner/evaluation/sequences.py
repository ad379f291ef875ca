"""The scores by type, from gold and predicted BIO tags as seqeval reads them.

seqeval takes longer over a token than reading the file does, so it gets no token twice. A record
is cut into stretches, each a run of entities that overlap, and the tokens between them are left
out, as they are O on both sides. Each distinct stretch is scored once and counted as often as it
occurs. That gives the figures of `seqeval.metrics` on whole sentences, whose import of
scikit-learn alone takes longer than most evaluations.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import pairwise

from vnner.errors import VnnerError
from vnner.evaluation.pairing import Stretch
from vnner.evaluation.scores import GroupCounts, Scores
from vnner.text.schemes import encode

# Entities counted in the words of a stretch: the first, one past the last, and the type.
WordSpans = tuple[tuple[int, int, str], ...]


class TagSequences:
    """The gold and predicted tags of all records. Making one fails if seqeval is missing."""

    def __init__(self) -> None:
        try:
            from seqeval.scheme import IOB2, Entities
        except ImportError:
            message = "evaluating needs seqeval. Install it with: pip install seqeval"
            raise VnnerError(message) from None
        # With no delimiter to strip, a type keeps any hyphens at its edges.
        self._read = partial(Entities, scheme=IOB2, delimiter="")
        self._stretches: defaultdict[tuple[WordSpans, WordSpans], int] = defaultdict(int)

    def add(self, text: str, stretch: Stretch) -> None:
        """Take in a stretch of `text`."""
        self._stretches[_in_words(text, stretch)] += 1

    def scores_by_type(self) -> Mapping[str, Scores]:
        counts: GroupCounts[str] = GroupCounts()
        entities_of = cache(self._entities)
        for stretch, times in self._stretches.items():
            gold, predicted = map(entities_of, stretch)
            for counter, entities in (
                (counts.support, gold),
                (counts.predicted, predicted),
                (counts.correct, gold & predicted),
            ):
                for label, _, _ in entities:
                    counter[label] += times
        return counts.by_group()

    def _entities(self, spans: WordSpans) -> set[tuple[str, int, int]]:
        """Those of all rows together, as an entity may be right and lie in another row."""
        tags = [encode(row, row[-1][1], "BIO") for row in _flat_rows(spans)]
        found = (entity for row in self._read(tags).entities for entity in row)
        return {(entity.tag.removeprefix("-"), entity.start, entity.end) for entity in found}


def _in_words(text: str, stretch: Stretch) -> tuple[WordSpans, WordSpans]:
    """The gold and the predicted spans. A word ends at a space, or at an entity's edge."""
    gold, predicted = stretch
    if len(gold) == 1 == len(predicted) and gold[0][:2] == predicted[0][:2]:  # Most are like this.
        words = len(gold[0].text.split()) or 1
        return ((0, words, gold[0].label),), ((0, words, predicted[0].label),)
    starts = {entity.start for side in stretch for entity in side}
    ends = {entity.end for side in stretch for entity in side}
    edges = sorted(starts | ends)
    before = {edges[0]: 0}  # the number of words before each edge
    for left, right in pairwise(edges):
        # A token may be a space, and then an entity can start or end with one.
        words = len(text[left:right].split()) or left in starts or right in ends
        before[right] = before[left] + words
    return (
        tuple([(before[start], before[end], label) for start, end, label, _, _ in gold]),
        tuple([(before[start], before[end], label) for start, end, label, _, _ in predicted]),
    )


def _flat_rows(spans: WordSpans) -> Iterator[WordSpans]:
    """As few rows of tags as can hold `spans`, which are in order and may nest or cross."""
    # The row that is free soonest comes first.
    rows: list[tuple[int, int, list[tuple[int, int, str]]]] = []
    for number, span in enumerate(spans):
        row = heapq.heappop(rows)[2] if rows and rows[0][0] <= span[0] else []
        row.append(span)
        heapq.heappush(rows, (span[1], number, row))
    return (tuple(row) for _, _, row in rows)
