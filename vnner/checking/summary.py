"""Formats the result of `check` as text for a terminal."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from vnner.checking.result import FEW_EXAMPLES, CheckResult, Use
from vnner.errors import quoted
from vnner.text.normal import escape_control_characters

_SHOWN = 10
_MOST_COLUMNS = 6


def summary(result: CheckResult) -> str:
    sections = (_files, _types, _overlaps, _conflicts, _rare_types, _notes, _suspects, _faults)
    texts = ("\n".join(section(result)) for section in sections)
    return escape_control_characters("\n\n".join(filter(None, texts)))


def _files(result: CheckResult) -> Iterator[str]:
    for file in result.files:
        yield f"{file.name}: {file.format}"
        yield f"  {file.records:,} records, {file.tokens:,} tokens, {file.types.total():,} entities"


def _types(result: CheckResult) -> Iterator[str]:
    columns = [(PurePath(file.name).name, file.types) for file in result.files]
    if len(columns) > _MOST_COLUMNS:
        columns = [("all files", result.types)]
    rows = [["Type", *(name for name, _ in columns)]]
    for label, _ in result.types.most_common():
        rows.append([label, *(f"{counts[label]:,}" for _, counts in columns)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows if result.types else ():
        yield "  ".join([label.ljust(first), *map(str.rjust, cells, widths)])


def _overlaps(result: CheckResult) -> Iterator[str]:
    for overlap in result.overlaps[:_SHOWN]:
        places = overlap.places
        identical = f" ({overlap.identical:,} identical)" * (overlap.identical < len(places))
        shared = f"{len(places):,} sentences of {overlap.file} are also in {overlap.other}"
        yield f"Shared: {shared}{identical}"
        yield from (f"  {here} = {there}" for here, there in places[:3])
        yield from _rest(places, 3)
    yield from _rest(result.overlaps, _SHOWN)


def _conflicts(result: CheckResult) -> Iterator[str]:
    if result.conflicts:
        yield f"Phrases labelled in different ways: {len(result.conflicts):,}"
    for phrase, (usual, *others) in result.conflicts[:_SHOWN]:
        against = (f"{_times(use)} (first at {use.first})" for use in others)
        yield f"  {quoted(phrase)}: {', '.join([_times(usual), *against])}"
    yield from _rest(result.conflicts, _SHOWN)


def _times(use: Use) -> str:
    return f"{use.label or 'no label'} {use.times:,}"


def _rare_types(result: CheckResult) -> Iterator[str]:
    if rare := result.rare_types:
        yield f"Types with too few examples (under {FEW_EXAMPLES}). Label more, or merge them:"
        yield "  " + ", ".join(f"{label} {count}" for label, count in rare.items())


def _notes(result: CheckResult) -> Iterator[str]:
    if result.notes:
        yield "Warnings:"
    for message, places in result.notes:
        yield from (f"  {place}: {message}" for place in places[:1])
        if others := places[1:_SHOWN]:
            yield f"  also at {', '.join(map(str, others))}"
        yield from _rest(places, _SHOWN)


def _suspects(result: CheckResult) -> Iterator[str]:
    if result.suspects is None:
        return
    yield f"Records whose labels may be wrong: {len(result.suspects):,}"
    for suspect in result.suspects[:_SHOWN]:
        gold, suggested = set(suspect.document.entities), set(suspect.suggested)
        changes = [f"remove {e.label} {quoted(e.text)}" for e in sorted(gold - suggested)]
        changes += [f"add {e.label} {quoted(e.text)}" for e in sorted(suggested - gold)]
        yield f"  {suspect.document.place}: {', '.join(changes)}"
    yield from _rest(result.suspects, _SHOWN)
    if result.suspects:
        yield "  To correct them, give the same files to: vnner label --review -o review"


def _faults(result: CheckResult) -> Iterator[str]:
    yield f"Broken lines: {len(result.faults):,}" if result.faults else "No broken lines."
    yield from (f"  {place}: {message}" for place, message in result.faults)


def _rest(items: Sequence[object], shown: int) -> Iterator[str]:
    if len(items) > shown:
        yield f"  and {len(items) - shown:,} more, which --json lists"
