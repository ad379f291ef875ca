"""Telling a caller how much of its files has been read."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

# Is told the share of the work that is done, from 0 to 1. It is told 1 only at the end.
Progress = Callable[[float], object]


def in_parts(progress: Progress | None, sizes: Sequence[int]) -> Iterator[Progress | None]:
    """For each part of the work in turn, what to tell the share of that part that is done."""
    done, total = 0, sum(sizes) + 1
    for size in sizes:
        yield progress and partial(_tell, progress, done / total, size / total)
        done += size


def _tell(progress: Progress, before: float, weight: float, share: float) -> None:
    progress(before + weight * share)
