"""Connects to a running Dask scheduler, or starts a local cluster."""

# mypy: allow-untyped-calls

import logging
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any

import dask
from distributed import Client, KilledWorker, LocalCluster
from distributed.comm.addressing import get_address_host_port
from distributed.comm.core import CommClosedError

from vnner.errors import VnnerError

logger = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_TIMEOUT = 10  # seconds
_SILENT = logging.CRITICAL + 1
_RERUN = "The same command again does only the missing shards."


@contextmanager
def connected(workers: int, scheduler: str | None) -> Iterator[Client]:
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
        with _sigint_blocked_in_children():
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


@contextmanager
def _sigint_blocked_in_children() -> Iterator[None]:
    """Keeps Ctrl-C from the new workers, so that this process can stop them in order."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would unblock the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
