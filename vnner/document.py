"""The one type that every format reads into and writes from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from vnner.errors import Place


class Entity(NamedTuple):
    """A labelled span. Offsets count code points, and `text` is `document.text[start:end]`."""

    start: int
    end: int
    label: str
    text: str
    score: float | None = None


@dataclass(slots=True)
class Document:
    """A record of a file: a line of text, a sentence of tokens, a JSON object, a brat text."""

    text: str
    # In order of position. Gold entities may nest or overlap; predicted ones never do.
    entities: Sequence[Entity] = ()
    # The user's own tokens, where the format has them. `text` is then these joined by spaces.
    tokens: Sequence[str] | None = None
    # Further values for each token, such as POS, by the name that the user gave the column.
    columns: Mapping[str, Sequence[str]] | None = None
    # Whether line breaks in `text` are mere wrapping, as in a PDF, and so end no sentence.
    wrapped: bool = False
    place: Place | None = None
    # What the reader keeps so that its writer can give the record back as it came.
    origin: Any = None

    def with_entities(self, entities: Sequence[Entity]) -> "Document":
        # Spelled out because dataclasses.replace takes five times as long, once for each record.
        return Document(
            self.text, entities, self.tokens, self.columns, self.wrapped, self.place, self.origin
        )

    def _repr_html_(self) -> str:
        """The text with its entities highlighted, which is how Jupyter shows a document."""
        from vnner.highlight import STYLE, highlight_entities

        return f"<style>{STYLE}</style>{highlight_entities(self.text, self.entities)}"
