"""From a file to its text, with the format that it is in."""

import select
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from vnner.errors import DataError, Place
from vnner.files import STANDARD_INPUT, is_pipe
from vnner.formats.containers import Member
from vnner.formats.detect import Detected, detect, is_settled
from vnner.formats.findings import Findings
from vnner.formats.options import ReadOptions, Role
from vnner.formats.progress import Progress
from vnner.formats.source import Source
from vnner.formats.unpacking import readable, streams_of

_PAUSE = 0.25  # seconds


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
            streams = streams_of(raw, name, member.size() if progress else 0, progress)
            sources = [Source(stream, options, findings) for stream in streams]
            if member.labels and needs_labels:
                labels = streams_of(stack.enter_context(member.labels.open()), member.labels.name)
                sources[0].companion = Source(labels[0], options, findings)
        found, refused = [], []
        for source in sources:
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
        yield from found


def _has_enough(source: Source, raw: IO[bytes], named: str | None) -> bool:
    """A sender that pauses after whole records may be waiting for an answer."""
    try:
        if select.select([raw], [], [], _PAUSE)[0]:
            return False
    except OSError:  # Windows cannot wait on a pipe.
        pass
    return is_settled(source.sample, named)
