"""Cuts the sentences with mistakes out of their records, and ranks them for the report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from vnner.errors import Place
from vnner.evaluation.pairing import Kind, Outcome, Pair
from vnner.evaluation.result import WrongRecord
from vnner.highlight import Mark, highlight

# A record up to this many characters is shown whole. A longer one is shown in parts.
WHOLE = 600
CONTEXT = 120
# To open quickly, the page holds only the most confident excerpts, and some for every filter.
MOST_CONFIDENT = 3000
FOR_EACH_KIND = 1000
FOR_EACH_OUTCOME = 10


@dataclass(slots=True)
class Excerpt:
    """Holds a part of a record, from `start` to `end`, with the pairs that lie in it."""

    place: Place | None
    record_text: str
    start: int
    end: int
    pairs: Sequence[Pair]

    @property
    def mistakes(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.kind is not Kind.CORRECT]

    @property
    def confidence(self) -> float:
        return max(pair.score or 0 for pair in self.mistakes)

    def html(self, side: str) -> str:
        """Highlights the entities of one `side`, which is "gold" or "predicted"."""
        before = "… " if self.start else ""
        after = " …" if self.end < len(self.record_text) else ""
        shift = len(before) - self.start
        marks = [
            Mark(entity.start + shift, entity.end + shift, entity.label, entity.score, pair.kind)
            for pair in self.pairs
            if (entity := getattr(pair, side))
        ]
        return highlight(before + self.record_text[self.start : self.end] + after, marks)


def ranked_excerpts(records: Iterable[WrongRecord]) -> list[Excerpt]:
    """Lists every excerpt that has a mistake, the most confident first."""
    excerpts = (excerpt for record in records for excerpt in _cut(record) if excerpt.mistakes)
    return sorted(excerpts, key=lambda excerpt: -excerpt.confidence)


def excerpts_to_show(ranked: Sequence[Excerpt]) -> list[Excerpt]:
    listed: Counter[Kind | Outcome] = Counter()
    chosen: list[Excerpt] = []
    for excerpt in ranked:
        outcomes = {pair.outcome for pair in excerpt.mistakes}
        if len(chosen) < MOST_CONFIDENT or any(
            listed[outcome.kind] < FOR_EACH_KIND or listed[outcome] < FOR_EACH_OUTCOME
            for outcome in outcomes
        ):
            chosen.append(excerpt)
            listed.update([*outcomes, *{outcome.kind for outcome in outcomes}])
    return chosen


def _extent(pairs: Iterable[Pair]) -> tuple[int, int]:
    entities = [entity for pair in pairs for entity in pair.entities]
    return min(entity.start for entity in entities), max(entity.end for entity in entities)


def _cut(record: WrongRecord) -> Iterator[Excerpt]:
    """Splits a long record into groups of nearby entities, each with some context."""
    place, text, pairs = record
    pairs = sorted(pairs, key=lambda pair: _extent([pair]))
    if len(text) <= WHOLE:
        yield Excerpt(place, text, 0, len(text), pairs)
        return
    groups: list[list[Pair]] = []
    opened = reached = 0
    for pair in pairs:
        start, end = _extent([pair])
        # An entity that lies inside the group so far stays with it, however long that is.
        too_long = end > reached and end - opened > WHOLE - 2 * CONTEXT
        if not groups or start - reached > CONTEXT or too_long:
            groups.append([])
            opened = start
        groups[-1].append(pair)
        reached = max(reached, end)
    # Context stops short of the neighbouring groups, whose entities would show as unmarked.
    extents = [(0, 0), *map(_extent, groups), (len(text), len(text))]
    for index, group in enumerate(groups):
        (_, floor), (start, end), (ceiling, _) = extents[index : index + 3]
        if start - floor > CONTEXT:
            floor = text.find(" ", start - CONTEXT, start) + 1 or start - CONTEXT
        if ceiling - end > CONTEXT:
            ceiling = max(text.rfind(" ", end, end + CONTEXT), end)
        yield Excerpt(place, text, min(floor, start), max(ceiling, end), group)
