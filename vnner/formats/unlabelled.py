"""The records at the end of an export that nobody reached.

They look like records without entities, and a model that learns from them misses entities.
"""

from collections.abc import Iterable, Iterator

from vnner.document import Document
from vnner.errors import DataError
from vnner.formats.findings import Findings
from vnner.formats.options import Role

_SHORTEST_TAIL = 20
_CHANCE = 1e-4


def without_unreached(
    documents: Iterable[Document], role: Role, choice: str | None, findings: Findings
) -> Iterator[Document]:
    """A tail counts if it is too long to be chance, given how often earlier records are empty."""
    tail: list[Document] = []
    earlier = empty = 0
    for document in documents:
        if document.entities or document.tokens is not None:
            earlier, empty = earlier + len(tail) + 1, empty + len(tail)
            yield from tail
            tail.clear()
            yield document
        else:
            tail.append(document)
    by_chance = ((empty + 1) / (earlier + 2)) ** len(tail)
    if len(tail) >= _SHORTEST_TAIL and by_chance < _CHANCE and (place := tail[0].place):
        cause = f"the last {len(tail):,} records, from here on, have no labels"
        remedy = (
            "If nobody reached them, give `--unlabelled drop`; "
            "if they hold no entities, `--unlabelled keep`."
        )
        if choice == "drop":
            findings.note(f"{cause}, and are left out.", place)
            return
        if role is Role.GOLD:
            findings.fault(DataError(f"{cause}. {remedy}", place))
        elif earlier:
            findings.note(f"{cause}. {remedy}", place)
    yield from tail
