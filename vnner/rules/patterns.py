"""Matches regular expressions under a time limit.

RE2 needs no limit, but its `\\w` and `\\b` know ASCII alone, and so cut Vietnamese words apart.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex

from vnner.document import Document
from vnner.errors import DataError, quoted
from vnner.text.normal import normalised
from vnner.text.units import unit_offsets

_LETTER = r"[\p{L}\p{N}\p{M}]"
_UNIT_EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_LEAST_REPEATS = regex.compile(r"(\)?)\{(\d{1,9})")
_MOST_REPEATS = 100_000
_SECONDS, _SECONDS_PER_CHARACTER = 5.0, 1e-5  # The limit for one pattern on one record.


def compile_pattern(expression: str) -> regex.Pattern[str]:
    """Compiles a pattern that matches whole units only. Raises `ValueError` if it is invalid."""
    # The engine expands counted repeats before any time limit applies, and groups may nest.
    counts = [(bool(group), int(n) or 1) for group, n in _LEAST_REPEATS.findall(expression)]
    longest = max((n for of_group, n in counts if not of_group), default=1)
    if longest * math.prod(n for of_group, n in counts if of_group) > _MOST_REPEATS:
        raise ValueError(f"its counts in braces multiply to over {_MOST_REPEATS:,}")
    expression = normalised("NFC", expression)
    try:
        # It is compiled alone first, because the brackets below would make `a)(b` valid.
        if regex.compile(expression).flags & regex.VERBOSE:
            expression += "\n"  # This ends any comment.
        return regex.compile(f"{_UNIT_EDGE}(?:{expression}){_UNIT_EDGE}")
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None


class Patterns:
    """Holds the compiled patterns of some rules."""

    def __init__(self, expressions: Sequence[str]) -> None:
        self._compiled = [(each, compile_pattern(each)) for each in expressions]

    def find(self, document: Document) -> Iterator[tuple[int, int, int]]:
        """Yields the start and end of each match in a document, and its pattern's number."""
        text, origins = _composed(document.text)
        limit = _SECONDS + _SECONDS_PER_CHARACTER * len(text)
        for number, (expression, pattern) in enumerate(self._compiled):
            try:
                spans = [match.span() for match in pattern.finditer(text, timeout=limit)]
            except (TimeoutError, MemoryError):
                raise DataError(
                    f"the pattern {quoted(expression)} takes too long on this record. Rewrite it "
                    "so that no text can match it in many ways, as (a|aa)+ allows.",
                    document.place,
                ) from None
            for start, end in spans:
                yield origins[start], origins[end], number


def _composed(text: str) -> tuple[str, Sequence[int]]:
    """Returns `text` in NFC, and a map of its offsets to `text` that is exact at unit edges."""
    if unicodedata.is_normalized("NFC", text):
        return text, range(len(text) + 1)
    edges = np.unique(np.concatenate([[0, len(text)], *unit_offsets(text)])).tolist()
    parts, origins = [], list[int]()
    for start, end in pairwise(edges):
        parts.append(normalised("NFC", text[start:end]))
        origins += (min(start + step, end - 1) for step in range(len(parts[-1])))
    return "".join(parts), [*origins, len(text)]
