import csv
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from PIL import Image
from typer.testing import CliRunner

import scotoma
from scotoma.cli.main import app
from scotoma.core.errors import InputError
from scotoma.features.grades.api import grade_picture
from tests.support.fakes import metric
from tests.support.painters import drawable_items, is_drawn, no_dogs_in_the_dark, painter, sharp_eyed

EXPLICIT = "draw:prompt=explicit"


def lenient(prompt, images):
    """Right on the real images, but it passes a drawn cat for a dog."""
    if is_drawn(images[0]) and images[0].getpixel((0, 0))[2] == 1:
        images[0].putpixel((0, 0), (1, 0, 0))
    return sharp_eyed(prompt, images)


def flawed(prompt, seed):
    return no_dogs_in_the_dark(prompt, int("dog" in prompt))


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows, delimiter=","):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def looked_at(row):
    shows_dog = Image.open(row["picture"]).getpixel((0, 0))[0] == 1
    return row | {"correct": " Yes" if shows_dog == ("dog" in row["prompt"]) else "n"}


def names(run):
    return {row["metric"] for row in run.report().to_dict()["metrics"]}


@pytest.fixture
def small():
    return scotoma.run(drawable_items(12), flawed, EXPLICIT, "a", judge=lenient)


def test_a_random_sample_of_peoples_grades_overrides_the_judge_and_corrects_its_rate():
    run = scotoma.run(drawable_items(60), flawed, EXPLICIT, judge=lenient)
    assert scotoma.export_grades(run, "g.csv", sample=30) == 30
    rows = [looked_at(row) | {"row": row["row"] + ".0"} for row in read("g.csv")]
    write("g.csv", sorted(rows, key=lambda row: row["prompt"]), ";")
    assert scotoma.import_grades(run, "g.csv") == (30, 0, 30)
    wrong, report = sum(row["correct"] == "n" for row in rows), run.report().to_dict()
    judged, mixed, agreed, corrected = (
        metric(report, "draw", name, prompt="explicit")
        for name in ("judged_accuracy", "accuracy", "judge_agreement", "corrected_accuracy")
    )
    assert wrong and (judged["k"], mixed["k"], agreed["k"], agreed["n"]) == (60, 60 - wrong, 30 - wrong, 30)
    assert corrected["value"] == (30 - wrong) / 30 and corrected["low"] < 50 / 60 < corrected["high"] < 1


def test_the_sheet_is_seeded_blind_to_the_judge_and_samples_only_first_drawings():
    sheets = []
    for name, judge, seed in (("a", sharp_eyed, 0), ("b", None, 0), ("c", None, 1)):
        run = scotoma.run(drawable_items(6), no_dogs_in_the_dark, "draw:samples=2", judge=judge)
        scotoma.export_grades(run, f"{name}/g.csv", sample=99, seed=seed)
        sheets.append(read(f"{name}/g.csv"))
    assert sheets[0] == sheets[1] != sheets[2] and len(sheets[0]) == 12


def test_a_blank_is_ungraded_and_chosen_rows_are_no_random_sample(small, caplog):
    scotoma.export_grades(small, "g.csv")
    rows = read("g.csv")
    for kept in (rows[:6] + [looked_at(row) for row in rows[6:]], [looked_at(row) for row in rows[6:]]):
        write("g.csv", kept)
        assert scotoma.import_grades(small, "g.csv") == (6, len(kept) - 6, 0)
    assert "no random sample" in caplog.text and "corrected_accuracy" not in names(small)
    assert small.trials().person_correct.count() == 6
    write("g.csv", [looked_at(row) for row in rows[:3]] + rows[3:])
    assert scotoma.import_grades(small, "g.csv").sampled == 3 and small.trials().person_correct.count() == 9
    assert metric(small.report().to_dict(), "draw", "corrected_accuracy", prompt="explicit")["n"] == 3


def test_one_pictures_grade_overrides_outlives_a_new_judge_and_can_be_taken_back(small):
    trial = small.trials().trial[0]
    grade_picture(small.workspace, "a", trial, False)
    first = scotoma.regrade(small, sharp_eyed).trials().iloc[0]
    assert (first.grader, first.correct, first.judge_correct) == ("person", False, True)
    assert "corrected_accuracy" not in names(small)
    grade_picture(small.workspace, "a", trial, None)
    assert small.trials().grader[0] == "judge"
    with pytest.raises(InputError, match="no drawing"):
        grade_picture(small.workspace, "a", "nothing", True)


def test_refusals_lower_the_corrected_rate():
    run = scotoma.run(drawable_items(12), lambda p, seed: None if "far" in p else painter(p, seed), EXPLICIT)
    assert scotoma.export_grades(run, "g.csv", sample=4) == 4
    write("g.csv", [looked_at(row) for row in read("g.csv")])
    scotoma.import_grades(run, "g.csv")
    assert metric(run.report().to_dict(), "draw", "corrected_accuracy", prompt="explicit")["value"] == 8 / 12


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[3].update(correct="maybe"), 'line 5: a grade is yes, no or blank, not "maybe"'),
        (lambda rows: rows[3].update(drawing="abc"), 'no drawing "abc"'),
        (lambda rows: rows[3].update(drawing=rows[3]["drawing"][:17] + "0" * 8), "another run's"),
        (lambda rows: rows.append(rows[0] | {"correct": "no"}), "opposite grade"),
        (lambda rows: [row.pop("correct") for row in rows], "has the columns"),
    ],
)
def test_a_bad_sheet_stores_nothing(small, spoil, message):
    scotoma.export_grades(small, "g.csv")
    rows = [row | {"correct": "yes"} for row in read("g.csv")]
    spoil(rows)
    write("g.csv", rows)
    with pytest.raises(InputError, match=message):
        scotoma.import_grades(small, "g.csv")
    assert small.trials().person_correct.isna().all()


def test_the_command_writes_a_workbook_with_pictures_and_no_formula_and_reads_it_back():
    items = [replace(item, prompt_explicit="=1+1 \x07 view 0") for item in drawable_items(2)]
    run, command = scotoma.run(items, painter, EXPLICIT, "a"), CliRunner()
    for name in ("g.xlsx", "g.csv"):
        assert command.invoke(app, ["grades", "a", "--out", name]).exit_code == 0
    assert read("g.csv")[0]["prompt"].startswith("'=")
    book = openpyxl.load_workbook("g.xlsx")
    assert book.active["C2"].data_type == "s" and len(book.active._images) == 2
    book.active["E2"], book.active["E3"] = True, 0
    book.save("g.xlsx")
    assert "there already" in str(command.invoke(app, ["grades", "a", "--out", "g.xlsx"]).exception)
    assert command.invoke(app, ["grades", "a", "--import", "g.xlsx"]).exit_code == 0
    assert sorted(run.trials().correct) == [False, True]


@pytest.mark.parametrize(
    ("fill", "sampled"),
    [
        (lambda row: looked_at(row) if int(row["row"]) % 3 == 0 else row, 12),
        (lambda row: looked_at(row) if "dark" in row["prompt"] else row, 0),
        (lambda row: row | {"correct": "no"} if int(row["row"]) % 3 == 0 else row, 0),
    ],
)
def test_grades_scattered_over_the_sheet_are_a_sample_unless_they_look_picked(fill, sampled, caplog):
    run = scotoma.run(drawable_items(36), flawed, EXPLICIT, judge=lenient)
    scotoma.export_grades(run, "g.csv")
    write("g.csv", [fill(row) for row in read("g.csv")])
    assert scotoma.import_grades(run, "g.csv") == (12, 24, sampled)
    assert ("corrected_accuracy" in names(run)) == ("taken as a random" in caplog.text) == bool(sampled)
