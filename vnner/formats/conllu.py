"""CoNLL-U, with the tag in MISC, and CoNLL-U Plus, with the tag in a column of its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TextIO

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.findings import quoted
from vnner.formats.options import Role, WriteOptions
from vnner.formats.schemes import as_cell, tagged
from vnner.formats.source import Source
from vnner.formats.tags import TagReader, TagStyle, refuse_tags_as_input
from vnner.text.spans import from_tokens, piece_offsets

_FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
PLUS_HEADING = re.compile(r"^# *global\.columns *=(.*)", re.MULTILINE)
WORD_LINE = re.compile(r"^\d[\d.-]*(\t[^\t\n]*){9}[ \t]*$", re.MULTILINE)
_KEYS: tuple[str, ...] = ("NER", "NE", "name", "ner", "ne")


@dataclass(frozen=True)
class Layout:
    fields: tuple[str, ...]
    token: int
    # The column of the tags, or None if they are in MISC under the first of `keys` present.
    tag: int | None
    keys: tuple[str, ...]
    extras: tuple[tuple[str, int], ...]
    style: TagStyle = field(default_factory=TagStyle)

    def __str__(self) -> str:
        return (
            f"{self.style.scheme} tags in {'MISC' if self.tag is None else self.fields[self.tag]}"
        )


class Sentence(NamedTuple):
    """A sentence as it stood in the file: its lines, and the cells of each word's line."""

    lines: list[str]
    words: dict[int, list[str]]
    layout: Layout


def inspect(source: Source) -> Layout:
    heading = PLUS_HEADING.search(source.head)
    fields = tuple(heading[1].upper().split()) if heading else _FIELDS

    def chosen(name: str | int) -> int:
        if str(name).isdecimal() and 0 < int(name) <= len(fields):
            return int(name) - 1
        if str(name).upper() in fields:
            return fields.index(str(name).upper())
        raise source.error(f"there is no field {quoted(name)}. Choose from {', '.join(fields)}.")

    options = source.options
    named = [i for i, name in enumerate(fields) if re.search(r"(?<![A-Z])NE$|NER$", name)]
    named = named or [i for i, name in enumerate(fields) if name.endswith("NE")]
    tag, keys = next(iter(named), None), _KEYS
    if source.role in (Role.GOLD, Role.AVAILABLE):
        if options.tag_column is not None:
            tag = chosen(options.tag_column)
        if re.search(r"[\t|](NE|name)=", source.head) and "NER=" in source.head:
            keys = _KEYS[1:3]  # NER is then what `predict` added.
    extras = tuple((name, chosen(name)) for name in options.columns)
    in_misc = tag is None and "MISC" in fields
    refuse_tags_as_input(extras, fields.index("MISC") if in_misc else tag, source)
    layout = Layout(fields, chosen(options.token_column or "FORM"), tag, keys, extras)
    rows = [_cells(line) for line in source.head.split("\n") if not line.startswith("#")]
    sample = [(len(row) == len(fields) and _tag(row, layout)) or "O" for row in rows]
    return replace(layout, style=TagStyle.of(sample, source))


def read(source: Source, layout: Layout) -> Iterator[Document]:
    tags = TagReader(layout.style, source)
    has_words = has_tags = False
    for first, text, _ in source.paragraphs():
        lines = text.split("\n") if text else []
        words = dict(_words(lines, first, source, layout))
        if not words and not (lines and source.role is Role.INPUT):
            continue
        rows, numbers = list(words.values()), [first + index for index in words]
        written = [] if source.role is Role.INPUT else [_tag(row, layout) for row in rows]
        has_words, has_tags = True, has_tags or any(written)
        spans = tags.spans([tag or "O" for tag in written], numbers)
        document = from_tokens([row[layout.token] for row in rows], spans)
        document.place = Place(source.name, numbers[0] if numbers else first)
        document.origin = Sentence(lines, words, layout)
        if layout.extras:
            document.columns = {name: [row[i] for row in rows] for name, i in layout.extras}
        yield document
    if has_words and not has_tags and source.role in (Role.GOLD, Role.PREDICTED):
        source.fault("this has no entity tags. Put them in MISC, as in NER=B-LOC.")


def _cells(line: str) -> list[str]:
    line = line.strip(" \t")
    if "\t" in line:
        return [cell.strip(" ") or "_" for cell in line.split("\t")]
    return re.split(" {2,}" if "  " in line else " ", line)


def _words(
    lines: Sequence[str], first: int, source: Source, layout: Layout
) -> Iterator[tuple[int, list[str]]]:
    """The lines of words, and not those of multiword tokens or empty nodes."""
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value

    width = len(layout.fields)
    position = layout.fields.index("ID") if "ID" in layout.fields else None
    for index, line in enumerate(lines):
        if line.startswith("#") and (position == 0 or "\t" not in line):
            continue
        cells = _cells(line)
        try:
            if len(cells) != width:
                raise ParseException(f"this line has {len(cells)} fields, and not {width}.")
            if position is None or not isinstance(parse_id_value(cells[position][:20]), tuple):
                yield index, cells
        except ParseException as error:
            remedy = "Give a number and then every field, with tabs between and _ for none."
            source.fault(f"{error} {remedy}", first + index)


def _tag(cells: Sequence[str], layout: Layout) -> str | None:
    from conllu.parser import parse_dict_value

    if layout.tag is not None:
        return {"_": None, "*": "O"}.get(cells[layout.tag], cells[layout.tag])
    if "MISC" not in layout.fields:
        return None
    misc = parse_dict_value(cells[layout.fields.index("MISC")]) or {}
    return next((misc[key] for key in layout.keys if misc.get(key)), None)


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    fields = None
    for number, (document, tokens, tags) in enumerate(tagged(documents, options.scheme), 1):
        sentence = document.origin
        if not isinstance(sentence, Sentence):
            if not tokens:
                continue
            sentence = _new_sentence(document, tokens, number)
        if any("|" in entity.label for entity in document.entities):
            raise DataError("CoNLL-U cannot hold a type with a |. Rename it.", document.place)
        if fields not in (None, sentence.layout.fields):
            message = "this has other fields than the file before it. Give it a run of its own."
            raise DataError(message, document.place)
        lines = _with_tags(sentence, tags, options.predicted)
        if fields:
            lines = [line for line in lines if not PLUS_HEADING.match(line)]
        fields = sentence.layout.fields
        out.write("\n".join(lines) + "\n\n")


def _with_tags(sentence: Sentence, tags: Sequence[str], keep_gold: bool) -> list[str]:
    layout, lines = sentence.layout, list(sentence.lines)
    replaced = ("NER",) if keep_gold else _KEYS
    adds_column = layout.tag is None and "MISC" not in layout.fields
    for (index, cells), tag in zip(sentence.words.items(), tags, strict=True):
        cells = list(cells)
        if adds_column:
            cells.append(tag)
        elif layout.tag is not None:
            cells[layout.tag] = tag
        else:
            misc = layout.fields.index("MISC")
            pairs = [p for p in cells[misc].split("|") if p.split("=")[0] not in ("_", *replaced)]
            cells[misc] = "|".join([*pairs, f"NER={tag}"])
        lines[index] = "\t".join(cells)
    for index, line in enumerate(lines if adds_column else ()):
        if PLUS_HEADING.match(line):
            lines[index] = f"{line.rstrip()} NER"
        elif index not in sentence.words and not line.startswith("#"):
            lines[index] = f"{line}\t_"
    return lines


def _new_sentence(document: Document, tokens: Sequence[str], number: int) -> Sentence:
    starts, ends = piece_offsets(document)
    glued = [end == start for end, start in zip(ends, [*starts[1:], -1], strict=True)]
    forms = [as_cell(token) for token in tokens]
    text = "".join(form + " " * (not glue) for form, glue in zip(forms, glued, strict=True))
    lines = [f"# sent_id = {number}", f"# text = {text.rstrip()}", *forms]
    words = {
        index + 1: [str(index), form, *"_______", "SpaceAfter=No" if glue else "_"]
        for index, (form, glue) in enumerate(zip(forms, glued, strict=True), 1)
    }
    return Sentence(lines, words, Layout(_FIELDS, 1, None, _KEYS, ()))
