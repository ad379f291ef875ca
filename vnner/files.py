"""Writes files and folders atomically, and never over an input."""

import errno
import io
import os
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TextIO

from vnner.errors import DataError, Place

STANDARD_INPUT = "-"
# This maps each extension to the standard library's module for that compression.
COMPRESSIONS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}

File = str | Path | IO[Any]


def plain_extension(name: str | Path) -> str:
    """Returns the extension under any compression: `.csv` for both `a.CSV` and `a.csv.gz`."""
    path = Path(str(name).lower())
    return (Path(path.stem) if path.suffix in COMPRESSIONS else path).suffix


def regular_status(file: File) -> os.stat_result | None:
    """Returns the status of the regular file behind a path, `-` or a stream, if there is one."""
    file = sys.stdin if file == STANDARD_INPUT else file
    try:
        status = Path(file).stat() if isinstance(file, str | Path) else os.fstat(file.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def is_pipe(stream: IO[bytes]) -> bool:
    """Says whether this is a pipe, a socket or a terminal. Windows calls those seekable."""
    try:
        return not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:  # It is in memory, or in a zip.
        return not stream.seekable()


def is_closed_pipe(error: OSError) -> bool:
    """Says whether a write failed because the reader has gone. Windows reports that as EINVAL."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def among(output: File, inputs: Iterable[str | Path]) -> list[str | Path]:
    """Lists those of `inputs` that are the same file as `output`, under any name."""
    if (target := regular_status(output)) is None:
        return []
    return [f for f in inputs if (found := regular_status(f)) and os.path.samestat(found, target)]


@contextmanager
def guarded_output(output: File, inputs: Iterable[str | Path]) -> Iterator[None]:
    """Refuses an output that is one of `inputs`, and names the output if writing it fails."""
    name = str(output if isinstance(output, str | Path) else getattr(output, "name", "the output"))
    for same in among(output, inputs):
        place = Place(name if same == STANDARD_INPUT else str(same))
        raise DataError("the output is also an input. Give it another name.", place)
    try:
        yield
    except OSError as error:
        if is_closed_pipe(error):
            # A new error has no errno. typer would turn one with EPIPE into the exit status 1.
            raise BrokenPipeError from None
        remedy = "Give the output another place"
        if isinstance(error, PermissionError):  # Windows locks a file that Excel or Word has open.
            remedy = "Close it if another program has it open, or give the output another place"
        message = f"this cannot be written: {error.strerror}. {remedy}."
        raise DataError(message, Place(name)) from None


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yields a temporary path for a file or folder, which replaces `path` on success."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    # Only its owner can enter this folder, so other users cannot read the draft.
    with tempfile.TemporaryDirectory(".tmp", f".{path.name[:50]}.", path.parent) as private:
        draft, replaced = Path(private, path.name), Path(private, Path(private).name)
        yield draft
        if path.exists():
            _copy_access(path.stat(), draft)
        try:
            if draft.is_dir() and path.is_dir():
                path.rename(replaced)  # No system call replaces a folder that holds files.
            draft.replace(path)
        finally:
            if replaced.exists() and not path.exists():
                replaced.rename(path)


def _copy_access(target: os.stat_result, draft: Path) -> None:
    if sys.platform != "win32":
        for owner, group in ((-1, target.st_gid), (target.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    # If the group could not be kept, its permissions must not go to another group.
    same_group = draft.stat().st_gid == target.st_gid
    draft.chmod(stat.S_IMODE(target.st_mode) & ~(0 if same_group else stat.S_IRWXG))


@contextmanager
def atomic_text(path: Path, inputs: Iterable[str | Path] = ()) -> Iterator[TextIO]:
    """Works like `atomic_bytes`, for text in UTF-8."""
    with atomic_bytes(path, inputs) as raw, io.TextIOWrapper(raw, "utf-8", newline="") as out:
        yield out


@contextmanager
def atomic_bytes(path: Path, inputs: Iterable[str | Path] = ()) -> Iterator[Any]:
    """Yields a stream that becomes the file `path` on success, unless that is one of `inputs`.

    A name that ends in .gz, .xz or .bz2 is compressed.
    """
    with guarded_output(path, inputs), ExitStack() as stack:
        if _is_replaceable(path):
            raw = stack.enter_context(stack.enter_context(atomic_path(path)).open("wb"))
        else:
            raw = stack.enter_context(path.open("ab"))
        if module := COMPRESSIONS.get(path.suffix.lower()):
            raw = stack.enter_context(import_module(module).open(raw, "wb"))
        yield raw


def _is_replaceable(path: Path) -> bool:
    """Says whether to replace `path`. A device, a pipe or /dev/stdout is written in place."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return True
    if stat.S_ISDIR(mode):
        raise DataError("this is a folder. Give a file name for the output.", Place(str(path)))
    if stat.S_ISREG(mode) and not (mode & 0o222 and os.access(path, os.W_OK)):
        raise DataError("this is read-only. Give the output another name.", Place(str(path)))
    return stat.S_ISREG(mode) and str(path.parent) not in ("/dev", "/dev/fd")
