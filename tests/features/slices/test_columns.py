import numpy as np
import pytest

from scotoma import find_slices

ROWS = 400


def confirmed_fields(seed, rate, blank=None):
    """Half of the rows have an area. `rate` gives the chances of an error from the areas, NaN where blank."""
    draw = np.random.default_rng(seed)
    areas = np.where(draw.random(ROWS) < 0.5, draw.random(ROWS), np.nan)
    errors = draw.random(ROWS) < rate(areas)
    column = [blank if np.isnan(area) else f"{area:.3f}" for area in areas]
    found = find_slices(draw.normal(size=(ROWS, 8)), errors, seed, metadata={"area": column})
    return [each.name for each in found if each.confirmed and each.kind == "field"]


@pytest.mark.parametrize(("seed", "blank"), list(enumerate([None, "", " ", "N/A", float("nan")])))
def test_where_only_a_blank_matters_it_is_the_one_slice(seed, blank):
    assert confirmed_fields(seed, lambda areas: np.where(np.isnan(areas), 0.1, 0.6), blank) == ["has an area"]


def test_blank_rows_can_be_the_weak_ones_and_a_range_is_still_found():
    assert confirmed_fields(0, lambda areas: np.where(np.isnan(areas), 0.6, 0.1)) == ["has no area"]
    (name,) = confirmed_fields(0, lambda areas: np.where(areas > 0.5, 0.8, 0.1))
    assert name.startswith("area ≥ 0.")


def test_a_confirmed_slice_has_an_interval_above_0():
    significant = []
    for seed in range(30):
        draw, side = np.random.default_rng(seed), np.arange(80) % 2
        errors = 0.5 + 0.08 * side + draw.normal(0, 0.14, 80)
        found = find_slices(np.ones((80, 2)), errors, seed, groups=range(80), metadata={"side": side})
        significant += [each for each in found if each.p <= 0.05]
    assert {(each.confirmed, each.low > 0) for each in significant} == {(True, True), (False, False)}
