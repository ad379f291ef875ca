"""From files to shards of about one size, reading only a little of each large file."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import webencodings

from vnner.formats import ReadOptions, Role
from vnner.formats.detect import Detected, detect
from vnner.formats.findings import Findings
from vnner.formats.source import Source
from vnner.integrations.shards.pieces import File, Piece

# The size depends on the input alone, so a rerun may have another number of workers.
_SHARDS, _SMALLEST, _LARGEST = 128, 1 << 18, 1 << 26
# How far to look for the end of a record, in bytes: first nearby, and then further.
_WINDOWS = (1 << 13, 1 << 20)
# A piece must not start with a byte order mark, which the decoder would take for the file's own.
_NO_MARK = rb"(?=[^\xef\xfe\xff]|\xef[^\xbb])"
_LINE_END = re.compile(rb"\n" + _NO_MARK)
_BLANK_LINE = re.compile(rb"\n[ \t]*+\r*+\n" + _NO_MARK)
# The encodings in which what follows a line feed cannot be read alone.
_UNCUTTABLE = ("utf-16le", "utf-16be", "iso-2022-jp")


class Shard(NamedTuple):
    """The input of one output file: a piece of a large file, or several whole files."""

    number: int
    pieces: tuple[Piece, ...]


def cut(files: Sequence[File], options: ReadOptions, size: int | None = None) -> list[Shard]:
    size = size or min(max(sum(file.size for file in files) // _SHARDS, _SMALLEST), _LARGEST)
    groups: list[list[Piece]] = []
    room = 0
    for file in files:
        if file.size > size:
            groups += ([piece] for piece in _pieces(file, options, size))
            room = 0
            continue
        if not groups or file.size > room:
            groups.append([])
            room = size
        groups[-1].append(file.whole())
        room -= file.size
    return [Shard(number, tuple(group)) for number, group in enumerate(groups)]


def pieces_before(wanted: Iterable[Shard], shards: Iterable[Shard]) -> list[Piece]:
    """The pieces whose lines must be counted to know the line at which each of `wanted` starts."""
    last_starts = {piece.file: piece.start for shard in wanted for piece in shard.pieces}
    pieces = (piece for shard in shards for piece in shard.pieces)
    return [piece for piece in pieces if piece.start < last_starts.get(piece.file, 0)]


def with_first_lines(wanted: Iterable[Shard], counts: Mapping[Piece, int]) -> list[Shard]:
    """`counts` has the number of lines of each of `pieces_before`, in their order."""
    lines: dict[tuple[File, int], int] = {}
    for piece, count in counts.items():
        lines[piece.file, piece.stop] = lines.get((piece.file, piece.start), 1) + count

    def numbered(piece: Piece) -> Piece:
        return piece._replace(first_line=lines[piece.file, piece.start]) if piece.start else piece

    return [Shard(number, tuple(map(numbered, pieces))) for number, pieces in wanted]


def _pieces(file: File, options: ReadOptions, size: int) -> list[Piece]:
    with file.open() as stream:
        source = Source(stream, file.name, Role.INPUT, options, Findings())
        record_end = _record_end(detect(source, file.format), options)
        stream.seek(0)
        encoding = webencodings.decode(stream.read(3), options.encoding)[1].name
        if record_end is None or encoding in _UNCUTTABLE:
            return [file.whole()]
        edges = [0, *_cuts(stream, record_end, size, file.size), file.size]
    return [Piece(file, start, stop, encoding) for start, stop in pairwise(edges)]


def _record_end(detected: Detected, options: ReadOptions) -> re.Pattern[bytes] | None:
    """None where only reading from the start tells where a record ends."""
    if detected.format in ("text", "enamex"):
        return _BLANK_LINE if options.paragraphs else _LINE_END
    if detected.format in ("conll", "conllu"):
        return _BLANK_LINE
    return _LINE_END if detected.format == "json" and detected.layout.by_line else None


def _cuts(
    stream: io.BufferedReader, record_end: re.Pattern[bytes], size: int, stop: int
) -> Iterator[int]:
    position = size
    while position < stop:
        for window in _WINDOWS:
            stream.seek(position)
            if found := record_end.search(stream.read(window)):
                position += found.end()
                yield position
                break
        position += size
