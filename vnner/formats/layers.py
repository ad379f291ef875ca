"""What a reader reports of a record's labels, and the one choice between gold and predictions."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from vnner.document import Document
from vnner.errors import DataError
from vnner.formats.offsets import Claim


class Author(Enum):
    """Who made a layer, as far as the file shows."""

    UNKNOWN = auto()
    PEOPLE = auto()
    MODEL = auto()
    NOBODY = auto()  # it holds syntactic chunks, or nothing
    DOUBTFUL = auto()  # it may well be the gold, and so may another


class Layer(NamedTuple):
    """One set of labels for a record: a column of tags, or a list of spans."""

    name: str
    # As the file has them. None if the tool says that nobody finished the record.
    values: Sequence[Any] | None
    author: Author = Author.UNKNOWN
    # Whether this is one that --tag-column names.
    named: bool = False
    # Reads `values` as spans in the record's text. Without it, they are a tag for each token.
    claims: Callable[[Any, Document], Sequence[Claim]] | None = None
    # What the tool's offsets usually count. Empty if they are known to be code points.
    unit: str = ""

    @property
    def holds_labels(self) -> bool:
        values = self.values or ()
        return bool(values) if self.claims else values.count("O") < len(values)


# A record's text, and its layers, which are worked out only for a caller that wants labels.
Entry = tuple[Document, Callable[[], Sequence[Layer]]]

_MAY_BE_GOLD = (Author.UNKNOWN, Author.PEOPLE, Author.DOUBTFUL)


def as_given(claims: Sequence[Claim], _: Document) -> Sequence[Claim]:
    return claims


def choose_layers(layers: Sequence[Layer], predicted: bool, named: int) -> list[Layer]:
    """The layers to read: all that are named, of which there must be `named`, or else one."""
    if named:
        chosen = [layer for layer in layers if layer.named]
        return chosen[:named] if len(chosen) >= named else []
    return [layer] if (layer := _unnamed(layers, predicted)) else []


def _unnamed(layers: Sequence[Layer], predicted: bool) -> Layer | None:
    """Gold is the first layer that no model made. Predictions are a model's, or else the last."""
    if predicted:
        models = [layer for layer in layers if layer.author is Author.MODEL]
        others = [layer for layer in layers if layer.author in (Author.UNKNOWN, Author.DOUBTFUL)]
        return next(reversed(models or others), None)
    if len(layers) == 1:
        return layers[0] if layers[0].author in _MAY_BE_GOLD else None
    candidates = [layer for layer in layers if layer.author in _MAY_BE_GOLD]
    if len(candidates) > 1 and any(layer.author is Author.DOUBTFUL for layer in candidates):
        names = " or ".join(layer.name for layer in candidates)
        raise DataError(f"the gold labels may be in {names}. Say which with --tag-column.")
    return candidates[0] if candidates else None
