"""Builds `Rules` from rules files. A row that cannot be a rule is an error with its line."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vnner.arguments import type_and_path
from vnner.errors import DataError, Place, quoted
from vnner.formats import Findings
from vnner.formats.containers import members_of
from vnner.formats.tags import clean_label
from vnner.model.keys import Keys
from vnner.model.rules import FORBIDDEN, PREFIX, Pattern, Rules, distinct_keys, merge_rules
from vnner.rules.keys import UNACCENTED, prefix_keys, unaccented_keys, unit_keys
from vnner.rules.rows import RuleRow, rule_rows
from vnner.text.layout import starts_when_joined
from vnner.text.units import unit_offsets

_BLOCK = 2**14  # Phrases are hashed this many at a time.
_TAG = re.compile("[BI]-.", re.IGNORECASE)


def read_rules(files: Iterable[str | Path]) -> Rules | None:
    """Returns the rules of all the files. Where two files disagree, the later one wins."""
    findings = Findings()
    rules = [_build(name, rows, findings) for name, rows in _files(files, findings)]
    findings.summarise()
    return merge_rules(*rules)


def read_phrases(files: Iterable[str | Path]) -> list[tuple[str, str]]:
    """Returns each phrase of the files with its type. Patterns and the type `O` are left out."""
    rows = (row for _, rows in _files(files, Findings()) for row in rows if not row.pattern)
    return [(row.phrase.strip(), row.label) for row in rows if row.label != FORBIDDEN]


def _files(
    files: Iterable[str | Path], findings: Findings
) -> Iterator[tuple[str, Iterator[RuleRow]]]:
    for label, path in map(type_and_path, files):
        for member in members_of(path, False, findings):
            yield member.name, _checked(rule_rows(member, label, findings))


def _checked(rows: Iterator[RuleRow]) -> Iterator[RuleRow]:
    """Yields the rows with their types checked and spelled in one way."""
    labels: dict[str, str] = {}
    try:
        for row in rows:
            if row.label not in labels:
                labels[row.label] = _label(row.label, labels.values(), row.place)
            row.label = labels[row.label]
            yield row
    except DataError as error:
        # That option is for the text to tag. Rules are always in Unicode.
        message = re.sub(" or name its encoding.*", ".", error.message)
        raise DataError(message, error.place) from None


def _label(cell: str, known: Iterable[str], place: Place) -> str:
    label = clean_label(cell)
    label = FORBIDDEN if label in ("o", "0") else label
    if not label:
        remedy = f"Give one, or {FORBIDDEN} for what is never an entity"
        raise DataError(f"this rule has no type. {remedy}.", place)
    if _TAG.match(label):
        raise DataError(f"{quoted(label)} is a tag. Give the type, {quoted(label[2:])}.", place)
    for other in known:
        if other != label and other.casefold().rstrip(".") == label.casefold().rstrip("."):
            message = f"the type {quoted(label)} is {quoted(other)} above. Use one spelling."
            raise DataError(message, place)
    return label


def _build(name: str, rows: Iterable[RuleRow], findings: Findings) -> Rules:
    """Returns the rules of one file, with each phrase also in its unaccented form."""
    labels, patterns = dict[str, int](), dict[str, tuple[Pattern, Place]]()
    values, sheets, lines, numbers = dict[int, str](), list[str](), array("q"), array("i")
    blocks, rows = [], iter(rows)
    while block := list(islice(rows, _BLOCK)):
        for row in block:
            labels.setdefault(row.label, len(labels))
            if row.pattern:
                _add_pattern(patterns, row)
        phrases = [row for row in block if not row.pattern]
        sheets += [row.name for row in phrases]
        lines.extend([row.line for row in phrases])
        numbers.extend([labels[row.label] for row in phrases])
        blocks.append(_hashed(phrases))
        if any(row.value for row in phrases):
            _add_values(values, phrases, *blocks[-1][1:], findings)
    if not labels:
        raise DataError("this has no rules. Add some rows.", Place(name))

    prefixes, keys, bare_keys = map(np.concatenate, zip(*blocks, strict=True))
    blocks.clear()
    prefixes, types = distinct_keys(prefixes), np.array(numbers, np.int32)
    for earlier, later in _conflicts(keys, types):
        places = (Place(sheets[each], lines[each]) for each in (earlier, later))
        raise _disagreement("phrase", list(labels)[types[earlier]], *places)
    # Without their accents two phrases may be the same. Then any type wins over O.
    order = np.argsort(types != labels.get(FORBIDDEN, -1), kind="stable")
    return Rules.of(
        np.concatenate([prefixes, bare_keys[order], keys]),
        np.concatenate([np.full(len(prefixes), PREFIX, np.int32), types[order], types]),
        list(labels),
        [pattern for pattern, _ in patterns.values()],
        {key: value for key, value in values.items() if value},
    )


def _conflicts(keys: Keys, types: NDArray[np.int32]) -> Iterator[tuple[int, int]]:
    """Yields the positions of two rows that give one phrase different types."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    for later in (types != types[firsts[inverse]]).nonzero()[0]:
        yield firsts[inverse[later]], later


def _hashed(rows: list[RuleRow]) -> tuple[Keys, Keys, Keys]:
    """Returns the keys of all prefixes, of each phrase, and of each without its accents."""
    text = " ".join([row.phrase for row in rows])
    starts, ends = unit_offsets(text)
    bounds = starts.searchsorted(starts_when_joined(row.phrase for row in rows))
    for empty in (np.diff(bounds) == 0).nonzero()[0]:
        raise DataError("this rule has no phrase and no pattern. Give one.", rows[empty].place)
    keys = prefix_keys(unit_keys(text, starts, ends), bounds)
    bare_keys = prefix_keys(unaccented_keys(text, starts, ends) ^ UNACCENTED, bounds)
    lasts = bounds[1:] - 1
    prefixes = np.concatenate([np.delete(keys, lasts), np.delete(bare_keys, lasts)])
    return prefixes, keys[lasts], bare_keys[lasts]


def _add_values(
    values: dict[int, str], rows: list[RuleRow], keys: Keys, bare_keys: Keys, findings: Findings
) -> None:
    """Adds the value of each key. It is empty if two rows give different ones."""
    for row, key, bare_key in zip(rows, keys.tolist(), bare_keys.tolist(), strict=True):
        if values.get(key, row.value) != row.value:
            findings.note("this phrase has another value above, so it gets none.", row.place)
        for each in (key, bare_key):
            values[each] = row.value if values.get(each, row.value) == row.value else ""


def _add_pattern(patterns: dict[str, tuple[Pattern, Place]], row: RuleRow) -> None:
    from vnner.rules.patterns import compile_pattern

    if row.phrase.strip():
        raise DataError("this row has a phrase and a pattern. Give each its own row.", row.place)
    try:
        compile_pattern(row.pattern)
    except ValueError as error:
        message = f"the pattern {quoted(row.pattern)} cannot be used: {error}. Correct it."
        raise DataError(message, row.place) from None
    pattern = Pattern(row.pattern, row.label, row.value)
    earlier, place = patterns.setdefault(row.pattern, (pattern, row.place))
    if earlier.label != row.label:
        raise _disagreement("pattern", earlier.label, place, row.place)


def _disagreement(what: str, label: str, earlier: Place, place: Place) -> DataError:
    message = f"this {what} has the type {quoted(label)} at {earlier}. Keep one of the two rows."
    return DataError(message, place)
