"""From paths to documents."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.options import ReadOptions, Role
from vnner.text.spans import Span, from_tokens


def read(
    paths: Iterable[str | Path], role: Role = Role.GOLD, options: ReadOptions | None = None
) -> Iterator[Document]:
    """The documents of `paths`, one at a time."""
    options = options or ReadOptions()
    for path in paths:
        number = 1
        for block in Path(path).read_text(options.encoding).split("\n\n"):
            rows = [line.split() for line in block.split("\n") if line]
            place = Place(str(path), number)
            number += block.count("\n") + 2
            if not rows:
                continue
            if role is not Role.INPUT and min(map(len, rows)) < 2:
                raise DataError("a tag is missing. Give each token a tag.", place)
            spans: list[Span] = []
            for index, (*_, tag) in enumerate(rows if role is not Role.INPUT else []):
                if tag[0] == "I" and spans and spans[-1][1:] == (index, tag[2:]):
                    spans[-1] = spans[-1]._replace(stop=index + 1)
                elif tag != "O":
                    spans.append(Span(index, index + 1, tag[2:]))
            document = from_tokens([row[0] for row in rows], spans)
            document.place = place
            if options.columns:
                document.columns = {c: [row[int(c) - 1] for row in rows] for c in options.columns}
            yield document
