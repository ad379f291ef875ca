"""The entities of a batch: what each model and the rules find, with overlaps settled."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.document import Document
from vnner.model.trained import Model
from vnner.rules.matcher import Matcher
from vnner.tagging.combination import Combination
from vnner.tagging.engine import Engine
from vnner.text.layout import Layout, Unit
from vnner.text.units import Offsets

_UNWANTED = -1  # in place of a type that is not to be reported


class Spans(NamedTuple):
    """Offsets into a layout's text, with positions in the combination's labels."""

    starts: Offsets
    ends: Offsets
    types: Offsets
    scores: NDArray[np.float64]

    def take(self, chosen: Offsets | NDArray[np.bool_]) -> "Spans":
        return Spans(
            self.starts[chosen], self.ends[chosen], self.types[chosen], self.scores[chosen]
        )


_NO_SPANS = Spans(np.arange(0), np.arange(0), np.arange(0), np.empty(0))


class Finder:
    def __init__(self, combination: Combination) -> None:
        numbers = {label: number for number, label in enumerate(combination.labels)}

        def renumbered(labels: tuple[str, ...]) -> Offsets:
            return np.array([numbers.get(label, _UNWANTED) for label in labels], np.int64)

        self._models: list[tuple[Model, Engine, Offsets]] = [
            (model, Engine(model), renumbered(model.labels))
            for model in combination.models
            if not numbers.keys().isdisjoint(model.labels)
        ]
        rules = combination.rules
        self._rules = (Matcher(rules), renumbered(rules.labels)) if rules else None
        self._unit: Unit = self._models[0][0].architecture.unit if self._models else "syllable"
        self._is_plain = len(self._models) == 1 and not rules and not combination.types

    def find(self, documents: list[Document], scored: bool) -> tuple[Layout, Spans]:
        """Spans in order, of which none overlap. Their scores mean nothing unless `scored`."""
        layout = Layout(documents, self._unit)
        if self._is_plain:
            return layout, _predicted(*self._models[0], layout, scored)
        other_layout = cache(partial(Layout, documents))

        def layout_in(unit: Unit) -> Layout:
            return layout if unit == self._unit else other_layout(unit)

        scored = scored or len(self._models) > 1
        spans = _joined(
            [
                _predicted(model, engine, types, layout_in(model.architecture.unit), scored)
                for model, engine, types in self._models
            ]
        )
        spans = spans.take(spans.types != _UNWANTED)
        spans = spans.take((-spans.scores).argsort(kind="stable"))
        if self._rules:
            matcher, types = self._rules
            syllables = layout_in("syllable")
            matches = _disjoint(_in_characters(matcher.find(syllables), types, syllables), layout)
            wanted = matches.types != _UNWANTED
            spans = _joined([matches.take(wanted), _allowed(spans, matches.take(~wanted))])
        return layout, _disjoint(spans, layout)


def _predicted(model: Model, engine: Engine, types: Offsets, layout: Layout, scored: bool) -> Spans:
    found, probabilities = engine.find(layout, scored=scored)
    spans = _in_characters(found, types, layout)
    return spans._replace(scores=model.calibration(probabilities).round(4)) if scored else spans


def _in_characters(found: Offsets, types: Offsets, layout: Layout) -> Spans:
    starts = layout.piece_starts[layout.piece_of_unit[found[:, 0]]]
    ends = layout.piece_ends[layout.piece_of_unit[found[:, 1] - 1]]
    return Spans(starts, ends, types[found[:, 2]], np.ones(len(found)))


def _joined(parts: list[Spans]) -> Spans:
    return Spans(*map(np.concatenate, zip(_NO_SPANS, *parts, strict=True)))


def _disjoint(spans: Spans, layout: Layout) -> Spans:
    """In order of position, those that overlap none kept from earlier in `spans`."""
    taken, kept = np.zeros(len(layout.text), np.uint8), np.empty(len(spans.starts), np.int64)
    kept = kept[: kernels.keep_disjoint(spans.starts, spans.ends, taken, kept)]
    return spans.take(kept[spans.starts[kept].argsort()])


def _allowed(spans: Spans, forbidden: Spans) -> Spans:
    """Without those that are, lie in or cut a forbidden span. A longer name may hold one."""
    starts, ends = np.append(forbidden.starts, np.iinfo(np.int64).max), forbidden.ends
    ends = np.append(ends, starts[-1])
    # The first forbidden span that ends after each edge.
    at_start, at_end = (ends.searchsorted(edge, "right") for edge in (spans.starts, spans.ends))
    cuts = (starts[at_start] < spans.starts) | (starts[at_end] < spans.ends)
    equals = (starts[at_start] == spans.starts) & (ends[at_start] == spans.ends)
    return spans.take(~(cuts | equals))
