import numpy as np
import pytest

from everglot.core.metrics import averaged
from everglot.core.significance import estimate, gain, spearman


def test_an_interval_covers_the_luck_of_draws_as_well_as_of_sentences():
    steady, lucky = ([averaged([value] * 20, "") for value in values] for values in ((5, 5, 5), (1, 5, 9)))
    assert (estimate(steady).low, estimate(steady).high) == (5, 5)
    assert estimate(lucky).low < 3 < 5 == estimate(lucky).value < 7 < estimate(lucky).high
    assert gain(lucky, [averaged([4] * 20, "")]).p_value > 0.2
    assert gain(steady, [averaged([4] * 20, "")]).p_value < 0.01


def test_a_correlations_interval_misses_zero_by_chance_about_one_time_in_twenty():
    dice = np.random.default_rng(0)
    found = [spearman(*dice.random((2, 20)).tolist()) for _ in range(400)]
    assert sum(each.low > 0 or each.high < 0 for each in found) == pytest.approx(20, abs=10)


def test_a_correlation_needs_values_that_vary():
    assert spearman([1, 2, 3, 4], [7, 7, 7, 7]) is None
    assert spearman([1, 2, 3, 4], [9, 4, 2, 1]).value == pytest.approx(-1)
