"""Lists the files that a user's paths stand for, in folders and in zips."""

import io
import os
import re
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, cast

from vnner.errors import DataError, Place
from vnner.files import STANDARD_INPUT, regular_status
from vnner.formats.findings import Findings
from vnner.formats.unpacking import open_zip, readable

if TYPE_CHECKING:
    from zipfile import ZipInfo

Paths = str | Path | Iterable[str | Path]

# For each format that has two files, how the names of its labels and of its text end.
_PAIRS = {"brat": (".ann", ".txt"), "parallel": ("seq.out", "seq.in")}
_SETTINGS_OF_PAIRS = re.compile(r"(\.conf|[/\\]label|_label\.txt)$")
_HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|~\$|__MACOSX/|(?i:thumbs\.db|desktop\.ini)$)")
_LEFT_OUT_AS_HIDDEN = "this is hidden, and is left out."
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # These are flags of a zip's entry.


class Member(NamedTuple):
    """A member is a file to read: `path` on the disk, or the `entry` of the zip at `path`."""

    name: str
    path: str
    entry: "ZipInfo | None" = None
    # The format, if the file names alone show it, and then the file with this text's labels.
    format: str | None = None
    labels: "Member | None" = None
    # Whether this lies among pairs of files, but has no labels beside it.
    unpaired: bool = False
    # All that a pipe has sent, where it must be read more than once.
    content: bytes | None = None
    # The line at which `content` starts, where it is a later part of the file.
    first_line: int = 1
    # A fault found while listing. It is raised on opening, so that other files can still be read.
    error: DataError | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.error:
            raise self.error
        if self.content is not None:
            yield io.BytesIO(self.content)
        elif self.path == STANDARD_INPUT:
            yield sys.stdin.buffer
        else:
            with Path(self.path).open("rb") as file:
                yield _open_entry(file, self.entry, self.name) if self.entry else file

    def size(self) -> int:
        """Returns the size in bytes, or 0 for a pipe and for a file that cannot be opened."""
        if self.entry:
            return self.entry.file_size
        return status.st_size if (status := regular_status(self.path)) else 0


def members_of(paths: Paths, with_labels: bool, findings: Findings) -> list[Member]:
    """Returns the files to read. A missing path is an error before any file is read."""
    names = [str(paths)] if isinstance(paths, str | Path) else [str(path) for path in paths]
    members: list[Member] = []
    for name in names:
        with readable(name):
            if name != STANDARD_INPUT and not (name and Path(name).exists()):
                raise DataError("there is no such file. Check the path.", Place(name))
            if name != STANDARD_INPUT and (Path(name).is_dir() or name.lower().endswith(".zip")):
                found = sorted(_contents(name, findings, set()), key=_numeric_order)
                if not found:
                    raise DataError("this holds no files. Check the path.", Place(name))
                members += _in_pairs(found, findings)
            else:
                both = [name, *_other_half(name, with_labels)]
                members += _in_pairs([Member(each, each) for each in both], findings)
    # `folder/*` names both files of a pair, which is read once.
    pairs = {member.name: member for member in reversed(members) if member.labels}
    return [member for member in members if pairs.get(member.name, member) is member]


def _contents(name: str, findings: Findings, parents: set[Path]) -> Iterator[Member]:
    """Yields the files at or below a path. A link back to one of `parents` is not followed."""
    path = Path(name)
    try:
        with readable(name):
            if path.is_dir():
                for child in path.iterdir() if path.resolve() not in parents else ():
                    if _HIDDEN.match(child.name):
                        findings.note(_LEFT_OUT_AS_HIDDEN, Place(str(child)))
                    else:
                        yield from _contents(str(child), findings, parents | {path.resolve()})
            elif name.lower().endswith(".zip"):
                for entry, info in _zip_entries(name).items():
                    if _HIDDEN.search(entry):
                        findings.note(_LEFT_OUT_AS_HIDDEN, Place(f"{name}/{entry}"))
                    else:
                        yield Member(f"{name}/{entry}", name, info)
            elif path.is_file():
                yield Member(name, name)
            else:
                findings.note("this is not a regular file, and is left out.", Place(name))
    except DataError as error:
        yield Member(name, name, error=error)


def _zip_entries(name: str) -> "dict[str, ZipInfo]":
    """Returns the files of a zip by name. A name that is there twice gets a number."""
    entries: dict[str, ZipInfo] = {}
    with open_zip(name, Path(name).stat().st_size, name) as archive:
        infos = archive.infolist()
    for info in infos:
        entry, copy = info.filename.replace("\\", "/"), 1
        if not info.flag_bits & _UTF8_NAME:
            # The zip of Linux and macOS writes UTF-8 without the flag.
            with suppress(UnicodeError):
                entry = entry.encode("cp437").decode()
        stem, extension = os.path.splitext(entry)  # noqa: PTH122 (Path would tidy the name.)
        while entry in entries:
            entry = f"{stem} ({(copy := copy + 1)}){extension}"
        if not entry.endswith("/"):
            entries[entry] = info
    return entries


def _open_entry(file: IO[bytes], entry: "ZipInfo", name: str) -> IO[bytes]:
    """Opens one file of a zip. A new `ZipFile` would list them all again for each."""
    from zipfile import ZipExtFile

    if entry.flag_bits & _ENCRYPTED:
        raise DataError("this has a password. Unpack the zip first.", Place(name))
    # The entry's header ends with the lengths of two fields, after which its data starts.
    file.seek(entry.header_offset + 26)
    file.seek(sum(struct.unpack("<2H", file.read(4))), io.SEEK_CUR)
    return cast(IO[bytes], ZipExtFile(file, "r", entry))


def _other_half(name: str, with_labels: bool) -> Iterator[str]:
    """Yields the other file of a pair, if it exists. A text's labels count only if wanted."""
    for labels, text in _PAIRS.values():
        for own, other in [(labels, text), (text, labels)][: 1 + with_labels]:
            if name.endswith(own) and Path(half := name.removesuffix(own) + other).is_file():
                yield half


def _in_pairs(members: list[Member], findings: Findings) -> Iterator[Member]:
    """Joins each file of labels to its text."""
    by_name = {member.name: member for member in members}
    for format_name, (labels, text) in _PAIRS.items():
        for name in [name for name in by_name if name.endswith(labels)]:
            if (half := name.removesuffix(labels) + text) in by_name:
                by_name[half] = by_name[half]._replace(format=format_name, labels=by_name.pop(name))
            else:
                error = DataError(f"this needs its text beside it, as {half}.", Place(name))
                by_name[name] = by_name[name]._replace(error=error)
    has_pairs = len(by_name) < len(members)
    for member in by_name.values():
        if has_pairs and not member.labels and _SETTINGS_OF_PAIRS.search(member.name):
            findings.note("this holds no text to read, and is left out.", Place(member.name))
        else:
            yield member._replace(unpaired=has_pairs and not member.labels)


def _numeric_order(member: Member) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), member.name)
