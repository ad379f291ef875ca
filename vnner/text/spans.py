"""Moving entities between characters and the tokens or units that cover them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from vnner.document import Document, Entity


class Span(NamedTuple):
    """An entity counted in tokens or units: `stop` is one past its last."""

    first: int
    stop: int
    label: str


@dataclass
class Adjustments:
    """Counts of the entities that did not fit tags as they stood, for one message at the end."""

    moved: int = 0
    nested: int = 0
    empty: int = 0

    def __bool__(self) -> bool:
        return bool(self.moved or self.nested or self.empty)

    def __str__(self) -> str:
        counts = {
            "trimmed or widened to whole units": self.moved,
            "left out for lying inside or across another": self.nested,
            "left out for holding no visible text": self.empty,
        }
        return "Entities: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) + "."


def token_offsets(tokens: Sequence[str]) -> tuple[list[int], list[int]]:
    """The start and the end of each token in `" ".join(tokens)`."""
    edges = list(accumulate([len(token) + 1 for token in tokens], initial=0))
    return edges[:-1], [edge - 1 for edge in edges[1:]]


def piece_offsets(document: Document) -> tuple[list[int], list[int]]:
    """The starts and ends of the document's own tokens, or of its units if it has none."""
    if document.tokens is not None:
        return token_offsets(document.tokens)
    # Imported here so that reading files, and the command line itself, start without numpy.
    from vnner.text.units import unit_offsets

    starts, ends = unit_offsets(document.text)
    return starts.tolist(), ends.tolist()


def from_tokens(tokens: Sequence[str], spans: Sequence[Span] = ()) -> Document:
    text = " ".join(tokens)
    if not spans:
        return Document(text, (), tokens)
    starts, ends = token_offsets(tokens)
    offsets = [(starts[first], ends[stop - 1], label) for first, stop, label in spans]
    return Document(text, [Entity(s, e, label, text[s:e]) for s, e, label in offsets], tokens)


def covering(entity: Entity, starts: Sequence[int], ends: Sequence[int]) -> Span:
    """The pieces that `entity` touches. If there are none, `first >= stop`."""
    return Span(bisect_right(ends, entity.start), bisect_left(starts, entity.end), entity.label)


def flat_spans(
    entities: Iterable[Entity], starts: Sequence[int], ends: Sequence[int], tally: Adjustments
) -> list[Span]:
    """The entities as spans that tags can hold: whole pieces, in order, the outermost only."""
    spans = []
    for entity in entities:
        span = covering(entity, starts, ends)
        if span.first >= span.stop:
            tally.empty += 1
        else:
            tally.moved += (starts[span.first], ends[span.stop - 1]) != entity[:2]
            spans.append(span)
    flat: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.first, -span.stop)):
        if flat and span.first < flat[-1].stop:
            tally.nested += 1
        else:
            flat.append(span)
    return flat


def bio_tags(spans: Iterable[tuple[int, int, str]], length: int) -> list[str]:
    tags = ["O"] * length
    for first, stop, label in spans:
        tags[first:stop] = [f"B-{label}"] + [f"I-{label}"] * (stop - first - 1)
    return tags
