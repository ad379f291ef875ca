"""Provides rehearsal data, so that fine-tuning does not cause catastrophic forgetting.

The model labels ordinary sentences before it is changed, and a few of them join every batch. They
were written for this project and come without labels, so they bring no further licence.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vnner.document import Document
from vnner.model.trained import Model
from vnner.tagger import Tagger
from vnner.text.spans import depths_of, outer_first

SENTENCES = Path(__file__).with_name("rehearsal.txt")


def rehearsal_documents(model: Model, levels: int) -> Iterator[Document]:
    """Yields the bundled sentences with the model's pseudo-labels, up to this many levels."""
    texts = SENTENCES.read_text("utf-8").splitlines()
    for document in _tag(model, list(map(Document, texts))):
        pairs = zip(document.entities, depths_of(document.entities), strict=True)
        yield document.with_entities([entity for entity, depth in pairs if depth < levels])


def with_missing_types(
    documents: Sequence[Document], model: Model, labelled: Collection[str]
) -> Iterator[Document]:
    """Adds the model's entities of the types that nobody labelled, where they overlap no label.

    Otherwise the documents would teach that those entities are not entities.
    """
    for document, tagged in zip(documents, _tag(model, documents), strict=True):
        taken = {at for entity in document.entities for at in range(entity.start, entity.end)}
        added = [
            entity
            for entity in tagged.entities
            if entity.label not in labelled and taken.isdisjoint(range(entity.start, entity.end))
        ]
        yield document.with_entities(outer_first([*document.entities, *added]))


def _tag(model: Model, documents: Sequence[Document]) -> Iterator[Document]:
    return Tagger(replace(model, rules=None), threads=1).tag_documents(documents, scored=False)
