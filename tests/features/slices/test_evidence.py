import numpy as np
import pytest
from scipy.stats import fisher_exact

from scotoma.features.slices.proposals import Half, split, try_out


def test_a_unit_is_held_out_whole_and_unknown_errors_take_no_part():
    errors, units = np.arange(300) / 300, np.arange(300) // 3
    errors[:30] = np.nan
    builders, held = split(errors, units, 0)
    assert sorted([*builders.rows, *held.rows]) == list(range(30, 300))
    assert not set(builders.units) & set(held.units)
    assert len(builders.rows) == len(held.rows)


def test_right_and_wrong_get_fishers_test():
    rows = np.arange(100)
    errors = ((rows < 12) | (rows >= 85)).astype(float)
    outcome = try_out(rows < 20, Half(rows, errors, rows), 0)
    assert outcome.p == pytest.approx(fisher_exact([[12, 8], [15, 65]], "greater").pvalue)
    assert outcome.excess.value == pytest.approx(12 / 20 - 15 / 80)


@pytest.mark.parametrize("rate", [0.05, 0.5, 0.9])
def test_false_alarms_stay_nominal_when_units_differ_in_size(rate):
    """The slice has the lone items, whose means vary most; or else the large units, whose items all agree."""
    units = np.repeat(np.arange(60), [1] * 10 + [8] * 50)
    rows, alarms = np.arange(len(units)), np.zeros(2)
    for seed in range(100):
        draw = np.random.default_rng(seed)
        apart, alike = draw.random(len(units)) < rate, (draw.random(60) < rate)[units]
        alarms[0] += try_out(units < 10, Half(rows, apart.astype(float), units), seed).p <= 0.05
        alarms[1] += try_out(units >= 50, Half(rows, alike.astype(float), units), seed).p <= 0.05
    assert alarms.max() <= 9


def test_a_slice_with_no_held_out_rows_has_no_figures():
    rows = np.arange(10, 20)
    assert try_out(np.arange(20) < 10, Half(rows, rows % 2.0, rows), 0) is None
