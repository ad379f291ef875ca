"""Where masked files go: to a stream, a file, or a folder like the one they came from."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from vnner.arguments import as_list
from vnner.errors import DataError, Place, UsageError
from vnner.files import STANDARD_INPUT, atomic_path, guarded_output
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.containers import Member, Paths
from vnner.formats.progress import Progress, in_parts
from vnner.formats.writing import Output, opened, screened
from vnner.masking.files import FileMasker, written_name
from vnner.masking.passages import Passage
from vnner.masking.records import RecordMasker, is_identifier

logger = logging.getLogger(__name__)


def write_text(text: str, output: Output, spared: Sequence[str]) -> None:
    with opened(output, spared) as out:
        screened(out).write(text)


def mask_files(
    paths: Paths,
    output: Output,
    masker: RecordMasker,
    options: ReadOptions,
    spared: Sequence[str],
    progress: Progress | None,
) -> None:
    """`spared` are further files not to write over."""
    given = [Path(path) for path in as_list(paths)]
    reading = Reading(as_list(paths), Role.INPUT, output=output)
    members, inputs = reading.members, [*reading.files, *spared]
    files = FileMasker(masker, options)
    parts = list(in_parts(progress, [member.size() if progress else 0 for member in members]))
    if not isinstance(output, str | Path):
        with opened(output, inputs) as out:
            _write_in_turn(map(files.texts, members, parts), screened(out))
    elif len(members) == 1 and not (_holds_files(given[0]) or Path(output).is_dir()):
        with guarded_output(output, inputs):
            files.to_file(members[0], Path(output), parts[0])
    else:
        _check_folder(folder := Path(output))
        names = _relative_names(members, given)
        with guarded_output(folder, ()), atomic_path(folder) as draft:
            for member, name, part in zip(members, names, parts, strict=True):
                if (draft / name).exists():
                    raise UsageError("two files have this name. Rename one.", Place(str(name)))
                files.to_file(member, draft / name, part)
        _warn_of_names(names, masker)
    if progress:
        progress(1.0)
    reading.findings.summarise()


def _write_in_turn(files: Iterable[Iterable[str]], out: TextIO) -> None:
    """Each file starts on a line of its own, and only the first with a byte order mark."""
    last = ""
    for texts in files:
        if last and not last.endswith("\n"):
            out.write(last := "\n")
        for text in texts:
            if text and not (last and text == "\ufeff"):
                out.write(last := text)


def _holds_files(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def _check_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        message = "this is taken. Give -o a new folder for the masked files."
        raise DataError(message, Place(str(folder)))
    if folder.suffix.lower() == ".zip":
        raise UsageError("mask writes no zip. Give -o a new folder for the masked files.")


def _relative_names(members: Sequence[Member], given: Sequence[Path]) -> list[Path]:
    """From the folder that they share. A zip's entry cannot lead out of it."""
    if any(member.path == STANDARD_INPUT for member in members):
        raise UsageError("standard input has no name to take in a folder. Mask it alone.")
    paths = [_absolute(Path(member.name)) for member in members]
    folders = [*(path.parent for path in paths), *map(_absolute, filter(_holds_files, given))]
    shared = os.path.commonpath(folders)
    return [written_name(path.relative_to(shared)) for path in paths]


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _warn_of_names(names: Sequence[Path], masker: RecordMasker) -> None:
    parts = sorted({part for name in names for part in name.with_suffix("").parts})
    passages = (Passage(part, not is_identifier(part)) for part in parts)
    if count := sum(map(bool, masker.masker.replacements(passages))):
        message = "the names of files and folders are kept, and %d may hold an entity. Check them."
        logger.warning(message, count)
