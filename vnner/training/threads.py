"""Data parallelism: each thread takes the gradient of a micro-batch, a part of the batch.

torch's own threads gain little, since most operations of a step are too small to share out.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

_LEAST_UNITS = 400  # in less, Python's part is the larger, and threads take turns at that

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Team:
    """The calling thread, and `count - 1` others."""

    def __init__(self, count: int, others: ThreadPoolExecutor) -> None:
        self.count, self._others = count, others

    def map(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """The results in the items' order, so that their sum is the same in every run."""
        later = self._others.map(work, items[1:])
        return [work(items[0]), *later]


@contextmanager
def team_for(batch_units: int, device: torch.device) -> Iterator[Team]:
    """As many threads as batches of this size keep busy. They divide torch's threads among them."""
    threads = torch.get_num_threads()
    count = max(min(threads, batch_units // _LEAST_UNITS), 1) if device.type == "cpu" else 1
    torch.set_num_threads(each := threads // count)
    try:
        with ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(each,)) as pool:
            yield Team(count, pool)
    finally:
        torch.set_num_threads(threads)
