"""The entities of a batch: what each model and the rules find, with overlaps settled."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from vnner.document import Document
from vnner.kernels.tags import tags_for
from vnner.model.rules import FORBIDDEN
from vnner.model.trained import Model
from vnner.rules.matcher import Matcher
from vnner.tagging.combination import Combination
from vnner.tagging.decoder import Scores
from vnner.tagging.engine import Engine
from vnner.tagging.overlaps import (
    Spans,
    best_first,
    clear_of,
    fitting,
    in_order,
    joined,
    other_than,
)
from vnner.text.layout import Layout, Unit
from vnner.text.units import Flags, Offsets

_UNWANTED, _FORBIDDEN = -1, -2  # in place of a type that is not to be reported, and of a rule's O
# What masking adds to each entity's log odds: less where a miss hardly points to a person.
_BONUS, _IMPERSONAL_BONUS = 4.5, 1.5
_IMPERSONAL = ("ORG", "LOC", "DATE", "TIME", "MONEY", "URL", "DOC")


class Finder:
    """Runs the models and the rules of a combination."""

    def __init__(self, combination: Combination) -> None:
        numbers = {label: number for number, label in enumerate(combination.labels)}
        numbers[FORBIDDEN] = _FORBIDDEN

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
        """Spans in order, which nest or lie apart. Their scores mean nothing unless `scored`."""
        layout = Layout(documents, self._unit)
        if self._is_plain:
            return layout, _predicted(*self._models[0], layout, scored)
        layout_in = self._layouts(documents, layout)
        scored = scored or len(self._models) > 1
        spans = joined(
            [
                _predicted(model, engine, types, layout_in(model.architecture.unit), scored)
                for model, engine, types in self._models
            ]
        )
        spans = spans.take(spans.types >= 0)
        if not self._rules:
            return layout, in_order(fitting(best_first(spans)))
        matches = in_order(fitting(_matched(*self._rules, layout_in("syllable"))))
        wanted = matches.take(matches.types >= 0)
        forbidden, unwanted = (matches.take(matches.types == t) for t in (_FORBIDDEN, _UNWANTED))
        spans = clear_of(forbidden, spans, may_hold=True, may_lie_in=False)
        spans = clear_of(unwanted, spans, may_hold=True, may_lie_in=spans.depths > 0)
        spans = clear_of(wanted, spans, may_hold=spans.nests, may_lie_in=spans.depths > 0)
        return layout, in_order(joined([wanted, fitting(best_first(spans))]))

    @property
    def has_rules(self) -> bool:
        return self._rules is not None

    def guesses(self, documents: list[Document]) -> tuple[Layout, Spans, Spans]:
        """For masking: the spans on any model's best path, and the others with a real chance."""
        layout = Layout(documents, self._unit)
        layout_in = self._layouts(documents, layout)
        sure, doubtful = list[Spans](), list[Spans]()
        for model, engine, types in self._models:
            own = layout_in(model.architecture.unit)
            best, lenient = engine.find_leniently(own, _bonuses(model.labels, types >= 0))
            sure.append(_in_characters(best.spans, types, own))
            doubtful.append(_in_characters(lenient.spans, types, own))
        found, others = (spans.take(spans.types >= 0) for spans in map(joined, (sure, doubtful)))
        return layout, found, other_than(found, others)

    def matches(self, documents: list[Document]) -> tuple[Layout, Spans, Spans]:
        """For masking: all that the rules match, and what they spare, which lies apart."""
        layout = Layout(documents, "syllable")
        matches = _matched(*self._rules, layout) if self._rules else joined([])
        settled = fitting(matches)
        spared = settled.take(settled.types == _FORBIDDEN)
        return layout, matches.take(matches.types >= 0), spared

    def _layouts(self, documents: list[Document], layout: Layout) -> Callable[[Unit], Layout]:
        """The documents in any unit, of which `layout` is the first model's."""
        other_layout = cache(partial(Layout, documents))
        return lambda unit: layout if unit == self._unit else other_layout(unit)


def _bonuses(labels: tuple[str, ...], wanted: Flags) -> Scores:
    """[tags]: for the B and the S of each wanted type, as an entity has one or the other."""
    tags = tags_for(len(labels))
    bonuses = np.zeros(tags.total, np.float32)
    each = wanted * [_IMPERSONAL_BONUS if label in _IMPERSONAL else _BONUS for label in labels]
    bonuses[: tags.outside] = np.tile(each, 2)
    return bonuses


def _matched(matcher: Matcher, types: Offsets, syllables: Layout) -> Spans:
    return _in_characters(matcher.find(syllables), types, syllables)


def _predicted(model: Model, engine: Engine, types: Offsets, layout: Layout, scored: bool) -> Spans:
    found, depths, probabilities = engine.find(layout, scored=scored)
    spans = _in_characters(found, types, layout)
    if len(probabilities):
        spans.scores[:] = model.calibration(probabilities).round(4)
    if model.architecture.levels > 1:
        spans = spans._replace(depths=depths, nests=~spans.nests)
        if scored:
            spans.scores[depths > 0] = model.inner_calibration(probabilities[depths > 0]).round(4)
    return spans


def _in_characters(found: Offsets, types: Offsets, layout: Layout) -> Spans:
    starts = layout.piece_starts[layout.piece_of_unit[found[:, 0]]]
    ends = layout.piece_ends[layout.piece_of_unit[found[:, 1] - 1]]
    return Spans.flat(starts, ends, types[found[:, 2]])
