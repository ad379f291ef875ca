"""Scores, mistakes and the report. Works on gold and predicted documents, and runs no model."""

from vnner.evaluation.bootstrap import Difference
from vnner.evaluation.confidence import calibration_error
from vnner.evaluation.pairing import Kind
from vnner.evaluation.result import Comparison, Evaluation
from vnner.evaluation.scores import Scores

__all__ = ["Comparison", "Difference", "Evaluation", "Kind", "Scores", "calibration_error"]
