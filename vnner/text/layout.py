"""Joins a batch of documents into one string, and cuts that into units and sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import Literal, Protocol, TypeVar

import numpy as np

from vnner.document import Document, Entity
from vnner.text.sentences import newline_offsets, safest_cut, sentence_starts
from vnner.text.units import Offsets, code_points, unit_offsets, word_offsets

# With "syllable+newline", the network reads each line break of raw text as one more unit. It can
# then learn which breaks only wrap a line. With the other units, a line break ends a sentence.
Unit = Literal["syllable", "syllable+newline", "token"]

LONGEST_SENTENCE = 1000  # units; this bounds the memory that one sentence takes
_CUT_WINDOW = 200  # units before that limit, among which a longer sentence is cut
BATCH_CHARACTERS = 64_000


class _HasText(Protocol):
    @property
    def text(self) -> str: ...


Item = TypeVar("Item", bound=_HasText)


class Layout:
    """Holds the units, pieces and sentences of a batch, as offsets into the joined `text`.

    A unit is what the network reads, usually a syllable: unit i is `text[starts[i]:ends[i]]`. A
    piece is the smallest part that an entity can hold: one of the user's tokens if there are any,
    or else a unit. Either all the documents have tokens, or none has.
    """

    def __init__(self, documents: Sequence[Document], unit: Unit) -> None:
        self.documents, self.unit = documents, unit
        self.text = " ".join([document.text for document in documents])
        self.document_starts = starts_when_joined(document.text for document in documents)
        breaks = self.document_starts
        if documents[0].tokens is None:
            self.starts, self.ends = (word_offsets if unit == "token" else unit_offsets)(self.text)
            self.piece_starts, self.piece_ends = self.starts, self.ends
            if inner := self._sentence_starts():
                breaks = np.sort(np.concatenate([breaks, inner]))
            if unit == "syllable+newline" and (newlines := newline_offsets(self.text)):
                self._insert_newlines(np.array(newlines), breaks)
            self.piece_of_unit = np.arange(len(self.starts))
        else:
            irregular = any(document.irregular_starts is not None for document in documents)
            self.piece_starts, self.piece_ends = self._token_offsets(irregular)
            if unit == "token":
                self.piece_of_unit = (self.piece_ends > self.piece_starts).nonzero()[0]
                self.starts = self.piece_starts[self.piece_of_unit]
                self.ends = self.piece_ends[self.piece_of_unit]
            else:
                self.starts, self.ends = unit_offsets(self.text)
                if irregular:
                    self._cut_units_at_tokens()
                self.piece_of_unit = self.piece_ends.searchsorted(self.starts, "right")
        # Sentence i is the units from bounds[i] up to bounds[i + 1]. None is empty.
        self.bounds = self._bounds(breaks)

    @property
    def record_bounds(self) -> Offsets:
        """Returns bounds such that document i is the units from bounds[i] up to bounds[i + 1]."""
        return self.starts.searchsorted(self.document_starts)

    def entities(self) -> list[Entity]:
        """Returns the documents' entities, with offsets into `text`."""
        return [
            Entity(start + offset, end + offset, label, text)
            for document, offset in zip(self.documents, self.document_starts.tolist(), strict=False)
            for start, end, label, text, _ in document.entities
        ]

    def in_unit(self, unit: Unit) -> "Layout":
        """Returns a layout of the same documents in `unit`."""
        return self if unit == self.unit else Layout(self.documents, unit)

    def forms(self, units: Offsets | slice) -> list[str]:
        spans = zip(self.starts[units].tolist(), self.ends[units].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]

    def column(self, name: str) -> list[str]:
        """Returns, for each unit, the value that its token has in an extra column."""
        values = [value for d in self.documents for value in (d.columns or {}).get(name) or [""]]
        return [values[piece] for piece in self.piece_of_unit.tolist()]

    def _token_offsets(self, irregular: bool) -> tuple[Offsets, Offsets]:
        # A document without tokens still takes up one space, as an empty token would.
        tokens = [document.tokens or [""] for document in self.documents]
        if not irregular:
            spaces = (code_points(f" {self.text} ") == ord(" ")).nonzero()[0]
            if len(spaces) == sum(map(len, tokens)) + 1:  # No token holds a space.
                return spaces[:-1], spaces[1:] - 1
        edges = starts_when_joined(chain.from_iterable(tokens))
        if not irregular:
            return edges[:-1], edges[1:] - 1
        own = [d.irregular_starts or d.token_offsets()[0] or [0] for d in self.documents]
        starts = np.fromiter(chain.from_iterable(own), np.int64)
        starts += self.document_starts[:-1].repeat(list(map(len, own)))
        return starts, starts + np.diff(edges) - 1

    def _cut_units_at_tokens(self) -> None:
        """Splits a unit that covers two tokens with no space between them, as `5kg` may."""
        begun = self.starts.searchsorted(self.piece_starts)
        ended = self.ends.searchsorted(self.piece_starts, "right")
        cuts = np.unique(self.piece_starts[begun > ended])
        self.starts = np.sort(np.concatenate([self.starts, cuts]))
        self.ends = np.sort(np.concatenate([self.ends, cuts]))

    def _insert_newlines(self, newlines: Offsets, breaks: Offsets) -> None:
        """Adds a unit for each line break that stands between two units of one sentence."""
        following, firsts = np.unique(self.starts.searchsorted(newlines), return_index=True)
        is_inside = ~np.isin(following, self.starts.searchsorted(breaks))
        following, newlines = following[is_inside], newlines[firsts[is_inside]]
        # This piece starts at the next unit and ends at the previous one. So an entity that starts
        # or ends with a line break does not include it.
        self.piece_starts = np.insert(self.starts, following, self.starts[following])
        self.piece_ends = np.insert(self.ends, following, self.ends[following - 1])
        self.starts = np.insert(self.starts, following, newlines)
        self.ends = np.insert(self.ends, following, newlines + 1)

    def _sentence_starts(self) -> list[int]:
        joins_lines = self.unit == "syllable+newline"
        return [
            offset + start
            for each, offset in zip(self.documents, self.document_starts.tolist(), strict=False)
            for start in sentence_starts(each.text, paragraphs=each.paragraphs or joins_lines)
        ]

    def _bounds(self, breaks: Offsets) -> Offsets:
        """Converts sentence breaks from characters to units, and cuts very long sentences."""
        bounds = self.starts.searchsorted(breaks)
        lengths = bounds[1:] - bounds[:-1]
        if all(0 < length <= LONGEST_SENTENCE for length in lengths.tolist()):
            return bounds
        cuts = set(bounds.tolist())
        for sentence in (lengths > LONGEST_SENTENCE).nonzero()[0]:
            first, stop = bounds[sentence : sentence + 2]
            while stop - first > LONGEST_SENTENCE:
                first += LONGEST_SENTENCE - _CUT_WINDOW
                first += safest_cut(self.forms(slice(first, first + _CUT_WINDOW)))
                cuts.add(int(first))
        return np.array(sorted(cuts))


def starts_when_joined(parts: Iterable[str]) -> Offsets:
    """Returns where each part starts in `" ".join(parts)`, and where one more would start."""
    return np.fromiter(accumulate([len(part) + 1 for part in parts], initial=0), np.int64)


def batch_by_length(
    items: Iterable[Item], idle: Callable[[], bool] | None = None
) -> Iterator[list[Item]]:
    """Groups items into batches of about `BATCH_CHARACTERS` characters.

    When `idle` returns true, the batch ends at once, and an empty batch follows it.
    """
    batch: list[Item] = []
    length = 0
    for item in items:
        batch.append(item)
        length += len(item.text) + 16  # Blank items count too, or their batch would never end.
        waiting = idle is not None and idle()
        if waiting or length >= BATCH_CHARACTERS:
            yield batch
            batch, length = [], 0
        if waiting:
            yield []
    if batch:
        yield batch


def batches(
    documents: Iterable[Document], idle: Callable[[], bool] | None = None
) -> Iterator[list[Document]]:
    """Groups documents into batches that each fit one `Layout`."""
    for _, alike in groupby(documents, lambda document: document.tokens is None):
        yield from batch_by_length(alike, idle)


def syllable_layouts(documents: Iterable[Document]) -> Iterator[Layout]:
    return (Layout(batch, "syllable") for batch in batches(documents))
