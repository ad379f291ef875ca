"""Checks and converts the arguments that several commands take."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from vnner.errors import UsageError


def as_list(given: Any) -> list[Any]:
    """Returns a list, whether the caller gave one item, several, or None."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def type_names(types: str | Iterable[str]) -> tuple[str, ...]:
    """Returns the entity types in a list, or in one string with commas."""
    names = [name.strip() for name in (types.split(",") if isinstance(types, str) else types)]
    if not any(names):
        raise UsageError("--types names no type. Give some, such as PER,LOC, or leave it out.")
    return tuple(filter(None, names))


def check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise UsageError(f"--min-score is {min_score}. Give a score from 0 to 1.")


def type_and_path(given: str | Path) -> tuple[str, Path]:
    """Splits `DRUG=list.txt`. The type is empty for a plain path, which may hold `=` too."""
    typed = re.fullmatch(r"([^=/\\]+)=(.+)", str(given))
    return (typed[1], Path(typed[2])) if typed and not Path(given).exists() else ("", Path(given))
