"""A text with marks around its entities, for the writers that can nest them."""

from collections.abc import Callable, Iterator

from vnner.document import Document, Entity
from vnner.text.spans import CROSSING, Adjustments, depths_of, outer_first

Markup = Callable[[Entity], str]


def marked_up(
    document: Document, opening: Markup, closing: Markup, adjustments: Adjustments
) -> Iterator[tuple[str, Entity | None]]:
    """Stretches of the text and marks, in order, each with the innermost entity that it is in."""
    entities = outer_first(document.entities)
    text, position, opened = document.text, 0, list[Entity]()

    def close_down_to(depth: int) -> Iterator[tuple[str, Entity]]:
        nonlocal position
        while len(opened) > depth:
            entity = opened.pop()
            yield text[position : entity.end] + closing(entity), entity
            position = entity.end

    for entity, depth in zip(entities, depths_of(entities), strict=True):
        if depth == CROSSING:
            adjustments.crossing += 1
            continue
        yield from close_down_to(depth)
        yield text[position : entity.start], opened[-1] if opened else None
        yield opening(entity), entity
        opened.append(entity)
        position = entity.start
    yield from close_down_to(0)
    yield text[position:], None
