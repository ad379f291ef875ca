"""The key: the table of placeholders and the texts that they stand for.

The file is CSV in UTF-8 with the columns `placeholder`, `type`, `text` and `count`. A placeholder
has a row for each way that it was written, and its first row has the text that `unmask` restores.
Every later release must be able to read this format.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from vnner.errors import DataError, Place
from vnner.files import atomic_path, guarded_output
from vnner.masking.passages import Replacement

_COLUMNS = ("placeholder", "type", "text", "count")
_HEADING = re.compile(
    r'^\W*?placeholder"? *([,;\t]) *"?type\W+text\W+count\b', re.IGNORECASE | re.MULTILINE
)
_PLACEHOLDER = re.compile(r"\[(.+)_([0-9]{1,9})\]")
# Excel would run such a cell as a formula or read it as a number, unless an apostrophe is first.
_NEEDS_APOSTROPHE = re.compile(r"\s*['=+\-@＝＋－＠]|[\d.,/:%()eE-]+$")


class Key:
    """The placeholders that have been given out.

    Attributes:
        texts: The text to restore for each placeholder.
        counts: How often each pair of a placeholder and a text was hidden.
    """

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.counts: Counter[tuple[str, str]] = Counter()
        self._last_numbers: dict[str, int] = {}
        self._reserved: set[str] = set()
        # A reviewer's own columns are written back. Their headings are under the key None.
        self._notes: dict[tuple[str, str] | None, list[str]] = {}

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(self._last_numbers)

    def add(self, label: str, text: str) -> str:
        """Returns a new placeholder for `text`."""
        while True:
            number = self._last_numbers[label] = self._last_numbers.get(label, 0) + 1
            if (placeholder := f"[{label}_{number}]").upper() not in self._reserved:
                self.texts[placeholder] = text
                return placeholder

    def reserve(self, placeholders: Iterable[Replacement]) -> None:
        """Keeps `add` from giving out placeholders that a text already has."""
        self._reserved.update(each.text for each in placeholders)

    @classmethod
    def read(cls, path: Path) -> "Key":
        """Reads a key, also after a spreadsheet has saved it with another separator."""
        try:
            content = path.read_bytes().decode("utf-8-sig", "surrogatepass")
        except OSError as error:
            raise DataError(
                f"the key cannot be read: {error.strerror}.", Place(str(path))
            ) from None
        except UnicodeError:
            message = 'the key is not in UTF-8. In Excel, save it as "CSV UTF-8".'
            raise DataError(message, Place(str(path))) from None
        key = cls()
        if not content.strip():
            return key
        if not (heading := _HEADING.search(content)):
            message = f"this is not a key, as it lacks the columns {', '.join(_COLUMNS)}."
            raise DataError(f"{message} Give --key another file.", Place(str(path)))
        start = content.rfind("\n", 0, heading.end()) + 1
        rows = csv.reader(io.StringIO(content[start:], newline=""), delimiter=heading[1])
        try:
            key._notes[None] = next(rows)[len(_COLUMNS) :]
            for row in filter(any, rows):
                key._read_row(row)
        except (ValueError, csv.Error):
            place = Place(str(path), content.count("\n", 0, start) + rows.line_num)
            message = "this row of the key needs a placeholder like [PER_1], a type, a text"
            raise DataError(f"{message} and a count. Correct or delete it.", place) from None
        return key

    def _read_row(self, row: list[str]) -> None:
        placeholder, _, cell, times, *notes = row
        if not (match := _PLACEHOLDER.fullmatch(placeholder := placeholder.strip())) or not cell:
            raise ValueError
        label, text = match[1], cell.removeprefix("'")
        self._last_numbers[label] = max(self._last_numbers.get(label, 0), int(match[2]))
        self.texts.setdefault(placeholder, text)
        self.counts[placeholder, text] += int(times.strip() or 0)
        if any(notes):
            self._notes[placeholder, text] = notes

    def write(self, path: Path) -> None:
        """Writes the key atomically. Only its owner can read a new one."""

        def order(row: tuple[str, str]) -> tuple[str, int, bool]:
            placeholder, text = row
            return *parse_placeholder(placeholder), text != self.texts[placeholder]

        with guarded_output(path, ()), atomic_path(path) as draft:
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8-sig", errors="surrogatepass", newline="") as out:
                writer = csv.writer(out)
                writer.writerow([*_COLUMNS, *self._notes.get(None, ())])
                for row in sorted({*self.counts, *self.texts.items()}, key=lambda r: (order(r), r)):
                    placeholder, text = row
                    cells = map(_safe_cell, (parse_placeholder(placeholder)[0], text))
                    writer.writerow(
                        [placeholder, *cells, self.counts[row], *self._notes.get(row, ())]
                    )


class KeyFile:
    """A key's file, which other processes may be continuing too."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._version_read: tuple[int, ...] = ()

    def lock(self) -> AbstractContextManager[object]:
        """Waits for other writers. Otherwise two of them could give one number to two people."""
        from filelock import FileLock

        with guarded_output(self._path, ()):
            return FileLock(f"{self._path.resolve()}.lock").acquire()

    def read_if_changed(self) -> Key | None:
        if (version := self._version()) in ((), self._version_read):
            return None
        key, self._version_read = Key.read(self._path), version
        return key

    def write(self, key: Key) -> None:
        key.write(self._path)
        self._version_read = self._version()

    def _version(self) -> tuple[int, ...]:
        status = self._path.stat() if self._path.exists() else None
        return (status.st_ino, status.st_mtime_ns, status.st_size) if status else ()


def parse_placeholder(placeholder: str) -> tuple[str, int]:
    """Returns the type and the number of a placeholder such as `[PER_1]`."""
    label, _, number = placeholder[1:-1].rpartition("_")
    return label, int(number)


def _safe_cell(text: str) -> str:
    return f"'{text}" if _NEEDS_APOSTROPHE.match(text) else text
