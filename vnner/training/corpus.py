"""Training documents as arrays: word types, sentences and entities."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vnner.document import Document, Entity
from vnner.model.config import Architecture
from vnner.model.vocabulary import Words
from vnner.text.layout import Layout, batches
from vnner.text.spans import Adjustments, covering_spans
from vnner.text.units import Offsets
from vnner.training.nesting import sort_into_levels

logger = logging.getLogger(__name__)

WordType = tuple[str, ...]  # a form, then its values in the extra columns


class WordTypes(dict[WordType, int]):
    """Numbers each word type when it is first looked up."""

    def __missing__(self, word: WordType) -> int:
        self[word] = number = len(self)
        return number

    def words(self) -> Words:
        forms, *columns = zip(*self, strict=True)
        return Words(forms, columns)


@dataclass(frozen=True)
class Corpus:
    """Sentences laid end to end."""

    units: NDArray[np.int32]  # word types
    bounds: Offsets  # [sentences + 1]
    spans: Offsets  # [entities, (first unit, stop unit, type)]: the outermost, in order
    records: Offsets  # [sentences]: the first sentence of the same record
    inner: tuple[Offsets, ...] = ()  # likewise the spans of each further level

    @property
    def levels(self) -> tuple[Offsets, ...]:
        return self.spans, *self.inner


def encode(
    documents: Iterable[Document],
    architecture: Architecture,
    labels: Sequence[str],
    word_types: WordTypes,
    *,
    drop_sparse_levels: bool = False,
) -> Corpus:
    """With the architecture's levels, or those that have enough entities to learn from.

    New word types are added to `word_types`.
    """
    adjustments = Adjustments()
    numbers = {label: number for number, label in enumerate(labels)}
    units, bounds, spans, length = [], [], [], 0
    record_starts = []
    for batch in batches(documents):
        layout = Layout(batch, architecture.unit)
        words = zip(
            layout.forms(slice(None)), *map(layout.column, architecture.columns), strict=True
        )
        units.append(np.fromiter(map(word_types.__getitem__, words), np.int32))
        entities = [
            Entity(start + offset, end + offset, label, text)
            for document, offset in zip(batch, layout.document_starts.tolist(), strict=False)
            for start, end, label, text, _ in document.entities
        ]
        found = covering_spans(entities, layout.starts.tolist(), layout.ends.tolist(), adjustments)
        rows = [(length + first, length + stop, numbers[label]) for first, stop, label in found]
        spans.append(np.array(rows, np.int64).reshape(-1, 3))
        bounds.append(layout.bounds[:-1] + length)
        owners = layout.document_starts.searchsorted(layout.starts[layout.bounds[:-1]], "right")
        record_starts.append(
            layout.starts.searchsorted(layout.document_starts[owners - 1]) + length
        )
        length += len(units[-1])
    outermost, *inner = sort_into_levels(
        np.concatenate(spans), architecture.levels, drop_sparse_levels, adjustments
    )
    if adjustments:
        logger.info("%s", adjustments)
    all_bounds = np.concatenate([*bounds, [length]])
    # A sentence does not end inside an entity, whatever its punctuation suggests.
    started, ended = (
        outermost[:, 0].searchsorted(all_bounds),
        outermost[:, 1].searchsorted(all_bounds, "right"),
    )
    kept = started == ended
    records = all_bounds[kept].searchsorted(np.concatenate(record_starts)[kept[:-1]])
    return Corpus(np.concatenate(units), all_bounds[kept], outermost, records, tuple(inner))


def joined(*corpora: Corpus) -> Corpus:
    units = np.cumsum([0, *(len(corpus.units) for corpus in corpora)])
    sentences = np.cumsum([0, *(len(corpus.records) for corpus in corpora)])
    parts = list(zip(corpora, units, sentences, strict=False))
    shifted = ([spans + np.array([unit, unit, 0]) for spans in c.levels] for c, unit, _ in parts)
    outermost, *inner = map(np.concatenate, zip(*shifted, strict=True))
    return Corpus(
        np.concatenate([corpus.units for corpus in corpora]),
        np.concatenate([[0], *(corpus.bounds[1:] + unit for corpus, unit, _ in parts)]),
        outermost,
        np.concatenate([corpus.records + sentence for corpus, _, sentence in parts]),
        tuple(inner),
    )


def ranges(starts: Offsets, lengths: Offsets) -> Offsets:
    """range(start, start + length) for each pair, joined."""
    positions: Offsets = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    return positions + np.arange(len(positions))
