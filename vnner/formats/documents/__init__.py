"""Reads files that mix text with markup or layout: Word, PDF, HTML, subtitles and e-mail.

`predict` reads the pieces that a reader of the file sees. `mask` edits all and writes them back.
"""

from collections.abc import Iterator
from importlib import import_module

from vnner.document import Document
from vnner.formats.documents.pieces import ParsedFile
from vnner.formats.source import Source
from vnner.formats.unpacking import readable

# The module and class of each format. A module is imported on first use, as its library is large.
PARSERS = {
    "docx": ("word", "WordFile"),
    "pdf": ("pdf", "PdfFile"),
    "html": ("html", "HtmlFile"),
    "subtitles": ("subtitles", "SubtitleFile"),
    "eml": ("mail", "MailFile"),
}


def parse(source: Source) -> ParsedFile:
    module, name = PARSERS[source.format]
    parser = getattr(import_module(f"{__name__}.{module}"), name)
    with readable(source.name):
        return parser(source)


def read(source: Source) -> Iterator[Document]:
    (file := parse(source)).report_unread()
    return file.records()
