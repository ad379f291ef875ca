"""Word, PDF, HTML, subtitles and e-mail: files whose text lies in pieces among other things.

`predict` reads the pieces that a reader of the file sees. `mask` edits all and writes them back.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module

from vnner.document import Document, Record
from vnner.errors import DataError, Place
from vnner.formats.documents.pieces import NotWordError, ParsedFile
from vnner.formats.source import Source
from vnner.formats.text import read as read_text
from vnner.formats.unpacking import readable, zip_refusal

# The module and class of each format. A module is imported on first use, as its library is large.
PARSERS = {
    "docx": ("word", "WordFile"),
    "pdf": ("pdf", "PdfFile"),
    "html": ("html", "HtmlFile"),
    "subtitles": ("subtitles", "SubtitleFile"),
    "eml": ("mail", "MailFile"),
}
OCR_ADVICE = "Run OCR on it first, as with `ocrmypdf --redo-ocr -l vie`."


def parse(source: Source) -> ParsedFile:
    """Reads a whole file in one of the formats of `PARSERS`."""
    module, name = PARSERS[source.format]
    parser = getattr(import_module(f"{__name__}.{module}"), name)
    encoding = source.options.encoding if source.options.given("encoding") else None
    with naming_errors(source):
        return parser(source.data(), encoding)


@contextmanager
def naming_errors(source: Source) -> Iterator[None]:
    """Turns any error of a parser or its library into one that names the file."""
    with readable(source.name):
        try:
            yield
        except UnicodeDecodeError as error:
            remedy = "Save it as UTF-8 or name its encoding with --encoding, such as windows-1258."
            raise source.error(f"this is not valid {error.encoding}. {remedy}") from None
        except NotWordError:
            raise zip_refusal(source.name) from None
        except DataError as error:
            raise source.error(error.message) from None


def read(source: Source) -> Iterator[Document]:
    """Yields a record for each page. Text without pages has a line for each piece."""
    file = parse(source)
    report_unread(file, source)
    if source.format != "pdf":
        yield from read_text(source.with_text(as_lines(piece.text for piece in file.shown_pieces)))
        return
    # The lines of a page are mere layout, and often end inside a name.
    for page, piece in enumerate(file.pieces, 1):
        if piece.text.strip():
            place, record = Place(source.name, page), Record({"page": page})
            paragraphs = source.options.paragraphs
            yield Document(piece.text, paragraphs=paragraphs, place=place, record=record)


def report_unread(file: ParsedFile, source: Source) -> None:
    """Counts what is missing from the text of a file, and refuses a file that is all scans."""
    if file.scanned_pages and len(file.scanned_pages) == len(file.pieces):
        raise source.error(f"this PDF is a scan, or has no readable text layer. {OCR_ADVICE}")
    for page in file.scanned_pages:
        message = f"this page is a scan, or has no readable text layer. {OCR_ADVICE}"
        source.findings.note(message, Place(f"{source.name}, page {page}"))
    for thing in file.unread.elements():
        source.note(f"this has {thing} that is not read.")


def as_lines(texts: Iterable[str]) -> str:
    return "".join(text.removesuffix("\n") + "\n" for text in texts)
