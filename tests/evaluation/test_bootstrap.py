import numpy as np
import pytest

from vnner.evaluation.bootstrap import f1_interval, paired_test

RIGHT, WRONG = (1, 2), (0, 2)


def test_the_interval_is_that_of_resampling_the_records_one_by_one():
    random = np.random.default_rng(1)
    sizes = random.integers(0, 6, 300)
    records = np.stack([random.binomial(sizes, 0.8), 2 * sizes], axis=1)
    totals = records[random.integers(0, 300, (4000, 300))].sum(axis=1)
    expected = np.quantile(2 * totals[:, 0] / totals[:, 1], [0.025, 0.975])
    assert f1_interval(list(map(tuple, records))) == pytest.approx(expected, abs=0.004)


def test_a_small_steady_gain_is_beyond_chance_though_the_intervals_overlap():
    first, second = [RIGHT] * 100 + [WRONG] * 100, [RIGHT] * 110 + [WRONG] * 90
    assert f1_interval(second)[0] < f1_interval(first)[1]
    difference = paired_test(first, second)
    assert difference.f1 == pytest.approx(0.05)
    assert difference.significant and difference.interval[0] > 0
    assert paired_test(second, first).f1 == pytest.approx(-0.05)
    assert paired_test(second, first).significant


def test_the_same_gain_from_unrelated_mistakes_is_within_chance():
    difference = paired_test([RIGHT] * 100 + [WRONG] * 100, [WRONG] * 90 + [RIGHT] * 110)
    assert difference.verdict == "within chance"
    assert difference.interval[0] < 0 < difference.interval[1]


def test_a_system_does_not_differ_from_itself():
    records = [RIGHT, WRONG] * 20
    assert paired_test(records, records).p_value == 1


def test_a_few_records_prove_nothing():
    assert f1_interval([RIGHT] * 3) is None
    difference = paired_test([WRONG] * 3, [RIGHT] * 3)
    assert (difference.f1, difference.significant) == (1, False)
