"""Collects what readers report: broken lines, unreadable files, and warnings."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from vnner.errors import DataError, Place

logger = logging.getLogger(__name__)


class Findings:
    """Stops at the first fault, and gives each kind of note as one warning with a count."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._firsts: dict[str, Place] = {}
        self.records_left_out = 0
        self.unreadable: list[DataError] = []

    @contextmanager
    def skipping_unreadable(self) -> Iterator[None]:
        """Stores a `DataError` in `unreadable`, so that the caller can go on to the next file."""
        try:
            yield
        except DataError as error:
            self.unreadable.append(DataError(error.message, error.place))

    def raise_unreadable(self) -> None:
        """Raises one error that names every file that was skipped, if there is any."""
        if len(self.unreadable) > 1:
            heading = f"{len(self.unreadable):,} files could not be read:"
            raise DataError("\n  ".join([heading, *map(str, self.unreadable)]))
        if self.unreadable:
            raise self.unreadable[0]

    def fault(self, error: DataError) -> None:
        """Reports a broken line. If a subclass returns, the reader skips the line and goes on."""
        raise error

    def note(self, message: str, place: Place) -> None:
        self._counts[message] += 1
        self._firsts.setdefault(message, place)

    def leave_out(self, cause: str, place: Place) -> None:
        self.records_left_out += 1
        self.note(f"{cause}, and is left out.", place)

    def found(self, file: str, description: str) -> None:
        """Receives a description of how a file was read, which `check` shows."""

    def add(self, later: "Findings") -> None:
        """Adds the findings on a later part of the input, which another process has read."""
        self.unreadable += later.unreadable
        self._counts.update(later._counts)
        self._firsts = later._firsts | self._firsts

    def summarise(self) -> None:
        """Logs one warning for each kind of note, with its first place and its count."""
        for message, count in self._counts.items():
            others = f" (and {count - 1:,} more)" if count > 1 else ""
            logger.warning("%s%s: %s", self._firsts[message], others, message)
