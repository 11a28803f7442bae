import csv
import json
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

import scotoma
from scotoma.core.errors import InputError
from tests.support.commands import write_items
from tests.support.fakes import Counting, always_a, animal_items, metric
from tests.support.in_process import command


def accuracy(run):
    row = metric(run.report().to_dict(), "baseline", "accuracy")
    return row["k"], row["n"]


def edited(change):
    rows = [json.loads(line) for line in Path("items.jsonl").read_text().splitlines()]
    Path("edited.jsonl").write_text("".join(json.dumps(row) + "\n" for row in change(rows)))
    return "edited.jsonl"


def test_an_edited_file_corrects_and_excludes_in_one_step():
    model = Counting(always_a)
    run = scotoma.run(write_items(12), model, [])
    before, original = accuracy(run), Path("items.jsonl").read_bytes()
    scotoma.regrade(run, data=edited(lambda rows: [row | {"answer": "A"} for row in rows[:1:-1]]))
    assert (accuracy(run), len(model.calls), Path("items.jsonl").read_bytes()) == ((10, 10), 12, original)
    command("correct", "latest", "--undo")
    assert accuracy(run) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [rows[0] | {"question": "Something else?"}, *rows[1:]], "another question"),
        (lambda rows: [rows[0] | {"answer": "Z"}, *rows[1:]], "Mend that row"),
        (lambda rows: [row | {"id": "x" + row["id"], "question": "Other?"} for row in rows], "none of this"),
    ],
)
def test_a_file_that_asks_something_else_is_refused(change, message):
    run = scotoma.run(write_items(4), always_a, [])
    with pytest.raises(InputError, match=message):
        scotoma.regrade(run, data=edited(change))


def awkward_run():
    items = [
        replace(item, id=f"00{item.id}", question=f"=1+{item.id}, é", metadata={"note": "@SUM(A1)"})
        for item in animal_items(12)
    ]
    run = scotoma.run(items, always_a, [])
    return run, [item for item in items if item.answer != "A"]


def test_a_csv_of_failures_is_filled_in_and_read_back():
    run, failed = awkward_run()
    run.export("review.csv", failures=True)
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [item.id for item in failed]
    assert "A. cat" in rows[0]["options"] and not any(cell[:1] in ("=", "@") for cell in rows[0].values())
    rows[0]["corrected_answer"], rows[1]["exclude"] = " Cat", "x"
    with Path("review.csv").open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    scotoma.regrade(run, data="review.csv")
    assert accuracy(run) == (12 - len(failed) + 1, 11)


def test_a_workbook_of_failures_has_thumbnails_and_text_and_is_read_back():
    run, failed = awkward_run()
    command("export", run.name, "--failures", "--out", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    sheet, columns = book.active, {cell.value: cell.column for cell in book.active[1]}
    question = sheet.cell(2, columns["question"])
    assert (question.value, question.data_type, len(sheet._images)) == (failed[0].question, "s", len(failed))
    sheet.cell(2, columns["corrected_answer"], "A")
    book.save("review.xlsx")
    command("regrade", run.name, "--data", "review.xlsx")
    assert accuracy(run) == (12 - len(failed) + 1, 12)


def test_a_sheet_with_no_ids_is_refused_and_not_taken_for_the_data():
    run, failed = awkward_run()
    Path("review.csv").write_text(f'question,corrected_answer\n"{failed[0].question}",cat\n', "utf-8")
    with pytest.raises(InputError, match="no column id"):
        scotoma.regrade(run, data="review.csv")
