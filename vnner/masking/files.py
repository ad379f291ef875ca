"""Masking a file as what it is: text, a table or JSON."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from vnner.errors import DataError, Place, UsageError
from vnner.files import atomic_bytes, atomic_text, plain_extension
from vnner.formats import ReadOptions, Role
from vnner.formats.containers import Member
from vnner.formats.detect import detect
from vnner.formats.findings import Findings
from vnner.formats.opening import sources_of
from vnner.formats.registry import reader_named
from vnner.formats.source import Source
from vnner.formats.unpacking import readable
from vnner.masking.json_text import mask_json
from vnner.masking.tables import mask_csv
from vnner.tagging.masker import Masker

LONGEST_TEXT = 200_000_000  # characters; a text file is held whole, as it is one document

# The extensions of the formats that are written back, the usual one first.
_EXTENSIONS = {"text": (".txt",), "csv": (".csv", ".tsv"), "json": (".jsonl", ".json", ".ndjson")}
_NOT_WRITTEN = {".docx": "text", ".pdf": "text", ".xlsx": "csv", ".parquet": "json", ".zip": ""}


class FileMasker:
    """Masks files. `names` are the only fields to mask, if there are any."""

    def __init__(self, masker: Masker, names: Sequence[str], options: ReadOptions) -> None:
        self._masker, self._names, self._options = masker, names, options

    def to_stream(self, member: Member, out: TextIO, extension: str = "") -> None:
        """`extension` is that of the output, which may not promise another format."""
        as_text = replace(self._options, format="text")
        for number, (source, _) in enumerate(sources_of(member, Role.INPUT, as_text, Findings())):
            if number:
                raise DataError("this has several sheets. Give -o NAME.xlsx.", Place(member.name))
            format = self._format(source)
            own = _EXTENSIONS[format]
            others = {each for listed in _EXTENSIONS.values() for each in listed} - {*own, ".txt"}
            if extension in others or extension in _NOT_WRITTEN:
                message = f"mask writes this as {format}. Name the output {own[0]}."
                raise UsageError(message, Place(member.name))
            # Without the byte order mark, Excel does not read a table as UTF-8.
            out.write("\ufeff" * (source.has_bom or source.extension == ".xlsx"))
            out.writelines(self._masked(source, format))

    def to_file(self, member: Member, path: Path) -> None:
        if path.suffix.lower() == plain_extension(member.name) == ".xlsx":
            from vnner.masking.workbooks import mask_workbook

            with atomic_bytes(path) as raw, readable(member.name), member.open() as file:
                mask_workbook(file, member.name, raw, self._names, self._masker)
        else:
            with atomic_text(path) as out:
                self.to_stream(member, out, plain_extension(path))

    def _format(self, source: Source) -> str:
        """What is neither a table nor JSON is masked as text, whatever markup it has."""
        named = self._options.format and reader_named(self._options.format)
        format = named or ("csv" if source.extension in (".csv", ".tsv", ".xlsx") else "")
        if not format:
            source.options = replace(self._options, text_field=next(iter(self._names), None))
            with suppress(DataError):  # which may quote the file
                format = detect(source, None, needs_labels=False).format
        if format in ("conll", "conllu"):
            raise source.error(
                "this has a word on each line, where names would be missed. Mask what `vnner "
                "convert --to text` makes of it, or give `--from text` or `--from csv`."
            )
        return format if format in _EXTENSIONS else "text"

    def _masked(self, source: Source, format: str) -> Iterator[str]:
        if format != "text":
            return (mask_csv if format == "csv" else mask_json)(source, self._names, self._masker)
        if self._names and source.sample.strip():
            message = "--text-field has no use here, as this is text. Leave it out, or give --from."
            raise UsageError(message, Place(source.name))
        return iter(next(self._masker([list(self._passages(source))])))

    def _passages(self, source: Source) -> Iterator[str]:
        """The text untouched, in parts that cut no line, nor under --paragraphs a paragraph."""
        size, rest = 0, ""
        for _, block in source.blocks(untouched=True):
            if (size := size + len(block)) > LONGEST_TEXT:
                raise source.error(f"this is over {LONGEST_TEXT:,} characters. Cut it into files.")
            cut = max(block.rfind("\n\n"), block.rfind("\n\r\n")) + 1
            cut = cut if cut and self._options.paragraphs else len(block)
            yield rest + block[:cut]
            rest = block[cut:]
        yield rest


def written_name(name: Path) -> Path:
    """Word and Parquet files come back as text and JSON Lines."""
    format = _NOT_WRITTEN.get(name.suffix.lower())
    return (
        name.with_name(name.name + _EXTENSIONS[format][0]) if format in ("text", "json") else name
    )
