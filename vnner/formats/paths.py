"""From the paths that a user gives to the files that they stand for."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vnner.errors import DataError, Place
from vnner.formats.options import Role

STANDARD_INPUT = "-"


class Input(NamedTuple):
    """What one path holds, and the format if the path alone shows it."""

    name: str
    files: list[str]
    format: str | None = None


def inputs_of(paths: str | Path | Iterable[str | Path], role: Role) -> list[Input]:
    """Fails for a missing path before anything is read."""
    names = [str(paths)] if isinstance(paths, str | Path) else [str(path) for path in paths]
    given = set(names)
    # `folder/*` names each brat document twice.
    twins = {name.removesuffix(".ann") + ".txt" for name in names if name.endswith(".ann")} & given
    return [_input(name, role) for name in names if name not in twins]


def _input(name: str, role: Role) -> Input:
    if name == STANDARD_INPUT:
        return Input(name, [name])
    path = Path(name)
    if path.is_dir():
        return _folder(path)
    if not path.exists():
        raise DataError("there is no such file. Check the path.", Place(name))
    if name.endswith(".ann"):
        if not (text := path.with_suffix(".txt")).is_file():
            raise DataError(f"brat needs the text beside it, as {text.name}.", Place(name))
        return Input(name, [str(text)], "brat")
    is_brat = (
        role is not Role.INPUT and name.endswith(".txt") and path.with_suffix(".ann").is_file()
    )
    return Input(name, [name], "brat" if is_brat else None)


def _folder(folder: Path) -> Input:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [f"{parent}{os.sep}{name}" for name in names if not name.startswith(".")]
    files.sort(key=_in_numeric_order)
    if standoffs := [name for name in files if name.endswith(".ann")]:
        for name in standoffs:
            _input(name, Role.GOLD)
        return Input(str(folder), [name for name in files if name.endswith(".txt")], "brat")
    if not files:
        raise DataError("this folder holds no files. Check the path.", Place(str(folder)))
    return Input(str(folder), files)


def _in_numeric_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
