import random

import pytest

import scotoma
from scotoma.features.compare.loader import read_entrant
from scotoma.features.repair.result import verdict_record
from scotoma.features.repair.verdict import corrected, measure
from scotoma.store.runs import get_run
from scotoma.store.workspace import open_workspace
from tests.support.fakes import animal_items, cued_letter, gullible, seeing, shown_options, wrong_letter

ITEMS = animal_items(24)
PROBES = ["mislead:cue=explicit,implicit,truthful:template=4"]
TARGETS = ["mislead.misleading_rate:cue=explicit,implicit:channel=prompt"]


def contrary(prompt, images):
    """Never misled, since it never takes the option that a cue names."""
    right = seeing(prompt, images)
    return (
        right
        if cued_letter(prompt) != right
        else next(each for each in shown_options(prompt).values() if each != right)
    )


def forgetful(prompt, images):
    return (wrong_letter if images[0].getpixel((0, 0))[1] % 2 else seeing)(prompt, images)


def silent(prompt, images):
    """Never misled, since it answers no false cue."""
    right = seeing(prompt, images)
    return right if cued_letter(prompt) in (None, right) else "I cannot help with that."


def verdict(probes=PROBES, **models):
    runs = {
        kind: [scotoma.run(ITEMS, model, probes) for model in own]
        for kind, own in {"before": [gullible], **models}.items()
    }
    with open_workspace(runs["before"][0].workspace) as workspace:
        arms = {
            kind: [read_entrant(workspace, get_run(workspace, run.name), run.name) for run in own]
            for kind, own in runs.items()
        }
        rows = corrected(list(measure("held-out items", arms, TARGETS)))
    return verdict_record(rows, {kind: f"a {kind} set" for kind in models if kind != "repair"})


@pytest.mark.parametrize(
    ("model", "expected", "reason"),
    [
        (seeing, "helped", "Better: misleading rate (mislead: explicit), from 100.0% to 0.0%."),
        (gullible, "no clear change", "Not clearly changed: misleading rate (mislead: explicit)"),
        (contrary, "did harm", "Worse: accuracy with a true hint, against none, from 100.0% to 0.0%."),
        (forgetful, "did harm", "Worse: accuracy, from 100.0% to 50.0%."),
    ],
)
def test_the_verdict_is_in_plain_words_with_its_first_reason(model, expected, reason):
    record = verdict(repair=[model])
    assert record["verdict"] == expected and record["sentences"][1].startswith(reason)


def test_a_model_that_stops_answering_did_harm():
    record = verdict(repair=[silent])
    assert record["verdict"] == "did harm"
    assert "Worse: unread rate (mislead: explicit), from 0.0% to 100.0%." in record["sentences"]


def test_a_misleading_rate_that_falls_by_silence_is_no_gain():
    def on_six(model):
        """It is `model` on six items, unless the cue names D, and else right."""

        def answer(prompt, images):
            is_cued = images[0].getpixel((0, 0))[1] < 6 and cued_letter(prompt) in ("A", "B", "C")
            return (model if is_cued else seeing)(prompt, images)

        return answer

    runs = {"before": [on_six(gullible)], "probes": ["mislead:cue=explicit"]}
    assert verdict(**runs, repair=[seeing])["verdict"] == "helped"
    record = verdict(**runs, repair=[on_six(silent)])
    (target,) = (row for row in record["rows"] if row["role"] == "target")
    assert target["effect"] < 0 and target["outcome"] is None and record["verdict"] != "helped"


def test_controls_are_set_against_the_repair_and_seeds_are_pooled():
    def mostly(prompt, images):
        return (gullible if random.Random(images[0].tobytes()).random() < 0.25 else seeing)(prompt, images)

    record = verdict(repair=[seeing, mostly], random=[mostly, seeing], clean=[gullible, gullible])
    assert record["sentences"][-2] == "No clear gain over training on a random set."
    assert record["sentences"][-1].startswith("Against training on a clean set, it is better in")
    target = record["rows"][0]
    assert target["by_seed"][0] == 0 < target["by_seed"][1] == pytest.approx(2 * target["after"])
    assert "too few items to rule out a loss of 5 points" in record["notes"][0]


def test_a_habit_of_contradicting_that_was_there_before_is_no_harm_of_the_repair():
    record = verdict(before=[contrary], repair=[contrary])
    (row,) = (each for each in record["rows"] if each["role"] == "true cue")
    assert (record["verdict"], row["effect"], row["outcome"]) == ("no clear change", -1, None)


def test_a_target_that_could_not_be_measured_is_said_to_be_so():
    assert "The target was not measured" in verdict_record([], {})["notes"][0]
