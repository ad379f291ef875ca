"""From a file to its text, with the format that it is in."""

import io
import select
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Any

from vnner.errors import DataError, Place
from vnner.files import STANDARD_INPUT, is_pipe, plain_extension
from vnner.formats.containers import Member
from vnner.formats.detect import Detected, detect, is_settled
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role
from vnner.formats.progress import Progress
from vnner.formats.registry import READERS
from vnner.formats.source import Source
from vnner.formats.unpacking import Stream, readable, streams_of

_PAUSE = 0.25  # seconds
_FORMATS_BY_EXTENSION = {e: name for name, reader in READERS.items() for e in reader.extensions}


def sources_of(
    member: Member,
    role: Role,
    options: ReadOptions,
    findings: Findings,
    progress: Progress | None = None,
) -> Iterator[tuple[Source, Detected]]:
    """The text of a file with its format. A workbook gives each sheet that holds a table."""
    name = "<stdin>" if member.path == STANDARD_INPUT else member.name
    named, needs_labels = options.format or member.format, role is not Role.INPUT
    if member.unpaired and name.endswith(".txt") and not needs_labels:
        named = named or "brat"
    with ExitStack() as stack:
        with readable(name):
            raw = stack.enter_context(member.open())
            raw = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
            if signed := _signed_format(raw):
                named, raw = signed
            named = named or _FORMATS_BY_EXTENSION.get(plain_extension(name))
            if signed and named in READERS:
                streams = [Stream(name, iter(raw.read, b""), plain_extension(name), True, True)]
            else:
                streams = streams_of(raw, name, member.size() if progress else 0, progress)
                named = options.format if signed else named
            sources = [Source(stream, options, findings) for stream in streams]
            if member.labels and needs_labels:
                labels = streams_of(stack.enter_context(member.labels.open()), member.labels.name)
                sources[0].companion = Source(labels[0], options, findings)
        found, refused = [], []
        for source in sources:
            if source.stream.parquet and named != "text":
                found.append((source, Detected("csv")))
                continue
            if named in READERS and READERS[named].binary:
                found.append((source, Detected(named)))
                continue
            source.live = is_pipe(raw)
            source.look_ahead(bool if needs_labels else partial(_has_enough, source, raw, named))
            try:
                if source.sample.strip() or len(sources) == 1:
                    found.append((source, detect(source, named, needs_labels)))
            except DataError as error:
                refused.append(error)
        for refusal in refused:
            if not found:
                raise refusal
            findings.leave_out("this sheet has no such table", refusal.place or Place(name))
        for source, detected in found:
            source.format = detected.format
            yield source, detected


def open_sources(
    member: Member, options: ReadOptions, findings: Findings, progress: Progress | None = None
) -> Iterator[Source]:
    """Yields a file, or each sheet of a workbook, with its format decided and no record read."""
    return (source for source, _ in sources_of(member, Role.INPUT, options, findings, progress))


def _signed_format(raw: Any) -> tuple[str, IO[bytes]] | None:
    """Returns the format of a PDF or Word file, and the file at its start."""
    start = raw.peek(8)
    if start.startswith(b"%PDF-"):
        return "pdf", raw
    if not start.startswith(b"PK\x03\x04"):
        return None
    from zipfile import ZipFile

    file = io.BytesIO(raw.read()) if is_pipe(raw) else raw
    is_workbook = any(name.startswith("xl/") for name in ZipFile(file).namelist())
    file.seek(0)
    return "xlsx" if is_workbook else "docx", file


def _has_enough(source: Source, raw: IO[bytes], named: str | None) -> bool:
    """A sender that pauses after whole records may be waiting for an answer."""
    try:
        if select.select([raw], [], [], _PAUSE)[0]:
            return False
    except OSError:  # Windows cannot wait on a pipe.
        pass
    return is_settled(source.sample, named)
