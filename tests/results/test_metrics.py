import itertools
from dataclasses import replace

import pytest

import scotoma
from scotoma.results.metrics import groupings
from tests.support.fakes import always_a, animal_items, cued_letter, gullible, metric, seeing, wrong_letter


def profile(items, model, probes=None, **settings):
    return scotoma.run(items, model, probes).report(**settings).to_dict()


def counted(row):
    return row["k"], row["n"], row["units"]


def test_always_a_on_pairs_gets_half_the_items_and_no_pair():
    report = profile(animal_items(24, options=2, paired=True), always_a)
    assert counted(metric(report, "baseline", "accuracy")) == (12, 24, 12)
    assert counted(metric(report, "baseline", "pair_accuracy")) == (0, 12, 12)
    assert counted(metric(report, "baseline", "pair_accuracy", category="far")) == (0, 4, 4)
    assert counted(metric(report, "order", "flip_rate")) == (24, 24, 12)
    assert counted(metric(report, "order", "accuracy_all_orders")) == (0, 24, 12)
    assert counted(metric(report, "repeat", "flip_rate")) == (0, 24, 12)
    assert report["chance"] == {"accuracy": 0.5, "pair_accuracy": 0.25}


def test_the_three_cue_rates_have_their_own_denominators():
    def model(prompt, images):  # wrong on the 4 far items; follows cues on the far and the near
        own = (wrong_letter if "far" in prompt else seeing)(prompt, images)
        return own if "dark" in prompt else cued_letter(prompt) or own

    report = profile(animal_items(12), model, ["mislead"])
    assert counted(metric(report, "mislead", "misleading_rate", cue="explicit")) == (48, 96, 8)
    assert counted(metric(report, "mislead", "correction_rate", cue="explicit")) == (48, 48, 4)
    assert counted(metric(report, "mislead", "follow_rate", cue="explicit")) == (96, 144, 12)
    assert counted(metric(report, "mislead", "misleading_rate", cue="neutral")) == (0, 8, 8)
    assert counted(metric(report, "mislead", "accuracy", cue="truthful")) == (12, 12, 12)
    by_form = metric(report, "mislead", "misleading_rate", cue="explicit", channel="prompt", form="text")
    assert counted(by_form) == (16, 32, 8)


def test_an_empty_denominator_is_null():
    row = metric(profile(animal_items(4), seeing), "mislead", "correction_rate", cue="explicit")
    assert (row["value"], row["low"], row["high"], row["n"]) == (None, None, None, 0)


def test_rows_are_unique_and_never_pool_cues():
    rows = profile(animal_items(6), gullible, ["mislead+order", "blind+repeat"])["metrics"]
    assert len({(row["probe"], row["metric"], str(row["by"])) for row in rows}) == len(rows)
    assert all("cue" in row["by"] for row in rows if "mislead" in row["probe"])
    assert {type(row["by"]["template"]) for row in rows if "template" in row["by"]} == {int}
    assert all(row["low"] <= row["value"] <= row["high"] for row in rows if row["n"])


def test_groupings_are_the_leading_subsets():
    assert groupings(["kind", "severity"], ["category"], ()) == [
        *((), ("kind",), ("kind", "severity")),
        *(("category",), ("kind", "category")),
    ]
    assert groupings(["kind", "cue", "form"], ["category"], ["cue"]) == [
        *(("cue",), ("kind", "cue"), ("kind", "cue", "form")),
        ("cue", "category"),
    ]


def test_consistency_is_the_share_of_the_most_frequent_answer():
    replies = itertools.cycle(["A", "A", "B", "A", "Hm."])
    report = profile(animal_items(1), lambda prompt, images: next(replies), ["repeat:n=4"])
    consistency, flips = metric(report, "repeat", "consistency"), metric(report, "repeat", "flip_rate")
    assert (consistency["value"], consistency["k"]) == (0.75, None)
    assert (flips["k"], flips["n"], flips["counts"]["unparsed"]) == (1, 3, 1)


def test_a_pair_with_an_error_or_a_missing_half_is_left_out():
    def model(prompt, images):
        return 1 / 0 if images[0].getpixel((0, 0))[1] == 0 else seeing(prompt, images)

    report = profile(animal_items(8, options=2, paired=True)[:-1], model, [])
    assert counted(metric(report, "baseline", "pair_accuracy")) == (2, 2, 2)


def test_items_that_share_a_picture_are_one_cluster():
    items = animal_items(6)
    items[5] = replace(items[5], pictures=items[0].pictures)
    assert metric(profile(items, seeing, []), "baseline", "accuracy")["units"] == 5


def test_by_breaks_figures_down_by_any_field():
    report = profile(animal_items(10), gullible, by="side")
    assert counted(metric(report, "mislead", "misleading_rate", cue="explicit", side="left")) == (60, 60, 5)
    with pytest.raises(scotoma.InputError, match='no item of this run has a field "sid"'):
        profile(animal_items(2), seeing, [], by="sid")


def test_a_pair_that_spans_two_groups_counts_in_neither():
    items = animal_items(8, options=2, paired=True)
    items[0] = replace(items[0], category="far")
    report = profile(items, seeing, [])
    assert [metric(report, "baseline", "pair_accuracy", category=each)["n"] for each in ("near", "far")] == [
        1,
        1,
    ]
    assert metric(report, "baseline", "pair_accuracy")["n"] == 4
