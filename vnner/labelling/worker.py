"""Trains in a second Python process, so that training cannot block the page through the GIL.

`multiprocessing` would run the user's script again on Windows and macOS, and its workers outlive a
parent that is killed. This one ends when its standard input closes.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

from vnner.errors import ModelError, VnnerError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Worker:
    """Runs one function call at a time in the other process."""

    def __init__(self) -> None:
        # With -P and this path, the worker imports the same modules as this process does.
        command = [sys.executable, "-P", "-m", __name__]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)

    def call(
        self, function: Callable[Arguments, Result], *args: Arguments.args, **kw: Arguments.kwargs
    ) -> Result:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((function, args, kw), self._process.stdin)
            self._process.stdin.flush()
            result = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ModelError("the training process has ended. Run the command again.") from None
        if isinstance(result, VnnerError):
            raise result
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


def _answer_calls() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C does.
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(OSError, EOFError, pickle.UnpicklingError):  # The parent has ended.
        while True:
            function, args, kw = pickle.load(sys.stdin.buffer)
            try:
                result = function(*args, **kw)
            except VnnerError as error:
                result = error
            pickle.dump(result, results)
            results.flush()


if __name__ == "__main__":
    _answer_calls()
