"""Puts vnner and its peers behind one interface. Each runs in its own process and environment.

A module has `load(model)`, which returns a `Contender`, and a peer that trains has `train`.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

Sentences = list[list[str]]


class Contender(NamedTuple):
    tag_tokens: Callable[[Sentences], Sentences] | None = None
    tag_texts: Callable[[list[str]], Iterable[object]] | None = None
    tag_text: Callable[[str], object] | None = None


def read_columns(path: str, column: int) -> Sentences:
    with open(path, encoding="utf-8") as file:  # noqa: PTH123  pathlib would count as start-up
        blocks = file.read().split("\n\n")
    return [[line.split()[column] for line in b.strip().split("\n")] for b in blocks if b.strip()]
