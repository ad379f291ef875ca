"""Stores rules as a model holds them: patterns as text, and phrases only as hash keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.model.keys import Keys
from vnner.model.lexicon import PhraseKeys
from vnner.text.units import Offsets

FORBIDDEN = "O"  # A rule of this type marks text that is never an entity.
PREFIX = -1  # This replaces the type for a key that is only the start of a phrase.


class Pattern(NamedTuple):
    expression: str
    label: str
    value: str = ""


@dataclass(frozen=True, eq=False)
class Rules(PhraseKeys):
    """Holds phrases and patterns. `keys` has each prefix too, so a search stops at a miss."""

    types: NDArray[np.int32]  # [entries]: a position in `labels`, or PREFIX
    labels: tuple[str, ...]  # The types of phrases and patterns alike.
    patterns: tuple[Pattern, ...]
    values: Mapping[int, str]  # By its key, the value of each phrase that has one.

    @classmethod
    def of(
        cls,
        keys: Keys,
        types: NDArray[np.int32],
        labels: Sequence[str],
        patterns: Sequence[Pattern],
        values: Mapping[int, str] | None = None,
    ) -> "Rules":
        """Builds rules from entries in any order. For each key, the last entry with a type wins."""
        typed = (types != PREFIX).nonzero()[0][::-1]
        phrases, last = np.unique(keys[typed], return_index=True)
        distinct = distinct_keys(keys)
        distinct_types = np.full(len(distinct), PREFIX, np.int32)
        distinct_types[distinct.searchsorted(phrases)] = types[typed[last]]
        return cls(distinct, distinct_types, tuple(labels), tuple(patterns), values or {})

    def match_phrases(self, unit_keys: Keys, bounds: Offsets, as_entries: bool = False) -> Offsets:
        """Returns [matches, (first unit, stop unit, type or entry)], also those that overlap."""
        table = self.keys, *self._index, self._entry_numbers if as_entries else self.types
        room = len(unit_keys)
        while True:
            matches = np.empty((room, 3), np.int64)
            room = kernels.match_phrases(unit_keys, bounds, *table, matches)
            if room <= len(matches):
                return matches[:room]

    @cached_property
    def _entry_numbers(self) -> NDArray[np.int32]:
        return np.where(self.types == PREFIX, PREFIX, np.arange(len(self.keys), dtype=np.int32))


def distinct_keys(keys: Keys) -> Keys:
    """Returns the keys in order, each once. `np.unique` takes more time or more memory."""
    keys = np.sort(keys)
    return np.append(keys[:1], keys[1:][keys[1:] != keys[:-1]])


def merge_rules(*given: Rules | None) -> Rules | None:
    """Returns all the rules as one. For the same phrase or pattern, the later one wins."""
    parts = [rules for rules in given if rules]
    if len(parts) < 2:
        return next(iter(parts), None)
    labels = list(dict.fromkeys(label for rules in parts for label in rules.labels))
    # PREFIX, as an index, picks the last item.
    types = [np.array([*map(labels.index, r.labels), PREFIX], np.int32)[r.types] for r in parts]
    patterns = {pattern.expression: pattern for rules in parts for pattern in rules.patterns}
    values: dict[int, str] = {}
    for rules in parts:
        for key in rules.keys[rules.types != PREFIX].tolist() if values else ():
            values.pop(key, None)
        values.update(rules.values)
    keys = np.concatenate([rules.keys for rules in parts])
    return Rules.of(keys, np.concatenate(types), labels, list(patterns.values()), values)
