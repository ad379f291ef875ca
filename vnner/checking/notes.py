"""Collects the broken lines and the warnings for `check`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vnner.checking.result import FileSummary, Note, count_types
from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats import Findings
from vnner.text.spans import CROSSING, Adjustments, aligned_to_units, depths_of, outer_first


class AllFindings(Findings):
    """Keeps every fault and note, so that reading goes on."""

    def __init__(self) -> None:
        super().__init__()
        self.faults: dict[tuple[Place, str], None] = {}
        self.notes: defaultdict[str, list[Place]] = defaultdict(list)
        self.formats: dict[str, str] = {}

    def fault(self, error: DataError) -> None:
        self.faults[error.place or Place(""), error.message] = None

    def raise_unreadable(self) -> None:
        for error in self.unreadable:
            self.fault(error)

    def note(self, message: str, place: Place) -> None:
        self.notes[message].append(place)

    def found(self, file: str, description: str) -> None:
        self.formats[file] = description


def aligned_with_notes(document: Document, place: Place, findings: Findings) -> Document:
    """Aligns the record's spans to whole units, and notes what training would change."""
    adjustments = Adjustments()
    if (aligned := aligned_to_units(document, adjustments)) is document:
        return document
    depths = set(depths_of(outer_first(aligned.entities)))
    notes = {
        "has a space at its edge or cuts a word; training takes whole words": adjustments.moved,
        "lies inside another; training learns such spans too, if there are enough": 1 in depths,
        "crosses another; training leaves it out": CROSSING in depths,
        "holds no visible text; training leaves it out": adjustments.empty,
    }
    for note in filter(notes.get, notes):
        findings.note(f"a span {note}.", place)
    return aligned


def notes_on_types(files: Sequence[FileSummary]) -> Iterator[Note]:
    spellings: dict[str, str] = {}
    for label, _ in count_types(files).most_common():
        usual = spellings.setdefault(label.casefold(), label)
        if usual != label:
            places = [Place(file.name) for file in files if file.types[label]]
            yield Note(f"the types {label!r} and {usual!r} differ only in case.", places)
