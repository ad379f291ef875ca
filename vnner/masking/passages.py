"""Defines the interface between formats and masking: passages go in, replacements come out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee
from typing import NamedTuple

from vnner.formats.documents.pieces import Replacement, replaced

Extent = tuple[int, int]  # a start and an end


class Passage(NamedTuple):
    """A passage is a part of a file's text, such as a paragraph, a cell or a file name.

    Attributes:
        text: The text as a reader sees it.
        is_prose: Whether the models read it. Markup, headings and keys are not prose. They are
            searched only for rules, for what was found elsewhere, and for plain names.
        heading: The heading of a cell or the key of a value, which tells the models what it is.
        label: A type as which the whole text is hidden, without asking the models.
        name_part: For a cell that holds part of a full name, the bounds of a slice of its words.
    """

    text: str
    is_prose: bool = True
    heading: str = ""
    label: str = ""
    name_part: tuple[int, int | None] | None = None


class Mention(NamedTuple):
    """A mention is a span of a passage that may be an entity."""

    start: int
    end: int
    label: str
    confident: bool = True  # False if `predict` would not report it


@dataclass(frozen=True)
class FieldChoice:
    """Lists the columns or keys that the user chose, each by its name or its number from 1."""

    only: tuple[str, ...] = ()  # If any are given, no other field is masked.
    keep: tuple[str, ...] = ()  # These are never masked.
    hide: tuple[str, ...] = ()  # These are hidden whole.
    are_required: bool = False  # Whether it is an error that a file lacks one, as for a lone file.

    @property
    def names(self) -> tuple[str, ...]:
        return self.only + self.keep + self.hide


class Rewriter:
    """This is the base of `Masker` and `Unmasker`, so that each format's writer serves both.

    Attributes:
        field_labels: The types that are hidden under a heading that implies them.
        named_labels: The types that the user asked for by name.
        has_rules: Whether even a bare number that is not prose may match a rule.
    """

    field_labels: frozenset[str] = frozenset()
    named_labels: frozenset[str] = frozenset()
    has_rules = False

    def replacements(self, passages: Iterable[Passage]) -> Iterator[list[Replacement]]:
        """Yields the sorted, disjoint replacements of each passage. It may read far ahead."""
        raise NotImplementedError

    def mentions(self, passages: Iterable[Passage]) -> Iterator[list[Mention]]:
        """Yields what the models and rules would hide in each passage, and remembers nothing."""
        return ([] for _ in passages)

    def rewrite(self, passages: Iterable[Passage]) -> Iterator[str]:
        """Yields the new text of each passage of one file."""
        passages, to_read = tee(passages)
        return map(replaced, (each.text for each in passages), self.replacements(to_read))
