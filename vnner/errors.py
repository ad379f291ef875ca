"""The errors that users can act on. Each says where the fault is and what to do about it."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple


class Place(NamedTuple):
    """A file, and a line in it counted from 1 (0 for the file as a whole)."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class VnnerError(Exception):
    """A fault in what vnner was given. `message` names the cause and then the remedy."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class DataError(VnnerError):
    """Input that cannot be read, or an output that cannot be written."""


class ModelError(VnnerError):
    """A model folder that cannot be opened, or a training run that cannot go on."""


class UsageError(VnnerError):
    """Options that are out of range or contradict each other."""


def missing_extra(name: str) -> VnnerError:
    return VnnerError(
        f'this needs {name}. In a clone of vnner, install it with: pip install ".[{name}]"'
    )


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:50]}...{text[-1]}"


def listed(values: Iterable[object]) -> str:
    """The first few of a user's values, for a message."""
    return ", ".join(map(quoted, islice(values, 20)))
