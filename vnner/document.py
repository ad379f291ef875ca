"""Defines `Document` and `Entity`, which every format is read into and written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

from vnner.errors import DataError, Place, quoted

# A field of the user's gets this prefix when vnner needs its name.
ORIGINAL = "original_"

_set = object.__setattr__


# A tuple is quick to make and to unpack. FastAPI and orjson give field names only to a dataclass.
@dataclass(init=False, repr=False, eq=False)
class Entity(NamedTuple):  # type: ignore[misc]
    """An entity is a labelled span of a document.

    Attributes:
        start: The offset of its first character, in code points.
        end: One past the offset of its last character.
        label: Its type, such as `LOC`.
        text: `document.text[start:end]`.
        score: The confidence that a prediction has the right span and type. None for gold.
    """

    start: int
    end: int
    label: str
    text: str
    score: float | None = None

    @property
    def identity(self) -> tuple[int, int, str]:
        """Returns the span and the type, which two entities must share to count as the same."""
        return self.start, self.end, self.label

    def to_dict(self) -> dict[str, Any]:
        """Returns its fields by name, as in a JSON record. A score of None is left out."""
        start, end, label, text, score = self
        if score is None:
            return {"start": start, "end": end, "label": label, "text": text}
        return {"start": start, "end": end, "label": label, "text": text, "score": score}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Any) -> Any:
        """Makes FastAPI write an entity as a JSON object. By default it would write a list."""
        from pydantic_core import core_schema as schema

        fields = {
            name: schema.typed_dict_field(handler.generate_schema(annotation))
            for name, annotation in cls.__annotations__.items()
        }
        as_object = schema.plain_serializer_function_ser_schema(
            cls._asdict, return_schema=schema.typed_dict_schema(fields)
        )
        return schema.chain_schema([handler(source)], serialization=as_object)


# This holds the extra fields of some entities, such as the `amount` and `currency` of money.
Values = Mapping[Entity, Mapping[str, Any]]


class Record(NamedTuple):
    """A record is the JSON object or table row that a document was read from."""

    fields: Mapping[str, Any]
    # `labels` has the tags or spans of each label field. `predictions` names those a model filled.
    labels: Mapping[str, Sequence[Any] | None] = {}
    predictions: tuple[str, ...] = ()


class Block(Protocol):
    """A block is one sentence of a CoNLL or CoNLL-U file, kept as its original lines."""

    @property
    def format(self) -> str: ...

    def with_tags(self, tags: Sequence[str]) -> str:
        """Returns its lines, with a predicted tag added for each token."""


@dataclass(frozen=True, init=False)
class Document:
    """A document is a text with its entities: a line, a sentence, a JSON object or a file.

    Making one raises `DataError` if an entity or a token is not where it should be in the text.

    Attributes:
        text: The text as the user wrote it. It is never normalised.
        entities: Its entities, in order of position. They may nest, and gold ones may cross.
        tokens: The user's tokens, if the format has any. With white space, they make up `text`.
        columns: Further values for each token, such as POS, by the column's name.
        paragraphs: Whether a sentence may continue after a single line break, as in a PDF.
        place: The file and line that it was read from.
        token_lines: The line of each token, in a file with a line for each.
        record: The JSON object or table row that it was read from.
        block: The lines of columns or CoNLL-U that it was read from.
        irregular_starts: Where each token starts. None if one space follows each.
        predicted: Whether a tagger put `entities` in place of the labels that it came with.
        tags: The file's tag for each token, in standard spelling, if `entities` come from those.
        values: Further fields of its entities, such as the `amount` of money.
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

    # This runs for each record, and the `__init__` of a frozen dataclass takes three times as long.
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
        document = self._copy(entities=entities, tags=tags)
        if entities:
            document._check_entities()
        return document

    def with_predictions(self, entities: Sequence[Entity]) -> "Document":
        """Returns a copy with a tagger's entities, which are not checked. Its labels are kept."""
        return self._copy(entities=entities, tags=None, predicted=True)

    @property
    def prose_file(self) -> str | None:
        """Names the file whose running text this is part of. Rows, objects and tokens have none."""
        has_fields = self.record is not None and self.record.fields.keys() != {"page"}
        return None if has_fields or self.tokens or not self.place else self.place.file

    def with_values(self, values: Values) -> "Document":
        """Returns a copy in which the given entities have further fields."""
        return self._copy(values=values)

    def _copy(self, **changes: Any) -> "Document":
        # dataclasses.replace would take five times as long, and find the tokens again.
        document = object.__new__(Document)
        _set(document, "__dict__", self.__dict__ | changes)
        return document

    def to_dict(self) -> dict[str, Any]:
        """Returns the record that `--to jsonl` writes: `text`, `entities` and any other fields."""
        return self.to_record(keep_labels=self.predicted)

    def to_record(self, keep_labels: bool) -> dict[str, Any]:
        """Works like `to_dict`, but keeps the record's own labels only if `keep_labels`."""
        fields: dict[str, Any] = {"text": self.text}
        if record := self.record:
            fields = dict(record.fields)
            for key in record.labels:
                if not keep_labels or (key == "entities" and key in record.predictions):
                    del fields[key]
            if "entities" in fields:
                set_aside(fields, "entities")
            put(fields, "text", self.text)
        if self.tokens is not None and fields.keys().isdisjoint(("words", "tokenized_text")):
            fields.setdefault("tokens", list(self.tokens))
            fields.update((name, list(values)) for name, values in (self.columns or {}).items())
        fields["entities"] = entities = [entity.to_dict() for entity in self.entities]
        for entity, own in zip(self.entities, entities, strict=True) if self.values else ():
            own.update((self.values or {}).get(entity, ()))
        return fields

    @property
    def line(self) -> int:
        """Returns the line that it was read from, or 0."""
        return self.place.line if self.place else 0

    def token_offsets(self) -> tuple[Sequence[int], Sequence[int]]:
        """Returns the start and the end of each token in `text`."""
        tokens = self.tokens or ()
        if starts := self.irregular_starts:
            return starts, [start + len(token) for start, token in zip(starts, tokens, strict=True)]
        edges = list(accumulate([len(token) + 1 for token in tokens], initial=0))
        return edges[:-1], [edge - 1 for edge in edges[1:]]

    def _repr_html_(self) -> str:
        """Returns the text with its entities highlighted, for Jupyter."""
        from vnner.highlight import STYLE, highlight_entities

        return f"<style>{STYLE}</style>{highlight_entities(self.text, self.entities)}"


def put(fields: dict[str, Any], key: str, value: Any) -> None:
    """Sets a field, and keeps under another name what the user had in it."""
    if fields.get(key) not in (None, value):
        set_aside(fields, key)
    fields[key] = value


def set_aside(fields: dict[str, Any], key: str) -> None:
    """Renames a field to `original_<key>`. The prefix is repeated until the name is free."""
    name = key
    while name in fields:
        name = ORIGINAL + name
    fields[name] = fields.pop(key)


def find_tokens(text: str, tokens: Sequence[str]) -> list[int] | None:
    """Returns where each token starts, if `text` is these tokens and white space alone."""
    starts, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start != position and (start < 0 or not text[position:start].isspace()):
            return None
        starts.append(start)
        position = start + len(token)
    return None if text[position:].strip() else starts
