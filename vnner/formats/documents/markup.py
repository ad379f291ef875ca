"""Edits text files with markup in place, so that the markup stays byte for byte."""

import html
import re
from collections.abc import Iterator
from functools import partial

from vnner.formats.documents.pieces import ParsedFile, Run

_REFERENCE = r"&#?\w{1,32};?"
_REFERENCES = re.compile(f"({_REFERENCE})")
_REFERENCES_AND_BREAKS = re.compile(rf"({_REFERENCE}|(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*)")

escape_text = partial(html.escape, quote=False)


class MarkupFile(ParsedFile):
    """Holds a file in which the location of each run is its start and end in `text`."""

    codec: str
    text: str

    def runs_in(self, start: int, end: int, join_lines: bool = False) -> Iterator[Run]:
        """Reads a part of the text. Each character reference, such as `&amp;`, is one run.

        With `join_lines`, a line break and its indentation are one space, as in a browser.
        """
        pattern = _REFERENCES_AND_BREAKS if join_lines else _REFERENCES
        for index, written in enumerate(pattern.split(self.text[start:end])):
            is_literal = index % 2 == 0
            text = written if is_literal else html.unescape(written.strip() or " ")
            if written:
                yield text, (start, start + len(written))
            start += len(written)

    def write(self) -> bytes:
        changes = [(span, text) for piece in self.pieces for text, span in piece.edited_runs()]
        parts, done = list[str](), 0
        for (start, end), text in sorted(changes):
            parts += self.text[done:start], text
            done = end
        return "".join([*parts, self.text[done:]]).encode(self.codec, "xmlcharrefreplace")
