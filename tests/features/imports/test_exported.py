import numpy as np
import pytest
from PIL import Image

import scotoma
from scotoma.core.errors import InputError
from scotoma.features.runs.export import write_trials


@pytest.fixture
def items(tmp_path):
    for number in range(4):
        Image.new("RGB", (16, 16), (40 * number + 50, 90, 90)).save(tmp_path / f"{number}.png")
    common = {"question": "Is it plain?", "options": ["plain", "grainy"], "answer": "A"}
    return [
        {"id": f"i{number}", "image": str(tmp_path / f"{number}.png"), "notation": f"N{number}", **common}
        for number in range(4)
    ]


def sees_grain(prompt, images):
    return "A" if images and np.asarray(images[0])[..., 1].std() == 0 else "B"


def export(items, probes, path, model=sees_grain):
    run = scotoma.run(items, model, probes=probes, workspace=path.parent / "made")
    write_trials(run.trials(), path)
    return run


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_an_export_comes_back_with_the_same_figures(items, tmp_path, suffix):
    path = tmp_path / f"trials.{suffix}"
    made = export(items, ["corrupt:kinds=gaussian_noise:severities=2,5", "modality"], path)
    back = scotoma.import_run(path, "back", items, tmp_path / "other")
    assert back.report().to_dict()["metrics"] == made.report().to_dict()["metrics"]
    assert list(back.trials().trial) == list(made.trials().trial)


def test_another_probes_reply_is_never_taken_for_the_baseline(items, tmp_path, figure):
    export(items, ["blind"], path := tmp_path / "trials.jsonl")
    options = {"workspace": tmp_path / "other", "columns": {"id": "item"}}
    with pytest.raises(InputError, match='the probe is "blind"'):
        scotoma.import_run(path, "back", items, **options)
    back = scotoma.import_run(path, "back", items, skip_bad=True, **options)
    assert figure(back, "baseline", "accuracy")["k"] == 4


def test_a_failed_request_is_not_scored(items, tmp_path):
    def fails(prompt, images):
        if images[0].getpixel((0, 0))[0] == 50:
            raise RuntimeError("down")
        return "A"

    export(items, [], path := tmp_path / "trials.jsonl", fails)
    back = scotoma.import_run(path, "back", items, tmp_path / "other", skip_bad=True)
    assert list(back.trials()["item"]) == ["i1", "i2", "i3"]


def test_an_answer_that_was_only_imported_stays_one(items, tmp_path):
    row = {"trial": "t", "item": "i0", "probe": "baseline", "condition": {}, "reply": None}
    back = scotoma.import_run([row | {"grader": "imported", "choice": "B"}], "back", items, tmp_path)
    assert back.trials()[["grader", "choice"]].values.tolist() == [["imported", "B"]]


@pytest.mark.parametrize("condition", [{"corruption": "fog", "severity": 9}, {"mode": "l"}, "fog", None])
def test_an_unclear_condition_is_a_bad_row(items, tmp_path, condition):
    row = {"trial": "t", "item": "i0", "probe": "corrupt", "condition": condition, "reply": "A"}
    with pytest.raises(InputError, match="the condition"):
        scotoma.import_run([row], "back", items, tmp_path)
