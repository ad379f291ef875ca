"""Tagging one shard into its part."""

from collections.abc import Iterator
from dataclasses import dataclass

from vnner.document import Document
from vnner.formats import ReadOptions, WriteOptions
from vnner.formats.findings import Findings
from vnner.formats.writing import is_record
from vnner.integrations.shards.cutting import Shard
from vnner.integrations.shards.folder import Folder
from vnner.integrations.shards.seams import Seams
from vnner.tagging import Tagger


@dataclass(frozen=True)
class Job:
    """What all the shards of a run have in common."""

    folder: Folder
    reading: ReadOptions
    writing: WriteOptions
    min_score: float
    seams: Seams

    def tag(self, shard: Shard, tagger: Tagger) -> tuple[int, Findings]:
        """The number of records, and the readers' notes. Doing it twice does no harm."""
        count, findings = 0, Findings()

        def documents() -> Iterator[Document]:
            nonlocal count
            for piece in shard.pieces:
                for document in piece.documents(self.reading, findings):
                    count += is_record(document)
                    yield document

        with self.folder.writing(shard.number) as out:
            tagged = tagger.tag_documents(documents(), min_score=self.min_score)
            self.seams.write(shard, tagged, out, self.writing)
        return count, findings
