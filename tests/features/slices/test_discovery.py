import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from scotoma import InputError, find_slices
from scotoma.features.slices.proposals import error_aware, split
from tests.support.weak_groups import best_f1, clustered


def test_a_weak_cluster_is_found_and_its_interval_holds_the_true_excess():
    found = covered = 0
    for seed in range(20):
        embeddings, errors, group = clustered(seed)
        slices = find_slices(embeddings, errors, seed)
        found += best_f1(slices, group) >= 0.8
        covered += slices[0].low < 0.45 < slices[0].high
    assert found >= 18
    assert covered >= 17


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x * 1e-30,
        lambda x: (x * 1e30).astype(np.float32),
        lambda x: x + 20,
        lambda x: x * np.exp(np.random.default_rng(0).normal(size=(len(x), 1))),
        lambda x: np.pad(x, ((0, 0), (0, 700))),
        lambda x: np.rint(x * 100).astype(int).tolist(),
        lambda x: pd.Series(list(x)),
    ],
    ids=["tiny", "huge", "offset", "lengths", "dead axes", "lists", "a column of vectors"],
)
def test_the_embeddings_scale_and_form_do_not_matter(change):
    embeddings, errors, group = clustered(1)
    assert best_f1(find_slices(change(embeddings), errors.astype(bool)), group) > 0.95


def test_in_few_dimensions_length_counts():
    draw = np.random.default_rng(0)
    labels = np.arange(600) % 6
    embeddings = (labels + 1.0)[:, None] + draw.normal(size=(600, 2)) / 10
    errors = draw.random(600) < np.where(labels == 2, 0.6, 0.15)
    assert best_f1(find_slices(embeddings, errors), labels == 2) > 0.9


def test_a_group_that_crosses_clusters_is_found_as_a_direction():
    embeddings, errors, group = clustered(0, weak="crossing")
    slices = find_slices(embeddings, errors)
    assert best_f1(slices, group) > 0.9
    assert slices[0].kind == "direction"


def test_two_weak_clusters_are_both_found_and_do_not_overlap():
    draw = np.random.default_rng(0)
    labels = np.arange(1000) % 10
    embeddings = np.eye(10)[labels] + draw.normal(size=(1000, 10)) / 20
    slices = find_slices(embeddings, draw.random(1000) < np.where(labels < 2, 0.7, 0.1))
    rows = np.concatenate([each.members for each in slices if each.confirmed])
    assert len(rows) == len(set(rows))
    assert set(rows) >= set(np.flatnonzero(labels < 2))
    assert len(rows) < 250


@pytest.mark.parametrize("alpha", [0.1, 0.9])
def test_random_errors_are_seldom_confirmed(alpha):
    searches = [
        find_slices(*clustered(s, size=200, width=12, weak="none")[:2], s, alpha=alpha) for s in range(40)
    ]
    assert sum(map(len, searches)) > 30  # there was something to turn down
    assert sum(any(each.confirmed for each in found) for found in searches) <= 4


def test_held_out_errors_have_no_say_in_which_rows_a_slice_has(monkeypatch):
    embeddings, errors, _ = clustered(0, size=400)
    halves = []
    monkeypatch.setattr(
        "scotoma.features.slices.discovery.split", lambda *given: halves.extend(split(*given)) or halves[-2:]
    )
    before = find_slices(embeddings, errors, alpha=0.5)
    errors[halves[1].rows] = 1 - errors[halves[1].rows]
    after = find_slices(embeddings, errors, alpha=0.5)
    assert {tuple(each.members) for each in before} == {tuple(each.members) for each in after}
    assert before[0].confirmed
    assert not any(each.confirmed for each in after)


def test_copies_of_one_picture_confirm_nothing():
    embeddings, errors, _ = clustered(0, size=60, weak="none", rates=(0.3, 0.3))
    embeddings, errors = np.repeat(embeddings, 20, axis=0), np.repeat(errors, 20)
    assert not any(each.confirmed for each in find_slices(embeddings, errors))
    assert any(each.confirmed for each in find_slices(embeddings, errors, groups=range(1200)))


def test_losses_keep_their_scale_and_rows_with_no_error_are_still_placed():
    embeddings, _, group = clustered(2)
    errors = np.random.default_rng(0).normal(50 + 10 * group, 8)
    errors[::4] = np.nan
    best = find_slices(embeddings, errors)[0]
    assert best_f1([best], group) > 0.95
    assert best.low < 10 < best.high
    assert best.error == pytest.approx(60, abs=3)
    assert best.excess == pytest.approx(best.error - best.rest_error)


@pytest.mark.parametrize(
    ("column", "name"),
    [
        (lambda weak, n: "night" if weak else ["day", "dusk", None][n % 3], "light = night"),
        (lambda weak, n: ["rain", "wind"] if weak else ["wind"], "light has rain"),
        (lambda weak, n: np.array(["rain", "wind"] if weak else ["sun", "wind"]), "light has rain"),
        (lambda weak, n: str(n % 10 if weak else 10 + n), "light ≤ 9"),
    ],
)
def test_metadata_names_a_group_that_the_embeddings_cannot_see(column, name):
    _, errors, group = clustered(0)
    table = pd.DataFrame({"light": [column(weak, n) for n, weak in enumerate(group)], "file": range(1000)})
    best = find_slices(clustered(1)[0], errors, metadata=table)[0]
    assert (best.name, best.kind, best.confirmed) == (name, "field", True)
    assert best_f1([best], group) == 1


def test_a_seed_fixes_the_result_and_the_input_is_left_alone():
    embeddings, errors, _ = clustered(0, size=300)
    copy = embeddings.copy()
    one, again, other = (
        [(*s.members, s.p) for s in find_slices(embeddings, errors, seed)] for seed in (1, 1, 2)
    )
    assert one == again != other
    assert (embeddings == copy).all()


@pytest.mark.parametrize("size", [0, 1, 19, 20, 21, 35])
@pytest.mark.parametrize("width", [1, 3, 200])
def test_few_rows_give_a_list_and_no_fault(size, width):
    draw = np.random.default_rng(size)
    slices = find_slices(draw.normal(size=(size, width)), draw.random(size))
    assert all(0 < each.size < size and 0 < each.p <= 1 for each in slices)
    assert size >= 20 or slices == []


def test_nothing_stands_out_where_nothing_differs():
    embeddings, errors, _ = clustered(0, size=100)
    assert find_slices(embeddings, np.ones(100)) == []
    assert find_slices(embeddings, np.full(100, np.nan)) == []
    assert find_slices(np.zeros((100, 16)), errors, groups=range(100)) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"embeddings": [1, 2, 3]}, "a vector in each row"),
        ({"embeddings": [[1], [2, 3], [4]]}, "array of numbers"),
        ({"embeddings": [[1], [np.nan], [3]]}, "row 1 of the embeddings"),
        ({"errors": [0, 1]}, "each of the 3 embeddings"),
        ({"errors": ["right", "wrong", "right"]}, "errors must be an array of numbers"),
        ({"errors": [0, 0, np.inf]}, "row 2 of the errors"),
        ({"alpha": 1}, "alpha must be from 0 to 0.95"),
        ({"alpha": np.nan}, "alpha must be"),
        ({"groups": [1, 2]}, "groups must have one value"),
        ({"metadata": {"side": "abc"}}, 'the column "side"'),
        ({"metadata": [1, 2, 3]}, "a DataFrame or a dict"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        find_slices(**{"embeddings": np.eye(3), "errors": [0, 1, 0]} | arguments)


def test_alpha_weighs_looks_against_errors():
    points, errors = np.array([[0.0], [0.5], [3.0]]), np.array([0, 1, 0.5])
    assert error_aware(points, errors, slice(0, 1), 0.2)[0] == pytest.approx([0, 0.8 * 0.25 + 0.2, 0.8 + 0.1])


def test_many_rows_need_no_square_matrix():
    embeddings, errors, group = clustered(0, size=16_000, width=12, noise=0.3)
    tracemalloc.start()
    slices = find_slices(embeddings, errors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert best_f1(slices, group) > 0.95
    assert peak < 16_000**2  # even one of bytes


def test_it_loads_neither_umap_nor_torch():
    code = (
        "import sys, numpy, scotoma; draw = numpy.random.default_rng(0);"
        "scotoma.find_slices(draw.random((60, 9)), draw.random(60));"
        "assert not {'umap', 'numba', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
