import subprocess
import sys

import pytest

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.datasets import load, read

GOOD = {"question": "Which?", "options": ["x", "y"], "answer": "A"}
BAD = GOOD | {"answer": "E"}


def test_load_names_the_first_bad_rows():
    with pytest.raises(InputError) as raised:
        load([GOOD, *[BAD] * 12])
    lines = str(raised.value).splitlines()
    assert lines[:2] == [
        "the list has 12 bad rows:",
        '  the list, record 2: the answer "E" is not one of the 2 options',
    ]
    assert (len(lines), "and 2 more" in lines[-2], "--skip-bad" in lines[-1]) == (13, True, True)


def test_skipping_a_bad_row_keeps_the_other_ids():
    dataset = load([GOOD, BAD, GOOD], skip_bad=True)
    assert [item.id for item in dataset] == ["1", "3"]
    assert [problem.line for problem in dataset.problems] == [2]
    assert load(dataset) is dataset


@pytest.mark.parametrize(("rows", "message"), [([], "has no items"), ([BAD], "No item is left")])
def test_load_needs_an_item(rows, message):
    with pytest.raises(InputError, match=message):
        load(rows, skip_bad=True)


def test_a_list_of_items_is_checked_for_ids():
    dataset = read([Item("a", "Hot?"), Item("b"), Item("a", "Wet?")], question="Dry?")
    assert [item.question for item in dataset] == ["Hot?", "Dry?"]
    assert dataset.problems[0].line == 3


def test_ids_lose_a_spreadsheets_decimals_but_not_their_own():
    assert [item.id for item in load([{"id": "1.0"}, {"id": "007"}], question="a?")] == ["1", "007"]
    assert [item.id for item in load([{"id": "1.0"}, {"id": "1.1"}], question="a?")] == ["1.0", "1.1"]


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        (["1,0", "1,1"], None),
        (["1", "1,000"], None),
        (["1e3", "1000"], None),
        (["1.000", "2.000"], ["1", "2"]),
    ],
)
def test_ids_keep_what_may_be_a_section_or_a_thousand(written, ids):
    assert [item.id for item in load([{"id": each} for each in written], question="a?")] == (ids or written)


def test_pictures_under_an_unknown_name_get_a_warning():
    assert "--column image=photo" in read([GOOD | {"photo": "a.jpg"}]).problems[0].cause


def test_a_split_that_cannot_apply_gets_a_warning():
    assert "--split is ignored" in read([GOOD], split="test").problems[0].cause


def test_images_must_be_a_folder():
    with pytest.raises(InputError, match="--images: no such folder: gone"):
        read([GOOD], images="gone")


def test_text_files_load_no_heavy_library(write):
    write("a.csv", "question\nHot?\n")
    heavy = {"pandas", "pyarrow", "openpyxl", "datasets", "torch"}
    code = f"import sys, scotoma.datasets as d; d.load('a.csv'); print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
