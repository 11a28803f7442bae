import csv
import io

from hypothesis import example, given, settings
from hypothesis import strategies as st

from scotoma.core.safe_csv import to_csv, unmarked


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("=+-@'\" ,;\t\n1.a＝", max_size=6))
@example("'=1")
@example("-1")
def test_a_cell_is_no_formula_and_reads_back_as_it_was(text):
    rows = list(csv.reader(io.StringIO(to_csv([text, "b"], [[text, -0.5], [None, True]]))))
    cell = rows[0][0]
    assert rows == [[cell, "b"], [cell, "-0.5"], ["", "True"]]
    assert unmarked(cell) == text
    if cell.lstrip().startswith(tuple("=+-@＝")):
        float(cell)  # a number, or this raises


def test_no_other_separator_starts_a_cell():
    assert to_csv(["a;=1", "a\t=1"], []) == '"a;=1","a\t=1"\n'
