"""What a caller can say about the files it reads."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

from vnner.errors import UsageError


class Role(Enum):
    """Which of a file's annotations the caller wants."""

    GOLD = "gold"  # the labels people gave, which must be there
    PREDICTED = "predicted"  # what `predict` added, never the gold beside it
    INPUT = "input"  # only the text: tags are neither needed nor checked


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left as None is found from the file's content."""

    format: str | None = None
    # For a file without a byte order mark.
    encoding: str = "utf-8"
    # The JSON key or the CSV heading of the text.
    text_field: str | None = None
    # A column number counted from 1, a CoNLL-U field or a JSON key. So is each of `columns`.
    token_column: str | int | None = None
    tag_column: str | int | None = None
    # The tags that the integers 0, 1, 2... stand for.
    labels: tuple[str, ...] = ()
    # Whether a blank line, and not a line end, ends a record of plain text.
    paragraphs: bool = False
    # Further values for each token, such as POS, to put in `Document.columns` under these names.
    columns: tuple[str, ...] = ()
    # What to do with records that nobody seems to have labelled. None stops with an error.
    unlabelled: Literal["keep", "drop"] | None = None
    # Whether a span that is ill-formed in its tag scheme is no entity. Conlleval repairs it.
    strict: bool = False

    def __post_init__(self) -> None:
        if self.unlabelled not in (None, "keep", "drop"):
            raise UsageError(f"--unlabelled is keep or drop, not {self.unlabelled!r}.")
