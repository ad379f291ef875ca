"""Computes bootstrap confidence intervals of micro F1, and the paired bootstrap test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vnner import metrics

RESAMPLES = 2000
_AT_ONCE = 100  # Resamples are drawn in batches of this size, to bound the memory.
# With fewer records, resampling gives intervals far narrower than they should be.
MIN_RECORDS = 10
SIGNIFICANCE = 0.05

Interval = tuple[float, float]
# The number of a record's correct entities, and of its gold and predicted ones together.
RecordCounts = tuple[int, int]


@dataclass(frozen=True)
class Difference:
    """Holds the second system's micro F1 minus the first's. Too few records give no test."""

    f1: float
    interval: Interval | None = None
    p_value: float | None = None

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        if self.p_value is None:
            return f"too few records to test (it takes {MIN_RECORDS})"
        return "beyond chance" if self.significant else "within chance"


def f1_interval(records: Sequence[RecordCounts]) -> Interval | None:
    """Computes the 95% percentile interval of micro F1."""
    if len(records) < MIN_RECORDS:
        return None
    return _percentile_interval(_resampled_f1(records)[:, 0])


def paired_test(first: Sequence[RecordCounts], second: Sequence[RecordCounts]) -> Difference:
    """Runs a two-sided test in which both systems are scored on the same resamples."""
    observed = _f1(np.array([np.reshape(side, (-1, 2)).sum(axis=0) for side in (first, second)]))
    difference = float(observed[1] - observed[0])
    if len(first) < MIN_RECORDS:
        return Difference(difference)
    gains = np.diff(_resampled_f1(first, second))[:, 0]
    against = int(min((gains <= 0).sum(), (gains >= 0).sum()))
    p_value = min(1.0, 2 * (against + 1) / (RESAMPLES + 1))
    return Difference(difference, _percentile_interval(gains), p_value)


def _resampled_f1(*systems: Sequence[RecordCounts]) -> NDArray[np.float64]:
    """Computes the F1 of each resample and system, as an array [resamples, systems].

    Records with equal counts are interchangeable, so a resample draws only how many of each
    group it holds. That is the same distribution at a cost that hardly grows with the data.
    """
    groups = Counter(zip(*systems, strict=True))
    counts = np.array(list(groups))  # [group, system, 2]
    size = groups.total()
    shares = np.array(list(groups.values())) / size
    random = np.random.default_rng(0)
    # Each draw is [resample, group], and the totals are [resample, system, 2].
    draws = (random.multinomial(size, shares, _AT_ONCE) for _ in range(RESAMPLES // _AT_ONCE))
    return _f1(np.concatenate([np.tensordot(draw, counts, 1) for draw in draws]))


def _f1(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    return metrics.f1(counts[..., 0], counts[..., 1])


def _percentile_interval(values: NDArray[np.float64]) -> Interval:
    low, high = np.quantile(values, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2])
    return float(low), float(high)
