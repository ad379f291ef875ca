"""Checks annotated files before training."""

from vnner.checking.inspection import inspect
from vnner.checking.result import CheckResult
from vnner.document import Document
from vnner.errors import require_package
from vnner.formats import Paths, Progress, ReadOptions


def check(
    files: Paths,
    options: ReadOptions | None = None,
    *,
    suspects: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """Reads `files` as training would, but continues after broken lines, and describes them.

    Args:
        files: Annotated files or folders. Each is searched for the sentences of those before it.
        options: How to read the files.
        suspects: Whether to rank probably wrong labels, which trains three models on the files.
        threads: The most CPU threads to use for that.
        progress: Is called with the share of that training that is done.
    """
    if suspects:
        require_package("torch", "--suspects")
    documents: list[Document] = []
    result = inspect(files, options, documents.append if suspects else None)
    if suspects:
        from vnner.selection.suspects import find_suspects

        result.suspects = find_suspects(documents, threads, progress)
    return result
