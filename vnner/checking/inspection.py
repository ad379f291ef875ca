"""One pass over annotated files, which goes on past every broken line."""

from collections import defaultdict
from functools import cache
from pathlib import PurePath

from vnner.checking.notes import AllFindings, aligned_with_notes, notes_on_types
from vnner.checking.overlaps import overlaps
from vnner.checking.phrases import PhraseUses
from vnner.checking.result import CheckResult, FileSummary, Note
from vnner.errors import Place
from vnner.formats import Reading, ReadOptions, Role
from vnner.formats.containers import Paths
from vnner.text.phrases import Speller


def inspect(paths: Paths, options: ReadOptions | None) -> CheckResult:
    findings, speller = AllFindings(), Speller()
    reading = Reading(paths, Role.GOLD, options, findings)
    # A folder of brat files is one set of data, and any other file is its own.
    sets = {m.name: str(PurePath(m.name).parent) for m in reading.members if m.format == "brat"}
    summaries: dict[str, FileSummary] = {}
    texts: defaultdict[str, list[tuple[str, Place]]] = defaultdict(list)
    uses = PhraseUses(speller)
    has_layers = len(reading.options.tag_columns) > 1  # One layer's tags always fit as they stand.

    @cache
    def summary_of(file: str) -> FileSummary:
        name = sets.get(file, file)
        return summaries.setdefault(name, FileSummary(name))

    for document in reading:
        place = document.place or Place("")
        summary = summary_of(place.file)
        summary.records += 1
        for entity in document.entities:
            summary.types[entity.label] += 1
        texts[summary.name].append((document.text, place))
        if document.entities and (document.tokens is None or has_layers):
            document = aligned_with_notes(document, place, findings)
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
    notes = [*map(Note._make, findings.notes.items()), *notes_on_types(files)]
    return CheckResult(files, faults, notes, uses.conflicts(), overlaps(texts, speller))
