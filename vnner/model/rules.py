"""Rules as a model holds them: phrases by their keys alone, and patterns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.model.keys import Keys
from vnner.model.lexicon import PhraseKeys
from vnner.text.units import Offsets

FORBIDDEN = "O"  # the type of what is never an entity
PREFIX = -1  # in place of a type, for a key that only begins a phrase


class Pattern(NamedTuple):
    expression: str
    label: str


@dataclass(frozen=True, eq=False)
class Rules(PhraseKeys):
    """`keys` also has every prefix of a phrase, so that a search stops at the first miss."""

    types: NDArray[np.int32]  # [entries]: a position in `labels`, or PREFIX
    labels: tuple[str, ...]  # of phrases and patterns alike
    patterns: tuple[Pattern, ...]

    @classmethod
    def of(
        cls,
        keys: Keys,
        types: NDArray[np.int32],
        labels: Sequence[str],
        patterns: Sequence[Pattern],
    ) -> "Rules":
        """From entries in any order. Of those with one key, the last that has a type counts."""
        typed = (types != PREFIX).nonzero()[0][::-1]
        phrases, last = np.unique(keys[typed], return_index=True)
        distinct = np.unique(keys, return_counts=True)[0]  # Counting makes it sort: far faster.
        distinct_types = np.full(len(distinct), PREFIX, np.int32)
        distinct_types[distinct.searchsorted(phrases)] = types[typed[last]]
        return cls(distinct, distinct_types, tuple(labels), tuple(patterns))

    def match_phrases(self, unit_keys: Keys, bounds: Offsets) -> Offsets:
        """[matches, (first unit, stop unit, type)], also those that overlap."""
        entries, room = (self.keys, *self._index, self.types), len(unit_keys)
        while True:
            matches = np.empty((room, 3), np.int64)
            room = kernels.match_phrases(unit_keys, bounds, *entries, matches)
            if room <= len(matches):
                return matches[:room]


def merge_rules(*given: Rules | None) -> Rules | None:
    """All as one. Where they give the same span different types, the later counts."""
    parts = [rules for rules in given if rules]
    if len(parts) < 2:
        return next(iter(parts), None)
    labels = list(dict.fromkeys(label for rules in parts for label in rules.labels))
    # PREFIX, as an index, picks the last item.
    types = [np.array([*map(labels.index, r.labels), PREFIX], np.int32)[r.types] for r in parts]
    patterns = {pattern.expression: pattern for rules in parts for pattern in rules.patterns}
    keys = np.concatenate([rules.keys for rules in parts])
    return Rules.of(keys, np.concatenate(types), labels, list(patterns.values()))
