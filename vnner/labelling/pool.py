"""A random sample of the unlabelled records, which is usable before they have all been read."""

import logging
from collections.abc import Iterator
from itertools import islice

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats import Reading
from vnner.labelling.project import LABELS, TEST, Item, text_id

logger = logging.getLogger(__name__)

TEST_EVERY = 5  # One record in this many is kept for the test set.
MAX_RECORD_LENGTH = 20_000  # characters
MAX_SAMPLE_LENGTH = 10_000_000  # characters
_FIRST_RECORDS = 1_000


def file_for(item_id: str) -> str:
    """The hash of a text decides if it is a test record, so no model influences the test set."""
    return TEST if int(item_id.partition("-")[0], 16) % TEST_EVERY == 0 else LABELS


class Pool:
    """Keeps the records with the lowest hashes, in that order: a sample without repeated texts."""

    def __init__(self, reading: Reading) -> None:
        self.sample: list[Item] = []
        self.size = 0
        self.is_read = False
        self._documents = _usable_records(reading)
        self._highest_id = "g"  # Every hexadecimal id is below this.
        self.read_more(_FIRST_RECORDS)
        if not self.sample:
            raise DataError("there is no text to label here.", Place(", ".join(reading.files[:3])))

    def read_more(self, count: int = 50_000) -> None:
        kept, goal = {item.id: item for item in self.sample}, self.size + count
        try:
            for document in islice(self._documents, count):
                self.size += 1
                if (key := text_id(document.text)) < self._highest_id and key not in kept:
                    kept[key] = Item(key, document, file_for(key))
        finally:  # The records before a broken line can still be labelled.
            sample, length = [], 0
            for key in sorted(kept):
                sample.append(kept[key])
                length += len(kept[key].document.text)
                if length > MAX_SAMPLE_LENGTH:
                    self._highest_id = key
                    break
            self.sample, self.is_read = sample, self.size < goal


def _usable_records(reading: Reading) -> Iterator[Document]:
    too_long = 0
    for document in reading:
        if len(document.text) > MAX_RECORD_LENGTH:
            too_long += 1
        elif document.text.strip():
            yield document
    if too_long:
        message = "%d records of over %d characters are left out. Cut them into paragraphs."
        logger.warning(message, too_long, MAX_RECORD_LENGTH)
    try:
        reading.findings.raise_unreadable()
    except DataError as error:  # The other files of a folder can still be labelled.
        logger.warning("%s", error)
