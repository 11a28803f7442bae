import json
import shlex
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import scotoma
from scotoma.cli.main import app
from scotoma.features.compare.presets import TABLES
from scotoma.features.run.presets import PRESETS
from tests.support.commands import SEEING, write_items
from tests.support.fakes import ANIMALS, animal_items, gullible, metric, picture, seeing, shown_options
from tests.support.painters import drawable_items, painter, sharp_eyed
from tests.support.providers import Server

CAPTIONED = [scotoma.Item("1", pictures=(picture("red", (32, 32)),), references=("A red wall.",))]
UNPICTURED = [{"question": "Which?", "options": ["x", "y"], "answer": "A"}]


def command(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def decodings(plan):
    return {(each.request.decoding.temperature, each.request.decoding.max_tokens) for each in plan.probes}


def test_every_paper_s_table_has_its_preset():
    assert set(TABLES) == set(PRESETS) - {"vismodal"}


def test_mub_cues_by_letter_or_by_yes_and_no_and_gives_its_table():
    settings = set()

    def model(prompt, images, temperature, max_tokens):
        settings.add((temperature, max_tokens))
        return gullible(prompt, images) if shown_options(prompt) else "Yes"

    yes_no = replace(animal_items(5)[4], options=(), question="Is it there?", answer="yes")
    run = scotoma.run([*animal_items(4), yes_no], model, preset="mub")
    report = run.report().to_dict()
    explicit = {"cue": "explicit", "channel": "prompt"}
    assert metric(report, "mislead", "misleading_rate", **explicit, form="letter")["k"] == 4 * 12
    assert metric(report, "mislead", "misleading_rate", **explicit, form="text")["n"] == 12
    assert metric(report, "mislead", "misleading_rate", cue="implicit")["n"] == 5 * 5
    assert metric(report, "repeat", "consistency")["value"] == 1 and settings == {(0.4, 256)}
    assert "implicit" in scotoma.compare([run], table="mub").render("markdown").lower()


def test_seam_asks_three_modes_for_reasoning_and_gives_its_table():
    def reader(prompt, images):
        assert prompt.startswith("System: You are") and "step by step" in prompt
        named = [animal for animal in ANIMALS if f"<{animal}>" in prompt]
        return f"I see.\nAnswer: {shown_options(prompt)[named[0]]}" if named else "Answer: none"

    items = [replace(i, notation=f"<{ANIMALS['ABCD'.index(i.answer)]}>") for i in animal_items(4)]
    run = scotoma.run(items, reader, preset="SEAM")
    report = run.report().to_dict()
    assert [metric(report, "modality", "accuracy", mode=mode)["k"] for mode in ("l", "v", "vl")] == [4, 0, 4]
    assert decodings(scotoma.run(items, reader, preset="seam", dry_run=True)) == {(0, 2048)}
    assert "greement" in scotoma.compare([run], table="seam").render("markdown")


def test_amvicc_serves_a_model_that_sees_and_one_that_draws_in_one_command():
    with Server() as server:
        server.painter = lambda prompt: painter(prompt, 0)
        seen, drawn = scotoma.run(
            drawable_items(4),
            [seeing, "stability:core"],
            preset="amvicc",
            judge=sharp_eyed,
            model_options={"core.base_url": server.url("stability")},
        )
    assert metric(seen.report().to_dict(), "baseline", "pair_accuracy")["k"] == 2
    assert all(prompt.endswith("B. dog") for prompt in seen.trials().prompt)
    assert metric(drawn.report().to_dict(), "draw", "accuracy", prompt="explicit")["k"] == 4
    assert len(scotoma.compare([seen, drawn], table="amvicc").to_dict()["profile"]["rows"]) >= 2


def test_amvicc_has_a_function_draw_when_told_to():
    run = scotoma.run(drawable_items(2), painter, ["draw"], preset="amvicc")
    assert list(run.trials().probe) == ["draw"] * 4 and run.complete


def test_vismodal_captions_each_picture_under_75_corruptions():
    run = scotoma.run(CAPTIONED, lambda prompt, images: "A red wall.", preset="vismodal", checker="none")
    assert run.trials().probe.value_counts().to_dict() == {"corrupt": 75, "baseline": 1} and run.complete


def test_a_dry_run_shows_the_flags_that_make_the_same_run():
    job = ["run", write_items(2), "--model", SEEING, "--limit", "1"]
    line = command(*job, "--preset", "mub", "--dry-run").stdout.strip().splitlines()[0]
    flags = shlex.split(line.removeprefix("--preset mub comes to:"))
    plan = json.loads(command(*job, "--preset", "mub", "--dry-run", "--format", "json").stdout)
    assert plan["preset"] == {"name": "mub", "flags": flags} and "temperature=0.4" in flags
    assert "--table mub" in command(*job, "--preset", "mub").stderr
    (before,) = (run.describe() for run in scotoma.list_runs())
    command(*job, *flags)
    assert [(run.name, run.describe()["counts"]) for run in scotoma.list_runs()] == [
        (before["run"], before["counts"])
    ]


def test_a_config_file_overrides_a_preset_and_a_flag_overrides_both(tmp_path):
    (tmp_path / "run.toml").write_text('preset = "seam"\nprobe = "order"\nmodel-option.max_tokens = 9')
    plan = scotoma.run(animal_items(1), seeing, config="run.toml", dry_run=True, prompt="letter", system="")
    assert plan.flags == ["--probe", "order", "--prompt", "letter", "-M", "max_tokens=9"]


@pytest.mark.parametrize(
    ("model", "flags", "decoding"),
    [
        (SEEING, {"model_options": {"temperature": 0}}, (0, 256)),
        (SEEING, {"prompt": "reason"}, (0.4, 1024)),
        ("openai:gpt-4o", {}, (0.4, 256)),
        ("openai:o3", {"model_options": {"temperature": 1}}, (1, 16384)),
    ],
)
def test_its_decoding_gives_way_to_the_user_s_and_to_a_need_for_more_tokens(model, flags, decoding):
    assert decodings(scotoma.run(animal_items(1), model, preset="mub", dry_run=True, **flags)) == {decoding}


@pytest.mark.parametrize(
    ("preset", "items", "model", "cause"),
    [
        ("seam", animal_items(2), seeing, r"seam does not fit these items: .*\(no notation\).*make notation"),
        ("mub", CAPTIONED, seeing, "mub does not fit these items: none has a question"),
        ("mub", [{"question": "Who?", "answer": "Ann"}], seeing, "no distractor"),
        ("amvicc", UNPICTURED, seeing, "none has an image"),
        ("amvicc", animal_items(2), "stability:core", "nothing to draw"),
        ("vismodal", UNPICTURED, seeing, "none has an image"),
        ("vismodal", CAPTIONED, "stability:core", "vismodal asks questions, and stability:core only draws"),
        ("mmvp", UNPICTURED, seeing, 'no preset "mmvp"; the presets are mub, seam, amvicc, vismodal'),
    ],
)
def test_a_preset_that_does_not_fit_says_why(preset, items, model, cause, tmp_path):
    with pytest.raises(scotoma.InputError, match=cause):
        scotoma.run(items, model, preset=preset)
    assert not (tmp_path / ".scotoma").exists()


def test_items_that_give_only_some_of_a_study_s_figures_get_a_warning(monkeypatch):
    warnings = []
    monkeypatch.setattr(
        "scotoma.features.run.presets.log.warning", lambda text, *values: warnings.append(text % values)
    )
    for preset in ("mub", "amvicc", "vismodal"):
        scotoma.run(animal_items(1), seeing, preset=preset, dry_run=True)
    assert [each.split(",")[0] for each in warnings] == [
        "--preset amvicc: no item has a pair",
        "--preset vismodal: no item has reference captions",
    ]
