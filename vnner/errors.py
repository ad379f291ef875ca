"""Defines the errors that users can act on. Each gives a place, a cause and a remedy."""

from collections.abc import Iterable
from importlib.util import find_spec
from itertools import islice
from typing import NamedTuple


class Place(NamedTuple):
    """A place is a file and a line, counted from 1. Line 0 stands for the whole file."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class VnnerError(Exception):
    """This is the base class of vnner's errors. `message` gives the cause and then the remedy."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class DataError(VnnerError):
    """An input cannot be read, or an output cannot be written."""


class ModelError(VnnerError):
    """A model folder cannot be opened, or a training run cannot continue."""


class UsageError(VnnerError):
    """Options are out of range, or contradict each other."""


def require_package(name: str, work: str) -> None:
    """Stops `work` if it needs a package that an install for tagging alone lacks."""
    if not find_spec(name):
        raise VnnerError(f"{work} needs {name}. Install it with: pip install {name}")


def missing_extra(name: str) -> VnnerError:
    return VnnerError(
        f'this needs {name}. In a clone of vnner, install it with: pip install ".[{name}]"'
    )


def quoted(value: object) -> str:
    """Quotes a user's value for a message, shortened and with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:50]}...{text[-1]}"


def listed(values: Iterable[object]) -> str:
    """Quotes the first few of a user's values for a message."""
    return ", ".join(map(quoted, islice(values, 20)))
