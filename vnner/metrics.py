"""The figure by which training and evaluation both judge predictions."""

from typing import Any


def f1(correct: Any, entities: Any) -> Any:
    """The harmonic mean of precision and recall, which is 0 where there are no entities.

    Args:
        correct: How many predictions are right: a number, or an array of them.
        entities: How many gold and predicted entities there are together, in the same shape.
    """
    return 2 * correct / (entities + (entities == 0))
