"""Opens a file as one or more sources, each with its format decided."""

import select
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO

from vnner.errors import DataError, Place
from vnner.files import STANDARD_INPUT, is_pipe
from vnner.formats.containers import Member
from vnner.formats.detection import decide_format, is_decidable
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role
from vnner.formats.progress import Progress
from vnner.formats.records.json_values import has_record_on_each_line
from vnner.formats.records.table import has_text_column
from vnner.formats.registry import FORMAT_OF_EXTENSION, READERS, reader_named
from vnner.formats.source import UTF16_BOMS, Source
from vnner.formats.unpacking import readable, streams_of

_PAUSE = 0.25  # seconds


def open_sources(
    member: Member,
    options: ReadOptions,
    findings: Findings,
    progress: Progress | None = None,
    role: Role = Role.INPUT,
    shares_options: bool = False,
) -> Iterator[Source]:
    """Yields a file, or each sheet of a workbook, with its format decided and no record read."""
    name = "<stdin>" if member.path == STANDARD_INPUT else member.name
    declared = reader_named(options.format) if options.format else member.format
    if member.unpaired and name.endswith(".txt") and role is Role.INPUT:
        declared = declared or "brat"  # It is one record, as its neighbours are.
    source_of = partial(Source, options=options, findings=findings, role=role)
    with ExitStack() as stack:
        with readable(name):
            raw = stack.enter_context(member.open())
            streams = streams_of(raw, name, member.size() if progress else 0, progress)
            sources = [source_of(stream, first_line=member.first_line) for stream in streams]
            if member.labels and role is not Role.INPUT:
                labels = stack.enter_context(member.labels.open())
                sources[0].companion = source_of(streams_of(labels, member.labels.name)[0])
        for source in sources:
            source.shares_options, source.live = shares_options, is_pipe(raw)
            format = source.stream.format or declared or FORMAT_OF_EXTENSION.get(source.extension)
            if format not in READERS or not READERS[format].binary:
                is_answerable = partial(_awaits_answer, source, raw, declared)
                source.look_ahead(is_answerable if role is Role.INPUT else lambda: False)
                format = decide_format(source, declared)
            source.format = format
        yield from _sheets_to_read(sources, findings) if len(sources) > 1 else sources


def line_format(member: Member, options: ReadOptions) -> str | None:
    """Returns the file's format if it is plain UTF-8 in which each line can be read alone."""
    if member.entry or options.given("encoding", "paragraphs", "whole"):
        return None
    with suppress(DataError), member.open() as file:
        for source in open_sources(member, options, Findings()):
            is_jsonl = source.format == "json" and has_record_on_each_line(source)
            has_lines = is_jsonl or source.format in ("text", "enamex", "tagged-words")
            if has_lines and not source.stream.packed and file.read(2) not in UTF16_BOMS:
                return source.format
    return None


def _sheets_to_read(sheets: list[Source], findings: Findings) -> list[Source]:
    """Leaves out the sheets without a table of texts. If none has one, the first says why."""
    filled = [sheet for sheet in sheets if sheet.sample.strip()]
    wanted = [sheet for sheet in filled if sheet.format != "csv" or has_text_column(sheet)]
    for sheet in filled if wanted else ():
        if sheet not in wanted:
            findings.leave_out("this sheet has no such table", Place(sheet.name))
    return wanted or filled[:1]


def _awaits_answer(source: Source, raw: IO[bytes], declared: str | None) -> bool:
    """Says whether a pipe has paused after whole records, and so may be waiting for results."""
    try:
        if select.select([raw], [], [], _PAUSE)[0]:
            return False
    except OSError:  # Windows cannot wait on a pipe.
        pass
    return is_decidable(source, declared)
