"""Reads a sentence on each line, with its tags in a parallel file or as in `Huế/B-LOC xa/O`."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.labels import RawRecord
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


def read_tagged_words(source: Source) -> Iterator[RawRecord]:
    for number, line in source.lines(blanks=False):
        mark = "|" if "|" in line.split()[-1] else "/"
        words = [word.rpartition(mark) for word in line.split()]
        tokens = [token or tag for token, _, tag in words]
        tags = [tag if token else "" for token, _, tag in words]
        # A part of speech may stand between, as in Huế/Np/B-LOC.
        if len(tokens) > 1 and all(mark in token[1:] for token in tokens):
            tokens = [token.rpartition(mark)[0] for token in tokens]
        document = Document(" ".join(tokens), (), tokens, place=Place(source.name, number))
        yield RawRecord(document, {"the line": tags})


def read_parallel(source: Source) -> Iterator[RawRecord]:
    tag_lines = source.companion.lines() if source.companion else ()
    pairs = zip_longest(source.lines(), tag_lines, fillvalue=(0, ""))
    for number, ((_, text), (_, tags)) in enumerate(pairs, 1):
        if text.strip() or tags.strip():
            document = Document(text, (), text.split(), place=Place(source.name, number))
            yield RawRecord(document, {"the line": tags.split()})
