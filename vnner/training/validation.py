"""Scores a model on labelled documents during training."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from vnner import metrics
from vnner.document import Document, Entity
from vnner.model.calibration import Calibration
from vnner.model.trained import Model
from vnner.tagger import Tagger
from vnner.text.spans import Adjustments, aligned_to_units, depths_of


class DevSet:
    """Holds gold documents. Predictions count only if these were labelled for their type."""

    def __init__(self, documents: Sequence[Document], types: Collection[str], threads: int) -> None:
        self.documents = [aligned_to_units(document, Adjustments()) for document in documents]
        self.support = sum(len(document.entities) for document in self.documents)
        self._gold = [{entity.identity for entity in d.entities} for d in self.documents]
        self._types, self._threads = types, threads

    def f1(self, model: Model) -> float:
        correct = [is_correct for _, _, is_correct in self._predictions(model, scored=False)]
        return metrics.f1(sum(correct), len(correct) + self.support)

    def calibrated(self, model: Model, prior: Calibration) -> Model:
        """Returns the model with its scores calibrated, for outermost and inner entities apart."""
        predictions = list(self._predictions(model, scored=True))

        def fit(inner: bool) -> Calibration:
            own = [(e.score or 0.0, ok) for e, depth, ok in predictions if (depth > 0) == inner]
            return prior.fit([score for score, _ in own], [ok for _, ok in own])

        return replace(model, calibration=fit(inner=False), inner_calibration=fit(inner=True))

    def _predictions(self, model: Model, scored: bool) -> Iterator[tuple[Entity, int, bool]]:
        """Yields each predicted entity, its depth, and whether it is correct."""
        tagged = Tagger(model, self._threads).tag_documents(self.documents, scored=scored)
        for gold, document in zip(self._gold, tagged, strict=True):
            for entity, depth in zip(document.entities, depths_of(document.entities), strict=True):
                if entity.label in self._types:
                    yield entity, depth, entity.identity in gold
