"""Searching texts for many forms at once, each in its own document."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from vnner.masking.forms import Form
from vnner.masking.mentions import Joined
from vnner.masking.passages import Passage
from vnner.model.keys import Keys
from vnner.model.rules import PREFIX, Rules
from vnner.rules.keys import UnitKeys, prefix_keys, unit_keys
from vnner.text.layout import batch_by_length
from vnner.text.normal import unaccented
from vnner.text.units import Flags, Offsets, code_points, unit_offsets

_SALT = np.uint64(0x9E3779B97F4A7C15)
_unaccented_keys = UnitKeys(lambda word: unaccented(word.casefold()))


@dataclass(slots=True, eq=False)
class Sought:
    """One form of a name, in one document."""

    form: Form
    document: int
    label: str
    sure: bool
    times_found: int


class Units:
    def __init__(self, texts: Joined) -> None:
        self._text, self._characters = texts.text, code_points(texts.text).view("<U1")
        self.starts, self.ends = unit_offsets(texts.text)
        self.bounds = self.starts.searchsorted(texts.edges)
        self.initials = self._characters[self.starts]
        self._salts = (texts.documents.view(np.uint64) * _SALT).repeat(np.diff(self.bounds))

    def keys(self, any_accents: bool) -> Keys:
        """Each holds in its own document alone."""
        keys_of = _unaccented_keys if any_accents else unit_keys
        return keys_of(self._text, self.starts, self.ends) + self._salts

    def in_mid_sentence(self, units: Offsets) -> Flags:
        """Whether each follows a word or a comma on its line."""
        before = self.initials[units - 1]
        follows_word = np.strings.isalnum(before) | (before == ",")
        opens_text = self.bounds[self.bounds.searchsorted(units)] == units
        return follows_word & ~opens_text & (self._characters[self.starts[units] - 1] != "\n")


class Search:
    """Of equal forms, the last counts."""

    def __init__(self, sought: Sequence[Sought]) -> None:
        self._tables = {any_accents: _table(sought, any_accents) for any_accents in (False, True)}

    def __call__(self, units: Units) -> Offsets:
        """[matches, (first unit, stop unit, position in the sought)]."""
        matches = [
            table.match_phrases(units.keys(any_accents), units.bounds)
            for any_accents, table in self._tables.items()
        ]
        return np.concatenate(matches)


def _table(sought: Sequence[Sought], any_accents: bool) -> Rules:
    """The forms that take any accents, or else the others."""
    is_own = [each.form.any_accents == any_accents for each in sought]
    texts = (Passage(each.form.text) for each in compress(sought, is_own))
    keys, counts = [np.empty(0, np.uint64)], [np.empty(0, np.int64)]
    for batch in batch_by_length(texts):
        units = Units(Joined(batch))
        keys.append(prefix_keys(units.keys(any_accents), units.bounds))
        counts.append(np.diff(units.bounds))
    lengths = np.concatenate(counts)
    entries = np.full(lengths.sum(), PREFIX, np.int32)
    entries[lengths.cumsum()[lengths > 0] - 1] = np.flatnonzero(is_own)[lengths > 0]
    return Rules.of(np.concatenate(keys), entries, (), ())
