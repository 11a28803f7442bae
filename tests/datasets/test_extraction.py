import datetime
import io
import runpy
from pathlib import Path

import openpyxl
import pytest
from rich.console import Console

import scotoma
from scotoma.core.errors import InputError
from scotoma.datasets import load, read
from scotoma.features.inspect.page import dataset_view

RECEIPTS = Path(__file__).parents[2] / "scripts/receipts.py"


def test_answer_columns_make_an_object_with_their_own_names(png):
    row = {"image": png(), "Vendor Name": " Ash ", "total": "007", "tip": "", "lines": '["a", 2]'}
    (item,) = load([row], answer_columns="vendor name, total,tip,lines")
    assert item.answer == {"Vendor Name": "Ash", "total": "007", "tip": None, "lines": ["a", 2]}
    assert (item.question, item.metadata["total"]) == ("", "007")


def test_a_sheets_dates_and_numbers_become_json(write, png):
    book = openpyxl.Workbook()
    for row in (["Invoices"], ["image", "date", "total"], ["a.png", datetime.date(2024, 1, 31), 12.5]):
        book.active.append(row)
    book.save(write("a.png", png()).with_suffix(".xlsx"))
    assert load("a.xlsx", answer_columns=["date", "total"])[0].answer == {"date": "2024-01-31", "total": 12.5}


def test_a_field_of_the_key_is_never_shown_to_the_model(png):
    row = {"image": png(), "a": 1, "b": 2, "system": "metric", "answer": "other"}
    (item,) = load([row], answer_columns=["a", "b", "system"])
    assert item.answer == {"a": 1, "b": 2, "system": "metric"}
    assert (item.options, item.system, item.metadata["original_answer"]) == ((), None, "other")


def test_a_row_of_blanks_has_no_key(png):
    rows = [{"image": png(), "total": 0}, {"image": png(), "total": None}]
    assert [item.answer for item in load(rows, answer_columns=["total"])] == [{"total": 0}, None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"answer_columns": "totl"}, 'no column "totl". Its columns are "image", "total"'),
        ({"answer_columns": ","}, "names no column"),
        ({"answer_columns": "total", "columns": {"answer": "total"}}, "both name the key"),
        ({}, "no question column.*--answer-columns"),
    ],
)
def test_mistakes_are_named(png, options, message):
    with pytest.raises(InputError, match=message):
        load([{"image": png(), "total": 1}], **options)


@pytest.mark.parametrize(
    ("row", "options"),
    [({"answer": '{"total": 1}'}, {}), ({"system": "Read it."}, {}), ({}, {"needs_question": False})],
)
def test_a_picture_needs_no_question_where_something_else_says_what_to_do(png, row, options):
    assert load([{"image": png()} | row], **options)[0].question == ""
    (problem,) = read([{"image": "", "question": ""} | row], **options).problems
    assert problem.cause == "the question is empty, and there is no image"


def test_a_folder_needs_no_question_either(write, png):
    write("scans/1.png", png())
    assert [item.id for item in load("scans", needs_question=False)] == ["1"]


def test_the_drawn_receipts_are_seeded_and_add_up(tmp_path):
    script = runpy.run_path(str(RECEIPTS))
    few, more, other = (
        load(script["write"](tmp_path / name, count, seed), answer_columns="vendor,date,total")
        for name, count, seed in (("few", 1, 0), ("more", 2, 0), ("other", 1, 1))
    )
    assert few[0].key == more[0].key != other[0].key
    assert few[0].pictures[0].size() == (400, 512)
    for seed in range(50):
        receipt = script["invent"](script["Random"](seed))
        costs = [line.right for line in receipt.lines if " x " in line.left or line.left.startswith("Tax")]
        assert sum(script["Decimal"](cost.lstrip("$")) for cost in costs) == receipt.total


def test_a_system_message_hides_no_mistake(write, png):
    rows = [{"image": png(), "question": text} for text in ("What?", "")]
    assert [each.cause for each in read(rows, needs_question=False).problems] == ["the question is empty"]
    (warning,) = load([{"image": png(), "ask": "What?"}], needs_question=False).problems
    assert 'only metadata: "ask"' in warning.cause
    write("set/1.png", png())
    write("set/quiz.csv", "image,question\n1.png,What?\n")
    assert load("set", needs_question=False)[0].question == "What?"


def test_inspect_counts_a_keys_filled_fields(write, png):
    write("1.png", png())
    write("a.csv", "image,vendor,total\n1.png,Ash,1\n1.png,Elm,\n")
    console = Console(record=True, file=io.StringIO())
    console.print(dataset_view(scotoma.inspect("a.csv", answer_columns="vendor,total")))
    shown = console.export_text()
    assert "key fields vendor 2, total 1" in shown and '{"vendor": "Elm", "total": null}' in shown


def test_a_sheets_error_or_a_shifted_field_is_no_key(write, png):
    write("1.png", png())
    rows = ["image,vendor,total", "1.png,Ash, Ltd,1", "1.png,Elm,#REF!", "1.png,2", "1.png,Oak,1,200"]
    dataset = read(write("a.csv", "\n".join(rows)), answer_columns="vendor,total")
    assert [item.answer for item in dataset] == [{"vendor": "Ash, Ltd", "total": "1"}]
    assert [problem.line for problem in dataset.problems if problem.skipped] == [3, 4, 5]
