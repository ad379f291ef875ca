"""`predict` on a Dask cluster: a task for each shard, and the model sent once to each worker."""

# mypy: allow-untyped-calls

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from typing import TypeVar

from vnner.errors import VnnerError, missing_extra
from vnner.formats.findings import Findings
from vnner.integrations.shards.cutting import Shard, ranges_before, with_first_lines
from vnner.integrations.shards.job import Job
from vnner.integrations.shards.ranges import ByteRange
from vnner.tagger import Tagger
from vnner.tagging.combination import Combination

try:
    from dask.tokenize import tokenize
    from distributed import Client, WorkerPlugin, as_completed, get_worker
except ImportError:
    raise missing_extra("dask") from None

from vnner.integrations.cluster import connected

logger = logging.getLogger(__name__)

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_VERSION = version("vnner")
_loading = threading.Lock()


def run(
    job: Job,
    shards: Sequence[Shard],
    combination: Combination,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
) -> int:
    """Write the parts that the job's folder lacks, and return the number of records in them."""
    missing = [shards[number] for number in job.folder.missing()]
    if len(missing) < len(shards):
        logger.info("%d of %d shards are done already.", len(shards) - len(missing), len(shards))
    try:
        if not missing:
            return 0
        with connected(min(workers or 1, len(missing)), scheduler) as client:
            job.folder.claim()
            with _installed(_Work(job, combination, threads or 1), client) as name:
                ranges = ranges_before(missing, shards)
                counts = dict(_results(client, ByteRange.count_lines, ranges))
                missing = with_first_lines(missing, {each: counts[each] for each in ranges})
                return _tag_all(missing, name, client)
    finally:
        job.folder.remove_scratch()


class _Work(WorkerPlugin):
    """The scheduler hands a plugin to each worker, also to one that joins later."""

    def __init__(self, job: Job, combination: Combination, threads: int) -> None:
        self.job, self._combination, self._threads = job, combination, threads
        self._version = _VERSION
        self._tagger: Tagger | None = None

    def tagger(self) -> Tagger:
        """Made by the first task, as a worker that is busy setting up answers nobody."""
        if self._version != _VERSION:
            raise VnnerError(f"a worker has vnner {_VERSION}. Install {self._version} on it.")
        with _loading:
            self._tagger = self._tagger or Tagger(self._combination, self._threads)
        return self._tagger


@contextmanager
def _installed(work: _Work, client: Client) -> Iterator[str]:
    # By this name, a rerun replaces the plugin that a killed client left behind.
    name = f"vnner-{tokenize(str(work.job.folder.path), work.job.folder.manifest)}"
    try:
        client.register_plugin(work, name=name)
        yield name
    finally:
        if client.status == "running":
            # A worker may die, or the scheduler go, just then. The parts are none the worse.
            with suppress(OSError, ValueError, KeyError):
                client.unregister_worker_plugin(name)


def _tag_all(shards: Sequence[Shard], plugin: str, client: Client) -> int:
    results: dict[int, tuple[int, Findings]] = {}
    tagged = _results(client, partial(_tag, plugin=plugin), shards)
    for done, (shard, result) in enumerate(tagged, 1):
        results[shard.number] = result
        if done * 10 // len(shards) > (done - 1) * 10 // len(shards):
            logger.info("Tagged %d of %d shards.", done, len(shards))
    findings = Findings()
    for number in sorted(results):
        findings.add(results[number][1])
    findings.summarise()
    return sum(count for count, _ in results.values())


def _results(
    client: Client, function: Callable[[_Item], _Result], items: Sequence[_Item]
) -> Iterator[tuple[_Item, _Result]]:
    """Each item with its result, as soon as a worker has it."""
    tasks = dict(zip(client.map(function, items, pure=False), items, strict=True))
    for task in as_completed(tasks, loop=client.loop):
        result = task.result()
        task.release()  # Or the death of its worker would have it done again.
        yield tasks[task], result


def _tag(shard: Shard, plugin: str) -> tuple[int, Findings]:
    work = get_worker().plugins[plugin]
    assert isinstance(work, _Work)
    return work.job.tag(shard, work.tagger())
