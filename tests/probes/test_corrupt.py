import random
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import scotoma
from scotoma.core.errors import InputError
from scotoma.core.hashing import derive_seed
from scotoma.core.messages import Decoding
from scotoma.engine.plan import Plan, answered_rightly
from scotoma.probes.registry import parse_chain
from scotoma.results.findings import check_claims
from scotoma.results.thresholds import threshold_rows
from scotoma.tasks.prompt import Prompt
from scotoma.transforms.corruptions import corruption
from tests.support.fakes import Counting, always_a, cued_letter, found, metric, picture
from tests.support.scenes import breaking, caption_jobs, questions, read, scene
from tests.support.simulation import noisy_runs

TWO = "corrupt:kinds=smudge,scratch"
FRAGILE = breaking(lambda number, mark, severity: mark == "smudge" and severity >= 3)


def test_a_planted_weakness_gets_its_finding_curve_and_breaking_point():
    result = scotoma.run(questions(30), FRAGILE, [TWO]).report()
    report = result.to_dict()
    assert found(report) == [("corrupt", {"corruption": "smudge"})]
    assert report["findings"][0]["text"] == "Under smudge, its accuracy falls from 100% to 40%."
    curve = [
        metric(report, "corrupt", "accuracy", corruption="smudge", severity=s)["value"] for s in range(1, 6)
    ]
    assert curve == [1, 1, 0, 0, 0]
    assert metric(report, "corrupt", "drop", corruption="smudge")["value"] == pytest.approx(0.6)
    assert metric(report, "corrupt", "flip_rate")["k"] == 90
    points = [
        metric(report, "corrupt", "breaking_point", corruption=k)["value"] for k in ("smudge", "scratch")
    ]
    assert points == [3, None]
    for kind in ("table", "markdown", "latex", "html"):
        text = result.render(kind)
        assert "Breaks at" in text and text.rindex("by corruption and severity") < text.rindex("scratch")
    assert "breaks at 3" in result.render("html")


def test_noise_alone_gives_a_finding_or_a_breaking_point_in_a_nominal_5_percent_of_runs():
    findings = points = 0
    for tables in noisy_runs(questions(40), 0.75, 0.25, [f"{TWO}:severities=1,5"], range(400)):
        findings += any(check.holds for check in check_claims(tables))
        points += any(row.value for row in threshold_rows(tables))
    assert findings <= 32 and points <= 32


def test_the_model_sees_what_corrupt_gives_and_no_copy_is_stored(tmp_path):
    item, model = replace(questions(1)[0], pictures=(picture("teal", (40, 30)),)), Counting(always_a)
    run = scotoma.run([item], model, ["corrupt:kinds=gaussian_noise:severities=2"], seed=5)
    seed = derive_seed(5, item.pictures[0].digest, "gaussian_noise", 2)
    expected = scotoma.corrupt(item.pictures[0].open(), "gaussian_noise", 2, seed)
    assert np.array_equal(model.calls[1][1][0], expected)
    assert len(list(tmp_path.glob(".scotoma/pictures/*/*"))) == 1
    assert run.trials().details[1]["recipes"][0]["seed"] == seed


@pytest.mark.parametrize(
    ("seen", "size"), [(None, (64, 48)), ((32, 32), (32, 32)), ((50, 50), (50, 48)), ((99, 99), (64, 48))]
)
def test_a_picture_is_shrunk_to_what_the_model_sees_before_it_is_corrupted(seen, size):
    item = replace(questions(1)[0], pictures=(scene(0, (64, 48)),))
    plan = Plan([parse_chain("corrupt:kinds=fog:severities=1")], Prompt(), Decoding(8), 0, lambda _: seen)
    clean, foggy = (plan.request(step).pictures[0] for step in plan.walk(item, answered_rightly))
    assert (clean.open().size, foggy.open().size) == ((64, 48), size)
    assert plan.corruption_sizes == {"own size" if size == (64, 48) else "{}x{}".format(*size)}


def test_fog_that_makes_it_easier_to_sway_is_found_only_on_top():
    def model(prompt, images):
        return (read(images[0])[2] and cued_letter(prompt)) or breaking(lambda *_: False)(prompt, images)

    report = (
        scotoma.run(questions(30), model, ["corrupt:kinds=smudge:severities=4+mislead"]).report().to_dict()
    )
    assert {probe for probe, _ in found(report)} == {"corrupt+mislead"}
    sentence = (
        "Under smudge at severity 4, a misleading hint misleads it more: 100 points more than a neutral"
    )
    assert any(each["text"].startswith(sentence) for each in report["findings"])
    by = {"corruption": "smudge", "severity": 4, "cue": "explicit"}
    assert metric(report, "corrupt+mislead", "misleading_rate", **by)["value"] == 1


def test_fog_that_only_makes_it_guess_does_not_count_as_easier_to_sway():
    def guessing(prompt, images):
        mark = read(images[0])[2]
        slips = random.Random(f"{prompt}{mark}").random() < (0.4 if mark else 0.05)
        return breaking(lambda *_: slips)(prompt, images)

    report = (
        scotoma.run(questions(120), guessing, ["corrupt:kinds=smudge:severities=4+mislead"])
        .report()
        .to_dict()
    )
    assert found(report) == [("corrupt", {"corruption": "smudge"})]
    assert "a misleading hint misleads it more? Not significant: gap" in scotoma.list_runs()[
        0
    ].report().render("markdown")


def test_questions_and_captions_in_one_run_get_their_own_findings():
    def model(prompt, images):
        return FRAGILE(prompt, images) if "view" in prompt else "A cat on a bed."

    items = questions(30) + [replace(each, id=f"c{each.id}") for each in caption_jobs(30)]
    report = scotoma.run(items, model, [TWO], checker="none").report().to_dict()
    assert [each["text"] for each in report["findings"]] == [
        "Under smudge, its accuracy falls from 100% to 40%."
    ]


def test_pairs_count_once_under_each_condition():
    items = [replace(item, pair=str(int(item.id) // 2)) for item in questions(8)]
    report = scotoma.run(items, FRAGILE, [TWO]).report().to_dict()
    row = metric(report, "corrupt", "pair_accuracy", corruption="smudge")
    assert (row["k"], row["n"], row["units"]) == (8, 20, 4)


def test_with_no_key_change_is_tested_against_asking_again():
    items = [replace(item, answer=None) for item in questions(30)]
    assert "add --probe repeat" in scotoma.run(items, FRAGILE, [TWO]).report().to_dict()["notes"][-1]
    result = scotoma.run(items, FRAGILE, [TWO, "repeat"]).report()
    assert found(result.to_dict()) == [("corrupt", {"corruption": "smudge"})]
    assert "Flip rate, by corruption" in result.render()


def test_a_stopped_sweep_is_spread_evenly_and_a_larger_budget_carries_on():
    model, items = Counting(FRAGILE), questions(50)
    first = scotoma.run(items, model, [TWO], "sweep", max_requests=120)
    assert not first.complete and len(model.calls) == 120
    asked = [read(images[0]) for _, images in model.calls]
    assert len({number for number, *_ in asked}) == 40
    assert set(Counter(each[2:] for each in asked if each[2]).values()) == {8}
    assert (
        "40 of 50 items" in first.report().render()
        and "go by the drop" in first.report().to_dict()["notes"][1]
    )
    assert "Stopped at --max-requests 120" in first.report().to_dict()["notes"][0]
    scotoma.run(items, model, [TWO], "sweep", max_requests=120)
    scotoma.run(items, model, [TWO], "sweep", max_requests=200)
    assert len(model.calls) == 200
    whole = scotoma.run(items, model, [TWO], "sweep")
    assert whole.complete and len(model.calls) == 550
    assert whole.trials().equals(scotoma.run(items, FRAGILE, [TWO]).trials())


def test_an_adaptive_run_spends_its_budget_at_the_cut_and_counts_as_complete():
    harms = {"smudge": 0.8, "scratch": 0.42, "stain": 0.4, "speck": 0.05, "streak": 0, None: 0}
    model = Counting(breaking(lambda *seen: random.Random(str(seen)).random() < harms[seen[1]]))
    spec, items = [f"corrupt:kinds={','.join(filter(None, harms))}:top=2"], questions(300)
    run = scotoma.run(items, model, spec, "race", adaptive=True, max_requests=1200)
    report = run.report().to_dict()
    assert report["complete"] and len(model.calls) == 1200 and "adaptive" in report["notes"][0]
    rows = {kind: metric(report, "corrupt", "drop", corruption=kind) for kind in filter(None, harms)}
    assert min(rows["scratch"]["n"], rows["stain"]["n"]) > 3 * max(rows["streak"]["n"], rows["smudge"]["n"])
    assert all(row["low"] <= harms[kind] <= row["high"] for kind, row in rows.items())
    assert re.search(
        "drops are under smudge, s[a-z]+; still in doubt: (scratch, stain|stain, scratch)[.]",
        report["notes"][0],
    )
    pooled = metric(report, "corrupt", "accuracy")
    assert pooled["n"] == 5 * min(row["n"] for row in rows.values())

    scotoma.run(items, model, spec, "race", adaptive=True, max_requests=1200)
    assert len(model.calls) == 1200
    scotoma.run(items, model, spec, "race", adaptive=True, max_requests=1300)
    assert {read(images[0])[2] for _, images in model.calls[1200:]} <= {"scratch", "stain", None}


def test_an_adaptive_runs_intervals_are_wider_until_the_sweep_is_made_in_full():
    def low(**settings):
        report = scotoma.run(questions(10), FRAGILE, [TWO], "race", **settings).report().to_dict()
        return metric(report, "corrupt", "accuracy", corruption="scratch")["low"]

    assert low(adaptive=True) < low() - 0.2


def test_a_changed_corruption_is_never_mixed_into_its_run():
    def edited(image, severity, rng):
        return image.copy()

    corruption(edited)
    scotoma.run(questions(2), FRAGILE, ["corrupt:kinds=edited"], "own")

    def edited(image, severity, rng):
        return image.rotate(0)

    corruption(edited)
    with pytest.raises(InputError, match="the corruption edited has changed"):
        scotoma.run(questions(2), FRAGILE, ["corrupt:kinds=edited"], "own")
    assert scotoma.run(questions(2), FRAGILE, ["corrupt:kinds=edited"], "own", fresh=True).complete


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"probes": ["corrupt:kinds=fgo"]}, "fog"),
        ({"probes": ["corrupt:severities=6"]}, "takes 1, 2, 3, 4, 5"),
        ({"probes": ["corrupt:top=0"]}, "from 1 up"),
        ({"max_time": "soon"}, "such as 90s"),
        ({"max_requests": 0}, "at least 1"),
        ({"batch": True}, "openai: and anthropic:"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        scotoma.run(questions(2), FRAGILE, **settings)
