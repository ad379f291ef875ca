"""Defines the options for reading and writing files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from vnner.document import Document
from vnner.errors import UsageError

# A record's text is under one of these keys or headings, unless --text-field names another.
TEXT_KEYS = ("text", "content", "sentence", "data", "nội dung", "văn bản")
# These options say what a file's columns or fields hold.
FIELD_OPTIONS = ("text_field", "token_column", "tag_column", "labels")


class Role(Enum):
    """Says which of a file's labels the caller wants."""

    GOLD = "gold"  # The labels that people gave, which must be there.
    PREDICTED = "predicted"  # What `predict` added, and never the gold beside it.
    AVAILABLE = "available"  # The gold, but a file of no declared format is plain text.
    INPUT = "input"  # Only the text. Labels are neither needed nor checked.

    @classmethod
    def _missing_(cls, value: object) -> None:
        raise UsageError(f"role is {value!r}. Use one of: {', '.join(each.value for each in cls)}.")


@dataclass(frozen=True)
class ReadOptions:
    """Says how to read files. An option that is left as None takes its documented default.

    Attributes:
        format: A name that `--from` takes, such as `conll`.
        encoding: The encoding of a file without a byte order mark.
        text_field: The JSON key of the text, or its column's heading or number (from 1).
        token_column: The tokens' column by its heading or number, a CoNLL-U field or a JSON key.
        tag_column: The same for the gold. Several, with commas between, hold nested entities.
        labels: The tags that the integers 0, 1, 2... stand for.
        paragraphs: Whether a blank line, and not a line end, ends a record of plain text.
        columns: Further values for each token, such as POS, to put in `Document.columns`.
        unlabelled: What to do with records that nobody seems to have labelled. None refuses them.
        strict: Whether a span that is ill-formed in its tag scheme is dropped, and not repaired.
        whole: Whether each file of text is one record.
    """

    format: str | None = None
    encoding: str = "utf-8"
    text_field: str | None = None
    token_column: str | int | None = None
    tag_column: str | int | None = None
    labels: tuple[str, ...] = ()
    paragraphs: bool = False
    columns: tuple[str, ...] = ()
    unlabelled: Literal["keep", "drop"] | None = None
    strict: bool = False
    whole: bool = False

    def __post_init__(self) -> None:
        if self.unlabelled not in (None, "keep", "drop"):
            raise UsageError(f"--unlabelled is keep or drop, not {self.unlabelled!r}.")

    @property
    def tag_columns(self) -> tuple[str, ...]:
        """Returns each of the names in a `tag_column` such as `4,5`."""
        names = () if self.tag_column is None else map(str.strip, str(self.tag_column).split(","))
        return tuple(dict.fromkeys(filter(None, names)))

    @property
    def text_fields(self) -> tuple[str, ...]:
        """Returns the keys or headings under which to look for a record's text."""
        return (self.text_field,) if self.text_field else TEXT_KEYS

    def given(self, *names: str) -> list[str]:
        """Returns those of the named options that differ from their defaults."""
        return [
            name for name in names if getattr(self, name) not in (getattr(ReadOptions, name), [])
        ]


@dataclass(frozen=True)
class WriteOptions:
    """Says how to write documents. A writer ignores the options that its format does not use."""

    # Whether the entities are a model's.
    predicted: bool = False
    # Whether the labels that a record came with stay beside them.
    keep_labels: bool = False
    # The tag scheme, in formats that have tags.
    scheme: str = "BIO"
    # Whether each JSON record says which file and line it came from.
    name_places: bool = False
    # The name and type of each field in `Document.values`, for formats with fixed columns.
    value_fields: Mapping[str, type] = field(default_factory=dict)
    # For a later part of a larger output, this is the first record of the whole.
    after: Document | None = None

    @classmethod
    def for_predictions(cls, name_places: bool, value_fields: Mapping[str, type]) -> "WriteOptions":
        return cls(True, True, name_places=name_places, value_fields=value_fields)
