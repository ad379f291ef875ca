"""From rules files to `Rules`. A row that cannot be a rule is an error with its line."""

import re
from array import array
from itertools import chain

import numpy as np

from vnner.errors import DataError, Place, quoted
from vnner.formats.containers import Member, Paths, members_of
from vnner.formats.findings import Findings
from vnner.model.keys import Keys
from vnner.model.rules import FORBIDDEN, PREFIX, Pattern, Rules, merge_rules
from vnner.rules.keys import prefix_keys, unit_keys
from vnner.rules.rows import Sheet, sheets_of
from vnner.text.normal import INVISIBLE, normalised
from vnner.text.units import Offsets, unit_offsets

_BLOCK = 2**16  # phrases that are keyed at a time
_TAG = re.compile("[BI]-.", re.IGNORECASE)
_NO_INVISIBLES = str.maketrans("", "", INVISIBLE)


def read_rules(paths: Paths) -> Rules | None:
    """The rules of all the files. Where two files disagree, the later counts."""
    findings = Findings()
    rules = [_read_file(member, findings) for member in members_of(paths, False, findings)]
    findings.summarise()
    return merge_rules(*rules)


def _read_file(member: Member, findings: Findings) -> Rules:
    table = _Table()
    try:
        for sheet in sheets_of(member, findings):
            table.add(sheet)
    except DataError as error:
        # That option is for the text to tag. Rules are always in Unicode.
        raise DataError(
            re.sub(" or name its encoding.*", ".", error.message), error.place
        ) from None
    if not table.labels:
        raise DataError("this has headings, but no rules. Add some rows.", Place(member.name))
    return table.rules()


class _Table:
    """The rules of one file, gathered row by row."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self._type_of_cell: dict[str, int] = {}
        self._patterns: dict[str, tuple[Pattern, Place]] = {}
        # For each phrase. Those that still wait for their keys are in `_waiting` too.
        self._sheets: list[str] = []
        self._lines, self._types = array("q"), array("i")
        self._waiting: list[str] = []
        self._keys: list[Keys] = []
        self._lengths: list[Offsets] = []

    def add(self, sheet: Sheet) -> None:
        for line, phrase, pattern, label in sheet.rows:
            type_ = self._type_of_cell.get(label)
            if type_ is None:
                type_ = self._type_of_cell[label] = self._type(label, Place(sheet.name, line))
            if pattern.strip():
                self._add_pattern(phrase, pattern.strip(), type_, Place(sheet.name, line))
                continue
            self._sheets.append(sheet.name)
            self._lines.append(line)
            self._types.append(type_)
            self._waiting.append(phrase)
            if len(self._waiting) == _BLOCK:
                self._key_waiting()

    def rules(self) -> Rules:
        self._key_waiting()
        keys, lasts = np.concatenate(self._keys), np.concatenate(self._lengths).cumsum() - 1
        self._check_agreement(keys[lasts])
        types = np.full(len(keys), PREFIX, np.int32)
        types[lasts] = self._types
        return Rules.of(keys, types, self.labels, [each for each, _ in self._patterns.values()])

    def _type(self, cell: str, place: Place) -> int:
        label = " ".join(normalised("NFKC", cell).translate(_NO_INVISIBLES).split())
        label = FORBIDDEN if label in ("o", "0") else label
        if not label:
            remedy = f"Give one, or {FORBIDDEN} for what is never an entity"
            raise DataError(f"this rule has no type. {remedy}.", place)
        if _TAG.match(label):
            raise DataError(f"{quoted(label)} is a tag. Give the type, {quoted(label[2:])}.", place)
        if label not in self.labels:
            for other in self.labels:
                if other.casefold() == label.casefold():
                    message = (
                        f"the type {quoted(label)} is {quoted(other)} above. Spell them alike."
                    )
                    raise DataError(message, place)
            self.labels.append(label)
        return self.labels.index(label)

    def _add_pattern(self, phrase: str, expression: str, type_: int, place: Place) -> None:
        from vnner.rules.patterns import compile_pattern

        if phrase.strip():
            raise DataError("this row has a phrase and a pattern. Give each its own row.", place)
        try:
            compile_pattern(expression)
        except ValueError as error:
            message = f"the pattern {quoted(expression)} cannot be used: {error}. Correct it."
            raise DataError(message, place) from None
        pattern = Pattern(expression, self.labels[type_])
        earlier, earlier_place = self._patterns.setdefault(expression, (pattern, place))
        if earlier != pattern:
            raise _disagreement("pattern", earlier.label, earlier_place, place)

    def _key_waiting(self) -> None:
        text = " ".join(self._waiting)
        starts, ends = unit_offsets(text)
        widths = np.fromiter(chain([-1], map(len, self._waiting)), np.int64) + 1
        bounds = starts.searchsorted(widths.cumsum())
        lengths = np.diff(bounds)
        if not lengths.all():
            place = self._place(len(self._lines) - len(lengths) + int(lengths.argmin()))
            raise DataError("this rule has no phrase and no pattern. Give one.", place)
        self._keys.append(prefix_keys(unit_keys(text, starts, ends), bounds))
        self._lengths.append(lengths)
        self._waiting = []

    def _check_agreement(self, phrases: Keys) -> None:
        _, firsts, rows = np.unique(phrases, return_index=True, return_inverse=True)
        types, earlier = np.array(self._types), firsts[rows]
        for later in (types != types[earlier]).nonzero()[0]:
            label = self.labels[types[earlier[later]]]
            raise _disagreement("phrase", label, self._place(earlier[later]), self._place(later))

    def _place(self, phrase: int) -> Place:
        return Place(self._sheets[phrase], self._lines[phrase])


def _disagreement(what: str, label: str, earlier: Place, place: Place) -> DataError:
    message = f"this {what} has the type {quoted(label)} at {earlier}. Keep one of the two rows."
    return DataError(message, place)
