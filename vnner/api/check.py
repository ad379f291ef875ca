"""Looking over annotated files before training."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from vnner.checking.overlaps import Overlaps
from vnner.checking.phrases import Phrases, words
from vnner.checking.result import Checked, FileSummary, Remark
from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.containers import Paths
from vnner.formats.findings import Findings
from vnner.model.config import MOST_LEVELS
from vnner.text.spans import CROSSING, Adjustments, covering_spans, depths_of, piece_offsets


def check(files: Paths, options: ReadOptions | None = None) -> Checked:
    """Read `files` as training would, but past every broken line, and say what they hold."""
    findings, phrases, overlaps = _Collected(), Phrases(), Overlaps()
    reading = Reading(files, Role.GOLD, options, findings)
    # A folder of brat files is one set of data, and any other file is its own.
    sets = {m.name: str(PurePath(m.name).parent) for m in reading.members if m.format == "brat"}
    summaries: dict[str, FileSummary] = {}

    def summary_of(file: str) -> FileSummary:
        name = sets.get(file, file)
        return summaries.get(name) or summaries.setdefault(name, FileSummary(name))

    for document in reading:
        place = document.place or Place("")
        summary, text = summary_of(place.file), words(document.text)
        summary.records += 1
        summary.tokens += len(document.tokens or text)
        summary.types.update(entity.label for entity in document.entities)
        phrases.add(document, place)
        overlaps.add(summary.name, document.text, text, place)
        for message in _misfits(document):
            findings.note(message, place)
    for file, description in findings.formats.items():
        summary_of(file).format = description
    faults = sorted(findings.faults, key=lambda fault: fault[0])
    broken = {place.file for place, _ in faults}
    for member in reading.members:
        if member.name in broken or not summaries:
            summary_of(member.name)
    for summary in summaries.values():
        if not summary.types:
            findings.note("no entities were found.", Place(summary.name))
    notes = [Remark(*note) for note in findings.notes.items()]
    checked = Checked(
        list(summaries.values()), faults, notes, phrases.conflicts(), overlaps.found()
    )
    checked.notes += _type_remarks(checked)
    return checked


class _Collected(Findings):
    """Keeps every fault and note, so that reading goes on."""

    def __init__(self) -> None:
        super().__init__()
        self.faults: dict[tuple[Place, str], None] = {}
        self.notes: defaultdict[str, list[Place]] = defaultdict(list)
        self.formats: dict[str, str] = {}

    def fault(self, error: DataError) -> None:
        self.faults[error.place or Place(""), error.message] = None

    def note(self, message: str, place: Place) -> None:
        self.notes[message].append(place)

    def found(self, file: str, description: str) -> None:
        self.formats[file] = description


def _misfits(document: Document) -> Iterator[str]:
    if document.tokens is None and document.entities:
        tally = Adjustments()
        depths = set(depths_of(covering_spans(document.entities, *piece_offsets(document), tally)))
        if tally.moved:
            yield "a span has a space at its edge or cuts a word; training takes whole words."
        if CROSSING in depths:
            yield "a span crosses another; training takes the first."
        if max(depths, default=0) > 0:
            yield f"a span lies inside another; training learns up to {MOST_LEVELS} levels."
        if tally.empty:
            yield "a span holds no visible text; training leaves it out."


def _type_remarks(checked: Checked) -> Iterator[Remark]:
    spellings: dict[str, str] = {}
    for label, _ in checked.types.most_common():
        usual = spellings.setdefault(label.casefold(), label)
        if usual != label:
            places = [Place(file.name) for file in checked.files if file.types[label]]
            yield Remark(f"the types {label!r} and {usual!r} differ only in case.", places)
