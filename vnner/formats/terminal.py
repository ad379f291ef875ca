"""Highlighted text for a terminal: `Lan ở [Huế LOC]`."""

import os
import zlib
from collections.abc import Iterable
from typing import TextIO

from vnner.document import Document
from vnner.formats.options import WriteOptions
from vnner.text.escaping import escape_control_characters

_COLOURS = (31, 32, 33, 34, 35, 36)


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    coloured = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for document in documents:
        parts, position = [], 0
        for start, end, label, text, _score in document.entities:
            if start < position:
                continue  # Only the outermost of nested entities is shown.
            mark = escape_control_characters(f"[{text} {label}]")
            if coloured:
                colour = _COLOURS[zlib.crc32(label.encode(errors="replace")) % len(_COLOURS)]
                mark = f"\x1b[1;{colour}m{mark}\x1b[0m"
            parts += [escape_control_characters(document.text[position:start]), mark]
            position = end
        out.write("".join(parts) + escape_control_characters(document.text[position:]) + "\n")
