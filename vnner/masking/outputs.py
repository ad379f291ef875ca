"""Writes rewritten files to a stream, to a file, or to a folder like the one they came from."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from vnner.arguments import as_list
from vnner.errors import DataError, Place, UsageError
from vnner.files import (
    COMPRESSIONS,
    STANDARD_INPUT,
    atomic_bytes,
    atomic_path,
    guarded_output,
    plain_extension,
)
from vnner.formats import Findings, Output, Paths, Progress, Reading, ReadOptions, Role
from vnner.formats.containers import Member
from vnner.formats.progress import in_parts
from vnner.formats.writing import opened, screened
from vnner.masking.file_names import relative_parts, rewrite_names
from vnner.masking.files import Chunk, FileRewriter, as_bytes
from vnner.masking.passages import FieldChoice, Passage, Rewriter


def rewrite_input(
    paths: Paths,
    text: str | None,
    output: Output | None,
    rewriter: Rewriter,
    fields: FieldChoice,
    options: ReadOptions,
    protected: Sequence[str],
    progress: Progress | None,
) -> None:
    """Masks or unmasks a text or files. Those that cannot be read are named in an error at the end.

    `protected` are further files that the output must not replace, such as rules.
    """
    output = sys.stdout if output is None else output
    if text is not None:
        with opened(output, protected) as out:
            screened(out).write(next(rewriter.rewrite([Passage(text)])) + "\n")
        return
    given = [Path(path) for path in as_list(paths)]
    reading = Reading(paths, Role.INPUT, options, output=output)
    members, findings, inputs = reading.members, reading.findings, [*reading.files, *protected]
    fields = replace(fields, are_required=len(members) == 1)
    files = FileRewriter(rewriter, fields, reading.options, findings)
    sizes = [member.size() if progress else 0 for member in members]
    jobs = list(zip(members, in_parts(progress, sizes), strict=True))
    if not isinstance(output, str | Path):
        with opened(output, inputs) as out:
            texts = (_skipping(files.chunks(member, None, part), findings) for member, part in jobs)
            _write_in_turn(texts, screened(out))
    elif len(members) == 1 and not (_holds_files(given[0]) or Path(output).is_dir()):
        chunks = files.chunks(members[0], plain_extension(output), progress)
        _write_file(chunks, Path(output), inputs)
    else:
        _write_folder(jobs, files, Path(output), list(filter(_holds_files, given)))
    if progress:
        progress(1.0)
    findings.summarise()
    findings.raise_unreadable()


def _skipping(chunks: Iterator[Chunk], findings: Findings) -> Iterator[Chunk]:
    """Yields the chunks until the input proves unreadable. A write error still stops the run."""
    with findings.skipping_unreadable():
        yield from chunks


def _write_in_turn(files: Iterable[Iterable[Chunk]], out: TextIO) -> None:
    """Joins files. Each starts on a new line, and only the first keeps its byte order mark."""
    last = ""
    for texts in files:
        if last and not last.endswith("\n"):
            out.write(last := "\n")
        for text in texts:
            assert isinstance(text, str)
            if text and not (last and text == "\ufeff"):
                out.write(last := text)


def _write_file(chunks: Iterable[Chunk], path: Path, inputs: Sequence[str] = ()) -> None:
    with atomic_bytes(path, inputs) as file:
        file.writelines(map(as_bytes, chunks))


def _write_folder(
    jobs: Sequence[tuple[Member, Progress | None]],
    files: FileRewriter,
    folder: Path,
    given_folders: Sequence[Path],
) -> None:
    """Writes a folder. File names are masked last, so names found in any text are hidden."""
    if any(member.path == STANDARD_INPUT for member, _ in jobs):
        raise UsageError("standard input has no name to take in a folder. Give it alone.")
    _check_folder(folder)
    paths = [_absolute(member.name) for member, _ in jobs]
    names = relative_parts(paths, [_absolute(each) for each in given_folders])
    findings, written = files.findings, dict[Path, tuple[str, ...]]()
    with guarded_output(folder, ()), atomic_path(folder) as draft:
        for number, ((member, progress), name) in enumerate(zip(jobs, names, strict=True)):
            # The draft keeps a suffix such as .gz, so that it is compressed as its input was.
            suffix = "".join(filter(name[-1].lower().endswith, COMPRESSIONS))
            path = draft.with_name(f"{draft.name}-{number}{suffix}")
            failures = len(findings.unreadable)
            chunks = files.chunks(member, plain_extension(name[-1]), progress)
            _write_file(_skipping(chunks, findings), path)
            if len(findings.unreadable) == failures:
                written[path] = name
        if not written:
            findings.raise_unreadable()
        new_names = rewrite_names(list(written.values()), files.rewriter)
        for path, new_name in zip(written, new_names, strict=True):
            (draft / new_name).parent.mkdir(parents=True, exist_ok=True)
            path.rename(draft / new_name)


def _holds_files(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def _check_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DataError("this already exists. Give -o a new folder.", Place(str(folder)))
    if folder.suffix.lower() == ".zip":
        raise UsageError("the output cannot be a zip. Give -o a new folder.")


def _absolute(path: str | Path) -> Path:
    """Returns an absolute path without `..`, so that a zip's entry cannot leave the output."""
    return Path(os.path.normpath(Path(path).absolute()))
