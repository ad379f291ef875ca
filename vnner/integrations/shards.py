"""Splits a run of `predict` into shards, whose outputs join to what one process would write."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from vnner.arguments import as_list
from vnner.document import Document
from vnner.errors import DataError, Place, UsageError
from vnner.files import STANDARD_INPUT, regular_status
from vnner.formats import Findings, Paths, Reading, ReadOptions, Role, WriteOptions, write
from vnner.formats.containers import Member
from vnner.formats.opening import line_format
from vnner.formats.registry import WRITERS
from vnner.formats.source import count_line_ends
from vnner.formats.writing import belongs_in, carries_labels, own_format
from vnner.integrations.parts import Folder
from vnner.tagger import Tagger
from vnner.tagging.combination import Combination

# The size of a shard depends on the input alone, so a rerun may have another number of workers.
_SHARDS, _SMALLEST, _LARGEST = 128, 1 << 18, 1 << 26


class Piece(NamedTuple):
    """A whole input file, or a range of its lines."""

    member: Member
    file_number: int
    # The size of the file on disk, when the run was planned.
    file_size: int
    byte_range: range | None = None

    def loaded(self) -> Member:
        member, status = self.member, regular_status(self.member.path)
        if status is None or status.st_size != self.file_size:
            remedy = f"Every worker must find the same file at {member.path}"
            message = f"this has changed during the run, or a worker cannot see it. {remedy}."
            raise DataError(message, Place(member.name))
        if self.byte_range is None:
            return member
        with member.open() as file:
            file.seek(self.byte_range.start)
            return member._replace(content=file.read(len(self.byte_range)))


@dataclass(frozen=True)
class Job:
    """What all the shards of a run have in common."""

    folder: Folder
    reading: ReadOptions
    to: str
    writing: WriteOptions
    min_score: float
    # The first record that is written, and the first and last files that hold a record.
    first_record: Document | None
    files_with_records: range

    def tag(self, number: int, shard: Sequence[Piece], tagger: Tagger) -> tuple[int, Findings]:
        """Writes a shard's part, and returns its count of records. Repeating it does no harm."""
        findings = Findings()
        with self.folder.writing(number, findings) as out:
            members = [piece.loaded() for piece in shard]
            documents = _documents(members, self.reading, self.to, findings)
            own, first = list(islice(documents, 1)), self.first_record
            is_first_file = shard[0].file_number <= self.files_with_records.start
            leads = first and own and is_first_file and own[0].place == first.place
            followed = shard[-1].file_number + 1 < self.files_with_records.stop
            options = replace(self.writing, after=None if leads else first, followed=followed)
            tagged = tagger.tag_documents(chain(own, documents), min_score=self.min_score)
            count = write(tagged, out, self.to, options) if first or not number else 0
        return count, findings


def plan(
    paths: Paths,
    combination: Combination,
    output: Path,
    to: str | None,
    min_score: float,
    options: ReadOptions,
    shard_size: int | None = None,
) -> tuple[Job, list[list[Piece]]]:
    """Returns the job and its shards, which are always the same for the same arguments."""
    for path in (paths := as_list(paths)):
        if Path(path).is_dir() and output.resolve().is_relative_to(Path(path).resolve()):
            message = f"this is in the input folder {path}. Give -o a folder outside it."
            raise UsageError(message, Place(str(output)))
    reading = Reading(paths, Role.INPUT, options)
    if any(path == STANDARD_INPUT or not regular_status(path) for path in reading.files):
        raise UsageError("workers cannot share standard input or a pipe. Give files.")
    reading.check_options()
    reading.findings.summarise()
    # Workers have another working folder.
    members = [each._replace(path=str(Path(each.path).absolute())) for each in reading.members]

    def first_record(numbers: Sequence[int], to: str | None) -> tuple[int, Document | None]:
        found = ((n, d) for n in numbers for d in _documents([members[n]], options, to, Findings()))
        return next(found, (0, None))

    numbers = range(len(members))
    to = to or own_format(first_record(numbers, None)[1] or Document("")) or "jsonl"
    if not WRITERS[to].joins:
        raise UsageError(f"workers cannot write {to} in parts. Choose another format with --to.")
    (first_file, first), (last_file, _) = first_record(numbers, to), first_record(numbers[::-1], to)
    shards = _cut(members, options, shard_size)
    writing = WriteOptions(predicted=True, keep_labels=True, name_places=len(members) > 1)
    names = [member.name for member in members if writing.name_places or WRITERS[to].names_files]
    files = [(path, path.stat()) for path in map(Path.resolve, map(Path, reading.files))]
    manifest = {
        "version of vnner": version("vnner"),
        "input": _digest([(str(path), s.st_size, s.st_mtime_ns) for path, s in files], names),
        "model": combination.digest(),
        "options": _digest(options, to, float(min_score), shard_size),
    }
    extension = [*WRITERS[to].extensions, ".jsonl" if WRITERS[to].has_fields else ".txt"][0]
    folder = Folder(output.absolute(), manifest, len(shards), extension)
    return Job(
        folder, options, to, writing, min_score, first, range(first_file, last_file + 1)
    ), shards


def _documents(
    members: list[Member], options: ReadOptions, to: str | None, findings: Findings
) -> Iterator[Document]:
    carries = partial(carries_labels, to)
    reading = Reading(
        (),
        Role.INPUT,
        options,
        findings,
        allow_unused=True,
        keep_going=True,
        carries_labels=carries,
    )
    for document in reading.documents_of(members):
        if to == "conllu" and own_format(document) != to:
            message = (
                "workers cannot number new CoNLL-U sentences. Choose another format with --to."
            )
            raise UsageError(message, document.place)
        if to is None or belongs_in(to, document):
            yield document


def _cut(members: Sequence[Member], options: ReadOptions, size: int | None) -> list[list[Piece]]:
    """Small files share a shard. A large file of lines is cut, and any other is one shard."""
    sizes = [member.size() for member in members]
    size = size or min(max(sum(sizes) // _SHARDS, _SMALLEST), _LARGEST)
    shards: list[list[Piece]] = []
    room = 0
    for number, (member, own_size) in enumerate(zip(members, sizes, strict=True)):
        whole = Piece(member, number, Path(member.path).stat().st_size)
        if own_size > size and (format := line_format(member, options)):
            shards += ([piece] for piece in _ranges(whole, format, size))
        elif shards and own_size <= room:
            shards[-1].append(whole)
        else:
            shards.append([whole])
            room = size
        room = room - own_size if own_size <= size else -1
    return shards


def _ranges(whole: Piece, format: str, size: int) -> Iterator[Piece]:
    start, line = 0, 1
    with whole.member.open() as file:
        while data := file.read(size) + file.readline():
            member = whole.member._replace(format=format, first_line=line)
            yield whole._replace(member=member, byte_range=range(start, start + len(data)))
            start, line = start + len(data), line + count_line_ends(data.decode("latin-1"))


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()
