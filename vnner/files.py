"""Writing files and folders so that they appear whole or not at all."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from vnner.errors import DataError, Place


def _scratch_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A path to write a file or folder to, which takes the place of `path` on success."""
    path = path.resolve()
    scratch = _scratch_beside(path)
    try:
        yield scratch
        if path.exists():
            shutil.copymode(path, scratch)
        if scratch.is_dir() and path.is_dir():
            # No system call replaces a folder that holds files.
            replaced = path.rename(_scratch_beside(path))
            scratch.rename(path)
            shutil.rmtree(replaced)
        else:
            scratch.replace(path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_text(path: Path, inputs: Iterable[str | Path] = ()) -> Iterator[TextIO]:
    """A UTF-8 stream that becomes the file `path` on success, unless that is one of `inputs`."""
    if path.is_dir():
        raise DataError("this is a folder. Give a file name for the output.", Place(str(path)))
    if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
        raise DataError("this is also an input. Give the output another name.", Place(str(path)))
    if path.exists() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd")):
        # A device or a pipe must not be renamed over, nor the file that /dev/stdout leads to.
        with path.open("a", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        with (
            atomic_path(path) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as stream,
        ):
            yield stream
