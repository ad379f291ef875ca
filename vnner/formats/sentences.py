"""Reads a sentence on each line, with its tags in a parallel file or as in `Huế/B-LOC xa/O`."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.labels import RawRecord, labelled, single_layer
from vnner.formats.source import Source

_TAGGED_WORD = re.compile(r"\S+[|/](?:O|[BIESLU]-\w[\w.-]*)")


def has_tagged_words(source: Source) -> bool:
    """Says whether one of the first lines has several words, each with a tag."""
    lines = (line.split() for line in source.sample.split("\n", 20)[:20])
    return any(len(words) > 1 and all(map(_TAGGED_WORD.fullmatch, words)) for words in lines)


def has_only_tagged_words(source: Source) -> bool:
    words = (word[0] for word in re.finditer(r"\S+", source.sample))
    return (
        all(map(_TAGGED_WORD.fullmatch, words))
        and "B-" in source.sample
        and has_tagged_words(source)
    )


def read_tagged_words(source: Source) -> Iterator[Document]:
    return labelled((_tagged_words(*line, source) for line in source.lines(blanks=False)), source)


def _tagged_words(number: int, line: str, source: Source) -> RawRecord:
    mark = "|" if "|" in line.split()[-1] else "/"
    words = [word.rpartition(mark) for word in line.split()]
    tokens = [token or tag for token, _, tag in words]
    tags = [tag if token else "" for token, _, tag in words]
    # A part of speech may stand between, as in Huế/Np/B-LOC.
    if len(tokens) > 1 and all(mark in token[1:] for token in tokens):
        tokens = [token.rpartition(mark)[0] for token in tokens]
    return _entry(" ".join(tokens), tokens, tags, number, source)


def read_parallel(source: Source) -> Iterator[Document]:
    tag_lines = source.companion.lines() if source.companion else ()
    pairs = zip_longest(source.lines(), tag_lines, fillvalue=(0, ""))
    entries = (
        _entry(text, text.split(), tags.split(), number or tags_number, source)
        for (number, text), (tags_number, tags) in pairs
        if text.strip() or tags.strip()
    )
    return labelled(entries, source)


def _entry(text: str, tokens: list[str], tags: list[str], line: int, source: Source) -> RawRecord:
    document = Document(text, (), tokens, place=Place(source.name, line))
    return single_layer(document, "the line", tags, source)
