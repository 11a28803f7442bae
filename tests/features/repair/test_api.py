"""`repair` from end to end, on a tiny model that is really trained."""

import json
from dataclasses import replace

import peft
import pytest
import transformers

import scotoma
from tests.support.fakes import animal_items, gullible, metric
from tests.support.tiny_models import save_tiny_model

OPTIONS = {"max_tokens": 4}
QUICK = {"samples": 64, "epochs": 4, "learning_rate": 0.02, "holdout": 12, "check": []}


def lessons(answer, start=0, count=20):
    """The order of these options never changes, so one letter is all that there is to learn."""
    fixed = {
        "question": "Which?",
        "options": ("one", "two", "the first and the second option"),
        "answer": answer,
        "category": "all",
    }
    return [replace(item, **fixed) for item in animal_items(start + count)[start:]]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repair")
    model = str(save_tiny_model("llava", folder / "model"))
    run = scotoma.run(lessons("A"), model, [], "base", workspace=folder / "workspace", model_options=OPTIONS)
    return folder, run, scotoma.repair(run, folder / "lora", **QUICK)


def test_the_loss_falls_and_the_verdict_is_that_it_helped(tuned):
    folder, _, result = tuned
    record = result.to_dict()
    assert record["training"]["last_loss"] < record["training"]["first_loss"] / 2
    target = record["rows"][0]
    assert (result.verdict, target["role"], target["before"], target["after"], target["n"]) == (
        "helped",
        "target",
        0,
        1,
        12,
    )
    assert {(row["probe"], row["role"]) for row in record["rows"]} >= {("mislead", "true cue")}
    assert "The repair helped." in str(result) and "The repair helped" in result.render("html")
    assert json.loads((folder / "lora" / "repair" / "verdict.json").read_text()) == record
    card = (folder / "lora" / "README.md").read_text()
    assert card.startswith("---\nlibrary_name: peft") and "64 samples of 8 items" in card
    assert not (folder / "lora" / "repair" / "scratch").exists()


def test_the_adapter_reloads_on_the_fast_path_and_the_cache_tells_it_from_the_base(tuned):
    folder, run, _ = tuned
    options = OPTIONS | {"adapter": str(folder / "lora")}
    report = (
        scotoma.run(lessons("A"), str(folder / "model"), [], workspace=run.workspace, model_options=options)
        .report()
        .to_dict()
    )
    assert metric(report, "baseline", "accuracy")["value"] == 1
    assert (report["replies"]["fresh"], report["replies"]["cached"]) == (
        8,
        12,
    )  # the verdict asked the held-out ones
    assert report["provenance"]["environments"][0]["path"] == "shared prefix"


def test_the_same_command_trains_nothing_again_and_another_is_refused(tuned):
    folder, run, result = tuned
    weights = folder / "lora" / "adapter_model.safetensors"
    written = weights.stat().st_mtime_ns
    assert scotoma.repair(run, folder / "lora", **QUICK).to_dict() == result.to_dict()
    for other in ({"rank": 4}, {"export_only": True, "samples": 9}):
        with pytest.raises(scotoma.InputError, match="holds a repair with other"):
            scotoma.repair(run, folder / "lora", **QUICK | other)
    assert weights.stat().st_mtime_ns == written


def test_a_repair_that_wrecks_other_data_did_harm(tuned, tmp_path):
    folder, *_ = tuned
    base = transformers.AutoModelForImageTextToText.from_pretrained(folder / "model")
    peft.PeftModel.from_pretrained(base, folder / "lora").merge_and_unload().save_pretrained(
        tmp_path / "merged"
    )
    transformers.AutoProcessor.from_pretrained(folder / "model").save_pretrained(tmp_path / "merged")
    run = scotoma.run(lessons("B"), str(tmp_path / "merged"), [], model_options=OPTIONS)
    result = scotoma.repair(run, tmp_path / "lora", also=[lessons("A", 20, 12)], **QUICK)
    outcomes = [row["outcome"] for row in result.to_dict()["rows"] if row["role"] == "target"]
    assert (result.verdict, outcomes) == ("did harm", ["better", "worse"])


def test_controls_are_trained_for_each_seed_and_compared(tuned, tmp_path):
    folder, *_ = tuned
    run = scotoma.run(
        lessons("A", count=12),
        str(folder / "model"),
        ["corrupt:kinds=snow:severities=2"],
        model_options=OPTIONS,
    )
    record = scotoma.repair(
        run, tmp_path / "lora", controls=True, seeds=2, selected=2, holdout=4, epochs=1, check=[]
    ).to_dict()
    sets = {
        path.stem: path.read_text().splitlines()
        for path in (tmp_path / "lora" / "repair" / "samples").iterdir()
    }
    sizes = {"repair": 4, "random": 4, "clean": 4, "whole": 16}
    assert {name: len(lines) for name, lines in sets.items()} == sizes | {
        f"{name}-2": size for name, size in sizes.items()
    }
    assert [sum("snow" in line for line in sets[name]) for name in sizes] == [2, 2, 0, 8]
    chosen, drawn = ({json.loads(line)["item"] for line in sets[name]} for name in ("repair", "random"))
    assert not chosen & drawn
    controls = [row for row in record["rows"] if row["role"] == "control"]
    assert [(row["against"], len(row["by_seed"])) for row in controls] == [
        ("random", 2),
        ("clean", 2),
        ("whole", 2),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "lora"}, "cannot be tuned. --export-only"),
        ({"export_only": True, "probe": "order"}, "repair takes --probe"),
        ({"export_only": True, "probe": "corrupt"}, "no scored corruption"),
        ({"export_only": True, "category": "wet"}, 'no training item has the category "wet"'),
        ({"export_only": True, "selection": "none"}, "there is no selection"),
        ({"export_only": True, "controls": True}, "leave out --controls"),
        ({"export_only": True, "selected": 2}, "--selected is for --probe corrupt"),
        ({"samples": 0}, "--samples takes"),
        ({"holdout": 0}, "--holdout takes"),
    ],
)
def test_bad_usage_names_its_cause(options, message, tmp_path):
    with pytest.raises(scotoma.InputError, match=message):
        scotoma.repair(scotoma.run(animal_items(6), gullible, []), tmp_path / "out", **options)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "README.md").write_text("mine")
    with pytest.raises(scotoma.InputError, match="holds other files"):
        scotoma.repair(scotoma.run(animal_items(6), gullible, []), tmp_path / "out", export_only=True)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]


def test_the_set_has_the_size_asked_for_with_further_items_too(tmp_path):
    run = scotoma.run(
        lessons("A", count=6), lambda prompt, images: "A", ["corrupt:kinds=contrast:severities=1"]
    )
    options = {"probe": "corrupt", "category": "all, all", "train_on": [lessons("A", 6, 6)], "samples": 8}
    record = scotoma.repair(run, tmp_path / "out", export_only=True, **options).to_dict()
    assert record["training"]["samples"] == 8
    assert len((tmp_path / "out" / "train.openai.jsonl").read_text().splitlines()) == 8


def test_an_import_without_its_pictures_is_not_trained_on_in_silence(tmp_path, caplog):
    rows = [{"id": str(n), "image": f"{n}.png", "question": f"Is it {n}?", "answer": "no"} for n in range(6)]
    run = scotoma.import_run({row["id"]: "no" for row in rows}, "bare", rows)
    scotoma.repair(run, tmp_path / "out", probe="mislead", samples=4, export_only=True)
    assert "no image for 6 items, so tuning" in caplog.text
