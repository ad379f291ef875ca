"""Looking over annotated files before training."""

from collections import defaultdict
from collections.abc import Iterator

from vnner.checking.overlaps import Overlaps
from vnner.checking.phrases import Phrases, pieces
from vnner.checking.result import Checked, FileSummary, Remark
from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.findings import Findings
from vnner.formats.paths import inputs_of
from vnner.formats.reading import Paths
from vnner.text.spans import Adjustments, flat_spans, piece_offsets


def check(files: Paths, options: ReadOptions | None = None) -> Checked:
    """Read `files` as training would, but past every broken line, and say what they hold."""
    findings, phrases, overlaps = _Collected(), Phrases(), Overlaps()
    summaries = []
    for given in inputs_of(files, Role.GOLD):
        summary = FileSummary(given.name)
        findings.formats.clear()
        for document in Reading(given.name, Role.GOLD, options, findings):
            place = document.place or Place(given.name)
            text = pieces(document.text)
            summary.records += 1
            summary.tokens += len(document.tokens or text)
            summary.types.update(entity.label for entity in document.entities)
            phrases.add(document, place)
            overlaps.add(given.name, document.text, text, place)
            for message in _misfits(document):
                findings.note(message, place)
        summary.format = "; ".join(findings.formats) or summary.format
        if not summary.types:
            findings.note("no entities were found.", Place(given.name))
        summaries.append(summary)
    notes = [Remark(*note) for note in findings.notes.items()]
    checked = Checked(
        summaries, list(findings.faults), notes, phrases.conflicts(), overlaps.found()
    )
    checked.notes += _type_remarks(checked)
    return checked


class _Collected(Findings):
    """Keeps every fault and note, so that reading goes on."""

    def __init__(self) -> None:
        super().__init__()
        self.faults: dict[tuple[Place, str], None] = {}
        self.notes: defaultdict[str, list[Place]] = defaultdict(list)
        self.formats: dict[str, None] = {}

    def fault(self, error: DataError) -> None:
        self.faults[error.place or Place(""), error.message] = None

    def note(self, message: str, place: Place) -> None:
        self.notes[message].append(place)

    def found(self, description: str) -> None:
        self.formats[description] = None


def _misfits(document: Document) -> Iterator[str]:
    if document.tokens is None and document.entities:
        tally = Adjustments()
        flat_spans(document.entities, *piece_offsets(document), tally)
        if tally.moved:
            yield "a span has a space at its edge or cuts a word; training takes whole words."
        if tally.nested:
            yield "a span lies inside or across another; training takes the outermost."
        if tally.empty:
            yield "a span holds no visible text; training leaves it out."


def _type_remarks(checked: Checked) -> Iterator[Remark]:
    spellings: dict[str, str] = {}
    for label, _ in checked.types.most_common():
        usual = spellings.setdefault(label.casefold(), label)
        if usual != label:
            places = [Place(file.name) for file in checked.files if file.types[label]]
            yield Remark(f"the types {label!r} and {usual!r} differ only in case.", places)
