"""Splits a run of `predict` into shards, whose outputs join to what one process would write."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from vnner.document import Document
from vnner.errors import DataError, Place, UsageError
from vnner.files import STANDARD_INPUT, regular_status
from vnner.formats import Findings, Reading, ReadOptions, Role, WriteOptions, write
from vnner.formats.containers import Member
from vnner.formats.opening import open_sources
from vnner.formats.records.json_values import has_record_on_each_line
from vnner.formats.registry import WRITERS
from vnner.formats.source import UTF16_BOMS, count_line_ends
from vnner.formats.unpacking import SIGNATURE
from vnner.formats.writing import belongs_in, carries_labels, own_format
from vnner.integrations.parts import Folder
from vnner.tagger import Tagger

# The size of a shard depends on the input alone, so a rerun may have another number of workers.
_SHARDS, _SMALLEST, _LARGEST = 128, 1 << 18, 1 << 26


class FilePart(NamedTuple):
    """Stands for a whole input file, or a range of its lines."""

    member: Member
    # The size of the file on disk, when the run was planned.
    file_size: int
    byte_range: range | None = None

    def loaded(self) -> Member:
        member, status = self.member, regular_status(self.member.path)
        if status is None or status.st_size != self.file_size:
            remedy = f"Every worker must find the same file at {member.path}"
            raise DataError(f"this has changed, or is not visible. {remedy}.", Place(member.name))
        if self.byte_range is None:
            return member
        with member.open() as file:
            file.seek(self.byte_range.start)
            return member._replace(content=file.read(len(self.byte_range)))


Shard = list[FilePart]


@dataclass(frozen=True)
class ShardJob:
    """Holds what all the shards of a run have in common."""

    folder: Folder
    reading: ReadOptions
    to: str
    # Its `after` is the run's first record, whose shard writes any heading.
    writing: WriteOptions
    first_shard: int
    min_score: float

    def tag(self, number: int, shard: Shard, tagger: Tagger) -> tuple[int, Findings]:
        """Writes a shard's part, and returns its count of records. Repeating it does no harm."""
        findings = Findings()
        options = replace(self.writing, after=None) if number == self.first_shard else self.writing
        with self.folder.writing(number, findings) as out:
            documents = _documents(shard, self.reading, self.to, findings)
            tagged = tagger.tag_documents(documents, min_score=self.min_score)
            count = write(tagged, out, self.to, options)
        return count, findings


def plan(
    reading: Reading, tagger: Tagger, output: Path, to: str | None, min_score: float, size: int = 0
) -> tuple[ShardJob, list[Shard]]:
    """Returns the job and its shards, which are always the same for the same arguments."""
    if any(path == STANDARD_INPUT or not regular_status(path) for path in reading.files):
        raise UsageError("workers cannot share standard input or a pipe. Give files.")
    reading.check_options()
    reading.findings.summarise()
    options = reading.options
    # Workers have another working folder.
    members = [each._replace(path=str(Path(each.path).absolute())) for each in reading.members]
    shards = _cut(members, options, size, tagger.values)
    to = to or own_format(_first_record(shards, options, None)[1]) or "jsonl"
    if not WRITERS[to].joins:
        raise UsageError(f"workers cannot write {to} in parts. Choose another format with --to.")
    first_shard, first = _first_record(shards, options, to)
    writing = WriteOptions.for_predictions(len(members) > 1, tagger.value_fields)
    names = [member.name for member in members if writing.name_places or to == "csv"]
    files = [(path, path.stat()) for path in map(Path.resolve, map(Path, reading.files))]
    manifest = {
        "version of vnner": version("vnner"),
        "input": _digest([(str(path), s.st_size, s.st_mtime_ns) for path, s in files], names),
        "model": tagger.combination.digest(),
        "options": _digest(options, to, float(min_score), size, tagger.values),
    }
    extension = [*WRITERS[to].extensions, ".jsonl" if WRITERS[to].has_fields else ".txt"][0]
    folder = Folder(output.absolute(), manifest, len(shards), extension)
    job = ShardJob(folder, options, to, replace(writing, after=first), first_shard, min_score)
    return job, shards


def _first_record(
    shards: list[Shard], options: ReadOptions, to: str | None
) -> tuple[int, Document]:
    """Returns the first record with the number of its shard, or else an empty one."""
    for number, shard in enumerate(shards):
        for document in _documents(shard, options, to, Findings()):
            return number, document
    return 0, Document("")


def _documents(
    shard: Shard, options: ReadOptions, to: str | None, findings: Findings
) -> Iterator[Document]:
    reading = Reading((), Role.INPUT, options, findings, keep_going=True)
    reading.carries_labels = partial(carries_labels, to)
    for document in reading.documents_of([part.loaded() for part in shard]):
        if to == "conllu" and own_format(document) != to:
            raise UsageError("workers cannot number new sentences. Change --to.", document.place)
        if to is None or belongs_in(to, document):
            yield document


def _cut(members: list[Member], options: ReadOptions, size: int, values: bool) -> list[Shard]:
    """Makes the shards. Small files share one, and a large file of lines is cut into several."""
    sizes = [member.size() for member in members]
    size = size or min(max(sum(sizes) // _SHARDS, _SMALLEST), _LARGEST)
    shards: list[Shard] = []
    room = -1
    for member, own_size in zip(members, sizes, strict=True):
        whole = FilePart(member, Path(member.path).stat().st_size)
        format = _line_format(member, options) if own_size > size else None
        # The value of a name depends on the rest of its text file.
        if format == "json" or (format and not values):
            shards += ([piece] for piece in _ranges(whole, format, size))
        elif own_size <= room:
            shards[-1].append(whole)
        else:
            shards.append([whole])
        room = (room if own_size <= room else size) - own_size
    return shards


def _line_format(member: Member, options: ReadOptions) -> str | None:
    """Returns the file's format if it is plain UTF-8 in which each line can be read alone."""
    if member.entry or options.given("encoding", "paragraphs", "whole"):
        return None
    with suppress(DataError), member.open() as file:
        if SIGNATURE.match(start := file.read(1024)) or start.startswith(UTF16_BOMS):
            return None
        for source in open_sources(member, options, Findings()):
            is_jsonl = source.format == "json" and has_record_on_each_line(source)
            if is_jsonl or source.format in ("text", "enamex", "tagged-words"):
                return source.format
    return None


def _ranges(whole: FilePart, format: str, size: int) -> Iterator[FilePart]:
    start, line = 0, 1
    with whole.member.open() as file:
        while data := file.read(size) + file.readline():
            member = whole.member._replace(format=format, first_line=line)
            yield whole._replace(member=member, byte_range=range(start, start + len(data)))
            start, line = start + len(data), line + count_line_ends(data.decode("latin-1"))


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()
