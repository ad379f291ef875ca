"""Inspects annotated files in one pass, which continues after broken lines."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import PurePath

from vnner.checking.phrases import PhraseUses
from vnner.checking.result import CheckResult, FileSummary, Note, Overlap
from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats import Findings, Paths, Reading, ReadOptions, Role
from vnner.text.normal import Speller
from vnner.text.spans import CROSSING, Adjustments, aligned_to_units, depths_of, outer_first

# A line that thousands of files share is compared only with the first few.
_MOST_FILES = 10


class _AllFindings(Findings):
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


def inspect(
    paths: Paths, options: ReadOptions | None, keep: Callable[[Document], None] | None = None
) -> CheckResult:
    """Counts and checks the records of the files. `keep` is called with each record."""
    findings, speller = _AllFindings(), Speller()
    reading = Reading(paths, Role.GOLD, options, findings)
    # A folder of brat files is summarised as one data set.
    sets = {m.name: str(PurePath(m.name).parent) for m in reading.members if m.format == "brat"}
    summaries: dict[str, FileSummary] = {}
    texts: defaultdict[str, list[tuple[str, Place]]] = defaultdict(list)
    uses = PhraseUses(speller)
    has_layers = len(reading.options.tag_columns) > 1  # One column of tags needs no aligning.

    @cache
    def summary_of(file: str) -> FileSummary:
        name = sets.get(file, file)
        return summaries.setdefault(name, FileSummary(name))

    for document in reading:
        if keep:
            keep(document)
        place = document.place or Place("")
        summary = summary_of(place.file)
        summary.records += 1
        for entity in document.entities:
            summary.types[entity.label] += 1
        texts[summary.name].append((document.text, place))
        if document.entities and (document.tokens is None or has_layers):
            document = _aligned_with_notes(document, place, findings)
        summary.tokens += uses.add(document, place)

    for file, description in findings.formats.items():
        summary_of(file).format = description
    faults = sorted(findings.faults, key=lambda fault: fault[0])
    broken = {place.file for place, _ in faults}
    for member in reading.members:
        if member.name in broken or not summaries:
            summary_of(member.name)
    files = list(summaries.values())
    for summary in files:
        if not summary.types:
            findings.note("no entities were found.", Place(summary.name))
    result = CheckResult(files, faults, [], uses.conflicts(), _overlaps(texts, speller))
    result.notes += [*map(Note._make, findings.notes.items()), *_notes_on_types(result)]
    return result


def _aligned_with_notes(document: Document, place: Place, findings: Findings) -> Document:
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


def _notes_on_types(result: CheckResult) -> Iterator[Note]:
    spellings: dict[str, str] = {}
    for label, _ in result.types.most_common():
        usual = spellings.setdefault(label.casefold(), label)
        if usual != label:
            places = [Place(file.name) for file in result.files if file.types[label]]
            yield Note(f"the types {label!r} and {usual!r} differ only in case.", places)


def _overlaps(texts: Mapping[str, Sequence[tuple[str, Place]]], speller: Speller) -> list[Overlap]:
    """Finds each file's records that are in an earlier one. Such leakage inflates a test score."""
    if len(texts) < 2:
        return []
    # This maps the hash of a record's words to its first place in each file.
    firsts: defaultdict[int, dict[str, Place]] = defaultdict(dict)
    own_texts = {file: {text for text, _ in records} for file, records in texts.items()}
    shared: dict[tuple[str, str], Overlap] = {}
    for file, records in texts.items():
        for text, place in records:
            if not (words := speller.phrase(text)):
                continue
            seen = firsts[hash(words)]
            for other, there in seen.items():
                if other != file:
                    overlap = shared.setdefault((file, other), Overlap(file, other))
                    overlap.places.append((place, there))
                    overlap.identical += text in own_texts[other]
            if len(seen) < _MOST_FILES:
                seen.setdefault(file, place)
    return list(shared.values())
