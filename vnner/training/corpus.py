"""Encodes documents as arrays of units, sentences and entities."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vnner.document import Document
from vnner.model.config import Architecture
from vnner.model.vocabulary import Words
from vnner.text.layout import Layout, batches
from vnner.text.spans import Adjustments, covering_spans
from vnner.text.units import Offsets
from vnner.training.levels import sort_into_levels

logger = logging.getLogger(__name__)


class WordIndex(dict[tuple[str, ...], int]):
    """Numbers each distinct word, which is a form followed by its values in the extra columns."""

    def __missing__(self, word: tuple[str, ...]) -> int:
        self[word] = number = len(self)
        return number

    def words(self) -> Words:
        forms, *columns = zip(*self, strict=True)
        return Words(forms, columns)


@dataclass(frozen=True)
class Corpus:
    """A corpus holds concatenated sentences. Its length is their number."""

    units: NDArray[np.int32]  # [units]: numbers from a `WordIndex`
    bounds: Offsets  # [sentences + 1]
    records: Offsets  # [sentences]: the first sentence of the same record
    # For each level, from the outermost inwards: [entities, (first unit, stop unit, type)].
    levels: tuple[Offsets, ...]

    def __len__(self) -> int:
        return len(self.records)


def encode(
    documents: Iterable[Document],
    architecture: Architecture,
    labels: Sequence[str],
    index: WordIndex,
    *,
    drop_sparse_levels: bool = False,
) -> Corpus:
    """Cuts the documents into units and sentences, and adds their words to `index`."""
    adjustments = Adjustments()
    numbers = {label: number for number, label in enumerate(labels)}
    units: list[NDArray[np.int32]] = [np.empty(0, np.int32)]
    bounds, record_starts = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    spans, length = [np.empty((0, 3), np.int64)], 0
    for batch in batches(documents):
        layout = Layout(batch, architecture.unit)
        columns = map(layout.column, architecture.columns)
        words = zip(layout.forms(slice(None)), *columns, strict=True)
        units.append(np.fromiter(map(index.__getitem__, words), np.int32))
        starts, ends = layout.starts.tolist(), layout.ends.tolist()
        found = covering_spans(layout.entities(), starts, ends, adjustments)
        rows = [(length + first, length + stop, numbers[label]) for first, stop, label in found]
        spans.append(np.array(rows, np.int64).reshape(-1, 3))
        bounds.append(layout.bounds[:-1] + length)
        record_starts.append(layout.record_bounds[:-1] + length)
        length += len(units[-1])
    levels = sort_into_levels(
        np.concatenate(spans), architecture.levels, drop_sparse_levels, adjustments
    )
    if adjustments:
        logger.info("%s", adjustments)

    # A sentence does not end inside an entity, whatever its punctuation suggests.
    edges, (firsts, stops, _) = np.concatenate([*bounds, [length]]), levels[0].T
    edges = edges[firsts.searchsorted(edges) == stops.searchsorted(edges, "right")]
    record_of_sentence = np.concatenate(record_starts).searchsorted(edges[:-1], "right")
    records = record_of_sentence.searchsorted(record_of_sentence)
    return Corpus(np.concatenate(units), edges, records, levels)


def concatenate(*corpora: Corpus) -> Corpus:
    bounds, records, levels, units, sentences = [np.zeros(1, np.int64)], [], [], 0, 0
    for corpus in corpora:
        bounds.append(corpus.bounds[1:] + units)
        records.append(corpus.records + sentences)
        levels.append([spans + np.array([units, units, 0]) for spans in corpus.levels])
        units, sentences = units + len(corpus.units), sentences + len(corpus)
    return Corpus(
        np.concatenate([corpus.units for corpus in corpora]),
        np.concatenate(bounds),
        np.concatenate(records),
        tuple(map(np.concatenate, zip(*levels, strict=True))),
    )


def ranges(starts: Offsets, lengths: Offsets) -> Offsets:
    """Concatenates range(start, start + length) for each pair."""
    positions: Offsets = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    return positions + np.arange(len(positions))
