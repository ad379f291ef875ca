"""Hiding entities behind numbered placeholders, where a miss is a leak."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from vnner.document import Document
from vnner.tagging.finder import Candidates, Finder
from vnner.tagging.overlaps import Spans
from vnner.tagging.parallel import map_batches
from vnner.tagging.placeholders import Placeholders, stretches
from vnner.tagging.repeats import Mention, Name, Repeats, letters_of
from vnner.text.layout import BATCH_CHARACTERS, batches
from vnner.text.units import Offsets

Passages = Sequence[str]  # of one document: the parts of a text, or the fields of a record


class Batch(NamedTuple):
    text: str  # the passages, joined by spaces
    edges: Offsets  # [passages + 1]: where each starts
    documents: Offsets  # [passages]: which each is of
    mentions: list[Mention]


class Masker:
    """Reads all of a document before it hides anything: a name may be plain only at its end."""

    def __init__(self, finder: Finder, labels: Sequence[str], paragraphs: bool, threads: int):
        self._finder, self._labels = finder, labels
        self._paragraphs, self._threads = paragraphs, threads

    def __call__(self, documents: Iterable[Passages]) -> Iterator[list[str]]:
        """The passages of each document, masked: lazily and in order."""
        return map_batches(self._mask, _groups(documents), self._threads)

    def _mask(self, documents: list[Passages]) -> list[list[str]]:
        placeholders, masked = Placeholders(), list[str]()
        for text, edges, _, mentions in self.hidden(documents):
            masked += placeholders.replace(text, edges.tolist(), iter(mentions))
        return [masked[a:b] for a, b in pairwise(accumulate(map(len, documents), initial=0))]

    def hidden(self, documents: list[Passages]) -> Iterator[Batch]:
        """The passages in batches, each with the mentions to hide: in order, and lying apart."""
        read = list(self._read(documents))
        repeats = Repeats(
            (batch.text[mention.start : mention.end], mention)
            for batch in read
            for mention in batch.mentions
            if mention.sure
        )
        again = [repeats.find(batch.text, batch.edges, batch.documents) for batch in read]
        for batch, others in zip(read, again, strict=True):
            text = batch.text
            names = [m for m in others if repeats.is_name(text[m.start : m.end], m.name)]
            distinct = {(m.start, m.end, m.sure): m for m in names + batch.mentions}
            yield batch._replace(mentions=list(stretches(text, list(distinct.values()))))

    def _read(self, documents: list[Passages]) -> Iterator[Batch]:
        passages = (Document(text, paragraphs=self._paragraphs) for text in chain(*documents))
        owners = np.arange(len(documents)).repeat(list(map(len, documents)))
        for found in map_batches(self._candidates, batches(passages), self._threads):
            text, edges = found.layout.text, found.layout.document_starts
            batch = Batch(text, edges, owners[: len(edges) - 1], [])
            batch.mentions.extend(self._mentions(batch, found.sure, sure=True))
            batch.mentions.extend(self._mentions(batch, found.doubtful, sure=False))
            owners = owners[len(edges) - 1 :]
            yield batch

    def _candidates(self, passages: list[Document]) -> list[Candidates]:
        return [self._finder.candidates(passages)]

    def _mentions(self, batch: Batch, spans: Spans, sure: bool) -> Iterator[Mention]:
        owners = batch.documents[batch.edges.searchsorted(spans.starts, "right") - 1]
        rows = np.stack([spans.starts, spans.ends, spans.types, owners], axis=1)
        for start, end, number, owner in rows.tolist():
            name = Name(owner, letters_of(batch.text[start:end]))
            yield Mention(start, end, self._labels[number], name, sure)


def _groups(documents: Iterable[Passages]) -> Iterator[list[Passages]]:
    """Short documents share a batch, and no document is parted."""
    group: list[Passages] = []
    size = 0
    for passages in documents:
        group.append(passages)
        size += sum(map(len, passages)) + 16 * (len(passages) + 1)
        if size >= 0.9 * BATCH_CHARACTERS:
            yield group
            group, size = [], 0
    yield group
