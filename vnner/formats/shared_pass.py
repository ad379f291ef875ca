"""The predictions of a file that holds the gold too, without parsing it a second time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import tee

from vnner.document import Document
from vnner.formats.findings import Findings
from vnner.formats.labelling import Labelling
from vnner.formats.layers import Entry, Layer
from vnner.formats.options import Role
from vnner.formats.source import Source


class SharedPass:
    """Yields the predicted records. Ask for each only after the gold's `Reading` has given it."""

    def __init__(self, strict: bool) -> None:
        self._strict, self._findings = strict, Findings()
        self._waiting: deque[tuple[Source, Iterator[Entry]]] = deque()
        self.layers_taken: set[str] = set()

    def share(self, source: Source, entries: Iterable[Entry]) -> Iterator[Entry]:
        """`entries` again, for the gold."""
        gold, predicted = tee((document, _once(layers)) for document, layers in entries)
        own = copy(source)
        own.options, own.findings = replace(source.options, strict=self._strict), self._findings
        self._waiting.append((own, predicted))
        return gold

    def __iter__(self) -> Iterator[Document]:
        while self._waiting:
            source, entries = self._waiting.popleft()
            labelling = Labelling(source, Role.PREDICTED)
            yield from labelling.documents(entries)
            self.layers_taken.update(labelling.layers_taken)
        self._findings.summarise()


def _once(layers: Callable[[], Sequence[Layer]]) -> Callable[[], Sequence[Layer]]:
    """As `functools.cache`, which takes longer to set up than the layers take to find."""
    found: list[Layer] = []

    def remembered() -> Sequence[Layer]:
        if not found:
            found.extend(layers())
        return found

    return remembered
