"""Runs `predict` on a Dask cluster, with a task for each shard."""

# mypy: allow-untyped-calls

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version

from vnner.errors import VnnerError, missing_extra
from vnner.formats import Findings
from vnner.integrations.shards import Job, Piece
from vnner.tagger import Tagger

try:
    from dask.tokenize import tokenize
    from distributed import Client, WorkerPlugin, as_completed, get_worker
except ImportError:
    raise missing_extra("dask") from None

from vnner.integrations.cluster import connected

logger = logging.getLogger(__name__)

_Shard = tuple[int, Sequence[Piece]]
_VERSION = version("vnner")
_loading = threading.Lock()


def run(
    job: Job, shards: Sequence[Sequence[Piece]], tagger: Tagger, workers: int, scheduler: str | None
) -> int:
    """Writes the parts that the job's folder lacks, and returns the number of records in them."""
    missing = job.folder.missing()
    if len(missing) < len(shards):
        logger.info("%d of %d shards are done already.", len(shards) - len(missing), len(shards))
    try:
        if not missing:
            return 0
        with connected(min(workers, len(missing)), scheduler) as client:
            job.folder.claim()
            with _installed(_Work(job, tagger), client) as plugin:
                return _tag_all([(n, shards[n]) for n in missing], plugin, client)
    finally:
        job.folder.remove_scratch()


class _Work(WorkerPlugin):
    """Carries the job and the models once to each worker, also to one that joins later."""

    def __init__(self, job: Job, tagger: Tagger) -> None:
        self.job, self._version = job, _VERSION
        self._arguments = (tagger.combination, tagger.threads or 1, tagger.values)
        self._tagger: Tagger | None = None

    def tagger(self) -> Tagger:
        """The first task makes the tagger, since a worker cannot answer during its set-up."""
        if self._version != _VERSION:
            raise VnnerError(f"a worker has vnner {_VERSION}. Install {self._version} on it.")
        with _loading:
            self._tagger = self._tagger or Tagger(*self._arguments)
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
            # A worker or the scheduler may die at this moment, which does not harm the parts.
            with suppress(OSError, ValueError, KeyError):
                client.unregister_worker_plugin(name)


def _tag_all(shards: Sequence[_Shard], plugin: str, client: Client) -> int:
    results: dict[int, tuple[int, Findings]] = {}
    numbers = {client.submit(partial(_tag, s, plugin), pure=False): s[0] for s in shards}
    for done, task in enumerate(as_completed(numbers, loop=client.loop), 1):
        results[numbers[task]] = task.result()
        task.release()  # Otherwise the task would run again if its worker died.
        if done * 10 // len(shards) > (done - 1) * 10 // len(shards):
            logger.info("Tagged %d of %d shards.", done, len(shards))
    findings = Findings()
    for number in sorted(results):
        findings.add(results[number][1])
    findings.summarise()
    findings.raise_unreadable()
    return sum(count for count, _ in results.values())


def _tag(shard: _Shard, plugin: str) -> tuple[int, Findings]:
    work = get_worker().plugins[plugin]
    assert isinstance(work, _Work)
    return work.job.tag(*shard, work.tagger())
