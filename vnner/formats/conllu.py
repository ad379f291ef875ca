"""CoNLL-U, with the tag in MISC, and CoNLL-U Plus, with the tag in a column of its own."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TextIO

from vnner.document import Document, find_tokens
from vnner.errors import DataError, Place
from vnner.formats.columns import meaning
from vnner.formats.columns.meaning import CHUNKS, holds_tags, tag_authors, types_in
from vnner.formats.headings import column_index
from vnner.formats.layers import Author, Entry, Layer
from vnner.formats.options import WriteOptions
from vnner.formats.source import Source
from vnner.formats.tagged import as_cells, tagged
from vnner.text.spans import piece_offsets

_FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_PLUS_HEADING = re.compile(r"^# *global\.columns *=(.*)", re.MULTILINE)
_FIRST_WORD = re.compile(r"\s*(#.*\s+)*+\d[\d.-]*(\t[^\t\n]*){9}[ \t]*$", re.MULTILINE)
_TEXT = re.compile(r"^# *text *= ?(.*)", re.MULTILINE)
# `predict` writes NER, so it comes last. What stood there before is then called OriginalNER.
_KEYS = ("OriginalNER", "NE", "name", "ne", "ner", "NER")


@dataclass(frozen=True)
class ConlluShape:
    fields: tuple[str, ...] = _FIELDS
    token: int = 1
    # Each layer's field, or its key in MISC.
    layers: tuple[tuple[str, Author], ...] = ()
    named: str | None = None
    extras: tuple[tuple[str, int], ...] = ()

    def __str__(self) -> str:
        return f"tokens in {self.fields[self.token]}"

    def values(self, name: str, rows: Iterable[Sequence[str]]) -> list[str]:
        """Of a field, or else of a key in MISC. A token without one has O."""
        if name in self.fields:
            index = self.fields.index(name)
            return ["O" if row[index] in ("_", "*") else row[index] for row in rows]
        index, key = self.fields.index("MISC"), f"|{name}="
        return [f"|{row[index]}".partition(key)[2].partition("|")[0] or "O" for row in rows]


class Sentence(NamedTuple):
    """A sentence as it stood in the file: its lines, and the cells of each word's line."""

    lines: list[str]
    words: dict[int, list[str]]
    shape: ConlluShape
    format: str = "conllu"

    def with_tags(self, tags: Sequence[str], keep_labels: bool = True) -> str:
        shape, lines = self.shape, list(self.lines)
        authors = dict(shape.layers)
        names = [n for n, by in shape.layers if by not in (Author.NOBODY, Author.DOUBTFUL)]
        own = next((name for name in names if name in shape.fields), None)
        added = "PREDICTED:NER" if own and keep_labels else None
        if not own and "MISC" not in shape.fields:
            added = "NER"
        if added in names:  # An earlier prediction is replaced.
            own, added = added, None
        for index, line in enumerate(lines if added else ()):
            is_range = not line.startswith("#") and index not in self.words
            lines[index] += f" {added}" if _PLUS_HEADING.match(line) else "\t_" * is_range
        replaced = [name for name in names if not keep_labels or authors[name] is Author.MODEL]
        for (index, row), tag in zip(self.words.items(), tags, strict=True):
            cells = list(row)
            if added:
                cells.append(tag)
            elif own:
                cells[shape.fields.index(own)] = tag
            else:
                misc = shape.fields.index("MISC")
                pairs = [p for p in row[misc].split("|") if p.split("=")[0] not in ("_", *replaced)]
                pairs = [f"Original{pair}" if pair.startswith("NER=") else pair for pair in pairs]
                cells[misc] = "|".join([*pairs, f"NER={tag}"])
            lines[index] = "\t".join(cells)
        return "\n".join(lines) + "\n\n"


def fits(sample: str) -> bool:
    return bool(_FIRST_WORD.match(sample) or _PLUS_HEADING.search(sample))


def inspect(source: Source) -> ConlluShape:
    heading, options = _PLUS_HEADING.search(source.sample), source.options
    fields = tuple(heading[1].upper().split()) if heading else _FIELDS
    index = partial(column_index, names=fields, source=source)
    shape = ConlluShape(fields, index(options.token_column or "FORM"))
    lines = (line for line in source.sample.split("\n") if not line.startswith("#"))
    rows = [row for row in map(_cells, lines) if len(row) == len(fields)]
    misc = "|".join(row[fields.index("MISC")] for row in rows) if "MISC" in fields else ""
    keys = list(dict.fromkeys(re.findall(r"(?:^|\|)([^|=]+)=", misc)))
    layers = _authors(shape, keys, rows)
    named = options.tag_column and str(options.tag_column)
    if named and (named not in (*keys, *_KEYS) or "MISC" not in fields):
        named = fields[index(named)]
    if named:
        layers.setdefault(named, Author.UNKNOWN)
    extras = tuple((name, index(name)) for name in options.columns)
    return replace(shape, layers=tuple(layers.items()), named=named or None, extras=extras)


def _authors(shape: ConlluShape, keys: list[str], rows: list[list[str]]) -> dict[str, Author]:
    """Of the fields and keys that are named for entities, or else hold tags."""
    known = [name for name in shape.fields if re.search(r"(?<![A-Z])NE$|NER$", name)]
    known += [key for key in _KEYS if key in keys]
    others = [n for n in (*shape.fields, *keys) if n not in (*known, shape.fields[shape.token])]
    columns = {name: [v for v in shape.values(name, rows) if v != "O"] for name in others}
    found = {name: values for name, values in columns.items() if holds_tags(values)}
    if known == ["NER"]:  # It may be the gold, or what `predict` put beside the gold.
        rivals = [name for name, values in found.items() if not types_in(values) <= CHUNKS]
        return dict.fromkeys(rivals, Author.DOUBTFUL) | {"NER": Author.UNKNOWN}
    if known not in ([], ["PREDICTED:NER"]):
        found = {}
    layers = dict(zip(found, tag_authors(list(found.values()), after_pos=True), strict=True))
    added = [name for name in known[-1:] if name in ("NER", "PREDICTED:NER")]
    return layers | dict.fromkeys(known, Author.UNKNOWN) | dict.fromkeys(added, Author.MODEL)


def read(source: Source, shape: ConlluShape) -> Iterator[Entry]:
    for first, block, _ in source.paragraphs():
        if not block:
            continue
        lines = block.split("\n")
        words = dict(_words(lines, first, source, shape))
        rows, numbers = list(words.values()), [first + index for index in words]
        tokens = [row[shape.token] for row in rows]
        stated = _TEXT.search(block)
        text = stated[1].strip() if stated else ""
        if text != " ".join(tokens) and find_tokens(text, tokens) is None:
            gaps = ["" if "SpaceAfter=No" in "\t".join(row) else " " for row in rows]
            text = "".join(map(str.__add__, tokens, [*gaps[:-1], ""]))
        columns = {name: [row[index] for row in rows] for name, index in shape.extras} or None
        place, sentence = Place(source.name, [*numbers, first][0]), Sentence(lines, words, shape)
        document = Document(text, (), tokens, columns, False, place, numbers, None, sentence)
        yield document, partial(_layers, rows, shape, source)


def _layers(rows: list[list[str]], shape: ConlluShape, source: Source) -> list[Layer]:
    if not shape.layers and source.options.unlabelled is None:
        remedy = "Put them in MISC, as in NER=B-LOC, or name their key with --tag-column"
        raise source.error(f"the start of this has no entity tags. {remedy}.")
    if shape.extras and shape.layers:
        gold = shape.named or shape.layers[0][0]
        field = gold if gold in shape.fields else "MISC"
        meaning.refuse_tags_as_input(shape.extras, shape.fields.index(field), source)
    return [Layer(n, shape.values(n, rows), by, n == shape.named) for n, by in shape.layers]


def _cells(line: str) -> list[str]:
    line = line.strip(" \t")
    if "\t" not in line:
        return re.split(" {2,}" if "  " in line else " ", line)
    if " \t" in line or "\t " in line or "\t\t" in line:
        return [cell.strip(" ") or "_" for cell in line.split("\t")]
    return line.split("\t")


def _words(
    lines: Sequence[str], first: int, source: Source, shape: ConlluShape
) -> Iterator[tuple[int, list[str]]]:
    """The lines of words, and not those of multiword tokens or empty nodes."""
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value

    width = len(shape.fields)
    position = shape.fields.index("ID") if "ID" in shape.fields else None
    for index, line in enumerate(lines):
        if line.startswith("#") and (position == 0 or "\t" not in line):
            continue
        cells = _cells(line)
        try:
            if len(cells) != width:
                raise ParseException(f"this line has {len(cells)} fields, and not {width}.")
            number = "1" if position is None else cells[position][:20]
            if number.isdecimal() or not isinstance(parse_id_value(number), tuple):
                yield index, cells
        except ParseException as error:
            remedy = "Give a number and then every field, with tabs between and _ for none."
            source.fault(f"{error} {remedy}", first + index)


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    earlier = options.after and options.after.block
    fields = earlier.shape.fields if isinstance(earlier, Sentence) else None
    for number, (document, tokens, tags) in enumerate(tagged(documents, options.scheme), 1):
        sentence = document.block
        if not isinstance(sentence, Sentence):
            if not tokens:
                continue
            sentence = _new_sentence(document, tokens, number)
        if any("|" in entity.label for entity in document.entities):
            raise DataError("CoNLL-U cannot hold a type with a |. Rename it.", document.place)
        if fields not in (None, sentence.shape.fields):
            message = "this has other fields than the file before it. Give it a run of its own."
            raise DataError(message, document.place)
        text = sentence.with_tags(tags, options.keep_labels)
        out.write(re.sub(r"(?m)^# *global\.columns *=.*\n", "", text) if fields else text)
        fields = sentence.shape.fields


def _new_sentence(document: Document, tokens: Sequence[str], number: int) -> Sentence:
    starts, ends = piece_offsets(document)
    glued = [end == start for end, start in zip(ends, [*starts[1:], -1], strict=True)]
    forms = [unicodedata.normalize("NFC", form) for form in as_cells(tokens)]  # as UD demands
    text = "".join(form + " " * (not glue) for form, glue in zip(forms, glued, strict=True))
    words = {
        index + 1: [str(index), form, *"_______", "SpaceAfter=No" if glue else "_"]
        for index, (form, glue) in enumerate(zip(forms, glued, strict=True), 1)
    }
    lines = [f"# sent_id = {number}", f"# text = {text.rstrip()}", *forms]
    return Sentence(lines, words, ConlluShape())
