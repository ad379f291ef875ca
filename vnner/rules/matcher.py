"""Finding where rules match in a batch of documents."""

import numpy as np

from vnner.model.rules import Rules
from vnner.rules.keys import unit_keys
from vnner.text.layout import Layout
from vnner.text.sentences import line_starts
from vnner.text.units import Offsets


class Matcher:
    """Finds where the phrases and patterns of rules match."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._patterns = rules, None
        patterns = rules.patterns[::-1]  # so that the later wins a tie
        self._pattern_types = np.array([rules.labels.index(each.label) for each in patterns])
        if patterns:
            from vnner.rules.patterns import Patterns

            self._patterns = Patterns([each.expression for each in patterns])

    def find(self, layout: Layout) -> Offsets:
        """[matches, (first unit, stop unit, type)] in a layout of syllables. None cuts a token.

        Those that should win an overlap come first: the longest, the leftmost, then a phrase.
        """
        matches = np.concatenate([self._phrase_matches(layout), self._pattern_matches(layout)])
        firsts, stops = matches[:, 0], matches[:, 1]
        pieces = np.concatenate([[-1], layout.piece_of_unit, [-1]])
        is_edge = pieces[1:] != pieces[:-1]
        whole = (firsts < stops) & is_edge[firsts] & is_edge[stops]
        return matches[whole][np.lexsort((firsts[whole], (firsts - stops)[whole]))]

    def _phrase_matches(self, layout: Layout) -> Offsets:
        if not len(self._rules.keys):
            return np.empty((0, 3), np.int64)
        # A phrase may hold what looks like a sentence's end, as `Yahoo! Việt Nam` does.
        breaks = layout.document_starts.tolist()
        for document, offset in zip(layout.documents, breaks[:-1], strict=True):
            if document.tokens is None and not document.text.isprintable():
                breaks += [offset + s for s in line_starts(document.text, document.paragraphs)]
        bounds = layout.starts.searchsorted(sorted(breaks))
        return self._rules.match_phrases(unit_keys(layout.text, layout.starts, layout.ends), bounds)

    def _pattern_matches(self, layout: Layout) -> Offsets:
        if not self._patterns:
            return np.empty((0, 3), np.int64)
        found = [
            (offset + start, offset + end, number)
            for document, offset in zip(
                layout.documents, layout.document_starts[:-1].tolist(), strict=True
            )
            for start, end, number in self._patterns.find(document)
        ]
        starts, ends, numbers = np.array(found, np.int64).reshape(-1, 3).T
        firsts, stops = layout.ends.searchsorted(starts, "right"), layout.starts.searchsorted(ends)
        return np.stack([firsts, stops, self._pattern_types[numbers]], axis=1)
