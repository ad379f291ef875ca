"""Which entities a model has met in its training data."""

from collections.abc import Iterable
from functools import lru_cache

from vnner.document import Document
from vnner.text.phrases import Phrase, Speller


@lru_cache(1 << 16)
def phrase_of(text: str) -> Phrase:
    """The form in which an entity counts as seen: without regard to case, spacing or spelling."""
    return tuple(map(str.casefold, Speller().phrase(text)))


def phrases_in(documents: Iterable[Document]) -> set[Phrase]:
    return {phrase_of(entity.text) for document in documents for entity in document.entities}
