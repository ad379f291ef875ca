"""Writes text with its entities highlighted: for a terminal, as `Lan ở [Huế LOC]`, or as a page."""

import logging
import os
import zlib
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import TextIO

from vnner.document import Document
from vnner.formats.options import WriteOptions
from vnner.formats.rendering import marked_up
from vnner.highlight import STYLE, highlight_entities
from vnner.text.normal import escape_control_characters
from vnner.text.spans import Adjustments

logger = logging.getLogger(__name__)

_COLOURS = (31, 32, 33, 34, 35, 36)
_HEAD = f"""\
<!doctype html>
<html lang="vi">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>vnner</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font-family: system-ui, sans-serif; }}
{STYLE}</style>
</head>
<body>
"""


def write_html(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    out.write(_HEAD)
    for document in documents:
        out.write(highlight_entities(document.text, document.entities) + "\n")
    out.write("</body>\n</html>\n")


def write_terminal(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    coloured = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    adjustments = Adjustments()
    for document in documents:
        parts = []
        pieces = marked_up(document, lambda _: "[", lambda e: f" {e.label}]", adjustments)
        for entity, run in groupby(pieces, itemgetter(1)):
            part = escape_control_characters("".join(piece for piece, _ in run))
            if entity and coloured:
                colour = _COLOURS[zlib.crc32(entity.label.encode(errors="replace")) % len(_COLOURS)]
                part = f"\x1b[1;{colour}m{part}\x1b[0m"
            parts.append(part)
        out.write("".join(parts) + "\n")
    if adjustments:
        logger.warning("%s", adjustments)
