from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scotoma
from tests.support.commands import GULLIBLE, SEEING
from tests.support.fakes import Counting, always_a, animal_items, metric, seeing


def test_the_public_names_are_all_there():
    assert {"load", "run", "open_run", "read_choice"} <= set(scotoma.__all__)
    assert all(getattr(scotoma, name).__name__ == name for name in scotoma.__all__)


def test_a_function_with_no_name_never_resumes_and_a_spec_does():
    items = animal_items(2)
    assert scotoma.run(items, seeing, []).name != scotoma.run(items, seeing, []).name
    assert scotoma.run(items, SEEING, []).name == scotoma.run(items, SEEING, ["blind"], limit=1).name
    assert scotoma.run(items, SEEING, []).name != scotoma.run(items, SEEING, [], seed=1).name


def test_a_default_name_says_which_data_it_is():
    Path("Chest X-rays").mkdir()
    for name in ("Chest X-rays/questions.csv", "receipts.csv"):
        Path(name).write_text("question,answer\nWet?,no\n")
    names = [
        scotoma.run(name, GULLIBLE, []).name[:-9] for name in ("Chest X-rays/questions.csv", "receipts.csv")
    ]
    assert names == ["chest-x-rays-gullible", "receipts-gullible"]


def test_several_models_give_a_run_each_and_take_their_own_options():
    def echo(prompt, images, letter):
        return letter

    options = {"letter": "A", "v1.5.letter": "B"}
    runs = scotoma.run(animal_items(2), {"old": echo, "v1.5": echo}, [], "both", model_options=options)
    assert [(run.name, set(run.trials().choice)) for run in runs] == [
        ("both/old", {"A"}),
        ("both/v1.5", {"B"}),
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": [SEEING, SEEING]}, "two models have the label"),
        ({"model": []}, "at least one model"),
        ({"model": 3}, "a model is a function"),
        ({"model_options": {"other.tiles": 1}}, "names no model"),
        ({"name": "a\nb"}, "printable"),
        ({"limit": "3"}, "whole number"),
        ({"limit": 0}, "at least 1"),
        ({"where": "category"}, "FIELD=VALUE"),
        ({"grader": "number"}, "no item can be graded"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_stored(settings, cause):
    with pytest.raises(scotoma.InputError, match=cause):
        scotoma.run(**{"items": animal_items(2), "model": seeing} | settings)
    assert not Path(".scotoma").exists()


def test_a_dry_run_counts_what_the_run_then_asks_and_touches_nothing():
    model = Counting()
    plan = scotoma.run(animal_items(5), model, dry_run=True)
    assert model.calls == [] and not Path(".scotoma").exists()
    trials = scotoma.run(animal_items(5), model).trials()
    assert {each.probe: each.trials for each in plan.probes} == trials.probe.value_counts().to_dict()
    assert {each.request.transcript() for each in plan.probes} <= set(trials.prompt)


def test_where_takes_text_or_a_mapping_of_values():
    frame = pd.DataFrame({"question": ["a?", "b?", "c?"], "answer": "no", "level": [1, 2, 3]})
    for where in ("level=1,3", {"level": [1, 3]}):
        assert list(scotoma.run(frame, always_a, [], where=where).trials()["item"]) == ["1", "3"]


def test_the_readers_warnings_are_shown(caplog):
    scotoma.run([{"question": "Which?", "options": ["x", "x", "y"], "answer": "C"}], always_a, [])
    assert '"x"' in caplog.text


def test_mmvp_as_published_gives_an_always_a_model_half_the_items_and_no_pair(reference_data):
    folder = reference_data / "mmvp"
    report = scotoma.run(folder / "Questions.csv", always_a, [], images=folder / "images").report().to_dict()
    items, pairs = (metric(report, "baseline", name) for name in ("accuracy", "pair_accuracy"))
    assert (items["k"], items["n"], pairs["k"], pairs["n"]) == (150, 300, 0, 150)
    assert items["units"] == 142  # eight images repeat, and join their pairs


def test_skip_bad_also_skips_an_item_that_no_grader_fits():
    rows = [{"question": "Wet?", "answer": "no"}, {"question": "Dry?", "answer": "no", "grader": "exactt"}]
    with pytest.raises(scotoma.InputError, match=r"--skip-bad.*item 2.*exactt"):
        scotoma.run(rows, always_a)
    report = scotoma.run(rows, always_a, skip_bad=True).report().to_dict()
    assert report["items"] == 1 and "exactt" in report["skipped_rows"][0]


def test_a_numpy_seed_is_the_same_seed():
    items = animal_items(1)
    assert (
        scotoma.run(items, SEEING, [], seed=np.int64(3)).name == scotoma.run(items, SEEING, [], seed=3).name
    )
