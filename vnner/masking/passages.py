"""What masking reads, what it finds there, and what it writes in its place."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from vnner.text.layout import BATCH_CHARACTERS

Item = TypeVar("Item")


class Passage(NamedTuple):
    """A part of a text, or a field of a record."""

    text: str
    document: int = 0  # those of one document follow one another
    lead: str = ""  # what models read before it, such as its heading
    is_code: bool = False  # as a key such as `sender_name`, which models would take for a name


class Mention(NamedTuple):
    start: int
    end: int
    label: str
    sure: bool = True  # or else it only has some chance of being an entity


Replacement = tuple[int, int, str]  # a start, an end and a placeholder


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """`replacements` are in order, and lie apart."""
    parts, done = list[str](), 0
    for start, end, placeholder in replacements:
        parts += text[done:start], placeholder
        done = end
    return "".join(parts) + text[done:]


def in_batches(items: Iterable[Item], text_of: Callable[[Item], str]) -> Iterator[list[Item]]:
    """Runs of items with enough text to be worth a call to numpy."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(text_of(item)) + 8
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
