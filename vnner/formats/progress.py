"""Reports to a caller how much of its files has been read."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

# This callback gets the share of the work that is done, from 0 to 1. It gets 1 only at the end.
Progress = Callable[[float], object]


def ignore_progress(done: float) -> None:
    """Is the callback for a caller that shows no progress."""


def in_parts(progress: Progress | None, sizes: Sequence[int]) -> Iterator[Progress | None]:
    """Yields a callback for each part of the work, which takes the share of that part."""
    done, total = 0, sum(sizes) + 1
    for size in sizes:
        yield progress and partial(_report, progress, done / total, size / total)
        done += size


def _report(progress: Progress, before: float, weight: float, share: float) -> None:
    progress(before + weight * share)
