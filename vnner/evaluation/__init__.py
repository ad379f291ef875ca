"""Scores predictions against gold documents, and analyses the mistakes. It runs no model."""

from vnner.evaluation.pairing import Kind
from vnner.evaluation.result import Evaluation
from vnner.evaluation.scorer import score
from vnner.evaluation.scores import calibration_error

__all__ = ["Evaluation", "Kind", "calibration_error", "score"]
