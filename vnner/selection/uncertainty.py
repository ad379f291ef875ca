"""Measures how uncertain a model is about each word's tag, for uncertainty sampling."""

from collections.abc import Collection

import numpy as np

from vnner.kernels.tags import tag_names
from vnner.model.trained import Model
from vnner.selection.coverage import UnitWeights
from vnner.tagging.predictor import Predictor
from vnner.text.layout import Layout


class Uncertainty:
    """Gives each unit the square root of 1 - p, where p is its likeliest tag's probability.

    The root keeps a few very ambiguous words from deciding the choice. Types that are not in
    `labels` count as O.
    """

    def __init__(self, model: Model, labels: Collection[str]) -> None:
        self._predictor = Predictor(model)
        self._is_outside = np.array([tag[2:] not in labels for tag in tag_names(model.labels)])

    def __call__(self, layout: Layout) -> UnitWeights:
        confidences = [np.empty(0)]
        for marginals in self._predictor.marginals(layout):
            confidences.append(np.maximum(marginals.max(axis=1), marginals @ self._is_outside))
        return np.sqrt((1 - np.concatenate(confidences)).clip(0))
