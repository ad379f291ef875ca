"""Rewrites one file in its own format, by the rewriter of `mask` or of `unmask`."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from vnner.errors import DataError, Place, UsageError
from vnner.files import plain_extension
from vnner.formats import Findings, Progress, ReadOptions
from vnner.formats.containers import Member
from vnner.formats.documents import PARSERS
from vnner.formats.documents.pieces import Attachment
from vnner.formats.opening import open_sources
from vnner.formats.registry import READERS
from vnner.formats.source import Source
from vnner.formats.unpacking import readable
from vnner.masking.csv_text import mask_csv
from vnner.masking.documents import DocumentRewriter
from vnner.masking.file_names import rewrite_names
from vnner.masking.json_text import rewrite_json
from vnner.masking.masker import Masker
from vnner.masking.passages import Fields, Passage, Rewriter
from vnner.masking.records import RecordMasker

MAX_TEXT = 200_000_000  # characters. A text file is one document, so it is held in memory.

# The extensions that an output in each format may have. The first is the usual one.
_EXTENSIONS = {
    **{format: READERS[format].extensions for format in PARSERS},
    "text": (".txt",),
    "csv": (".csv", ".tsv"),
    "json": (".jsonl", ".json", ".ndjson"),
    "xlsx": (".xlsx",),
    "parquet": (".parquet",),
}
_KNOWN_EXTENSIONS = {*chain(*_EXTENSIONS.values()), ".doc", ".xls", ".ods", ".odt", ".rtf", ".zip"}
# An attachment of another kind, such as a business card, may hold encoded text.
_READABLE_ATTACHMENTS = {*chain(*_EXTENSIONS.values()), ".md"}
_TOKEN_FORMATS = ("conll", "conllu", "tagged-words")

Chunk = str | bytes


@dataclass(frozen=True)
class FileRewriter:
    """Chooses how each file is rewritten.

    Attributes:
        is_only_file: Whether there is no other file for which `fields` could be meant.
    """

    rewriter: Rewriter
    fields: Fields
    options: ReadOptions
    findings: Findings
    is_only_file: bool

    def chunks(
        self, member: Member, extension: str | None, progress: Progress | None = None
    ) -> Iterator[Chunk]:
        """Yields the new file in parts.

        `extension` is that of the output file. It is None for a stream, which is given only text.
        """
        options = self.options
        if not options.format and plain_extension(member.name) in (
            ".csv",
            ".tsv",
            ".xlsx",
            ".xlsm",
        ):
            options = replace(options, format="text")
        for number, source in enumerate(open_sources(member, options, self.findings, progress)):
            if options is not self.options:
                source.format = "csv"
            if source.format in PARSERS:
                yield self._document(source, extension)
            elif source.format in ("csv", "xlsx") or source.extension in (".xlsx", ".xlsm"):
                if source.extension in (".xlsx", ".xlsm") and extension == ".xlsx":
                    yield self._workbook(member, progress)
                    return
                if number:
                    raise DataError(
                        "this has several sheets. Give -o NAME.xlsx.", Place(member.name)
                    )
                yield from self._table(source, member, extension)
            else:
                yield from self._text(source, extension)

    def _table(self, source: Source, member: Member, extension: str | None) -> Iterator[str]:
        source.name = member.name
        check_extension(extension, "csv", source)
        # Without the byte order mark, Excel does not read a table as UTF-8.
        if source.has_bom or source.stream.converted or self.options.given("encoding"):
            yield "\ufeff"
        if source.sample.strip():
            yield from mask_csv(source, RecordMasker(self.rewriter, self.fields.only))
        else:
            yield from source.chunks()

    def _workbook(self, member: Member, progress: Progress | None) -> bytes:
        from vnner.masking.workbooks import mask_workbook

        with readable(member.name), member.open() as file:
            masker = RecordMasker(self.rewriter, self.fields.only)
            mask_workbook(file, member.name, out := io.BytesIO(), masker, progress)
        return out.getvalue()

    def _text(self, source: Source, extension: str | None) -> Iterator[str]:
        if source.format in _TOKEN_FORMATS and isinstance(self.rewriter, Masker):
            raise source.error(
                "this has a tag after each word, where names would be missed. Mask what `vnner "
                "convert --to text` makes of it, or give `--from text` or `--from csv`."
            )
        is_json = source.format == "json"
        check_extension(extension, "json" if is_json else "text", source)
        if source.has_bom:
            yield "\ufeff"
        if is_json:
            yield from rewrite_json(source, self.rewriter, self.fields)
        else:
            if source.sample.strip():
                self._refuse_fields(any(self.fields), source)
            yield from self.rewriter.rewrite(map(Passage, _blocks(source)))

    def _document(self, source: Source, extension: str | None) -> Chunk:
        check_extension(extension, source.format, source)
        self._refuse_fields(bool(self.fields.only), source)
        document = DocumentRewriter(source, self.rewriter, self.fields)
        codec = document.file.codec
        if codec is None and extension in (None, ".txt"):
            return document.text()
        self._rewrite_attachments(document.file.attachments, source)
        data = document.data()
        return data.decode(codec) if codec and extension is None else data

    def _rewrite_attachments(self, attachments: list[Attachment], source: Source) -> None:
        for attachment in attachments:
            if (data := self._rewritten_attachment(attachment, source)) is not None:
                attachment.data = data
            elif isinstance(self.rewriter, Masker):
                attachment.data = None
                source.note("this has an attachment that cannot be masked, and is left out.")
        kept = [attachment for attachment in attachments if attachment.data is not None]
        names = rewrite_names([(attachment.name,) for attachment in kept], self.rewriter)
        for attachment, name in zip(kept, names, strict=True):
            attachment.name = str(name)

    def _rewritten_attachment(self, attachment: Attachment, source: Source) -> bytes | None:
        extension = plain_extension(attachment.name)
        if attachment.data is None or extension not in _READABLE_ATTACHMENTS:
            return None
        # Its own name may be a person's, and so stays out of messages.
        name = f"{source.name}/attachment{extension}"
        options = ReadOptions(encoding=attachment.encoding or "utf-8")
        inner = replace(self, options=options, is_only_file=False)
        with suppress(DataError, UsageError):
            chunks = inner.chunks(Member(name, name, content=attachment.data), extension)
            return b"".join(map(as_bytes, chunks))
        return None

    def _refuse_fields(self, are_given: bool, source: Source) -> None:
        if are_given and self.is_only_file:
            message = "options for fields have no use here. Leave them out, or give --from."
            raise UsageError(message, Place(source.name))


def as_bytes(chunk: Chunk) -> bytes:
    return chunk.encode() if isinstance(chunk, str) else chunk


def check_extension(extension: str | None, format: str, source: Source) -> None:
    """Refuses an output whose name promises another format. Any output may be called .txt."""
    allowed = (*_EXTENSIONS[format], ".txt", source.extension)
    if extension in _KNOWN_EXTENSIONS and extension not in allowed:
        message = f"this is written as {format}. Name the output {allowed[0]}."
        raise UsageError(message, Place(source.name))


def _blocks(source: Source) -> Iterator[str]:
    """Yields the untouched text, cut between paragraphs where it has any, or else between lines."""
    size, rest = 0, ""
    for _, block in source.blocks(untouched=True):
        if (size := size + len(block)) > MAX_TEXT:
            raise source.error(f"this is over {MAX_TEXT:,} characters. Cut it into files.")
        cut = max(block.rfind("\n\n"), block.rfind("\n\r\n")) + 1 or len(block)
        yield rest + block[:cut]
        rest = block[cut:]
    yield rest
