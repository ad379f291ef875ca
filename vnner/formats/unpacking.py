"""Recognises packed and binary files by their signature, and unpacks them within a size limit."""

import io
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from vnner.errors import DataError, Place, VnnerError
from vnner.files import is_pipe, plain_extension
from vnner.formats.progress import Progress, in_parts

if TYPE_CHECKING:
    from zipfile import ZipFile

    from vnner.formats.tables.excel import Sheet
    from vnner.formats.tables.parquet import ParquetFile

CHUNK = 1 << 16  # bytes
# Any file may unpack to 32 MiB, and beyond that to 200 times its size. Text packs to about a fifth.
_ALWAYS_ALLOWED, _MAX_RATIO = 1 << 25, 200
_SIGNATURE = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<xz>\xfd7zXZ\0)|(?P<bzip2>BZh\d(1AY&SY|\x17rE8P))"
    rb"|(?P<zip>PK\x03\x04)|(?P<parquet>PAR1\x15)|(?P<pdf>[\xef\xbb\xbf \r\n]*%PDF-)"
)
# The formats that LibreOffice can convert, each with the format to convert it to.
_CONVERSIONS = {
    **dict.fromkeys((".doc", ".rtf", ".odt"), "docx"),
    **dict.fromkeys((".xls", ".xlsb", ".ods"), "xlsx"),
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OPAQUE_EXTENSIONS = (".spacy", ".pkl", ".pickle", ".arrow", ".npy", ".pt")


class Stream(NamedTuple):
    """A stream is the bytes of one text, after any compression is removed."""

    name: str
    chunks: Iterator[bytes]
    # The extension that the text would have as a file of its own.
    extension: str
    # Whether the file holds other bytes than these, and whether these were made here, in UTF-8.
    packed: bool = False
    converted: bool = False
    # The rows of a table that is not text. `chunks` are the same rows as CSV or JSON Lines.
    sheet: "Sheet | None" = None
    parquet: "ParquetFile | None" = None
    # The format of a document that is known by its signature.
    format: str | None = None


@contextmanager
def readable(name: str) -> Iterator[None]:
    """Turns whatever a library raises for a damaged file into one error that names the file."""
    try:
        yield
    except VnnerError:
        raise
    except Exception as error:
        damaged = f"{str(error).rstrip('.')}. Is it damaged or cut off?"
        cause = getattr(error, "strerror", None) or damaged
        raise DataError(f"this cannot be read: {cause}", Place(name)) from None


def unpacked_limit(packed_size: int) -> int:
    return max(_ALWAYS_ALLOWED, _MAX_RATIO * packed_size)


def check_unpacked_size(size: int, packed_size: int, name: str) -> None:
    """Refuses a decompression bomb."""
    if size > unpacked_limit(packed_size):
        remedy = "If that is right, unpack it or save it as plain text or CSV"
        raise DataError(f"this unpacks to over {_MAX_RATIO} times its size. {remedy}.", Place(name))


def open_zip(file: Any, size: int, name: str) -> "ZipFile":
    """Opens a zip of `size` bytes, unless it is a bomb."""
    from zipfile import ZipFile

    archive = ZipFile(file)
    # ZipFile reads no more of an entry than the size that it declares.
    check_unpacked_size(sum(entry.file_size for entry in archive.infolist()), size, name)
    return archive


def streams_of(
    raw: Any, name: str, size: int = 0, progress: Progress | None = None
) -> list[Stream]:
    """Returns the one stream of a buffered binary file, or one for each sheet of a workbook.

    As they are read, `progress` is called with their share of the file's `size` in bytes.
    """
    first, extension = raw.read1(CHUNK), plain_extension(name)
    if not (signature := _SIGNATURE.match(first)):
        # Web pages are often saved as .doc or .xls too, and must not be read as plain text.
        is_office = first.startswith(_OLD_OFFICE) or extension in _CONVERSIONS
        if is_office and (error := refusal(first, name)):
            raise error
        plain = chain([first], iter(partial(raw.read1, CHUNK), b""))
        return [Stream(name, _with_progress(plain, 0, size, progress), extension)]
    if is_pipe(raw):
        raw = io.BytesIO(first + raw.read())
    size = raw.seek(0, io.SEEK_END)
    raw.seek(0)
    if signature["parquet"]:
        from vnner.formats.tables.parquet import ParquetFile

        file = ParquetFile(raw, name, size, progress)
        return [Stream(name, file.as_json_lines(), ".parquet", True, True, parquet=file)]
    if signature["zip"]:
        archive = open_zip(raw, size, name)
        if any(re.fullmatch(r"xl/[^/]+\.xml", path) for path in archive.namelist()):
            return _sheet_streams(archive, name, size, progress)
        raw.seek(0)
    if signature["zip"] or signature["pdf"]:
        format = "pdf" if signature["pdf"] else "docx"
        return [Stream(name, iter(raw.read, b""), extension, True, True, format=format)]
    chunks = _decompressed(raw, str(signature.lastgroup))
    return [Stream(name, _within_limit(chunks, raw, size, name, progress), extension, True)]


def _sheet_streams(
    archive: "ZipFile", name: str, size: int, progress: Progress | None
) -> list[Stream]:
    from vnner.formats.tables.excel import Workbook

    sheets, streams = Workbook(archive, name, size).sheets, []
    for sheet, part in zip(sheets, in_parts(progress, [each.size for each in sheets]), strict=True):
        sheet.progress = part
        own_name = f"{name}[{sheet.title}]" if len(sheets) > 1 else name
        streams.append(Stream(own_name, sheet.as_csv(), ".xlsx", True, True, sheet))
    return streams


def _decompressed(raw: IO[bytes], method: str) -> Iterator[bytes]:
    """Yields the content of every stream in a file.

    `bz2.open` and `lzma.open` silently stop at a damaged later stream, or at xz's padding.
    """
    import bz2
    import gzip
    import lzma

    if method == "gzip":
        yield from iter(partial(gzip.GzipFile(fileobj=raw).read, CHUNK), b"")
        return
    data = b""
    while data := data or raw.read(CHUNK):
        if not (data := data.lstrip(b"\0")):
            continue
        stream = bz2.BZ2Decompressor() if method == "bzip2" else lzma.LZMADecompressor()
        while not stream.eof:
            if stream.needs_input and not (data := data or raw.read(CHUNK)):
                raise EOFError("it ends inside a compressed stream")
            if chunk := stream.decompress(data, CHUNK):
                yield chunk
            data = b""
        data = stream.unused_data


def _within_limit(
    chunks: Iterator[bytes], raw: IO[bytes], packed_size: int, name: str, progress: Progress | None
) -> Iterator[bytes]:
    """Holds the first chunks back, so that a bomb is refused before any work is done on it."""
    held, given, size = [], 0, 0
    for chunk in chunks:
        held.append(chunk)
        if (size := size + len(chunk)) > _ALWAYS_ALLOWED:
            check_unpacked_size(size, raw.tell(), name)
            yield from _with_progress(held, given, size * packed_size // raw.tell(), progress)
            held, given = [], size
    yield from _with_progress(held, given, size, progress)


def _with_progress(
    chunks: Iterable[bytes], done: int, total: int, progress: Progress | None
) -> Iterator[bytes]:
    for chunk in chunks:
        if progress and done < total:
            progress(done / total)
        done += len(chunk)
        yield chunk


def refusal(start: bytes, name: str) -> DataError | None:
    """Returns the error for a binary file that starts with these bytes, if its kind is known."""
    import filetype

    extension, guessed = plain_extension(name), filetype.guess_extension(start)
    extension = ".rtf" if guessed == "rtf" else extension
    if target := _CONVERSIONS.get(extension):
        path = f'"{name}"' if os.name == "nt" else shlex.quote(name)
        command = f"soffice --headless --convert-to {target} {path}"
        message = f"{extension[1:].upper()} cannot be read. Convert it with LibreOffice: {command}"
    elif start.startswith(_OLD_OFFICE):
        message = "this Office file is old, or has a password. Save it as a plain .docx or .xlsx."
    elif guessed or extension in _OPAQUE_EXTENSIONS or start.startswith(b"PAR1"):
        kind = guessed.upper() if guessed else extension
        message = f"this is a binary {kind} file. Save its text as .txt, .csv or JSON Lines."
    else:
        return None
    return DataError(message, Place(name))


def zip_refusal(name: str) -> DataError:
    """Returns the error for a zip that is neither a Word file nor a workbook."""
    message = "this is a zip archive, not Word or Excel. Unpack it, or save its text as .txt."
    return refusal(b"", name) or DataError(message, Place(name))
