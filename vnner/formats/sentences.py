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
    return Document(text, (), tokens, place=place), partial(list, [Layer("each line", tags)])


def read_parallel(source: Source, _: None) -> Iterator[Entry]:
    tag_lines = source.companion.lines() if source.companion else ()
    for (number, text), (other, tags) in zip_longest(source.lines(), tag_lines, fillvalue=(0, "")):
        if text.strip() or tags.strip():
            yield _entry(text, text.split(), tags.split(), Place(source.name, number or other))


def read_tagged_words(source: Source, _: None) -> Iterator[Entry]:
    for number, line in source.lines(blanks=False):
        mark = "|" if "|" in line.split()[-1] else "/"
        # A column such as POS may stand between the word and its tag.
        words = [word.rpartition(mark) for word in line.split()]
        tokens = [word[0].partition("|")[0] or word[0] or word[2] for word in words]
        tags = [word[2] if word[0] else "" for word in words]
        yield _entry(" ".join(tokens), tokens, tags, Place(source.name, number))
