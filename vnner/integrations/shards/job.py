"""Tagging one shard into its part, so that the parts, joined, equal what one process writes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

from vnner.document import Document
from vnner.errors import UsageError
from vnner.formats import ReadOptions, WriteOptions, write
from vnner.formats.findings import Findings
from vnner.formats.reading import without_labels
from vnner.formats.registry import WRITERS
from vnner.formats.writing import belongs_in, carries_labels, own_format
from vnner.integrations.shards.cutting import Shard
from vnner.integrations.shards.folder import Folder
from vnner.tagger import Tagger


def joinable(to: str, document: Document) -> Document:
    # New sentences of CoNLL-U are numbered in turn.
    numbered = "conllu" if document.place and own_format(document) != "conllu" else None
    if not WRITERS[to].joins or to == numbered:
        choices = ", ".join(n for n, writer in WRITERS.items() if writer.joins and n != numbered)
        message = f"workers cannot write this as {to} in parts. Choose --to from {choices}."
        raise UsageError(message, document.place)
    return document


@dataclass(frozen=True)
class Job:
    """What all the shards of a run have in common."""

    folder: Folder
    reading: ReadOptions
    to: str
    writing: WriteOptions
    min_score: float
    first_record: Document | None
    # The numbers of the first and the last file that hold a record.
    first_file: int
    last_file: int

    def tag(self, shard: Shard, tagger: Tagger) -> tuple[int, Findings]:
        """The number of records, and the readers' notes. Doing it twice does no harm."""
        findings = Findings()
        with self.folder.writing(shard.number) as out:
            documents = self._documents(shard, findings)
            own, first = list(islice(documents, 1)), self.first_record
            in_first_file = shard.ranges[0].file.number <= self.first_file
            leads = first and own and in_first_file and own[0].place == first.place
            followed = shard.ranges[-1].file.number < self.last_file
            options = replace(self.writing, after=None if leads else first, followed=followed)
            tagged = tagger.tag_documents(chain(own, documents), min_score=self.min_score)
            count = write(tagged, out, self.to, options) if first or not shard.number else 0
        return count, findings

    def _documents(self, shard: Shard, findings: Findings) -> Iterator[Document]:
        entries = chain.from_iterable(r.entries(self.reading, findings) for r in shard.ranges)
        documents = without_labels(entries, partial(carries_labels, self.to), findings)
        return (joinable(self.to, each) for each in documents if belongs_in(self.to, each))
