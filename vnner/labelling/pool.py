"""Samples the unlabelled records. The sample can be used before all have been read."""

import time
from bisect import bisect
from itertools import accumulate, islice

from vnner.errors import DataError, Place
from vnner.formats import Reading
from vnner.labelling.items import LABELS, TEST, Item, text_id

TEST_EVERY = 5  # One record in this many is kept for the test set.
MAX_RECORD_LENGTH, MAX_SAMPLE_LENGTH = 20_000, 10_000_000  # These count characters.
_FIRST_RECORDS = 1_000


def file_for(item_id: str) -> str:
    """Assigns a record to training or test by its hash, so no model affects the test set."""
    return TEST if int(item_id[:16], 16) % TEST_EVERY == 0 else LABELS


class Pool:
    """Keeps the records with the lowest hashes, in that order: a sample without repeated texts."""

    def __init__(self, reading: Reading) -> None:
        self.sample: list[Item] = []
        self.size, self.is_read = 0, False
        self._documents, self._findings = iter(reading), reading.findings
        while not (self.sample or self.is_read):
            self.read_more(_FIRST_RECORDS)
        if not self.sample:
            reading.findings.raise_unreadable()
            raise DataError("there is no text to label here.", Place(", ".join(reading.files[:3])))

    def read_more(self, count: int = 50_000) -> None:
        kept, goal = {item.id: item for item in self.sample}, self.size + count
        for document in islice(self._documents, count):
            self.size += 1
            if len(document.text) > MAX_RECORD_LENGTH:
                cause = f"this record has over {MAX_RECORD_LENGTH:,} characters"
                self._findings.leave_out(cause, document.place or Place(""))
            elif document.text.strip() and (key := text_id(document.text)) not in kept:
                kept[key] = Item(key, document, file_for(key))
            if self.size % 100 == 0:
                time.sleep(0)  # This hands the GIL to the threads that answer the page.
        items = [kept[key] for key in sorted(kept)]
        lengths = list(accumulate(len(item.document.text) for item in items))
        self.sample = items[: bisect(lengths, MAX_SAMPLE_LENGTH) + 1]
        self.is_read = self.size < goal
