"""Runs `predict` on a Dask cluster, with a task for each shard."""

# mypy: allow-untyped-calls

import logging
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.metadata import version
from multiprocessing import resource_tracker
from typing import Any

from vnner.errors import VnnerError, missing_extra
from vnner.formats import Findings
from vnner.integrations.shards import Shard, ShardJob
from vnner.tagger import Tagger

try:
    import dask
    import distributed
    from dask.tokenize import tokenize
    from distributed import Client, KilledWorker, LocalCluster, WorkerPlugin
    from distributed.comm.addressing import get_address_host_port
    from distributed.comm.core import CommClosedError
except ImportError:
    raise missing_extra("dask") from None

logger = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_TIMEOUT = 10  # seconds
_SILENT = logging.CRITICAL + 1
_RERUN = "The same command again does only the missing shards."
_VERSION = version("vnner")
_loading = threading.Lock()


def run(
    job: ShardJob, shards: Sequence[Shard], tagger: Tagger, workers: int, scheduler: str | None
) -> int:
    """Writes the parts that the job's folder lacks, and returns the number of records in them."""
    missing = job.folder.missing()
    if len(missing) < len(shards):
        logger.info("%d of %d shards are done already.", len(shards) - len(missing), len(shards))
    with ExitStack() as stack:
        stack.callback(job.folder.remove_scratch)
        if not missing:
            return 0
        client = stack.enter_context(_connected(min(workers, len(missing)), scheduler))
        job.folder.claim()
        # By this name, a rerun replaces the plugin that a killed client left behind.
        plugin = f"vnner-{tokenize(str(job.folder.path), job.folder.manifest)}"
        stack.callback(_unregister, plugin, client)
        client.register_plugin(_Work(job, tagger), name=plugin)
        tasks = {client.submit(partial(_tag, n, shards[n], plugin), pure=False): n for n in missing}
        results = {}
        for done, task in enumerate(distributed.as_completed(tasks, loop=client.loop), 1):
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


def _tag(number: int, shard: Shard, plugin: str) -> tuple[int, Findings]:
    work = distributed.get_worker().plugins[plugin]
    assert isinstance(work, _Work)
    return work.job.tag(number, shard, work.tagger())


def _unregister(plugin: str, client: Client) -> None:
    # A worker or the scheduler may die at this moment, which does not harm the parts.
    with suppress(OSError, ValueError, KeyError):
        if client.status == "running":
            client.unregister_worker_plugin(plugin)


@contextmanager
def _connected(workers: int, scheduler: str | None) -> Iterator[Client]:
    """Yields a client. Without a `scheduler`, it starts `workers` local processes."""
    with ExitStack() as stack:
        # Dask logs a traceback for each fault that it also raises.
        for dask_log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(dask_log.setLevel, dask_log.level)
            dask_log.setLevel(_SILENT)
        client = stack.enter_context(_client(scheduler or _start_cluster(workers, stack)))
        try:
            _check_versions(client)
            if not client.nthreads():
                logger.warning("the scheduler has no workers yet. Start some with `dask worker`.")
            yield client
        except KilledWorker:
            message = f"workers keep dying on one shard, perhaps for lack of memory. {_RERUN}"
            raise VnnerError(message) from None
        except (CancelledError, CommClosedError):
            raise VnnerError(f"the scheduler has gone, or has dropped the run. {_RERUN}") from None


def _client(address: str) -> Client:
    try:
        get_address_host_port(address)  # A client with a malformed address hangs as it closes.
        return Client(address, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError):
        raise VnnerError(
            f"no Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None


def _check_versions(client: Client) -> None:
    """Refuses nodes with other versions, where a task would fail as if the connection were lost."""
    versions: Any = client.get_versions(packages=["vnner"])
    nodes = {f"the worker at {address}": each for address, each in versions["workers"].items()}
    for node, found in {"the scheduler": versions["scheduler"], **nodes}.items():
        for package in ("vnner", "distributed"):
            theirs, ours = found["packages"][package], versions["client"]["packages"][package]
            if theirs != ours:
                has = f"{package} {theirs}" if theirs else f"no {package}"
                raise VnnerError(f"{node} has {has}. Install {package} {ours} there, and restart.")


def _start_cluster(workers: int, stack: ExitStack) -> str:
    stack.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
    try:
        with ExitStack() as starting:
            if sys.platform != "win32":
                # The workers inherit a blocked Ctrl-C, so that this process can stop them in order.
                resource_tracker.ensure_running()  # Starting it later would unblock the signal.
                before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                starting.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=_LOOPBACK,
                dashboard_address=None,
                # Even with no dashboard, the scheduler would take port 8787 for its health check.
                scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
                # Tasks leave nothing in memory, so pausing a worker would free none.
                memory_limit=0,
                silence_logs=_SILENT,
            )
            stack.enter_context(cluster)
    except RuntimeError as error:
        raise VnnerError(
            'the workers did not start. In a script, call vnner under `if __name__ == "__main__":`.'
        ) from error
    return str(cluster.scheduler_address)
