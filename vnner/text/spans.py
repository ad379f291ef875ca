"""Converts entities between character offsets and spans of tokens or units."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from vnner.document import Document, Entity

CROSSING = -1  # stands for the depth of a span that crosses another
# These common characters always end a unit.
_UNIT_BORDERS = frozenset(" \n,.;:!?()[]/-–\"'“”‘’…")


class Span(NamedTuple):
    """A span is an entity counted in tokens or units. `stop` is one past its last."""

    first: int
    stop: int
    label: str


@dataclass
class Adjustments:
    """Counts the entities that had to be changed to fit tags, for one message at the end."""

    moved: int = 0
    nested: int = 0  # left out of a flat output
    crossing: int = 0  # left out of a nested output, as `too_deep` are
    too_deep: int = 0
    empty: int = 0

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        counts = {
            "trimmed or widened to whole units": self.moved,
            "left out for lying inside or across another": self.nested,
            "left out for crossing another": self.crossing,
            "left out for lying too deep": self.too_deep,
            "left out for holding no visible text": self.empty,
        }
        return "Entities: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) + "."


def piece_offsets(document: Document) -> tuple[Sequence[int], Sequence[int]]:
    """Returns the starts and ends of the document's tokens, or of its units if it has none."""
    if document.tokens is not None:
        return document.token_offsets()
    # Imported here so that reading files, and the command line itself, start without numpy.
    from vnner.text.units import unit_offsets

    starts, ends = unit_offsets(document.text)
    return starts.tolist(), ends.tolist()


def from_tokens(tokens: Sequence[str], spans: Sequence[Span] = ()) -> Document:
    document = Document(" ".join(tokens), (), tokens)
    return document.with_entities(token_entities(document, sorted(spans))) if spans else document


def token_entities(document: Document, spans: Iterable[tuple[int, int, str]]) -> list[Entity]:
    """Converts sorted spans of tokens to entities. A span that has no text is left out."""
    text, tokens, starts = document.text, document.tokens or (), document.irregular_starts
    entities, done, start = [], 0, 0
    for first, stop, label in spans:
        if starts:
            start, end = starts[first], starts[stop - 1] + len(tokens[stop - 1])
        else:  # Joining is the quickest way to add up lengths.
            start += len("".join(tokens[done:first])) + first - done
            done, end = first, start + len(" ".join(tokens[first:stop]))
        if start < end:
            entities.append(Entity(start, end, label, text[start:end]))
    return entities


def whole_token_spans(document: Document) -> list[Span] | None:
    """Converts the entities to spans of tokens, faster than `flat_spans` does.

    Returns None unless single spaces separate the tokens, and the entities are flat and cut none.
    """
    spans: list[Span] = []
    text = f" {document.text} "
    if document.tokens is None or document.irregular_starts is not None:
        return None
    if document.entities and text.count(" ") != len(document.tokens) + 1:
        return None
    position = stop = 0
    for start, end, label, _, _ in document.entities:
        if start < position or text[start] != " " or text[end + 1] != " ":
            return None
        first = stop + text.count(" ", position, start)
        position, stop = end + 1, first + text.count(" ", start, end + 1)
        spans.append(Span(first, stop, label))
    return spans


def covering(entity: Entity, starts: Sequence[int], ends: Sequence[int]) -> Span:
    """Returns the span of the pieces that `entity` touches. If there are none, `first >= stop`."""
    return Span(bisect_right(ends, entity.start), bisect_left(starts, entity.end), entity.label)


def aligned_to_units(document: Document, adjustments: Adjustments) -> Document:
    """Moves the document's entities onto whole pieces, and drops duplicates. Nested ones stay."""
    if not document.entities or _is_clearly_aligned(document):
        return document
    starts, ends = piece_offsets(document)
    entities: dict[tuple[int, int, str], Entity] = {}
    for entity in document.entities:
        first, stop, label = covering(entity, starts, ends)
        if first >= stop or starts[first] == ends[stop - 1]:  # A token may be empty.
            adjustments.empty += 1
            continue
        start, end = starts[first], ends[stop - 1]
        if start != entity.start or end != entity.end:
            adjustments.moved += 1
            entity = Entity(start, end, label, document.text[start:end], entity.score)
        entities.setdefault((start, end, label), entity)
    return document.with_entities(list(entities.values()))


def _is_clearly_aligned(document: Document) -> bool:
    """Checks quickly that the entities are disjoint and on whole pieces. False means unknown."""
    text, tokens, position = f" {document.text} ", document.tokens, 0
    if tokens is not None and (document.irregular_starts or text.count(" ") != len(tokens) + 1):
        return False
    borders = " " if tokens is not None else _UNIT_BORDERS
    for start, end, _, quote, _ in document.entities:
        if start < position or text[start] not in borders or text[end + 1] not in borders:
            return False
        if not (edges := quote[0] + quote[-1]).isalnum() and (tokens is None or " " in edges):
            return False
        position = end
    return True


def covering_spans(
    entities: Iterable[Entity], starts: Sequence[int], ends: Sequence[int], adjustments: Adjustments
) -> list[Span]:
    """Converts entities to spans of whole pieces, sorted with each before those inside it."""
    spans = []
    for entity in entities:
        span = covering(entity, starts, ends)
        if span.first >= span.stop:
            adjustments.empty += 1
        else:
            adjustments.moved += (starts[span.first], ends[span.stop - 1]) != entity[:2]
            spans.append(span)
    return sorted(spans, key=lambda span: (span.first, -span.stop))


def flat_spans(
    entities: Iterable[Entity], starts: Sequence[int], ends: Sequence[int], adjustments: Adjustments
) -> list[Span]:
    """Converts the outermost entities to sorted spans of whole pieces, which tags can encode."""
    spans = covering_spans(entities, starts, ends, adjustments)
    flat = [span for span, depth in zip(spans, depths_of(spans), strict=True) if depth == 0]
    adjustments.nested += len(spans) - len(flat)
    return flat


def outer_first(entities: Iterable[Entity]) -> list[Entity]:
    """Sorts entities and drops duplicates. Of two types on one span, the first is the outer."""
    distinct = {entity.identity: entity for entity in entities}
    return sorted(distinct.values(), key=lambda entity: (entity.start, -entity.end))


def depths_of(spans: Iterable[Sequence[Any]]) -> Iterator[int]:
    """Yields how many other spans contain each span, or `CROSSING` if it partly overlaps one.

    A span's first two items are its start and end. Spans are sorted, each before those inside it.
    """
    open_ends: list[int] = []
    for span in spans:
        while open_ends and open_ends[-1] <= span[0]:
            open_ends.pop()
        if open_ends and open_ends[-1] < span[1]:
            yield CROSSING
        else:
            yield len(open_ends)
            open_ends.append(span[1])
