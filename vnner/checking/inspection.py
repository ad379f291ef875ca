"""Inspects annotated files in one pass, which continues after broken lines."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

from vnner.checking.notes import AllFindings, aligned_with_notes, notes_on_types
from vnner.checking.overlaps import overlaps
from vnner.checking.phrases import PhraseUses
from vnner.checking.result import CheckResult, FileSummary, Note
from vnner.document import Document
from vnner.errors import Place
from vnner.formats import Paths, Reading, ReadOptions, Role
from vnner.text.normal import Speller


def inspect(
    paths: Paths, options: ReadOptions | None, keep: Callable[[Document], None] | None = None
) -> CheckResult:
    """Counts and checks the records of the files. `keep` is called with each record."""
    findings, speller = AllFindings(), Speller()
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
