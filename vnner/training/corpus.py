"""Encodes documents as arrays of units, sentences, and entities by level of nesting."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vnner.document import Document
from vnner.model.config import Architecture
from vnner.model.vocabulary import Words
from vnner.text.layout import Layout, batches
from vnner.text.spans import CROSSING, Adjustments, covering_spans, depths_of
from vnner.text.units import Offsets

logger = logging.getLogger(__name__)

# A level with fewer entities than this, and less than this share of all, is not learned.
_MIN_ENTITIES, _MIN_SHARE = 50, 0.01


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
    levels = _sort_into_levels(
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


def _sort_into_levels(
    spans: Offsets, levels: int, drop_sparse: bool, adjustments: Adjustments
) -> tuple[Offsets, ...]:
    """Splits rows of (first, stop, type) by depth. They must be in order, the outer first."""
    if (spans[1:, 0] >= spans[:-1, 1]).all():
        depths = np.zeros(len(spans), np.int64)
    else:
        spans = _in_consistent_order(spans)
        depths = np.fromiter(depths_of(spans), np.int64)
    if drop_sparse:
        levels = _levels_to_learn(depths, levels)
    if levels == 1:
        adjustments.nested += int((depths != 0).sum())
    else:
        adjustments.crossing += int((depths == CROSSING).sum())
        adjustments.too_deep += int((depths >= levels).sum())
    return tuple(spans[depths == depth] for depth in range(levels))


def _in_consistent_order(spans: Offsets) -> Offsets:
    """Drops duplicates. Of two types on one span, the one usually listed first is the outer."""
    spans = spans[np.sort(np.unique(spans, axis=0, return_index=True)[1])]
    first, stop, type_ = spans.T
    doubles = ((np.diff(first) == 0) & (np.diff(stop) == 0)).nonzero()[0]
    size = type_.max(initial=0) + 1
    before, after = (np.bincount(type_[doubles + side], minlength=size) for side in (0, 1))
    return spans[np.lexsort((type_, (after / (before + after + 1))[type_], -stop, first))]


def _levels_to_learn(depths: Offsets, max_levels: int) -> int:
    counts = np.bincount(depths[depths != CROSSING], minlength=max_levels).tolist()
    for depth in range(1, max_levels):
        if counts[depth] < min(_MIN_ENTITIES, max(_MIN_SHARE * len(depths), 1)):
            if counts[depth]:
                where = "inside another" if depth == 1 else f"inside {depth} others"
                outcome = "stays flat" if depth == 1 else f"has {depth} levels"
                logger.info(
                    f"Only {counts[depth]} of {len(depths):,} entities lie {where}, which is too "
                    f"few to learn. The model {outcome}."
                )
            return depth
    return max_levels
