"""Looking over annotated files before training."""

from vnner.checking.inspection import inspect
from vnner.checking.result import CheckResult
from vnner.formats import ReadOptions
from vnner.formats.containers import Paths


def check(files: Paths, options: ReadOptions | None = None) -> CheckResult:
    """Read `files` as training would, but past every broken line, and say what they hold.

    Args:
        files: Annotated files or folders. Each is searched for the sentences of those before it.
        options: How to read the files.
    """
    return inspect(files, options)
