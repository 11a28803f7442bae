import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import scotoma
from scotoma.core.errors import InputError
from tests.support.commands import ROOT
from tests.support.fakes import Counting, animal_items, cued_letter, metric, seeing

TRUE = animal_items(24)
MISLABELLED = {"1", "2", "7"}
ITEMS = [
    replace(item, answer="B" if item.answer == "A" else "A") if item.id in MISLABELLED else item
    for item in TRUE
]
VERDICT = ["prompt", "reply", "choice", "correct", "status"]


def swayed(prompt, images):
    return ("near" in prompt and cued_letter(prompt)) or seeing(prompt, images)


def mend(run):
    for item in TRUE:
        if item.id in MISLABELLED:
            scotoma.correct(run, item.id, item.answer)


def accuracy(run):
    row = metric(run.report().to_dict(), "baseline", "accuracy")
    return row["k"], row["n"]


def verdicts(run):
    return run.trials().set_index("trial")[VERDICT].sort_index()


def test_a_corrected_run_is_a_new_run_on_the_corrected_file_and_asks_nothing():
    model = Counting(swayed)
    run = scotoma.run(ITEMS, model, name="old")
    before, asked = verdicts(run), len(model.calls)
    assert accuracy(run) == (21, 24)

    mend(run)
    assert (accuracy(run), len(model.calls)) == ((24, 24), asked)
    corrected, fresh = verdicts(run), verdicts(new := scotoma.run(TRUE, model, name="new"))
    assert corrected.equals(fresh.loc[corrected.index])
    record = run.report().to_dict()
    assert record["corrections"]["trials_set_aside"] == len(before) - len(corrected) > 0
    for probe, name in (("order", "accuracy"), ("blind", "accuracy"), ("repeat", "consistency")):
        assert metric(record, probe, name) == metric(new.report().to_dict(), probe, name)
    assert "3 items" in " ".join(record["notes"])

    scotoma.run(ITEMS, model, name="old")  # asks just what the corrections call for
    assert verdicts(run).equals(fresh)


def test_undo_brings_back_every_trial_as_it_was():
    run = scotoma.run(ITEMS, swayed)
    before, report = verdicts(run), run.report().to_dict()["metrics"]
    mend(run)
    scotoma.correct(run, "5", exclude=True)
    assert accuracy(run) == (23, 23)
    for _ in range(4):
        scotoma.correct(run, undo=True)
    assert verdicts(run).equals(before) and run.report().to_dict()["metrics"] == report
    with pytest.raises(InputError, match="no correction to undo"):
        scotoma.correct(run, undo=True)


def test_a_misread_reply_is_given_its_answer_and_keeps_it_through_regrade():
    run = scotoma.run(
        TRUE[:4], lambda prompt, images: "the furry one" if "view 0" in prompt else seeing(prompt, images), []
    )
    assert accuracy(run) == (3, 4)
    scotoma.correct(run, "0", answered=TRUE[0].options["ABCD".index(TRUE[0].answer)])
    scotoma.regrade(run)
    assert accuracy(run) == (4, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"item": "99", "answer": "A"}, 'no item "99"'),
        ({"item": "0", "answer": "giraffe"}, "giraffe"),
        ({"item": "0"}, "give one of"),
        ({"item": "0", "answer": "A", "exclude": True}, "give one of"),
        ({"answer": "A"}, "name the item"),
    ],
)
def test_a_bad_correction_names_its_cause_and_changes_nothing(arguments, message):
    run = scotoma.run(TRUE[:2], seeing, [])
    with pytest.raises(InputError, match=message):
        scotoma.correct(run, **arguments)
    assert scotoma.list_corrections(run)["corrections"] == []


def test_corrections_travel_in_a_bundle_and_leave_as_a_data_file():
    run = scotoma.run(ITEMS, swayed, name="old")
    mend(run)
    scotoma.correct(run, "5", exclude=True)
    run.export("old.scotoma", bundle=True)
    moved = scotoma.import_run("old.scotoma", workspace="elsewhere")
    assert verdicts(moved).equals(verdicts(run))
    scotoma.correct(moved, undo=True)
    assert accuracy(moved) == (24, 24)

    run.export("corrected.jsonl", corrected=True)
    assert [item.key for item in scotoma.load("corrected.jsonl")] == [
        item.key for item in TRUE if item.id != "5"
    ]


def test_compare_grades_both_runs_by_the_correction_and_keeps_its_items():
    def memorised(prompt, images):
        return next(item.answer for item in ITEMS if item.question in prompt)

    old, new = scotoma.run(ITEMS, seeing, [], name="old"), scotoma.run(ITEMS, memorised, [], name="new")
    mend(old)
    for runs in ([old, new], [scotoma.run(TRUE, seeing, [], name="edited"), new][::-1]):
        record = scotoma.compare(runs).to_dict()
        right = {
            row["run"]: (row["k"], row["n"])
            for row in record["metrics"]
            if row["metric"] == "accuracy" and not row["by"]
        }
        assert sorted(right.values()) == [(21, 24), (24, 24)] and right["new"] == (21, 24)
    assert accuracy(new) == (24, 24)  # nothing was stored


def test_labels_that_other_models_dispute_are_offered_and_not_applied():
    def second(prompt, images):
        return seeing(prompt, images) + "."

    def third(prompt, images):
        return f"({seeing(prompt, images)})"

    run, *_ = (scotoma.run(ITEMS, model, []) for model in (seeing, second, third))
    assert {each["item"] for each in scotoma.list_corrections(run)["suspects"]} == MISLABELLED
    assert accuracy(run) == (21, 24)


def test_a_released_workspace_can_be_corrected():
    shutil.copytree(ROOT / "tests/fixtures/0.1.0", ".", dirs_exist_ok=True)
    run = scotoma.open_run("cued", "workspace")
    before, (right, count) = verdicts(run), accuracy(run)
    first = run.trials().query("item == '0' and probe == 'baseline'").iloc[0]
    assert first.correct and json.loads(Path("choices.jsonl").read_text().splitlines()[0])["answer"] == "red"
    scotoma.correct(run, "0", "blue")
    assert accuracy(run) == (right - 1, count)
    scotoma.correct(run, undo=True)
    assert verdicts(run).equals(before)
