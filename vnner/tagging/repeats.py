"""Finding a document's names again, wherever else they stand in it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vnner.model.keys import Keys
from vnner.model.rules import PREFIX, Rules
from vnner.rules.keys import prefix_keys, unit_keys
from vnner.text.normal import spelling, unaccented
from vnner.text.units import Offsets, unit_offsets

_SALT = np.uint64(0x9E3779B97F4A7C15)
_SHORTEST_NUMBER = 5  # digits; a house's 45 is no reason to hide 45 minutes
_MOST_MISSES = 20  # times that a word may be passed over for each time that it is taken for a name


class Name(NamedTuple):
    """What mentions must share to get one placeholder."""

    document: int
    letters: str


class Mention(NamedTuple):
    start: int
    end: int
    label: str
    name: Name
    sure: bool = True  # or else it only has some chance of being an entity


@lru_cache(2**14)
def letters_of(text: str) -> str:
    """The same whatever the case, spacing, Unicode form or place of the tone marks."""
    return "".join(map(spelling, text.split())).casefold()


class Repeats:
    """The names of several documents in one table of phrases, keyed by document and by units."""

    def __init__(self, found: Iterable[tuple[str, Mention]]) -> None:
        """`found` has each mention that the tagger is sure of, after its text."""
        self._times_found: Counter[Name] = Counter()
        # Alone and in lower case, most Vietnamese names are ordinary words.
        self._needs_capital: dict[Name, bool] = {}
        forms: dict[tuple[int, str], tuple[str, Name]] = {}
        for text, (_, _, label, name, _) in found:
            self._times_found[name] += 1
            for form, own in _forms(text, label, name):
                forms.setdefault((name.document, form), (label, own))
                alone = form.isalpha() and not form.islower()
                self._needs_capital[own] = alone and self._needs_capital.get(own, True)
        self._entries = list(forms.values())
        texts = [form for _, form in forms]
        edges = np.cumsum([0, *(len(text) + 1 for text in texts)])
        documents = np.array([document for document, _ in forms], np.int64)
        _, _, keys, bounds = _keyed_units(" ".join(texts), edges, documents)
        entries = np.full(len(keys), PREFIX, np.int32)
        filled = (bounds[1:] > bounds[:-1]).nonzero()[0]
        entries[bounds[filled + 1] - 1] = filled
        self._table = Rules.of(prefix_keys(keys, bounds), entries, (), ())
        self._times_seen: Counter[Name] = Counter()

    def find(self, text: str, edges: Offsets, documents: Offsets) -> list[Mention]:
        """The names in the passages of `text`, which start at `edges` and are of `documents`."""
        if not self._entries:
            return []
        starts, ends, keys, bounds = _keyed_units(text, edges, documents)
        first, stop, entries = self._table.match_phrases(keys, bounds).T
        spans = zip(starts[first].tolist(), ends[stop - 1].tolist(), entries.tolist(), strict=True)
        mentions = [Mention(start, end, *self._entries[entry]) for start, end, entry in spans]
        self._times_seen.update(m.name for m in mentions if text[m.start : m.end].islower())
        return mentions

    def is_name(self, text: str, name: Name) -> bool:
        """Whether a mention is more than the same letters. Ask once `find` has seen all the text.

        In a long document some common word is sure to be mistaken for a name once.
        """
        if not text.islower():
            return True
        is_common = self._times_seen[name] > _MOST_MISSES * self._times_found[name]
        return not (self._needs_capital[name] or is_common)


def _forms(text: str, label: str, name: Name) -> Iterator[tuple[str, Name]]:
    """The ways in which a name may come again."""
    if len(text) >= _SHORTEST_NUMBER or not text.isdigit():
        yield text, name
    if " " in text:
        yield unaccented(text), name
        given = text.rpartition(" ")[2]
        if label == "PER" and given[:1].isupper():
            yield given, Name(name.document, letters_of(given))


def _keyed_units(
    text: str, edges: Offsets, documents: Offsets
) -> tuple[Offsets, Offsets, Keys, Offsets]:
    """Each unit's start, its end and a key that holds in its document alone; and the bounds."""
    starts, ends = unit_offsets(text)
    bounds = starts.searchsorted(edges)
    salts = (documents.astype(np.uint64) * _SALT).repeat(np.diff(bounds))
    return starts, ends, unit_keys(text, starts, ends) + salts, bounds
