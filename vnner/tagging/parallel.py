"""Tagging batches on several threads, in order. The kernels run without the GIL."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from vnner.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

# Past this, threads mostly wait: for the GIL in tagging, and for each other in training.
_MOST_BY_DEFAULT = 4
# The files that give a container's CPU time and the period it is for, in cgroups 2 and 1.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def thread_count(threads: int | None) -> int:
    """`threads`, checked, or by default one for each core that this process may use, up to 4."""
    if threads is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, cpu_quota() or _MOST_BY_DEFAULT, _MOST_BY_DEFAULT)
    if threads < 1:
        raise UsageError(f"threads is {threads}. It must be 1 or more.")
    return threads


def cpu_quota(cgroup: Path = Path("/sys/fs/cgroup")) -> int | None:
    """The cores' worth of time that `docker run --cpus` or a Kubernetes limit allows, if any."""
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # With no limit, the quota is "max" or -1.
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
            return math.ceil(quota / period) if quota > 0 else None
    return None


def map_batches(
    function: Callable[[list[Item]], list[Result]], batches: Iterable[list[Item]], threads: int
) -> Iterator[Result]:
    """The results of each batch in turn. An empty batch hands back all that is under way."""
    batches = iter(batches)
    # The first batch runs here, so a short input starts no thread.
    alone = batches if threads == 1 else islice(batches, 1)
    yield from chain.from_iterable(map(function, filter(None, alone)))
    pending: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in chain(batches, [[]]):
            if batch:
                pending.append(pool.submit(function, batch))
            while len(pending) > (2 * threads if batch else 0):
                yield from pending.popleft().result()
