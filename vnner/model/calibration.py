"""Calibration turns the CRF's probability of a span into the chance that the span is right."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_EDGE = 1e-6


@dataclass(frozen=True)
class Calibration:
    """Applies Platt scaling, a linear map of the log odds. The default changes nothing."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, probabilities: Floats) -> Floats:
        return _sigmoid(self.slope * _log_odds(probabilities) + self.shift)

    def fit(self, probabilities: Sequence[float], correct: Sequence[bool]) -> "Calibration":
        """Fits a logistic regression with this line as its prior, which a tiny dev set needs."""
        inputs = np.stack([_log_odds(np.array(probabilities)), np.ones(len(correct))], axis=1)
        line = prior = np.array(astuple(self))
        precision = np.diag([4.0, 1.0])
        # This bound on the curvature makes every step an improvement, unlike Newton's own steps.
        step = np.linalg.inv(inputs.T @ inputs / 4 + precision)
        targets = np.array(correct, float)
        for _ in range(2000 if len(correct) else 0):
            errors = _sigmoid(inputs @ line) - targets
            line = line - step @ (inputs.T @ errors + precision @ (line - prior))
        return Calibration(max(float(line[0]), 0.05), float(line[1]))


# Networks trained on little data are all about equally overconfident: on four corpora, with 50
# to 700 sentences, the best slope was from 0.33 to 0.47 and the best shift from -1 to -0.3.
TYPICAL = Calibration(0.45, -0.5)


def _log_odds(probabilities: Floats) -> Floats:
    clipped = np.minimum(np.maximum(probabilities, _EDGE), 1 - _EDGE)
    return np.log(clipped / (1 - clipped))


def _sigmoid(values: Floats) -> Floats:
    return 1 / (1 + np.exp(-values))
