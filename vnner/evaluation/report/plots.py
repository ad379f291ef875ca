"""Computes the geometry of the report's line plots, which the template draws as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vnner.evaluation.scores import Scores

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """An axis is a linear scale, from its first tick to its last."""

    ticks: Sequence[float]

    @classmethod
    def around(cls, values: Sequence[float], min_step: float) -> "Axis":
        """Chooses up to seven round ticks that enclose `values`."""
        low, high = min(values), max(values)
        rough = max((high - low) / 5, min_step)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        last = max(math.ceil(high / step), 1)
        first = min(math.floor(low / step), last - 1)
        return cls([index * step for index in range(first, last + 1)])

    def share(self, value: float) -> float:
        """Says how far along the axis `value` lies, from 0 to 1."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass(frozen=True)
class Plot:
    """Holds named lines and their two axes."""

    title: str
    x_name: str
    lines: Mapping[str, Sequence[Point]]
    x: Axis
    y: Axis
    # The position and the caption of a vertical line.
    rule: tuple[float, str] | None


def threshold_plot(curve: Mapping[float, Scores], min_score: float) -> Plot | None:
    lines = {
        "F1": [(x, 100 * scores.f1) for x, scores in curve.items()],
        "precision": [(x, 100 * scores.precision) for x, scores in curve.items()],
        "recall": [(x, 100 * scores.recall) for x, scores in curve.items()],
    }
    rule = (min_score, "in use") if min_score else None
    return _plot("Precision and recall against --min-score", "--min-score", lines, 0.1, rule)


def learning_plots(training_record: Mapping[str, Any]) -> list[Plot | None]:
    """Plots the dev F1 and the loss of each epoch, from a model's `training.json`."""
    epochs, best = training_record.get("curve", ()), training_record.get("best_epoch")
    rule = None if best is None else (best, "kept")

    def points(key: str, scale: int) -> list[Point]:
        known = (row for row in epochs if row.get(key) is not None and math.isfinite(row[key]))
        return [(row["epoch"], scale * row[key]) for row in known]

    return [
        _plot("Learning curve: dev F1", "epoch", {"dev F1": points("dev_f1", 100)}, 1, rule),
        _plot("Learning curve: training loss", "epoch", {"loss": points("loss", 1)}, 1, rule),
    ]


def _plot(
    title: str,
    x_name: str,
    lines: Mapping[str, Sequence[Point]],
    min_x_step: float,
    rule: tuple[float, str] | None,
) -> Plot | None:
    points = [point for line in lines.values() for point in line]
    if not points:
        return None
    x = Axis.around([x for x, _ in points] + ([rule[0]] if rule else []), min_x_step)
    return Plot(title, x_name, lines, x, Axis.around([y for _, y in points], 0.01), rule)
