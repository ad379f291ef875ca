"""Where masked files go: to a stream, a file, or a folder like the one they came from."""

import os
from collections.abc import Sequence
from pathlib import Path

from vnner.arguments import as_list
from vnner.errors import DataError, Place, UsageError
from vnner.files import STANDARD_INPUT, atomic_path, guarded_output
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.containers import Member, Paths
from vnner.formats.writing import Output, opened, screened
from vnner.masking.files import FileMasker, written_name
from vnner.tagging.masker import Masker


def write_text(text: str, output: Output, spared: Sequence[str]) -> None:
    with opened(output, spared) as out:
        screened(out).write(text)


def mask_files(
    paths: Paths,
    output: Output,
    masker: Masker,
    names: Sequence[str],
    options: ReadOptions,
    spared: Sequence[str],
) -> None:
    """`names` are the only fields to mask, and `spared` further files not to write over."""
    paths = as_list(paths)
    reading = Reading(paths, Role.INPUT, output=output)
    members, inputs = reading.members, [*reading.files, *spared]
    files = FileMasker(masker, names, options)
    if not isinstance(output, str | Path):
        with opened(output, inputs) as out:
            for member in members:
                files.to_stream(member, screened(out))
    elif len(members) == 1 and not (Path(paths[0]).is_dir() or Path(output).is_dir()):
        with guarded_output(output, inputs):
            files.to_file(members[0], Path(output))
    else:
        _check_folder(folder := Path(output))
        with guarded_output(folder, ()), atomic_path(folder) as draft:
            for member, name in zip(members, _relative_names(members), strict=True):
                if (draft / name).exists():
                    raise UsageError("two files have this name. Rename one.", Place(str(name)))
                files.to_file(member, draft / name)
    reading.findings.summarise()


def _check_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        message = "this is taken. Give -o a new folder for the masked files."
        raise DataError(message, Place(str(folder)))


def _relative_names(members: Sequence[Member]) -> list[Path]:
    """From the folder that they share. A zip's entry cannot lead out of it."""
    if any(member.path == STANDARD_INPUT for member in members):
        raise UsageError("standard input has no name to take in a folder. Mask it alone.")
    paths = [Path(os.path.normpath(Path(member.name).absolute())) for member in members]
    shared = os.path.commonpath([path.parent for path in paths])
    return [written_name(path.relative_to(shared)) for path in paths]
