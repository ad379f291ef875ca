"""The one type that every format reads into and writes from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

from vnner.errors import DataError, Place, quoted

_set = object.__setattr__


# A tuple is quick to make and to unpack. FastAPI and orjson give field names only to a dataclass.
@dataclass(init=False, repr=False, eq=False)
class Entity(NamedTuple):  # type: ignore[misc]
    """A labelled span of a document.

    Attributes:
        start: The offset of its first character, in code points.
        end: One past that of its last.
        label: Its type, such as `LOC`.
        text: `document.text[start:end]`.
        score: The chance that a prediction has just the right span and type. None for gold.
    """

    start: int
    end: int
    label: str
    text: str
    score: float | None = None

    @property
    def identity(self) -> tuple[int, int, str]:
        """What two entities must share to count as the same."""
        return self.start, self.end, self.label

    def to_dict(self) -> dict[str, Any]:
        """Its fields by name, as in a JSON record. A score of None is left out."""
        start, end, label, text, score = self
        if score is None:
            return {"start": start, "end": end, "label": label, "text": text}
        return {"start": start, "end": end, "label": label, "text": text, "score": score}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Any) -> Any:
        """Where a FastAPI route declares this type, pydantic would write it as a bare list."""
        from pydantic_core import core_schema as schema

        fields = {
            name: schema.typed_dict_field(handler.generate_schema(annotation))
            for name, annotation in cls.__annotations__.items()
        }
        as_object = schema.plain_serializer_function_ser_schema(
            cls._asdict, return_schema=schema.typed_dict_schema(fields)
        )
        return schema.chain_schema([handler(source)], serialization=as_object)


# Further fields of some entities, such as the `amount` and `currency` of a sum.
Values = Mapping[Entity, Mapping[str, Any]]


class Record(NamedTuple):
    """A JSON object or a table's row as it came."""

    fields: Mapping[str, Any]
    # The field that the text or the tokens were taken from.
    text_key: str
    # The field that the user named as holding the labels.
    tag_key: str | int | None = None


class Block(Protocol):
    """A sentence of a file with a line for each token, which can be written back as it came."""

    @property
    def format(self) -> str: ...

    def with_tags(self, tags: Sequence[str]) -> str:
        """Its lines, with a predicted tag added for each token."""


@dataclass(frozen=True, init=False)
class Document:
    """A text with its entities: a line, a sentence of tokens, a JSON object, a whole file.

    Making one raises `DataError` if an entity or a token is not where it should be in the text.

    Attributes:
        text: As the user wrote it. It is never normalised.
        entities: In order of position. They may nest, and gold ones may cross.
        tokens: The user's own, where the format has them. With white space, they make up `text`.
        columns: Further values for each token, such as POS, by the column's name.
        paragraphs: Whether single line breaks are mere wrapping, as in a PDF, and end no sentence.
        place: The file and line that it was read from.
        token_lines: The line of each token, in a file with a line for each.
        record: The JSON object or table row that it was read from.
        block: The lines of columns or CoNLL-U that it was read from.
        irregular_starts: Where each token starts. None if one space follows each.
        predicted: Whether a tagger put `entities` in place of the labels that it came with.
    """

    text: str
    entities: Sequence[Entity] = ()
    tokens: Sequence[str] | None = None
    columns: Mapping[str, Sequence[str]] | None = None
    paragraphs: bool = False
    place: Place | None = None
    token_lines: Sequence[int] | None = field(default=None, repr=False)
    record: Record | None = field(default=None, repr=False)
    block: Block | None = field(default=None, repr=False)
    irregular_starts: Sequence[int] | None = field(default=None, init=False, repr=False)
    predicted: bool = field(default=False, init=False, repr=False, compare=False)
    tags: Sequence[str] | None = field(default=None, init=False, repr=False, compare=False)
    values: Values | None = field(default=None, init=False, repr=False)

    # Written out, as that of a frozen dataclass takes three times as long, once for each record.
    def __init__(
        self,
        text: str,
        entities: Sequence[Entity] = (),
        tokens: Sequence[str] | None = None,
        columns: Mapping[str, Sequence[str]] | None = None,
        paragraphs: bool = False,
        place: Place | None = None,
        token_lines: Sequence[int] | None = None,
        record: Record | None = None,
        block: Block | None = None,
    ) -> None:
        own: dict[str, Any] = {"text": text, "entities": entities, "paragraphs": paragraphs}
        own["place"], own["record"] = place, record
        if tokens is not None:
            own.update(tokens=tokens, token_lines=token_lines, block=block)
            if text != " ".join(tokens):
                own["irregular_starts"] = starts = find_tokens(text, tokens)
                if starts is None:
                    message = f"the tokens do not make up {quoted(text)}. Give them all, in order."
                    raise DataError(message, place)
        if columns:
            own["columns"] = columns
            if any(len(values) != len(tokens or ()) for values in columns.values()):
                raise DataError("each further column needs one value for each token.", place)
        _set(self, "__dict__", own)
        if entities:
            self._check_entities()

    def _check_entities(self) -> None:
        text, previous = self.text, 0
        for start, end, label, quote, _ in self.entities:
            if not (label and 0 <= start < end <= len(text) and text[start:end] == quote):
                entity = f"the entity {quoted(quote)} of type {quoted(label)}"
                raise DataError(f"{entity} needs a type, and text[{start}:{end}].", self.place)
            if start < previous:
                _set(self, "entities", sorted(self.entities, key=lambda e: (e.start, -e.end)))
                return self._check_entities()
            previous = start
        return None

    def with_entities(
        self, entities: Sequence[Entity], tags: Sequence[str] | None = None
    ) -> "Document":
        """Returns a copy with other entities. `tags` are the file's tags that they come from."""
        # dataclasses.replace would take five times as long, and find the tokens again.
        document = object.__new__(Document)
        _set(document, "__dict__", {**self.__dict__, "entities": entities, "tags": tags})
        if entities:
            document._check_entities()
        return document

    def with_predictions(self, entities: Sequence[Entity]) -> "Document":
        """The same for a tagger's `entities`, beside which `to_dict` keeps the record's labels."""
        document = self.with_entities(entities)
        document.__dict__["predicted"] = True
        return document

    def with_values(self, values: Values) -> "Document":
        """Returns a copy in which the given entities have further fields."""
        document = object.__new__(Document)
        _set(document, "__dict__", {**self.__dict__, "values": values})
        return document

    def to_dict(self) -> dict[str, Any]:
        """The record that `--to jsonl` writes: `text`, `entities` and the input's other fields."""
        # Only the formats know which fields hold labels, and tagging does not wait for them.
        from vnner.formats.options import WriteOptions
        from vnner.formats.records.write import as_record

        return as_record(self, WriteOptions(self.predicted, keep_labels=self.predicted))

    def token_offsets(self) -> tuple[Sequence[int], Sequence[int]]:
        """The start and the end of each token in `text`."""
        tokens = self.tokens or ()
        if starts := self.irregular_starts:
            return starts, [start + len(token) for start, token in zip(starts, tokens, strict=True)]
        edges = list(accumulate([len(token) + 1 for token in tokens], initial=0))
        return edges[:-1], [edge - 1 for edge in edges[1:]]

    def _repr_html_(self) -> str:
        """The text with its entities highlighted, which is how Jupyter shows a document."""
        from vnner.highlight import STYLE, highlight_entities

        return f"<style>{STYLE}</style>{highlight_entities(self.text, self.entities)}"


def find_tokens(text: str, tokens: Sequence[str]) -> list[int] | None:
    """Where each token starts, if `text` is these tokens and white space alone."""
    starts, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start != position and (start < 0 or not text[position:start].isspace()):
            return None
        starts.append(start)
        position = start + len(token)
    return None if text[position:].strip() else starts
