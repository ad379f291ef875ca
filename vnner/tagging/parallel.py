"""Processes batches on several threads, and keeps their order. The kernels release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from vnner.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

# More threads than this mostly wait: for the GIL in tagging, and for each other in training.
_MAX_DEFAULT_THREADS = 4


def thread_count(threads: int | None) -> int:
    """Checks `threads`. The default is one for each core that this process may use, up to 4."""
    if threads is None:
        import joblib  # It knows the CPU quotas of containers, but takes 60 ms to import.

        return min(joblib.cpu_count(), _MAX_DEFAULT_THREADS)
    if threads < 1:
        raise UsageError(f"threads is {threads}. It must be 1 or more.")
    return threads


def map_batches(
    function: Callable[[list[Item]], list[Result]],
    batches: Iterable[list[Item]],
    threads: int | None,
) -> Iterator[Result]:
    """Yields the results of each batch in order. An empty batch flushes all pending results."""
    batches = iter(batches)
    # The first batch runs in this thread, so a short input neither counts cores nor starts a pool.
    serial = batches if threads == 1 else islice(batches, 1)
    yield from chain.from_iterable(map(function, filter(None, serial)))
    if (second := next(filter(None, batches), None)) is None:
        return
    pending: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(threads := thread_count(threads)) as pool:
        for batch in chain([second], batches, [[]]):
            if batch:
                pending.append(pool.submit(function, batch))
            while len(pending) > (2 * threads if batch else 0):
                yield from pending.popleft().result()
