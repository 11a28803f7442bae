import openpyxl
import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_case_20_a_sheet_is_read_as_typed():
    rows = [
        ["Title"],
        [],
        ["id", "question", *"ABCDE", "answer"],
        [1.0, "Which?", "None", "NA", 7, 0.5, None, "NA"],
    ]
    book = workbook(
        Cover=[["About this file"]], Items=[*rows, [], [2, "Which?", "x", "y", None, None, None, 1]]
    )
    book["Items"]["E4"].number_format = "000"
    book["Items"]["F4"].number_format = "0%"
    book.save("a.xlsx")
    dataset = read("a.xlsx")
    assert [(item.id, item.options, item.answer) for item in dataset] == [
        ("1", ("None", "NA", "007", "50%"), "B")
    ]
    (problem,) = dataset.problems
    assert str(problem).startswith("a.xlsx, row 6 (id 2): the answer")


def test_split_names_the_sheet():
    workbook(First=[["question"], ["a?"]], Second=[["question"], ["b?"]]).save("a.xlsx")
    assert 'the sheet "First" is read' in load("a.xlsx").problems[0].cause
    assert load("a.xlsx", split="Second")[0].question == "b?"
    with pytest.raises(InputError, match='no sheet "Third"; there are "First", "Second"'):
        read("a.xlsx", split="Third")


def test_a_formula_with_no_result_is_not_an_empty_cell():
    workbook(Items=[["question", "answer"], ["Sum?", "=1+1"]]).save("a.xlsx")
    assert read("a.xlsx").problems[0].cause == "cell B2 is a formula with no saved result"
