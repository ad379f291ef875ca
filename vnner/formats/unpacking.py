"""Recognises packed and binary files by their signature, and unpacks them within a size limit."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any

from vnner.errors import DataError, Place, VnnerError
from vnner.files import plain_extension

if TYPE_CHECKING:
    from zipfile import ZipFile

CHUNK = 1 << 16  # bytes
# Any file may unpack to 32 MiB, and beyond that to 200 times its size. Text packs to about a fifth.
_ALWAYS_ALLOWED, _MAX_RATIO = 1 << 25, 200
SIGNATURE = re.compile(
    rb"(?P<compressed>\x1f\x8b|\xfd7zXZ\0|BZh(?=\d(1AY&SY|\x17rE8P)))"  # gzip, xz and bzip2
    rb"|(?P<zip>PK\x03\x04)|(?P<parquet>PAR1\x15)|(?P<pdf>[\xef\xbb\xbf \r\n]*%PDF-)"
)
# The formats that LibreOffice can convert, each with the format to convert it to.
_CONVERSIONS = {
    **dict.fromkeys((".doc", ".rtf", ".odt"), "docx"),
    **dict.fromkeys((".xls", ".xlsb", ".ods"), "xlsx"),
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NOT_TEXT = (_OLD_OFFICE, b"%PDF-", b"%!PS", b"{\\rtf")
_OPAQUE_EXTENSIONS = (".spacy", ".pkl", ".pickle", ".arrow", ".npy", ".pt")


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


def unpacked(raw: IO[bytes], signature: bytes, name: str) -> Iterator[tuple[bytes, int]]:
    """Returns the chunks of a compressed file, each with the position in the file after it."""

    def chunks() -> Iterator[tuple[bytes, int]]:
        size = 0
        for chunk in _decompressed(raw, signature):
            check_unpacked_size(size := size + len(chunk), raw.tell(), name)
            yield chunk, raw.tell()

    # The start is unpacked at once, so that a bomb is refused before any work is done on it.
    start = list(islice(rest := chunks(), _ALWAYS_ALLOWED // CHUNK + 1))
    return chain(start, rest)


def _decompressed(raw: IO[bytes], signature: bytes) -> Iterator[bytes]:
    """Yields the content of every stream in a file.

    `bz2.open` and `lzma.open` silently stop at a damaged later stream, or at xz's padding.
    """
    import bz2
    import gzip
    import lzma

    if signature == b"\x1f\x8b":
        yield from iter(partial(gzip.GzipFile(fileobj=raw).read, CHUNK), b"")
        return
    data = b""
    while data := data or raw.read(CHUNK):
        if not (data := data.lstrip(b"\0")):
            continue
        stream = bz2.BZ2Decompressor() if signature == b"BZh" else lzma.LZMADecompressor()
        while not stream.eof:
            if stream.needs_input and not (data := data or raw.read(CHUNK)):
                raise EOFError("it ends inside a compressed stream")
            if chunk := stream.decompress(data, CHUNK):
                yield chunk
            data = b""
        data = stream.unused_data


def check_is_text(start: bytes, name: str) -> None:
    """Refuses the kinds of file that vnner cannot read, but that might decode as text."""
    start = start.lstrip(b"\xef\xbb\xbf \r\n")
    # Web pages are often saved as .doc or .xls too.
    is_suspect = start.startswith(_NOT_TEXT) or plain_extension(name) in _CONVERSIONS
    if is_suspect and (error := refusal(start, name)):
        raise error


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
