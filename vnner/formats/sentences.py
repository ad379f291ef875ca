"""A sentence on each line: its tags in a parallel file, or joined to its words as `Huế|B-LOC`."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.layers import Entry, Layer
from vnner.formats.source import Source

_TAGGED = re.compile(r"\S+[|/](?:O|[BIESLU]-\w[\w.-]*)")


def fits(sample: str) -> bool:
    """Whether some line has several words, all with tags."""
    lines = (line.split() for line in sample.split("\n", 20)[:20] if "|" in line or "/" in line)
    return any(len(words) > 1 and all(map(_TAGGED.fullmatch, words)) for words in lines)


def _entry(text: str, tokens: list[str], tags: list[str], place: Place) -> Entry:
    return Document(text, (), tokens, place=place), partial(list, [Layer("the line", tags)])


def read_parallel(source: Source, _: None) -> Iterator[Entry]:
    tag_lines = source.companion.lines() if source.companion else ()
    for (number, text), (other, tags) in zip_longest(source.lines(), tag_lines, fillvalue=(0, "")):
        if text.strip() or tags.strip():
            yield _entry(text, text.split(), tags.split(), Place(source.name, number or other))


def read_tagged_words(source: Source, _: None) -> Iterator[Entry]:
    for number, line in source.lines(blanks=False):
        mark = "|" if "|" in line.split()[-1] else "/"
        words = [word.rpartition(mark) for word in line.split()]
        tokens = [token or tag for token, _, tag in words]
        tags = [tag if token else "" for token, _, tag in words]
        if len(tokens) > 1 and all(mark in token[1:] for token in tokens):  # as in Huế/Np/B-LOC
            tokens = [token.rpartition(mark)[0] for token in tokens]
        yield _entry(" ".join(tokens), tokens, tags, Place(source.name, number))
