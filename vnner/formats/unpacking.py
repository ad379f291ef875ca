"""From the bytes of a file to those of its text: unpacked, or taken out of a binary format."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from vnner.errors import DataError, Place, VnnerError
from vnner.files import is_pipe, plain_extension
from vnner.formats.progress import Progress, in_parts

if TYPE_CHECKING:
    from zipfile import ZipFile

CHUNK = 1 << 16  # bytes
# Past its first 32 MB, a file may unpack to this many times its size. Text packs to a fifth or so.
_FREE, _MOST_TIMES = 1 << 25, 200
_BOMB = f"this unpacks to over {_MOST_TIMES} times its size. If that is right, unpack it yourself."
_COMPRESSED = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma", b"BZh": "bz2"}
_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1\x15"


class Stream(NamedTuple):
    """The bytes of one text, once any compression or other packaging is off."""

    name: str
    chunks: Iterator[bytes]
    # What the text would be called if it were a file of its own.
    extension: str
    # Whether the file holds other bytes than these, and whether these were made here, in UTF-8.
    packed: bool = False
    converted: bool = False
    # The tags that the file itself says its numbers stand for.
    labels: tuple[str, ...] = ()


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Each library has errors of its own for a damaged file. All become one that names the file."""
    try:
        yield
    except VnnerError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"{error}. Is it damaged or cut off?"
        raise DataError(f"this cannot be read: {cause}", Place(name)) from None


def open_zip(file: str | IO[bytes], size: int, name: str) -> "ZipFile":
    from zipfile import ZipFile

    archive = ZipFile(file)
    # ZipFile reads no more of an entry than the size that it declares.
    if sum(entry.file_size for entry in archive.infolist()) > max(_FREE, _MOST_TIMES * size):
        raise DataError(_BOMB, Place(name))
    return archive


def streams_of(
    raw: Any, name: str, size: int = 0, progress: Progress | None = None
) -> list[Stream]:
    """One stream, or one for each sheet of a workbook. `raw` is a buffered binary file.

    As their chunks are taken, `progress` is told what share that is of the file's `size` in bytes.
    """
    first, extension = raw.read1(CHUNK), plain_extension(name)
    if not first.startswith((*_COMPRESSED, _ZIP, _PARQUET)):
        plain = chain([first], iter(partial(raw.read1, CHUNK), b""))
        return [Stream(name, _counted(plain, 0, size, progress), extension)]
    if is_pipe(raw):
        raw = io.BytesIO(first + raw.read())
    size = raw.seek(0, io.SEEK_END)
    raw.seek(0)
    if first.startswith(_PARQUET):
        from vnner.formats.parquet import json_lines

        lines, labels = json_lines(raw)
        lines = _bounded(lines, lambda: size, size, name, progress)
        return [Stream(name, lines, ".jsonl", True, True, labels)]
    if first.startswith(_ZIP):
        return _office(raw, size, name, progress)
    module = next(module for magic, module in _COMPRESSED.items() if first.startswith(magic))
    chunks = iter(partial(import_module(module).open(raw).read, CHUNK), b"")
    return [Stream(name, _bounded(chunks, raw.tell, size, name, progress), extension, True)]


def _office(raw: IO[bytes], size: int, name: str, progress: Progress | None) -> list[Stream]:
    from vnner.formats import office

    archive = open_zip(raw, size, name)
    if "word/document.xml" in archive.namelist():
        return [Stream(name, office.paragraphs(archive), ".docx", True, True)]
    if "xl/workbook.xml" not in archive.namelist():
        kind = f"a zip archive inside, as {plain_extension(name) or '.zip'} files are"
        raise DataError(f"this is {kind}. Unpack it, or save its text as .txt.", Place(name))
    sheets = office.sheets(raw)
    names = [f"{name}[{title}]" for title in sheets] if len(sheets) > 1 else [name]
    parts = in_parts(progress, [size] * len(sheets))
    return [
        Stream(own, _bounded(rows, lambda: size, size, name, part), ".xlsx", True, True)
        for own, rows, part in zip(names, sheets.values(), parts, strict=True)
    ]


def _bounded(
    chunks: Iterable[bytes],
    packed: Callable[[], int],
    file_size: int,
    name: str,
    progress: Progress | None,
) -> Iterator[bytes]:
    """Holds the first chunks back, so that a bomb fails before any work is done on it.

    `packed` says how many of the file's bytes the chunks so far have come from.
    """
    held, given, size = [], 0, 0
    for chunk in chunks:
        held.append(chunk)
        if (size := size + len(chunk)) > _FREE:
            if size > _MOST_TIMES * packed():
                raise DataError(_BOMB, Place(name))
            yield from _counted(held, given, size * file_size // packed(), progress)
            held, given = [], size
    yield from _counted(held, given, size, progress)


def _counted(
    chunks: Iterable[bytes], done: int, total: int, progress: Progress | None
) -> Iterator[bytes]:
    for chunk in chunks:
        if progress and done < total:
            progress(done / total)
        done += len(chunk)
        yield chunk


def binary_kind(start: bytes, extension: str) -> str | None:
    """What a file that is not text is, such as "a PDF file", if that can be told."""
    import filetype

    if extension in (".spacy", ".pkl", ".pickle", ".arrow", ".npy", ".pt", ".doc", ".xls"):
        return f"a binary {extension} file"
    kind = "parquet" if start.startswith(_PARQUET) else filetype.guess_extension(start)
    return kind and f"a file of the kind {kind.upper()}"
