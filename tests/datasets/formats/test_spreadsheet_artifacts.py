import pytest

from scotoma.datasets import load, read


def test_a_row_of_totals_is_left_out(write):
    dataset = load(write("a.csv", "id;question;marks\n1;Hot?;1\n2;Wet?;2,5\nTOTAL;;3,5\n"))
    assert [item.id for item in dataset] == ["1", "2"]
    assert list(map(str, dataset.problems)) == ["a.csv: line 4 holds totals, and is left out"]


def test_totals_that_could_be_an_item_are_a_bad_row(write):
    (problem,) = read(write("a.csv", "question,answer\nTax,2\nTotal,7\n")).problems
    assert problem.skipped and "looks like a row of totals" in problem.cause
    assert len(load(write("a.csv", "question,answer\nTotal,7\nTax,2\n"))) == 2
    assert len(load(write("a.csv", "question,answer,shop\nTax,2,x\nTotal,7,x\n"))) == 2


@pytest.mark.parametrize(("cell", "what"), [("#N/A", "a spreadsheet's error"), ("4-Mar", "a date that")])
def test_a_damaged_cell_is_kept_and_told(write, cell, what):
    dataset = load(write("a.csv", f"question,answer\nHot?,no\nHow much?,{cell}\n"))
    (problem,) = dataset.problems
    assert dataset[1].answer == cell
    assert f'"answer" holds {what}' in problem.cause and f"{cell} at line 3" in problem.cause
