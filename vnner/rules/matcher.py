"""Finds where rules match in a batch of documents."""

from collections.abc import Sequence

import numpy as np

from vnner.document import Document, Entity
from vnner.model.rules import Rules
from vnner.rules.keys import UNACCENTED, unit_keys
from vnner.text.layout import Layout
from vnner.text.sentences import line_starts
from vnner.text.units import Flags, Offsets, code_points

_NO_MATCHES = np.empty((0, 3), np.int64)


class Matcher:
    """Matches the phrases and patterns of rules. Patterns are numbered after the phrases."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._patterns = rules, None
        patterns = rules.patterns[::-1]  # In this order, the later pattern wins a tie.
        pattern_types = [rules.labels.index(each.label) for each in patterns]
        self._types = np.append(rules.types, np.array(pattern_types, np.int32))
        self._values = {len(rules.keys) + n: p.value for n, p in enumerate(patterns) if p.value}
        entries = rules.keys.searchsorted(np.fromiter(rules.values, np.uint64)).tolist()
        self._values.update(zip(entries, rules.values.values(), strict=True))
        if patterns:
            from vnner.rules.patterns import Patterns

            self._patterns = Patterns([each.expression for each in patterns])

    def find(self, layout: Layout) -> Offsets:
        """Returns [matches, (first unit, stop unit, type)] for a layout of syllables.

        Those that should win an overlap come first: the longest, the leftmost, then a phrase.
        """
        matches = self._matches(layout)
        matches[:, 2] = self._types[matches[:, 2]]
        return matches

    def values(self, documents: Sequence[Document]) -> list[dict[Entity, str]]:
        """Returns, for each tagged document, the value of each entity whose rule has one."""
        if not (self._values and documents):
            return [{} for _ in documents]
        layout, found = Layout(documents, "syllable"), dict[tuple[int, int, str], str]()
        starts, ends = layout.piece_starts.tolist(), layout.piece_ends.tolist()
        pieces = layout.piece_of_unit.tolist()
        for first, stop, rule in self._matches(layout).tolist():
            span = starts[pieces[first]], ends[pieces[stop - 1]]
            label = self._rules.labels[self._types[rule]]
            found.setdefault((*span, label), self._values.get(rule, ""))
        return [
            {e: v for e in each.entities if (v := found.get((at + e.start, at + e.end, e.label)))}
            for each, at in zip(documents, layout.document_starts.tolist(), strict=False)
        ]

    def _matches(self, layout: Layout) -> Offsets:
        """Returns [matches, (first unit, stop unit, rule)], without those that cut a token."""
        matches = np.concatenate([*self._phrase_matches(layout), self._pattern_matches(layout)])
        firsts, stops = matches[:, 0], matches[:, 1]
        pieces = np.concatenate([[-1], layout.piece_of_unit, [-1]])
        is_edge = pieces[1:] != pieces[:-1]
        whole = (firsts < stops) & is_edge[firsts] & is_edge[stops]
        return matches[whole][np.lexsort((firsts[whole], (firsts - stops)[whole]))]

    def _phrase_matches(self, layout: Layout) -> list[Offsets]:
        """Returns the matches of phrases as written, and then those without their accents."""
        if not len(self._rules.keys) or not len(layout.starts):
            return []
        # A phrase may hold what looks like the end of a sentence, as `Yahoo! Việt Nam` does.
        breaks = layout.document_starts.tolist()
        for document, offset in zip(layout.documents, breaks[:-1], strict=True):
            if document.tokens is None and not document.text.isprintable():
                breaks += [offset + s for s in line_starts(document.text, document.paragraphs)]
        bounds = layout.starts.searchsorted(sorted(breaks))
        keys = unit_keys(layout.text, layout.starts, layout.ends)
        tries = [keys]
        if (is_bare := _in_unaccented_sentence(layout)).any():
            tries.append(np.where(is_bare, keys ^ UNACCENTED, 1))
        return [self._rules.match_phrases(each, bounds, as_entries=True) for each in tries]

    def _pattern_matches(self, layout: Layout) -> Offsets:
        if not self._patterns:
            return _NO_MATCHES
        found = [
            (offset + start, offset + end, len(self._rules.keys) + number)
            for document, offset in zip(
                layout.documents, layout.document_starts[:-1].tolist(), strict=True
            )
            for start, end, number in self._patterns.find(document)
        ]
        starts, ends, rules = np.array(found, np.int64).reshape(-1, 3).T
        firsts, stops = layout.ends.searchsorted(starts, "right"), layout.starts.searchsorted(ends)
        return np.stack([firsts, stops, rules], axis=1)


def _in_unaccented_sentence(layout: Layout) -> Flags:
    """Tells for each unit whether its sentence has no accented letter and no combining mark."""
    codes = code_points(layout.text)
    is_accented = ((codes >= 0xC0) & (codes < 0x370)) | ((codes >= 0x1E00) & (codes < 0x1F00))
    is_accented &= (codes != ord("×")) & (codes != ord("÷"))  # These lie among the letters.
    has_accents = np.logical_or.reduceat(is_accented, layout.starts[layout.bounds[:-1]])
    return ~has_accents.repeat(np.diff(layout.bounds))
