"""Reads and writes CoNLL-U, with the tag in MISC, and CoNLL-U Plus, with a field for the tag.

Cells are carried as the strings that they are. The library conllu parses the few that vnner needs
to understand: ids, MISC and comments. It is imported at first use, to keep the start fast.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TextIO

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.conll import input_columns
from vnner.formats.headings import column_index
from vnner.formats.labels import RawRecord, has_entities
from vnner.formats.options import Role, WriteOptions
from vnner.formats.rendering import as_cells, tagged
from vnner.formats.source import Source
from vnner.formats.tags import is_tag
from vnner.text.normal import normalised

_FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_PLUS_HEADING = re.compile(r"^# *global\.columns *=(.*)\n?", re.MULTILINE)
# After any comments come the names of the fields, or a row of ten fields of which one is empty.
_ROW = r"(?=.*\t_)\d[\d.-]*(\t[^\t\n]*){9}[ \t]*$"
_START = re.compile(rf"\s*+(#.*+\s++)*?(# *global\.columns *=|{_ROW})", re.MULTILINE)
_TAG_FIELD = re.compile(r"(?<![A-Z])NE$|NER$")
_COMMENTS = re.compile(r"(#.*\n)*+")
# The gold is under the first of these keys that a file has. `predict` writes the last.
_KEYS = ("OriginalNER", "NE", "name", "ne", "ner", "NER")
_PREDICTED_FIELD = "PREDICTED:NER"
_IDS = [str(number) for number in range(1, 1000)]


class Sentence(NamedTuple):
    """Holds a sentence's original comments and cells."""

    comments: str
    # The cells of all rows, one row after another.
    cells: list[str]
    # The rows that are words, and not multiword tokens or empty nodes.
    words: Sequence[int]
    fields: tuple[str, ...]
    # The fields and MISC keys that hold entity tags. The first is the gold.
    layers: tuple[str, ...]
    format: str = "conllu"

    def column(self, field: str) -> list[str]:
        values = self.cells[self.fields.index(field) :: len(self.fields)]
        return values if len(values) == len(self.words) else [values[row] for row in self.words]

    def tags(self, name: str) -> list[str]:
        """Returns the values of a field or of a key in MISC. A word without one gets O."""
        if name in self.fields:
            return ["O" if value in ("_", "*") else value for value in self.column(name)]
        return [_parse_misc(cell).get(name) or "O" for cell in self.column("MISC")]

    def with_tags(self, tags: Sequence[str], keep_labels: bool = True) -> str:
        comments, fields, gold = self.comments, self.fields, next(iter(self.layers), None)
        columns = [self.cells[index :: len(fields)] for index in range(len(fields))]
        if "MISC" in fields and gold not in fields:
            # A file with NER= alone has its gold there. Beside another key, NER= is predicted.
            replaced = self.layers if not keep_labels else () if gold == "NER" else ("NER",)
            field = "MISC"
            tags = list(map(_with_tag, self.column(field), tags, [replaced] * len(tags)))
        else:
            field = _PREDICTED_FIELD if gold and keep_labels else gold or "NER"
        if field not in fields:
            comments = _PLUS_HEADING.sub(lambda line: f"{line[0].rstrip()} {field}\n", comments)
            columns, fields = [*columns, ["_"] * len(columns[0])], (*fields, field)
        column = columns[fields.index(field)]
        for row, tag in zip(self.words, tags, strict=True):
            column[row] = tag
        rows = "\n".join(map("\t".join, zip(*columns, strict=True)))
        return f"{comments}{rows}\n\n" if rows else f"{comments}\n"


@lru_cache(1024)
def _parse_misc(cell: str) -> dict[str, str | None]:
    from conllu.parser import parse_dict_value

    return parse_dict_value(cell) or {}


@lru_cache(1024)
def _with_tag(misc: str, tag: str, replaced: tuple[str, ...]) -> str:
    """Edits MISC as text, since parsing it would keep only one pair for each key."""
    pairs = [pair for pair in misc.split("|") if pair.split("=")[0] not in ("_", *replaced)]
    pairs = [f"Original{pair}" if pair.startswith("NER=") else pair for pair in pairs]
    return "|".join([*pairs, f"NER={tag}"])


def matches(source: Source) -> bool:
    return bool(_START.match(source.sample))


def read(source: Source) -> Iterator[RawRecord]:
    heading = _PLUS_HEADING.search(source.sample)
    fields = tuple(heading[1].upper().split()) if heading else _FIELDS
    if len(set(fields)) < len(fields):
        raise source.error("global.columns names a field twice. Give each a name of its own.")
    form = fields[column_index(source.options.token_column or "FORM", fields, source)]
    sample, _ = _parse(source.sample.strip(), 1, fields, (), None)
    miscs = list(map(_parse_misc, sample.column("MISC"))) if "MISC" in fields else []
    values = ((key, value or "") for misc in miscs for key, value in misc.items())
    # B-W and I-W mark the boundaries of words.
    keys = {key: None for key, value in values if is_tag(value) and not value.endswith("-W")}
    keys |= {key: None for key in _KEYS if any(key in misc for misc in miscs)}
    layers = (*filter(_TAG_FIELD.search, fields), *(key for key in _KEYS if key in keys))
    # Tags under any other key are read only if --tag-column names it.
    other_keys = [key for key in keys if key not in layers]
    chosen = [] if source.role is Role.INPUT else _chosen(source, fields, layers, other_keys)
    others = [name for name in (*layers, *other_keys) if name not in chosen]
    tag_fields = [fields.index(name if name in fields else "MISC") for name in chosen]
    inputs = input_columns(source, fields, tag_fields)
    source.layout = f"tokens in {form}"
    for first, block, _ in source.paragraphs():
        sentence, lines = _parse(block, first, fields, layers, source)
        if lines or (block and source.role is Role.INPUT):
            columns = {name: sentence.column(fields[index]) for name, index in inputs.items()}
            place = Place(source.name, lines[0] if lines else first)
            yield RawRecord(
                _document(sentence, form, columns, place, lines),
                {name: sentence.tags(name) for name in chosen},
                [name for name in others if has_entities(sentence.tags(name))],
            )


def _chosen(
    source: Source, fields: Sequence[str], layers: Sequence[str], other_keys: Sequence[str]
) -> Sequence[str]:
    """Returns the fields or MISC keys that the caller wants: the named, gold or predicted ones."""
    if named := source.options.tag_columns:
        keys = [n for n in named if "MISC" in fields and (n in _KEYS or f"{n}=" in source.sample)]
        return [n if n in keys else fields[column_index(n, fields, source)] for n in named]
    gold = [name for name in layers if name != _PREDICTED_FIELD]
    chosen = layers[-1:] if source.role is Role.PREDICTED else gold[:1]
    if chosen == ["NER"] and other_keys and source.role is not Role.PREDICTED:
        # `predict` writes NER= beside such a key, and a model must not be scored against itself.
        raise source.error(f"the gold may be {other_keys[0]} or NER. Name it with --tag-column.")
    if not chosen and (layers or other_keys or not source.options.unlabelled):
        remedy = f"Write NER=B-LOC in MISC, or give --tag-column {next(iter(other_keys), 'KEY')}"
        raise source.error(f"this has no entity tags. {remedy}.")
    return chosen


def _parse(
    block: str, first: int, fields: tuple[str, ...], layers: tuple[str, ...], source: Source | None
) -> tuple[Sentence, Sequence[int]]:
    """Returns a sentence and the line of each word. Broken lines are reported to `source`."""
    comments = next(_COMMENTS.finditer(block))[0]
    rows, start, width = block[len(comments) :], first + comments.count("\n"), len(fields)
    cells, count = rows.replace("\n", "\t").split("\t"), rows.count("\n") + 1
    # Most sentences have only well-formed words, numbered from 1, and are cut all at once.
    is_regular = len(cells) == count * width and cells[::width] == _IDS[:count]
    if is_regular and all(cells) and " \t" not in rows and "\t " not in rows and " \n" not in rows:
        return Sentence(comments, cells, range(count), fields, layers), range(start, start + count)
    comments, cells, words = "", [], dict[int, int]()
    for number, line in enumerate(block.split("\n"), first):
        if line.startswith("#") and (fields[0] == "ID" or "\t" not in line):
            comments += line + "\n"
        elif line.strip():
            row = _split(line)
            try:
                if len(row) != width:
                    raise DataError(f"this line has {len(row)} fields, and not {width}.")
                if "ID" not in fields or _is_word(row[fields.index("ID")]):
                    words[len(cells) // width] = number
                cells += row
            except DataError as error:
                remedy = "Give a number and then every field, with tabs between and _ for none."
                if source:
                    source.fault(f"{error} {remedy}", number)
    return Sentence(comments, cells, list(words), fields, layers), list(words.values())


def _split(line: str) -> list[str]:
    """Splits a row. Files edited by hand may have spaces for tabs, padding and empty fields."""
    line = line.strip(" \t")
    if "\t" not in line:
        return re.split(" {2,}" if "  " in line else " ", line)
    return [cell.strip(" ") or "_" for cell in line.split("\t")]


def _is_word(id_: str) -> bool:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value

    try:
        return id_.isdecimal() or not isinstance(parse_id_value(id_[:20]), tuple)
    except ParseException as error:
        raise DataError(str(error)) from None


def _document(
    sentence: Sentence, form: str, columns: dict[str, list[str]], place: Place, lines: Sequence[int]
) -> Document:
    """Makes a document. Its text is `# text` if the words fit that, or else is built from them."""
    from conllu.parser import parse_comment_line

    forms, comments = sentence.column(form), sentence.comments.split("\n")[:-1]
    text = dict(pair for line in comments for pair in parse_comment_line(line)).get("text")
    try:
        return Document(text or "", (), forms, columns, False, place, lines, None, sentence)
    except DataError:
        spaces = sentence.tags("SpaceAfter") if "MISC" in sentence.fields else forms
        gaps = ["" if space == "No" else " " for space in spaces[:-1]]
        text = "".join(map(str.__add__, forms, [*gaps, ""]))
        return Document(text, (), forms, columns, False, place, lines, None, sentence)


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    earlier = options.after and options.after.block
    fields = earlier.fields if isinstance(earlier, Sentence) else None
    for number, (document, tokens, tags) in enumerate(tagged(documents, options.scheme), 1):
        if any("|" in entity.label for entity in document.entities):
            raise DataError("CoNLL-U cannot hold a type with a |. Rename it.", document.place)
        if isinstance(sentence := document.block, Sentence):
            text, own_fields = sentence.with_tags(tags, options.keep_labels), sentence.fields
        elif tokens:
            text, own_fields = _new_sentence(document.text, tokens, tags, number), _FIELDS
        else:
            continue
        if fields not in (None, own_fields):
            message = "this has other fields than the file before it. Give it a run of its own."
            raise DataError(message, document.place)
        out.write(_PLUS_HEADING.sub("", text) if fields and "global.columns" in text else text)
        fields = own_fields


def _new_sentence(text: str, tokens: Sequence[str], tags: Sequence[str], number: int) -> str:
    """Returns a sentence for a record that was not CoNLL-U. UD demands that it be in NFC."""
    rows, words, end = [], [], 0
    for index, (token, form, tag) in enumerate(zip(tokens, as_cells(tokens), tags, strict=True), 1):
        end = text.index(token, end) + len(token)
        is_glued = index < len(tokens) and text.startswith(tokens[index], end)
        misc = "SpaceAfter=No|NER=" if is_glued else "NER="
        rows.append(f"{index}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}{tag}\n")
        words.append(form if is_glued else form + " ")
    sentence = f"# sent_id = {number}\n# text = {''.join(words).rstrip()}\n{''.join(rows)}\n"
    # Checking the short text is faster than normalising all the rows.
    content = " ".join([text, *set(tags)])
    return sentence if normalised("NFC", content) == content else normalised("NFC", sentence)
