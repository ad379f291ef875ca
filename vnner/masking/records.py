"""What masking JSON and tables share: records, whose fields have names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, tee
from typing import TypeVar

from vnner.masking.passages import Passage, Replacement, Rewriter

Item = TypeVar("Item")

_IDENTIFIER = re.compile(r"[a-z_$@][A-Za-z_-]*\d{0,2}")


@dataclass(frozen=True)
class RecordMasker:
    """Masks records field by field. Each record is a document, unless `whole`."""

    masker: Rewriter
    names: tuple[str, ...] = ()  # the only fields to mask, if there are any
    whole: bool = False  # whether all the records are one document

    def __call__(
        self, records: Iterable[tuple[Item, list[Passage]]]
    ) -> Iterator[tuple[Item, list[list[Replacement]]]]:
        """Each record with what to hide in each of its fields."""
        records, to_read = tee(records)
        found = self.masker.replacements(field for _, fields in to_read for field in fields)
        return ((record, list(islice(found, len(fields)))) for record, fields in records)

    def field(self, value: str, record: int, name: str = "", is_code: bool = False) -> Passage:
        """A short value is read after its name, as `Tên: Mai` says more than `Mai`."""
        return Passage(value, not is_code, " ".join(name.split()))


@lru_cache(1024)
def is_identifier(name: str) -> bool:
    """As programs name their fields: `content`, `sender_name` or `msgId`."""
    return bool(_IDENTIFIER.fullmatch(name))
