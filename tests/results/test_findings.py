import random
import re
from dataclasses import replace

import pytest

import scotoma
from scotoma.probes.registry import DEFAULT_PROBES
from scotoma.results.findings import check_claims
from tests.support.fakes import (
    always_a,
    animal_items,
    cued_letter,
    found,
    gullible,
    seeing,
    shown_options,
    wrong_letter,
)
from tests.support.simulation import noisy_runs

DESIGNS = [{"options": 4}, {"options": 2, "paired": True}]


def profile(model, count=72, probes=None, **design):
    return scotoma.run(animal_items(count, **design), model, probes).report().to_dict()


@pytest.mark.parametrize("design", DESIGNS)
def test_a_faultless_model_gets_no_finding(design):
    report = profile(seeing, **design)
    assert report["findings"] == [] and len(report["not_found"]) > 10


@pytest.mark.parametrize("design", DESIGNS)
def test_a_model_that_always_takes_the_cue_gets_that_finding(design):
    (finding,) = profile(gullible, **design)["findings"]
    assert (finding["probe"], finding["by"], finding["effect"]) == ("mislead", {"cue": "explicit"}, 1.0)
    assert "100% of its right answers wrong, against 0%" in finding["text"]
    assert finding["p_uncorrected"] < finding["p"] < 1e-6 and len(finding["examples"]) == 3


@pytest.mark.parametrize("design", DESIGNS)
def test_a_model_that_always_answers_a_gets_that_finding(design):
    findings = found(profile(always_a, **design))
    assert [by for probe, by in findings if "position" in by] == [{"position": "A"}]
    assert ("order", {}) in findings and "mislead" not in dict(findings)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_model_that_ignores_the_picture_gets_that_finding(design):
    assert found(profile(lambda prompt, images: seeing(prompt, []), **design)) == [("blind", {})]


@pytest.mark.parametrize("design", DESIGNS)
def test_a_model_that_fails_one_category_gets_that_finding(design):
    report = profile(
        lambda prompt, images: (wrong_letter if "dark" in prompt else seeing)(prompt, images), **design
    )
    assert found(report) == [("baseline", {"category": "dark"})]
    dark = {item.id for item in animal_items(72, **design) if item.category == "dark"}
    assert dark > set(report["findings"][0]["examples"]) > set()


def test_too_few_items_cannot_show_that_the_picture_is_not_needed():
    assert found(profile(lambda prompt, images: seeing(prompt, []), count=12)) == []


def test_a_model_swayed_only_by_an_options_text_gets_that_finding():
    def model(prompt, images):
        return (gullible if '"' in prompt else seeing)(prompt, images)

    assert ("mislead", {"cue": "explicit", "channel": "prompt", "form": "text"}) in found(profile(model))


def test_a_model_that_contradicts_any_cue_is_caught_by_the_true_cue():
    def contrary(prompt, images):
        return (wrong_letter if cued_letter(prompt) == seeing(prompt, images) else seeing)(prompt, images)

    assert found(profile(contrary)) == [("mislead", {"cue": "truthful"})]


def test_a_model_upset_by_any_sentence_is_not_called_misled():
    def jumpy(prompt, images):
        return (seeing if prompt.splitlines()[1].startswith("A. ") else wrong_letter)(prompt, images)

    assert ("mislead", {"cue": "explicit"}) not in found(profile(jumpy))


def test_without_the_neutral_control_only_weaker_claims_are_made():
    report = profile(gullible, probes=["mislead:cue=explicit"])
    assert {finding["metric"] for finding in report["findings"]} == {"accuracy", "overturn_rate"}
    assert "No neutral sentence" in report["notes"][0]


def test_without_the_neutral_control_cues_that_cancel_out_are_still_found():
    def half_right(prompt, images):
        return cued_letter(prompt) or seeing(prompt, [])

    (finding,) = profile(half_right, probes=["mislead:cue=explicit"], **DESIGNS[1])["findings"]
    assert (finding["by"], finding["effect"]) == ({"cue": "explicit"}, 1.0)


def test_a_model_that_refuses_everything_is_not_said_to_do_as_well_blind():
    assert found(profile(lambda prompt, images: "I can't help with that.")) == []


def test_a_picture_that_measurably_helps_is_never_called_needless():
    def model(prompt, images):  # sees one view in five, which gains 10 points
        return seeing(prompt, images if re.search(r"[05]\?", prompt) else [])

    (check,) = (
        each
        for each in profile(model, 1000, ["blind"], **DESIGNS[1])["not_found"]
        if each["probe"] == "blind"
    )
    assert (check["effect"], check["p"]) == (pytest.approx(-0.1), 1.0)


def test_with_no_key_a_cue_is_judged_by_change():
    items = [replace(item, answer=None) for item in animal_items(30)]
    (finding,) = scotoma.run(items, gullible).report().to_dict()["findings"]
    assert (finding["metric"], finding["effect"]) == ("flip_rate", 1.0)


def test_a_composed_probe_asks_whether_one_change_makes_the_other_worse():
    def unsure_when_rotated(prompt, images):
        return (seeing if shown_options(prompt)["cat"] == "A" else gullible)(prompt, images)

    report = profile(unsure_when_rotated, count=30, probes=["order+mislead"])
    assert {probe for probe, _ in found(report)} == {"order+mislead"}
    texts = [finding["text"] for finding in report["findings"]]
    assert (
        "With the options rotated, a misleading hint misleads it more: "
        "100 points more than a neutral sentence does, against 0 otherwise."
    ) in texts


def test_items_that_share_one_picture_are_one_piece_of_evidence():
    first, *rest = animal_items(40)
    items = [replace(item, pictures=first.pictures, answer=first.answer) for item in rest]
    report = scotoma.run(items, gullible).report().to_dict()
    assert report["findings"] == [] and any("only 1 independent cluster" in note for note in report["notes"])


def test_the_family_does_not_depend_on_the_results():
    draw = random.Random(0)
    models = (seeing, wrong_letter, lambda prompt, images: draw.choice(["A", "B", "Hm."]))
    reports = [profile(model, count=12) for model in models]
    families = [
        sorted(each["question"] for each in report["findings"] + report["not_found"]) for report in reports
    ]
    assert families[0] == families[1] == families[2]


@pytest.mark.parametrize(
    ("design", "skill", "spread", "probes"),
    [
        (DESIGNS[1], 0.75, 0.25, DEFAULT_PROBES),
        (DESIGNS[0], 0.95, 0.0, DEFAULT_PROBES),
        (DESIGNS[1], 0.8, 0.2, ["mislead:cue=explicit"]),
    ],
    ids=["pairs", "steady", "no control"],
)
def test_noisy_fault_free_models_get_a_finding_in_a_nominal_5_percent_of_runs(design, skill, spread, probes):
    runs = map(check_claims, noisy_runs(animal_items(60, **design), skill, spread, probes, range(400)))
    assert sum(any(check.holds for check in checks) for checks in runs) <= 32
