"""Defines F1, which both training and evaluation use."""

from typing import Any


def f1(correct: Any, entities: Any) -> Any:
    """Computes the harmonic mean of precision and recall. It is 0 if there are no entities.

    Args:
        correct: How many predictions are right: a number, or an array of them.
        entities: How many gold and predicted entities there are together, in the same shape.
    """
    return 2 * correct / (entities + (entities == 0))
