"""Making the parts, joined, equal what one writer makes of all the records."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

from vnner.document import Document
from vnner.errors import UsageError
from vnner.formats import WriteOptions, write
from vnner.formats.writing import belongs_in, own_format
from vnner.integrations.shards.cutting import Shard

# The formats whose first record decides a heading, and those that have none.
_HEADED = ("csv", "conllu")
_JOINABLE = ("jsonl", "conll", *_HEADED, "doccano", "hf", "highlight", "text")


def check_joinable(to: str, document: Document | None) -> None:
    if to not in _JOINABLE:
        raise UsageError(
            f"{to} is one document, which workers cannot write in parts. "
            f"Choose --to from {', '.join(_JOINABLE)}."
        )
    if to == "conllu" and document and own_format(document) != to:
        raise UsageError(
            "workers write CoNLL-U only from CoNLL-U, as new sentences are numbered in turn. "
            "Give --to conll or --to jsonl.",
            document.place,
        )


@dataclass(frozen=True)
class Seams:
    """What the writer of one part must know of the others."""

    to: str
    first_record: Document | None
    # The numbers of the first and the last file that hold a record.
    first_file: int
    last_file: int

    def write(
        self, shard: Shard, documents: Iterable[Document], out: TextIO, options: WriteOptions
    ) -> None:
        documents = (document for document in documents if belongs_in(self.to, document))
        if self.to in _HEADED:
            documents = self._under_one_heading(shard, documents, out)
        if self.to == "conll" and shard.pieces[-1].file.number < self.last_file:
            # An empty record writes only the blank line that a file's last sentence may lack.
            documents = chain(documents, [Document("")])
        if self.first_record or shard.number == 0:
            write(documents, out, self.to, options)

    def _under_one_heading(
        self, shard: Shard, documents: Iterator[Document], out: TextIO
    ) -> Iterator[Document]:
        """In all parts but one, the writer is shown the run's first record, and that is erased."""
        own, first = list(islice(documents, 1)), self.first_record
        in_first_file = shard.pieces[0].file.number <= self.first_file
        if first and not (own and in_first_file and own[0].place == first.place):
            yield first
            out.seek(0)
            out.truncate()
        for document in chain(own, documents):
            check_joinable(self.to, document)
            yield document
