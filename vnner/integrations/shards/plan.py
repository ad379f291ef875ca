"""From what `predict` was given to a job and its shards."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from vnner.document import Document
from vnner.errors import Place, UsageError
from vnner.formats import Reading, ReadOptions, Role, WriteOptions
from vnner.formats.containers import Paths
from vnner.formats.findings import Findings
from vnner.formats.registry import WRITERS
from vnner.formats.writing import belongs_in, own_format
from vnner.integrations.shards.cutting import Shard, cut
from vnner.integrations.shards.folder import Folder
from vnner.integrations.shards.job import Job, joinable
from vnner.integrations.shards.ranges import InputFile, files_of
from vnner.tagging.combination import Combination


def plan(
    paths: Paths,
    combination: Combination,
    output: Path,
    to: str | None,
    min_score: float,
    options: ReadOptions,
    shard_size: int | None = None,
) -> tuple[Job, list[Shard]]:
    """Nothing is written yet. The same arguments and files always give the same plan."""
    paths = [paths] if isinstance(paths, str | Path) else list(paths)
    for path in paths:
        if Path(path).is_dir() and output.resolve().is_relative_to(Path(path).resolve()):
            message = f"this is in the input folder {path}. Give -o a folder outside it."
            raise UsageError(message, Place(str(output)))
    reading = Reading(paths, Role.INPUT, options)
    files, options = files_of(reading.members), reading.options
    reading.check_options()
    if to is None:
        _, first = _first_record(files, options)
        to = (first and own_format(first)) or "jsonl"
    first_file, first = _first_record(files, options, to)
    last_file, _ = _first_record(reversed(files), options, to)
    joinable(to, first or Document(""))
    shards = cut(files, options, shard_size)
    reading.findings.summarise()

    writing = WriteOptions(predicted=True, keep_labels=True, name_places=len(files) > 1)
    shown = writing.name_places or WRITERS[to].names_files
    stamps = [(str(Path(f.member.path).resolve()), f.stored_size, f.modified) for f in files]
    manifest = {
        "version of vnner": version("vnner"),
        "input": _digest(stamps, [file.member.name for file in files if shown]),
        "model": combination.digest(),
        "options": _digest(options, to, float(min_score), shard_size),
    }
    extension = next(iter(WRITERS[to].extensions), WRITERS[to].part_extension)
    folder = Folder(output.absolute(), manifest, len(shards), extension)
    return Job(folder, options, to, writing, min_score, first, first_file, last_file), shards


def _first_record(
    files: Iterable[InputFile], options: ReadOptions, to: str | None = None
) -> tuple[int, Document | None]:
    """The first record that is written in the format `to`, and the number of its file."""
    for file in files:
        for document, _ in file.whole().entries(options, Findings()):
            if to is None or belongs_in(to, document):
                return file.number, document
    return 0, None


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()
