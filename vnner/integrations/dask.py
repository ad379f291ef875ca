"""Runs `predict` on a Dask cluster, with a task for each shard."""

# mypy: allow-untyped-calls

import logging
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from importlib.metadata import version

from vnner.errors import VnnerError, missing_extra
from vnner.formats import Findings
from vnner.integrations.shards import FilePart, ShardJob
from vnner.tagger import Tagger

try:
    from dask.tokenize import tokenize
    from distributed import Client, WorkerPlugin, as_completed, get_worker
except ImportError:
    raise missing_extra("dask") from None

from vnner.integrations.cluster import connected

logger = logging.getLogger(__name__)

_VERSION = version("vnner")
_loading = threading.Lock()


def run(
    job: ShardJob,
    shards: Sequence[Sequence[FilePart]],
    tagger: Tagger,
    workers: int,
    scheduler: str | None,
) -> int:
    """Writes the parts that the job's folder lacks, and returns the number of records in them."""
    missing = job.folder.missing()
    if len(missing) < len(shards):
        logger.info("%d of %d shards are done already.", len(shards) - len(missing), len(shards))
    with ExitStack() as stack:
        stack.callback(job.folder.remove_scratch)
        if not missing:
            return 0
        client = stack.enter_context(connected(min(workers, len(missing)), scheduler))
        job.folder.claim()
        # By this name, a rerun replaces the plugin that a killed client left behind.
        plugin = f"vnner-{tokenize(str(job.folder.path), job.folder.manifest)}"
        stack.callback(_unregister, plugin, client)
        client.register_plugin(_Work(job, tagger), name=plugin)
        tasks = {client.submit(partial(_tag, n, shards[n], plugin), pure=False): n for n in missing}
        results = {}
        for done, task in enumerate(as_completed(tasks, loop=client.loop), 1):
            results[tasks[task]] = task.result()
            task.release()  # Otherwise the task would run again if its worker died.
            if done * 10 // len(tasks) > (done - 1) * 10 // len(tasks):
                logger.info("Tagged %d of %d shards.", done, len(tasks))
    findings = Findings()
    for number in missing:
        findings.add(results[number][1])
    findings.summarise()
    findings.raise_unreadable()
    return sum(count for count, _ in results.values())


class _Work(WorkerPlugin):
    """Carries the job and the models once to each worker, also to one that joins later."""

    def __init__(self, job: ShardJob, tagger: Tagger) -> None:
        self.job, self._version = job, _VERSION
        self._arguments = (tagger.combination, tagger.threads or 1, tagger.values)
        self._tagger: Tagger | None = None

    def tagger(self) -> Tagger:
        """Makes the tagger at the first task, since a worker cannot answer during its set-up."""
        if self._version != _VERSION:
            raise VnnerError(f"a worker has vnner {_VERSION}. Install {self._version} on it.")
        with _loading:
            self._tagger = self._tagger or Tagger(*self._arguments)
        return self._tagger


def _tag(number: int, shard: Sequence[FilePart], plugin: str) -> tuple[int, Findings]:
    work = get_worker().plugins[plugin]
    assert isinstance(work, _Work)
    return work.job.tag(number, shard, work.tagger())


def _unregister(plugin: str, client: Client) -> None:
    # A worker or the scheduler may die at this moment, which does not harm the parts.
    with suppress(OSError, ValueError, KeyError):
        if client.status == "running":
            client.unregister_worker_plugin(plugin)
