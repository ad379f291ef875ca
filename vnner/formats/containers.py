"""From the paths that a user gives to the files that they stand for: in folders, and in zips."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from vnner.errors import DataError, Place
from vnner.files import STANDARD_INPUT
from vnner.formats.findings import Findings
from vnner.formats.unpacking import open_zip, readable

if TYPE_CHECKING:
    from zipfile import ZipFile

Paths = str | Path | Iterable[str | Path]

# How the names of a file of labels and of its text end, in the formats that have two files.
_PAIRS = {"brat": (".ann", ".txt"), "parallel": ("seq.out", "seq.in")}
_SETTINGS_OF_PAIRS = re.compile(r"(\.conf|[/\\]label|_label\.txt)$")
_HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|~\$|__MACOSX/|(?i:thumbs\.db|desktop\.ini)$)")


class Member(NamedTuple):
    """A file to read: `path` on the disk, or the `entry` of that zip."""

    name: str
    path: str
    entry: str | None = None
    # The format if the names alone show it, and then the file with this text's labels.
    format: str | None = None
    labels: "Member | None" = None
    # Whether this stands among pairs of files, with no labels beside it.
    unpaired: bool = False
    # All that a pipe has sent, where it must be read more than once.
    content: bytes | None = None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self.content is not None:
            return io.BytesIO(self.content)
        if self.entry is not None:
            return self._archive().open(self.entry)
        if self.path == STANDARD_INPUT:
            return nullcontext(sys.stdin.buffer)
        return Path(self.path).open("rb")

    def size(self) -> int:
        """In bytes. It is 0 for a pipe, and for a file whose fault will show when it is opened."""
        with suppress(OSError):
            if self.entry is not None:
                return self._archive().getinfo(self.entry).file_size
            if self.path == STANDARD_INPUT:
                return os.fstat(sys.stdin.fileno()).st_size
            return Path(self.path).stat().st_size
        return 0

    def _archive(self) -> "ZipFile":
        return _zip(self.path, Path(self.path).stat().st_mtime_ns)


def members_of(paths: Paths, with_labels: bool, findings: Findings) -> list[Member]:
    """Fails for a missing path before anything is read."""
    names = [str(paths)] if isinstance(paths, str | Path) else [str(path) for path in paths]
    members: list[Member] = []
    paired: set[str] = set()
    for name in names:
        with readable(name):
            if name != STANDARD_INPUT and not Path(name).exists():
                raise DataError("there is no such file. Check the path.", Place(name))
            if name != STANDARD_INPUT and (Path(name).is_dir() or name.lower().endswith(".zip")):
                found = sorted(_contents(name, findings, set()), key=_in_numeric_order)
                if not found:
                    raise DataError("this holds no files. Check the path.", Place(name))
                members += _in_pairs(found, findings)
            elif name not in paired:  # `folder/*` names both files of a pair.
                both = [name, *_other_half(name, with_labels)]
                members += _in_pairs([Member(each, each) for each in both], findings)
                paired.update(both[1:])
    texts = {member.name for member in members if member.labels}
    return [member for member in members if member.labels or member.name not in texts]


def _contents(name: str, findings: Findings, above: set[Path]) -> Iterator[Member]:
    """`above` has the folders that lead here, so that a link back to one is not followed."""
    path, hidden = Path(name), "this is hidden, and is left out."
    with readable(name):
        if path.is_dir():
            for child in path.iterdir() if path.resolve() not in above else ():
                if _HIDDEN.match(child.name):
                    findings.note(hidden, Place(str(child)))
                else:
                    yield from _contents(str(child), findings, above | {path.resolve()})
        elif name.lower().endswith(".zip"):
            for entry in _zip(name, path.stat().st_mtime_ns).namelist():
                if _HIDDEN.search(entry):
                    findings.note(hidden, Place(f"{name}/{entry}"))
                elif not entry.endswith("/"):
                    yield Member(f"{name}/{entry}", name, entry)
        elif path.is_file():
            yield Member(name, name)
        else:
            findings.note("this is no regular file, and is left out.", Place(name))


@lru_cache(maxsize=1)
def _zip(path: str, _modified: int) -> "ZipFile":
    """Kept open, as its list of entries would otherwise be read again for each of them."""
    return open_zip(path, Path(path).stat().st_size, path)


def _other_half(name: str, with_labels: bool) -> Iterator[str]:
    for labels, text in _PAIRS.values():
        for own, other in [(labels, text), (text, labels)][: 1 + with_labels]:
            if name.endswith(own) and Path(half := name.removesuffix(own) + other).is_file():
                yield half


def _in_pairs(members: list[Member], findings: Findings) -> Iterator[Member]:
    by_name = {member.name: member for member in members}
    for format_name, (labels, text) in _PAIRS.items():
        for name in [name for name in by_name if name.endswith(labels)]:
            if (half := name.removesuffix(labels) + text) not in by_name:
                raise DataError(f"this needs its text beside it, as {half}.", Place(name))
            by_name[half] = by_name[half]._replace(format=format_name, labels=by_name.pop(name))
    has_pairs = len(by_name) < len(members)
    for member in by_name.values():
        if has_pairs and not member.labels and _SETTINGS_OF_PAIRS.search(member.name):
            findings.note("this holds no text to read, and is left out.", Place(member.name))
        else:
            yield member._replace(unpaired=has_pairs and not member.labels)


def _in_numeric_order(member: Member) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), member.name)
