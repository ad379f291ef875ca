"""Highlighted text for a terminal: `Lan ở [Huế LOC]`, or `[UBND [Huế LOC] ORG]`."""

import logging
import os
import zlib
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import TextIO

from vnner.document import Document
from vnner.formats.inline import marked_up
from vnner.formats.options import WriteOptions
from vnner.text.escaping import escape_control_characters
from vnner.text.spans import Adjustments

logger = logging.getLogger(__name__)

_COLOURS = (31, 32, 33, 34, 35, 36)


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    coloured = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    adjustments = Adjustments()
    for document in documents:
        parts = []
        stretches = marked_up(document, lambda _: "[", lambda e: f" {e.label}]", adjustments)
        for entity, run in groupby(stretches, itemgetter(1)):
            part = escape_control_characters("".join(stretch for stretch, _ in run))
            if entity and coloured:
                colour = _COLOURS[zlib.crc32(entity.label.encode(errors="replace")) % len(_COLOURS)]
                part = f"\x1b[1;{colour}m{part}\x1b[0m"
            parts.append(part)
        out.write("".join(parts) + "\n")
    if adjustments:
        logger.warning("%s", adjustments)
