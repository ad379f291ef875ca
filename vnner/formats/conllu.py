"""CoNLL-U, with the tag in MISC, and CoNLL-U Plus, with the tag in a column of its own.

The library conllu parses and writes the tokens. It is imported at first use, as this module is
imported at every start. Comments are carried as they stand, since it drops those with no value.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, TextIO

from vnner.document import Document, find_tokens
from vnner.errors import DataError, Place
from vnner.formats.columns import meaning
from vnner.formats.columns.meaning import CHUNKS, holds_tags, tag_authors, types_in
from vnner.formats.headings import column_index
from vnner.formats.layers import Author, Entry, Layer
from vnner.formats.options import WriteOptions
from vnner.formats.source import Source
from vnner.formats.tagged import as_cells, tagged
from vnner.text.normal import normalised
from vnner.text.spans import piece_offsets

_FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_PLUS_HEADING = re.compile(r"^# *global\.columns *=(.*)", re.MULTILINE)
_FIRST_WORD = re.compile(r"\s*(#.*\s+)*+\d[\d.-]*(\t[^\t\n]*){9}[ \t]*$", re.MULTILINE)
# `predict` writes NER, so it comes last. What stood there before is then called OriginalNER.
_KEYS = ("OriginalNER", "NE", "name", "ne", "ner", "NER")

# The value of each field. The ID of a multiword token or an empty node is a tuple.
Token = dict[str, Any]


@dataclass(frozen=True)
class ConlluShape:
    """What a file's start shows of its fields, and of which hold tags."""

    fields: tuple[str, ...] = _FIELDS
    form: str = "FORM"
    # Each layer's field, or its key in MISC.
    layers: tuple[tuple[str, Author], ...] = ()
    named: tuple[str, ...] = ()
    extras: tuple[tuple[str, int], ...] = ()

    def __str__(self) -> str:
        return f"tokens in {self.form}"

    def values(self, name: str, words: Iterable[Token]) -> list[str]:
        """Of a field, or else of a key in MISC. A word without one has O."""
        if name in self.fields:
            return ["O" if word[name] in ("_", "*") else word[name] for word in words]
        return [_misc(word["MISC"]).get(name) or "O" for word in words]


class Sentence(NamedTuple):
    """A sentence as it stood in the file."""

    comments: list[str]
    tokens: list[Token]
    shape: ConlluShape
    format: str = "conllu"

    def with_tags(self, tags: Sequence[str], keep_labels: bool = True) -> str:
        from conllu import Token, TokenList

        shape, comments = self.shape, self.comments
        tokens = list(map(Token, self.tokens))
        tagged_words = zip(filter(_is_word, tokens), tags, strict=True)
        layers = {n: by for n, by in shape.layers if by not in (Author.NOBODY, Author.DOUBTFUL)}
        field = next((name for name in layers if name in shape.fields), None)
        if field or "MISC" not in shape.fields:
            field = "PREDICTED:NER" if field and keep_labels else field or "NER"
            if field not in shape.fields:
                comments = [f"{c} {field}" if _PLUS_HEADING.match(c) else c for c in comments]
                for token in tokens:
                    token[field] = "_"
            for word, tag in tagged_words:
                word[field] = tag
        else:
            replaced = [n for n, by in layers.items() if not keep_labels or by is Author.MODEL]
            for word, tag in tagged_words:
                word["MISC"] = _with_tag(word["MISC"], tag, replaced)
        lines = TokenList(tokens).serialize() if tokens else "\n"
        return "".join(f"{comment}\n" for comment in comments) + lines


def _is_word(token: Token) -> bool:
    return not isinstance(token.get("ID"), tuple)


@lru_cache(maxsize=1024)
def _misc(cell: str) -> dict[str, str | None]:
    from conllu.parser import parse_dict_value

    return parse_dict_value(cell) or {}


def _with_tag(misc: str, tag: str, replaced: Sequence[str]) -> str:
    """MISC is free text, of which a parse would keep only one pair with each key."""
    pairs = [pair for pair in misc.split("|") if pair.split("=")[0] not in ("_", *replaced)]
    pairs = [f"Original{pair}" if pair.startswith("NER=") else pair for pair in pairs]
    return "|".join([*pairs, f"NER={tag}"])


def fits(sample: str) -> bool:
    return bool(_FIRST_WORD.match(sample) or _PLUS_HEADING.search(sample))


def inspect(source: Source) -> ConlluShape:
    heading, options = _PLUS_HEADING.search(source.sample), source.options
    fields = tuple(heading[1].upper().split()) if heading else _FIELDS
    if len(set(fields)) < len(fields):
        raise source.error("global.columns names a field twice. Give each a name of its own.")
    index = partial(column_index, names=fields, source=source)
    shape = ConlluShape(fields, fields[index(options.token_column or "FORM")])
    lines = enumerate(source.sample.split("\n"))
    words = list(filter(_is_word, _parse(lines, shape, lambda *_: None)[1].values()))
    miscs = (_misc(word.get("MISC", "_")) for word in words)
    keys = list(dict.fromkeys(key for misc in miscs for key in misc))
    layers = _authors(shape, keys, words)
    in_misc = (*keys, *_KEYS) if "MISC" in fields else ()
    named = tuple(name if name in in_misc else fields[index(name)] for name in options.tag_columns)
    layers = dict.fromkeys(named, Author.UNKNOWN) | layers
    extras = tuple((name, index(name)) for name in options.columns)
    return replace(shape, layers=tuple(layers.items()), named=named, extras=extras)


def _authors(shape: ConlluShape, keys: list[str], words: list[Token]) -> dict[str, Author]:
    """Of the fields and keys that are named for entities, or else hold tags."""
    known = [name for name in shape.fields if re.search(r"(?<![A-Z])NE$|NER$", name)]
    known += [key for key in _KEYS if key in keys]
    others = [n for n in (*shape.fields, *keys) if n not in (*known, shape.form)]
    columns = {name: [v for v in shape.values(name, words) if v != "O"] for name in others}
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
        comments, tokens = _parse(enumerate(block.split("\n"), first), shape, source.fault)
        numbers = [number for number, token in tokens.items() if _is_word(token)]
        words = [tokens[number] for number in numbers]
        forms = [word[shape.form] for word in words]
        columns = {name: [w[shape.fields[i]] for w in words] for name, i in shape.extras} or None
        text, place = _text(comments, words, forms), Place(source.name, [*numbers, first][0])
        sentence = Sentence(comments, list(tokens.values()), shape)
        document = Document(text, (), forms, columns, False, place, numbers, None, sentence)
        yield document, partial(_layers, words, shape, source)


def _text(comments: list[str], words: list[Token], forms: list[str]) -> str:
    """That of `# text` if the forms make it up, or else the forms spaced as MISC says."""
    from conllu.parser import parse_comment_line

    text = dict(pair for line in comments for pair in parse_comment_line(line)).get("text") or ""
    if text == " ".join(forms) or find_tokens(text, forms) is not None:
        return text
    gaps = ["" if _misc(word.get("MISC", "_")).get("SpaceAfter") == "No" else " " for word in words]
    return "".join(map(str.__add__, forms, [*gaps[:-1], ""]))


def _layers(words: list[Token], shape: ConlluShape, source: Source) -> list[Layer]:
    if not shape.layers and source.options.unlabelled is None:
        remedy = "Put them in MISC, as in NER=B-LOC, or name their key with --tag-column"
        raise source.error(f"the start of this has no entity tags. {remedy}.")
    if shape.extras and shape.layers:
        gold = shape.layers[0][0]
        field = gold if gold in shape.fields else "MISC"
        meaning.refuse_tags_as_input(shape.extras, shape.fields.index(field), source)
    return [Layer(n, shape.values(n, words), by, n in shape.named) for n, by in shape.layers]


def _parse(
    lines: Iterable[tuple[int, str]], shape: ConlluShape, fault: Callable[[str, int], None]
) -> tuple[list[str], dict[int, Token]]:
    """The comments, and the token of each other line by its number."""
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value, parse_line

    def parse_id(cells: list[str], index: int) -> Any:
        return cells[index] if cells[index].isdecimal() else parse_id_value(cells[index][:20])

    fields = shape.fields
    comments: list[str] = []
    tokens: dict[int, Token] = {}
    for number, line in lines:
        if line.startswith("#") and (fields[0] == "ID" or "\t" not in line):
            comments.append(line)
            continue
        line = _with_tabs(line)
        try:
            # The library would pass over a field too many or too few, and refuses a lone one.
            if (width := line.count("\t") + 1) != len(fields):
                raise ParseException(f"this line has {width} fields, and not {len(fields)}.")
            tokens[number] = parse_line(f"{line}\t", fields, {"ID": parse_id})
        except ParseException as error:
            remedy = "Give a number and then every field, with tabs between and _ for none."
            fault(f"{error} {remedy}", number)
    return comments, tokens


def _with_tabs(line: str) -> str:
    """Files that were edited by hand have spaces for tabs, padding and empty fields."""
    line = line.strip(" \t")
    if "\t" not in line:
        return re.sub(" {2,}" if "  " in line else " ", "\t", line)
    if " \t" in line or "\t " in line or "\t\t" in line:
        return "\t".join(cell.strip(" ") or "_" for cell in line.split("\t"))
    return line


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    earlier = options.after and options.after.block
    fields = earlier.shape.fields if isinstance(earlier, Sentence) else None
    for number, (document, tokens, tags) in enumerate(tagged(documents, options.scheme), 1):
        sentence = document.block
        if not isinstance(sentence, Sentence):
            if not tokens:
                continue
            sentence = _new_sentence(document, tokens, number)
            tags = [normalised("NFC", tag) for tag in tags]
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
    forms = [normalised("NFC", form) for form in as_cells(tokens)]  # as UD demands
    text = "".join(form + " " * (not glue) for form, glue in zip(forms, glued, strict=True))
    blank = dict.fromkeys(_FIELDS, "_")
    words: list[Token] = [
        blank | {"ID": str(index), "FORM": form, "MISC": "SpaceAfter=No" if glue else "_"}
        for index, (form, glue) in enumerate(zip(forms, glued, strict=True), 1)
    ]
    return Sentence([f"# sent_id = {number}", f"# text = {text.rstrip()}"], words, ConlluShape())
