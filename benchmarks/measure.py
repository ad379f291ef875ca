"""Times a whole process, and measures its peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from vnner import Tagger

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"), "1")
_PYTHONS = {
    "vnner": sys.executable,
    "xlmr": sys.executable if find_spec("transformers") else ".teacher/bin/python",
}


class Run(NamedTuple):
    seconds: float
    megabytes: int
    output: str


def run(*command: object, **environment: str) -> Run:
    with tempfile.NamedTemporaryFile("r") as peak:
        # GNU time is used because a direct child would inherit this process's peak memory.
        timed = ["time", "--format=%M", f"--output={peak.name}", *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(
            timed, env=os.environ | _ONE_THREAD | environment, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(done.stderr)
        return Run(seconds, int(peak.read()) // 1024, done.stdout)


def command(*arguments: object, **environment: str) -> Run:
    return run(Path(sys.executable).with_name("vnner"), *arguments, **environment)


def contender(name: str, *arguments: object, whole: bool = False) -> Run:
    """Runs a job of `benchmarks.contenders`. Start-up and loading count only if `whole`."""
    python = _PYTHONS.get(name, ".peers/bin/python")
    result = run(python, "-m", "benchmarks.contenders", name, *arguments)
    return result if whole else result._replace(seconds=float(result.output.split()[-1]))


def tagging_seconds(tagger: Tagger, texts: list[str]) -> float:
    """Returns the CPU time that tagging takes in this process."""
    start = time.process_time()
    for _ in tagger.tag_many(texts):
        pass
    return time.process_time() - start
