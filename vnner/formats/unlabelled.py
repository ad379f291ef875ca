"""Finds the records of an export that no annotator has reached.

They look like records without entities, and a model that learns from them misses entities.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.findings import Findings

# Whole articles may lack entities, so a run in the middle must be longer than one at the end.
_SHORTEST_TAIL, _SHORTEST_RUN = 20, 50
_MAX_PROBABILITY = 1e-4
_REMEDY = "If nobody reached them, give `--unlabelled drop`, or else `--unlabelled keep`."

IsEmpty = Callable[[Document], bool]


def without_copies(
    documents: Iterator[Document], is_empty: IsEmpty, findings: Findings
) -> Iterator[Document]:
    """Leaves out empty copies of labelled texts, which doccano exports for each team member."""
    labelled: set[int] = set()
    held: list[Document] = []
    for document in documents:
        if document.entities and document.tokens is None:
            labelled.add(hash(document.text))
        if held or is_empty(document):  # The labelled copy may come later.
            held.append(document)
        else:
            yield document
    for document in held:
        if is_empty(document) and hash(document.text) in labelled and document.place:
            findings.leave_out("this is an empty copy of a labelled text", document.place)
        else:
            yield document


def without_unreached(
    documents: Iterable[Document], is_empty: IsEmpty, drop: bool, findings: Findings
) -> Iterator[Document]:
    """Refuses or drops each run of empty records that is too long to have happened by chance."""
    runs: list[tuple[range, Place | None]] = []
    held: list[Document] = []
    empty = total = 0
    for are_empty, group in groupby(documents, is_empty):
        start, place = total, None
        for document in group:
            total, place = total + 1, place or document.place
            if drop:
                held.append(document)
            else:
                yield document
        empty += are_empty * (total - start)
        if are_empty and total - start >= _SHORTEST_TAIL:
            runs.append((range(start, total), place))
    dropped: set[int] = set()
    for run, place in runs:
        # This is the smoothed share of empty records outside the run.
        rate = (empty - len(run) + 1) / (total - len(run) + 2)
        # A run at the end could start at one place, and any other after each labelled record.
        starts = 1 if run.stop == total else total - empty
        is_long = run.stop == total or len(run) >= _SHORTEST_RUN
        if is_long and rate ** len(run) * starts < _MAX_PROBABILITY and place:
            which = f"the {'last' if run.stop == total else 'next'} {len(run):,} records"
            if drop:
                dropped.update(run)
                findings.leave_out(f"the run of {which} has no labels", place)
            else:
                findings.fault(DataError(f"{which} have no labels. {_REMEDY}", place))
    yield from (document for number, document in enumerate(held) if number not in dropped)
