"""Masks the names of files and folders, which can hold a person's name too."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from vnner.files import COMPRESSIONS
from vnner.formats.documents.pieces import replaced
from vnner.masking.passages import Passage, Rewriter

Parts = tuple[str, ...]

_EXTENSION = re.compile(
    rf"(\.[a-z]\w{{0,6}})?({'|'.join(map(re.escape, COMPRESSIONS))})?$", re.I | re.A
)
# What Windows forbids is replaced everywhere, since masked files are made to be passed on.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", re.IGNORECASE)
_MAX_STEM = 230  # bytes. With a number and an extension, a name then fits in 255.


def relative_parts(files: Sequence[PurePath], folders: Sequence[PurePath]) -> list[Parts]:
    """Returns each file's path from the deepest folder that holds all `files` and `folders`.

    Paths on two drives share no folder, so each then starts with its drive.
    """
    all_folders = [*(file.parent for file in files), *folders]
    levels = zip(*(folder.parts for folder in all_folders), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [file.parts[shared:] for file in files]


def rewrite_names(paths: Sequence[Parts], rewriter: Rewriter) -> list[PurePath]:
    """Returns a distinct, portable path for each path. Extensions stay as they are."""
    split = [(*path[:-1], *_split_extension(path[-1])) for path in paths]
    stems = list(dict.fromkeys(part for parts in split for part in parts[:-1]))
    found = zip(stems, rewriter.replacements(map(_passage, stems)), strict=True)
    new = {stem: _portable(replaced(stem, replacements)) for stem, replacements in found}
    folders = [PurePath(*map(new.__getitem__, parts[:-2])) for parts in split]
    taken = {str(each).lower(): 1 for folder in folders for each in (folder, *folder.parents)}
    result = []
    for folder, (*_, stem, extension) in zip(folders, split, strict=True):
        path = folder / f"{new[stem]}{extension}"
        wanted = str(path).lower()
        while str(path).lower() in taken:
            taken[wanted] += 1
            path = folder / f"{new[stem]} ({taken[wanted]}){extension}"
        taken[str(path).lower()] = 1
        result.append(path)
    return result


def _passage(stem: str) -> Passage:
    """Treats a name as prose only if it is typed as words. The model would misread `lan`."""
    if " " in stem or not stem.isascii():
        return Passage(stem if "[" in stem else stem.replace("_", " "))
    return Passage(stem, is_prose=False)


def _split_extension(name: str) -> tuple[str, str]:
    stem = _EXTENSION.sub("", name, count=1)
    return stem, name[len(stem) :]


def _portable(stem: str) -> str:
    stem = _FORBIDDEN.sub("_", stem.encode(errors="replace")[:_MAX_STEM].decode(errors="ignore"))
    return f"_{stem}" if _DEVICE.match(stem) or not stem else stem
