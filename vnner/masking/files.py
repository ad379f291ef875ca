"""Masking a file as what it is: text, a table or JSON."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vnner.errors import DataError, Place, UsageError
from vnner.files import atomic_bytes, atomic_text, plain_extension
from vnner.formats import ReadOptions, Role
from vnner.formats.containers import Member
from vnner.formats.detect import detect
from vnner.formats.findings import Findings
from vnner.formats.opening import sources_of
from vnner.formats.progress import Progress
from vnner.formats.registry import reader_named
from vnner.formats.source import Source
from vnner.formats.unpacking import readable
from vnner.masking.csv_text import mask_csv
from vnner.masking.json_text import mask_json
from vnner.masking.passages import Passage
from vnner.masking.records import RecordMasker

LONGEST_TEXT = 200_000_000  # characters; a text file is held whole, as it is one document

# The extensions of the formats that are written back, the usual one first.
_EXTENSIONS = {"text": (".txt",), "csv": (".csv", ".tsv"), "json": (".jsonl", ".json", ".ndjson")}
_WORKBOOKS = (".xlsx", ".xlsm")
# What a file that cannot be written as it came is given in a folder, after its own name.
_RENAMED = {".docx": ".txt", ".xlsm": ".xlsx", ".parquet": ".jsonl"}
_NOT_WRITTEN = (*_RENAMED, ".xlsx", ".xls", ".ods", ".doc", ".pdf", ".zip")


class FileMasker:
    """Each method's `progress` is told the share of the file that has been read."""

    def __init__(self, masker: RecordMasker, options: ReadOptions) -> None:
        self._masker, self._options = masker, replace(options, whole=False)

    def texts(
        self, member: Member, progress: Progress | None, extension: str = ""
    ) -> Iterator[str]:
        """The masked file in parts. `extension` is the output's, and may name no other format."""
        as_text = replace(self._options, format="text")
        sources = sources_of(member, Role.INPUT, as_text, Findings(), progress)
        for number, (source, _) in enumerate(sources):
            if source.extension == ".xlsx":
                source.name = member.name  # without the sheet's title, which may be a name
            if number:
                raise source.error("this has several sheets. Give -o NAME.xlsx.")
            format = self._format(source)
            _check_extension(extension, format, source)
            # Without the byte order mark, Excel does not read a table as UTF-8.
            is_recoded = source.extension == ".xlsx" or self._options.given("encoding")
            if source.has_bom or (format == "csv" and is_recoded):
                yield "\ufeff"
            yield from self._masked(source, format)

    def to_file(self, member: Member, path: Path, progress: Progress | None) -> None:
        if path.suffix.lower() == ".xlsx" and plain_extension(member.name) in _WORKBOOKS:
            from vnner.masking.workbooks import mask_workbook

            with atomic_bytes(path) as raw, readable(member.name), member.open() as file:
                mask_workbook(file, member.name, raw, self._masker, progress)
        else:
            with atomic_text(path) as out:
                out.writelines(self.texts(member, progress, plain_extension(path)))

    def _format(self, source: Source) -> str:
        """What is neither a table nor JSON is masked as text, whatever markup it has."""
        named = self._options.format and reader_named(self._options.format)
        format = named or ("csv" if source.extension in (".csv", ".tsv", ".xlsx") else "")
        if not format:
            source.options = replace(self._options, text_field=next(iter(self._masker.names), None))
            with suppress(DataError):  # which may quote the file
                format = detect(source, None, needs_labels=False).format
        if format in ("conll", "conllu"):
            raise source.error(
                "this has a word on each line, where names would be missed. Mask what `vnner "
                "convert --to text` makes of it, or give `--from text` or `--from csv`."
            )
        return format if format in _EXTENSIONS else "text"

    def _masked(self, source: Source, format: str) -> Iterator[str]:
        if format != "text" and source.sample.strip():
            return (mask_csv if format == "csv" else mask_json)(source, self._masker)
        if self._masker.names and source.sample.strip():
            message = "--text-field has no use here, as this is text. Leave it out, or give --from."
            raise UsageError(message, Place(source.name))
        return self._masker.masker(map(Passage, self._passages(source)))

    def _passages(self, source: Source) -> Iterator[str]:
        """The text untouched, cut between paragraphs where it has any, and else between lines."""
        size, rest = 0, ""
        for _, block in source.blocks(untouched=True):
            if (size := size + len(block)) > LONGEST_TEXT:
                raise source.error(f"this is over {LONGEST_TEXT:,} characters. Cut it into files.")
            cut = max(block.rfind("\n\n"), block.rfind("\n\r\n")) + 1 or len(block)
            yield rest + block[:cut]
            rest = block[cut:]
        yield rest


def _check_extension(extension: str, format: str, source: Source) -> None:
    """Any format may be called .txt, or as its input is."""
    allowed = (*_EXTENSIONS[format], ".txt", source.extension)
    promised = any(extension in listed for listed in _EXTENSIONS.values())
    if extension in _NOT_WRITTEN or (promised and extension not in allowed):
        message = f"mask writes this as {format}. Name the output {allowed[0]}."
        raise UsageError(message, Place(source.name))


def written_name(name: Path) -> Path:
    """What a file is called in a folder of masked ones."""
    return name.with_name(name.name + _RENAMED.get(name.suffix.lower(), ""))
