"""Opens a file as one or more sources, each unpacked and with its format decided."""

import io
import re
import select
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO, Any

from vnner.errors import Place
from vnner.files import STANDARD_INPUT, is_pipe, plain_extension
from vnner.formats.containers import Member
from vnner.formats.detection import decide_format, is_decidable
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role
from vnner.formats.progress import Progress, in_parts
from vnner.formats.records.table import has_text_column
from vnner.formats.registry import FORMAT_OF_EXTENSION, READERS, reader_named
from vnner.formats.source import Source
from vnner.formats.unpacking import CHUNK, SIGNATURE, check_is_text, open_zip, readable, unpacked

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
    file = Source(name, options, findings, role, plain_extension(name), member.first_line)
    with ExitStack() as stack:
        with readable(name):
            raw = stack.enter_context(member.open())
            file.shares_options, file.live = shares_options, is_pipe(raw)
            if member.labels and role is not Role.INPUT:
                labels = stack.enter_context(member.labels.open())
                [file.companion] = _unpack(labels, replace(file, name=member.labels.name))
            sources = _unpack(raw, file, member.size() if progress else 0, progress)
        for source in sources:
            source.format = source.format or declared or FORMAT_OF_EXTENSION.get(file.extension, "")
            if source.format not in READERS or not READERS[source.format].binary:
                source.look_ahead(partial(_awaits_answer, source, raw, declared))
                source.format = decide_format(source, declared)
        yield from _sheets_to_read(sources, findings) if len(sources) > 1 else sources


def _unpack(
    raw: Any, file: Source, size: int = 0, progress: Progress | None = None
) -> list[Source]:
    """Returns a copy of `file` that reads the bytes of `raw`, or one for each of its sheets."""
    first, name = raw.read1(CHUNK), file.name
    if signature := SIGNATURE.match(first):
        raw = io.BytesIO(first + raw.read()) if is_pipe(raw) else raw
        size = raw.seek(0, io.SEEK_END)
        raw.seek(0)
        if not signature["compressed"]:
            file = replace(file, options=replace(file.options, encoding="utf-8"))
            return _open_binary(raw, str(signature.lastgroup), file, size, progress)
        chunks = unpacked(raw, signature["compressed"], name)
    else:
        plain = chain([first], iter(partial(raw.read1, CHUNK), b""))
        chunks = ((chunk, raw.tell() if size else 0) for chunk in plain)
    content = _with_progress(chunks, size, progress)
    check_is_text(first := next(content, b""), name)
    return [replace(file, content=chain([first], content))]


def _open_binary(
    raw: IO[bytes], kind: str, file: Source, size: int, progress: Progress | None
) -> list[Source]:
    if kind == "parquet":
        from vnner.formats.tables.parquet import ParquetFile

        table = ParquetFile(raw, file.name, size, progress)
        return [replace(file, content=table.as_json_lines(), extension=".parquet", parquet=table)]
    archive = open_zip(raw, size, file.name) if kind == "zip" else None
    if archive and any(re.fullmatch(r"xl/[^/]+\.xml", path) for path in archive.namelist()):
        from vnner.formats.tables.excel import Workbook

        sheets, sources = Workbook(archive, file.name, size).sheets, []
        for sheet, part in zip(sheets, in_parts(progress, [s.size for s in sheets]), strict=True):
            sheet.progress = part
            name = f"{file.name}[{sheet.title}]" if len(sheets) > 1 else file.name
            rows = sheet.as_csv()
            sources.append(replace(file, name=name, content=rows, extension=".xlsx", sheet=sheet))
        return sources
    raw.seek(0)
    return [replace(file, content=iter(raw.read, b""), format="docx" if archive else "pdf")]


def _with_progress(
    chunks: Iterator[tuple[bytes, int]], size: int, progress: Progress | None
) -> Iterator[bytes]:
    done = 0
    for chunk, position in chunks:
        if progress and done < size:
            progress(done / size)
        done = position
        yield chunk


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
