import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

import scotoma
from scotoma.core.items import LETTERS
from scotoma.results.metrics import metric_rows
from tests.support.fakes import (
    ANIMALS,
    Counting,
    animal_items,
    found,
    metric,
    seeing,
    shown_options,
    wrong_letter,
)
from tests.support.simulation import simulate


def items(count):
    return [
        replace(
            item,
            notation=ANIMALS[LETTERS.index(item.answer)][::-1],
            notation_kind="Mirror writing",
            metadata={"domain": "night" if item.category == "dark" else "day"},
        )
        for item in animal_items(count)
    ]


def night_blind(prompt, images):
    if written := re.match(r"Mirror writing: (\w+)", prompt):
        return shown_options(prompt)[written[1][::-1]]
    return (wrong_letter if "dark" in prompt else seeing)(prompt, images)


def test_each_mode_shows_its_own_parts_and_the_picture_alone_is_asked_once():
    model = Counting(night_blind)
    run = scotoma.run(items(1), model, ["modality"])
    assert sorted((prompt.startswith("Mirror"), len(images)) for prompt, images in model.calls) == [
        (False, 1),
        (True, 0),
        (True, 1),
    ]
    assert [each.get("mode") for each in run.trials().condition] == [None, "l", "v", "vl"]


def test_a_gap_in_one_domain_is_measured_found_and_listed():
    result = scotoma.run(items(60), night_blind, ["modality", "repeat"]).report()
    report = result.to_dict()
    assert [metric(report, "modality", "accuracy", mode=mode)["k"] for mode in ("l", "v", "vl")] == [
        60,
        40,
        60,
    ]
    gaps = [metric(report, "modality", "gap", modes=pair)["value"] for pair in ("l-v", "l-vl", "v-vl")]
    assert gaps == pytest.approx([1 / 3, 0, -1 / 3])
    assert metric(report, "modality", "gap", modes="l-v", domain="night")["value"] == 1
    assert metric(report, "modality", "agreement", modes="all")["k"] == 40
    assert metric(report, "modality", "agreement", modes="l-v", category="near")["value"] == 1
    assert [by for probe, by in found(report) if probe == "modality" and len(by) > 1] == [
        {"modes": "l-v", "domain": "night"},
        {"modes": "l-v", "category": "dark"},
    ]
    assert [row["item"] for row in report["lists"]["right_as_text_only"]] == list(map(str, range(2, 60, 3)))
    assert report["lists"]["right_as_picture_only"] == []
    assert not any(
        {"mode", "modes"}.isdisjoint(row["by"]) for row in report["metrics"] if row["probe"] == "modality"
    )
    for kind in ("table", "markdown", "latex", "html"):
        assert "v asked twice" in result.render(kind) and "by domain" in result.render(kind)


def test_independent_answers_agree_as_chance_says_task_by_task_and_its_interval_covers():
    skills, sample, covered, excess = {"near": 0.9, "far": 0.6, "dark": 0.25}, items(150), 0, 0

    def choose(shown, draw):
        item = shown.item
        return (
            item.answer
            if draw.random() < skills[item.category]
            else draw.choice("ABCD".replace(item.answer, ""))
        )

    truth = sum(p**2 + (1 - p) ** 2 / 3 for p in skills.values()) / 3
    for seed in range(40):
        rows = metric_rows(simulate(sample, choose, seed, ["modality:mode=l,v"]), {}, seed)
        agreed, chance = (row for row in rows if "agreement" in row.metric and row.by == {"modes": "l-v"})
        covered += chance.low <= truth <= chance.high
        excess += (agreed.value - chance.value) / 40
    assert covered >= 35 and abs(excess) < 0.015


def test_a_guessing_model_is_called_that_and_its_tasks_are_not_ranked():
    def guess(prompt, images):
        return random.Random(f"{prompt}{len(images)}").choice("ABCD")

    report = scotoma.run(items(90), guess, ["modality"]).report().to_dict()
    assert report["findings"] == []
    assert "cannot be told from guessing" in report["notes"][0] and "In no mode" in report["notes"][1]


def test_a_picture_that_cannot_be_shown_is_an_error_and_never_a_text_only_request():
    (item,), model = items(1), Counting(night_blind)
    cut = type(item.pictures[0]).from_bytes(item.pictures[0].read()[:45])
    run = scotoma.run([replace(item, pictures=(cut,))], model, ["modality"])
    assert not run.complete and model.calls == []
    bare = scotoma.run([replace(item, pictures=())], model, ["modality"]).report().to_dict()
    assert bare["skipped_probes"] == [{"probe": "modality", "reason": "no image", "items": 1}]


def test_a_template_shows_the_notation_only_in_its_modes():
    Path("prompt.txt").write_text("[{notation}] {question}\n{options}")
    trials = scotoma.run(items(1), lambda prompt, images: "A", ["modality"], prompt="@prompt.txt").trials()
    assert [prompt.startswith("[]") for prompt in trials.prompt] == [True, False, True, False]


def test_it_runs_by_default_only_where_it_fits():
    assert "modality" in scotoma.run(items(2), night_blind).describe()["probes"]
    assert "modality" not in scotoma.run(animal_items(2), seeing).describe()["probes"]
