"""A batch of documents as the network reads it: one string, cut into units and sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Literal

import numpy as np

from vnner.document import Document
from vnner.text.sentences import safest_cut, sentence_starts
from vnner.text.units import Offsets, code_points, unit_offsets, word_offsets

Unit = Literal["syllable", "token"]

LONGEST_SENTENCE = 1000  # units; it bounds the memory that one sentence takes
_CUT_WINDOW = 200  # a longer one is cut within its last this many
BATCH_CHARACTERS = 64_000


class Layout:
    """Offsets into `text`, the documents' texts joined. All have tokens, or none has.

    A piece is what an entity may not cut: one of the user's tokens, or else a unit.
    """

    def __init__(self, documents: Sequence[Document], unit: Unit) -> None:
        self.documents = documents
        self.text = " ".join([document.text for document in documents])
        self.document_starts = starts_when_joined(document.text for document in documents)
        breaks = self.document_starts
        if documents[0].tokens is None:
            self.starts, self.ends = (word_offsets if unit == "token" else unit_offsets)(self.text)
            self.piece_starts, self.piece_ends = self.starts, self.ends
            self.piece_of_unit = np.arange(len(self.starts))
            if inner := self._sentence_starts():
                breaks = np.sort(np.concatenate([breaks, inner]))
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
        """Document i is the units from record_bounds[i] up to record_bounds[i + 1]."""
        return self.starts.searchsorted(self.document_starts)

    def forms(self, units: Offsets | slice) -> list[str]:
        spans = zip(self.starts[units].tolist(), self.ends[units].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]

    def column(self, name: str) -> list[str]:
        """For each unit, the value that its token has in an extra column."""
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
        """Two tokens with no space between them, as in `5kg`, are still two."""
        begun = self.starts.searchsorted(self.piece_starts)
        ended = self.ends.searchsorted(self.piece_starts, "right")
        cuts = np.unique(self.piece_starts[begun > ended])
        self.starts = np.sort(np.concatenate([self.starts, cuts]))
        self.ends = np.sort(np.concatenate([self.ends, cuts]))

    def _sentence_starts(self) -> list[int]:
        return [
            offset + start
            for document, offset in zip(self.documents, self.document_starts.tolist(), strict=False)
            for start in sentence_starts(document.text, paragraphs=document.paragraphs)
        ]

    def _bounds(self, breaks: Offsets) -> Offsets:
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
    """Where each part starts in `" ".join(parts)`, and where one more would."""
    return np.fromiter(accumulate([len(part) + 1 for part in parts], initial=0), np.int64)


def batches(
    documents: Iterable[Document], idle: Callable[[], bool] | None = None
) -> Iterator[list[Document]]:
    """Runs of documents that fit one layout. An empty run says that `idle` returned true."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        if batch and (document.tokens is None) != (batch[0].tokens is None):
            yield batch
            batch, size = [], 0
        batch.append(document)
        # Each record counts for something, or blank ones would pile up without end.
        size += len(document.text) + 16
        waiting = idle is not None and idle()
        if waiting or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        if waiting:
            yield []
    if batch:
        yield batch


def syllable_layouts(documents: Iterable[Document]) -> Iterator[Layout]:
    return (Layout(batch, "syllable") for batch in batches(documents))
