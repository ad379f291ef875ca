"""Rewrites one file in its own format, for either `mask` or `unmask`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, cast

from vnner.errors import DataError, Place, UsageError
from vnner.files import plain_extension
from vnner.formats import Findings, Progress, ReadOptions
from vnner.formats.containers import Member
from vnner.formats.documents import PARSERS, parse
from vnner.formats.opening import open_sources
from vnner.formats.registry import READERS
from vnner.formats.source import Source
from vnner.formats.unpacking import readable
from vnner.masking.documents import edit_pieces
from vnner.masking.file_names import rewrite_names
from vnner.masking.json_text import rewrite_json
from vnner.masking.masker import Masker
from vnner.masking.passages import FieldChoice, Passage, Rewriter
from vnner.masking.tables import rewrite_csv, sheet_as_csv

if TYPE_CHECKING:
    from vnner.formats.documents.mail import MailFile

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
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm")
_TOKEN_FORMATS = ("conll", "conllu", "tagged-words")

Chunk = str | bytes


@dataclass(frozen=True)
class FileRewriter:
    """Chooses how each file is rewritten."""

    rewriter: Rewriter
    fields: FieldChoice
    options: ReadOptions
    findings: Findings

    def chunks(
        self, member: Member, extension: str | None, progress: Progress | None = None
    ) -> Iterator[Chunk]:
        """Yields the new file in parts.

        `extension` is that of the output file. It is None for a stream, which takes only text.
        """
        options = self.options
        if plain_extension(member.name) in _TABLES and not options.format:
            options = replace(options, format="csv")  # Even with a token in each row.
        elif plain_extension(member.name) == ".xml" and not options.format:
            options = replace(options, format="html")  # As plain text, its tags would be masked.
        as_text = replace(options, format="text") if options.format == "csv" else options
        for source in open_sources(member, as_text, self.findings, progress):
            source.name = member.name if source.sheet else source.name  # A title may be a name.
            if source.format in PARSERS:
                yield self._document(source, extension)
            elif source.sheet:
                yield from self._workbook(source, extension)
                return  # That was every sheet.
            elif source.parquet:
                yield from self._parquet(source, extension)
            elif "csv" in (source.format, options.format):
                _check_extension(extension, "csv", source)
                yield from rewrite_csv(source, self.rewriter, self.fields)
            else:
                yield from self._text(source, extension)

    def _workbook(self, source: Source, extension: str | None) -> Iterator[Chunk]:
        from vnner.masking.workbooks import mask_workbook, unmask_workbook

        assert source.sheet
        if extension is None or extension not in (".xlsx", plain_extension(source.name)):
            _check_extension(extension, "csv", source)
            yield from sheet_as_csv(source, self.rewriter, self.fields)
        elif isinstance(self.rewriter, Masker):
            yield mask_workbook(
                source.sheet.workbook, source, self.rewriter, self.fields, extension
            )
        else:
            yield unmask_workbook(source.sheet.workbook, self.rewriter)

    def _parquet(self, source: Source, extension: str | None) -> Iterator[Chunk]:
        from vnner.masking.parquet import rewritten_parquet

        assert source.parquet
        is_parquet = extension in (".parquet", plain_extension(source.name))
        _check_extension(extension, "parquet" if is_parquet else "json", source)
        if "binary" in str(source.parquet.schema.types):
            source.note("any bytes in this that are not text are left out.")
        lines = rewrite_json(source, self.rewriter, self.fields)
        yield from [rewritten_parquet(source.parquet, lines, source)] if is_parquet else lines

    def _text(self, source: Source, extension: str | None) -> Iterator[str]:
        if source.format in _TOKEN_FORMATS and isinstance(self.rewriter, Masker):
            raise source.error(
                "this has a tag after each word, where names would be missed. Mask what `vnner "
                "convert --to text` makes of it, or give `--from text` or `--from csv`."
            )
        is_json = source.format == "json"
        _check_extension(extension, "json" if is_json else "text", source)
        if source.has_bom:
            yield "\ufeff"
        if is_json:
            yield from rewrite_json(source, self.rewriter, self.fields)
        else:
            if source.sample.strip():
                self._refuse_fields(self.fields.names, source)
            yield from self.rewriter.rewrite(map(Passage, _blocks(source)))

    def _document(self, source: Source, extension: str | None) -> Chunk:
        _check_extension(extension, source.format, source)
        file, is_masking = parse(source), isinstance(self.rewriter, Masker)
        self._refuse_fields(self.fields.only if file.tables else self.fields.names, source)
        if file.codec is None and extension in (None, ".txt"):
            edit_pieces(file, self.rewriter, self.fields)
            file.report_unread()
            return file.shown_text()
        if source.format == "pdf" and not is_masking:
            raise source.error("text cannot be put back into a PDF. Give -o NAME.txt.")
        with readable(source.name):
            # `unmask` only restores text, so a picture that was added after masking stays.
            file.prepare_to_edit(remove_unread=is_masking)
        edit_pieces(file, self.rewriter, self.fields)
        if source.format == "eml":
            self._rewrite_attachments(cast("MailFile", file))
        with readable(source.name):
            data = file.write()
        file.report_unread()
        return data.decode(file.codec) if file.codec and extension is None else data

    def _rewrite_attachments(self, mail: "MailFile") -> None:
        """Rewrites each attachment as a file of its own, and drops those that cannot be read."""
        kept = []
        for each in mail.attachments:
            extension = plain_extension(each.name)
            name = f"{mail.source.name}/attachment{extension}"  # Its real name is private.
            options = ReadOptions(encoding=each.encoding or "utf-8")
            inner = replace(self, options=options, fields=replace(self.fields, are_required=False))
            with suppress(DataError, UsageError):
                if extension in _READABLE_ATTACHMENTS:
                    chunks = inner.chunks(Member(name, name, content=each.data), extension)
                    kept.append(each._replace(data=b"".join(map(as_bytes, chunks))))
        mail.unread["an attachment"] -= len(kept)
        names = rewrite_names([(each.name,) for each in kept], self.rewriter)
        mail.attachments = [a._replace(name=str(n)) for a, n in zip(kept, names, strict=True)]

    def _refuse_fields(self, names: tuple[str, ...], source: Source) -> None:
        if names and self.fields.are_required:
            message = "options for fields have no use here. Leave them out, or give --from."
            raise UsageError(message, Place(source.name))


def as_bytes(chunk: Chunk) -> bytes:
    return chunk.encode() if isinstance(chunk, str) else chunk


def _check_extension(extension: str | None, format: str, source: Source) -> None:
    """Refuses an output with the extension of another format. Any output may be called .txt."""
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
