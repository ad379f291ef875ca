"""From files to shards of about one size, reading only a little of each large file."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import IO, NamedTuple

import webencodings

from vnner.formats import ReadOptions
from vnner.formats.detect import Detected
from vnner.formats.findings import Findings
from vnner.formats.registry import READERS
from vnner.integrations.shards.ranges import ByteRange, InputFile

# The size depends on the input alone, so a rerun may have another number of workers.
_SHARDS, _SMALLEST, _LARGEST = 128, 1 << 18, 1 << 26
# How far to look for the end of a record, in bytes: first nearby, and then further.
_WINDOWS = (1 << 13, 1 << 20)
# A range must not start with a byte order mark, which the decoder would take for the file's own.
_NO_MARK = rb"(?=[^\xef\xfe\xff]|\xef[^\xbb])"
_RECORD_ENDS = {
    "line": re.compile(rb"\n" + _NO_MARK),
    "blank line": re.compile(rb"\n[ \t]*+\r*+\n" + _NO_MARK),
}
# The encodings in which what follows a line feed cannot be read alone.
_UNCUTTABLE = ("utf-16le", "utf-16be", "iso-2022-jp")


class Shard(NamedTuple):
    """The input of one output file: a range of a large file, or several whole files."""

    number: int
    ranges: tuple[ByteRange, ...]


def cut(files: Sequence[InputFile], options: ReadOptions, size: int | None = None) -> list[Shard]:
    size = size or min(max(sum(file.size for file in files) // _SHARDS, _SMALLEST), _LARGEST)
    groups: list[list[ByteRange]] = []
    room = 0
    for file in files:
        if file.size > size:
            groups += ([each] for each in _ranges(file, options, size))
            room = 0
            continue
        if not groups or file.size > room:
            groups.append([])
            room = size
        groups[-1].append(file.whole())
        room -= file.size
    return [Shard(number, tuple(group)) for number, group in enumerate(groups)]


def ranges_before(wanted: Iterable[Shard], shards: Iterable[Shard]) -> list[ByteRange]:
    """The ranges whose lines must be counted to know the line at which each of `wanted` starts."""
    last_starts = {each.file: each.start for shard in wanted for each in shard.ranges}
    ranges = (each for shard in shards for each in shard.ranges)
    return [each for each in ranges if each.start < last_starts.get(each.file, 0)]


def with_first_lines(wanted: Iterable[Shard], counts: Mapping[ByteRange, int]) -> list[Shard]:
    """`counts` has the number of lines of each of `ranges_before`, in their order."""
    lines: dict[tuple[InputFile, int], int] = {}
    for each, count in counts.items():
        lines[each.file, each.stop] = lines.get((each.file, each.start), 1) + count

    def numbered(each: ByteRange) -> ByteRange:
        return each._replace(first_line=lines[each.file, each.start]) if each.start else each

    return [Shard(number, tuple(map(numbered, ranges))) for number, ranges in wanted]


def _ranges(file: InputFile, options: ReadOptions, size: int) -> list[ByteRange]:
    source, detected = next(file.sources(options, Findings()), (None, Detected("text")))
    after = READERS[detected.format].cut(detected.shape, options)
    if after is None or source is None or source.stream.packed or file.member.entry:
        return [file.whole()]
    with file.member.open() as stream:
        encoding = webencodings.decode(stream.read(3), options.encoding)[1].name
        if encoding in _UNCUTTABLE:
            return [file.whole()]
        edges = [0, *_cuts(stream, _RECORD_ENDS[after], size, file.size), file.size]
    return [ByteRange(file, start, stop, encoding) for start, stop in pairwise(edges)]


def _cuts(stream: IO[bytes], record_end: re.Pattern[bytes], size: int, stop: int) -> Iterator[int]:
    position = size
    while position < stop:
        for window in _WINDOWS:
            stream.seek(position)
            if found := record_end.search(stream.read(window)):
                position += found.end()
                yield position
                break
        position += size
