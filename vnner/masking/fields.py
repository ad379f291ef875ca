"""Masking records, of which each is one document."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple, TypeVar

from vnner.tagging.masker import Masker
from vnner.tagging.placeholders import JOINER

Record = TypeVar("Record")

_SHORT = 60  # characters


class Field(NamedTuple):
    value: str
    name: str = ""  # its key or heading

    @property
    def lead(self) -> str:
        """What is read before the value. `Tên: Mai` says more than `Mai`."""
        if not self.name or max(len(self.name), len(self.value)) > _SHORT:
            return ""
        return f"{' '.join(self.name.split())}:{JOINER}"


def masked_records(
    records: Iterable[tuple[Record, list[Field]]], masker: Masker
) -> Iterator[tuple[Record, list[str]]]:
    """Each record with the masked values of its fields."""
    ahead, behind = tee(records)
    documents = masker([field.lead + field.value for field in fields] for _, fields in ahead)
    for passages, (record, fields) in zip(documents, behind, strict=True):
        pairs = zip(fields, passages, strict=True)
        yield record, [text.partition(JOINER)[2] if field.lead else text for field, text in pairs]
