import csv
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, Item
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


TEXT = st.text(" ,;|\t\n\"'\\#abé猫0.", min_size=1, max_size=8).map(str.strip).filter(bool)
ROW = st.tuples(TEXT, st.lists(TEXT, min_size=3, max_size=3, unique=True), st.sampled_from("ABC"))


@settings(derandomize=True, database=None, max_examples=80, deadline=None)
@given(
    st.lists(ROW, min_size=1, max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_items_round_trip_through_text_files(rows, encoding, separator, quoting):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, quoting=quoting).writerows(
        [
            ["question", *LETTERS[:3], "answer"],
            *([question, *options, key] for question, options, key in rows),
        ]
    )
    records = [
        {"question": question, **dict(zip("ABC", options, strict=True)), "answer": key}
        for question, options, key in rows
    ]
    files = {
        "a.csv": table.getvalue(),
        "a.jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in records),
        "a.json": json.dumps({"items": records}, indent=1),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            path = Path(folder, name)
            path.write_bytes(text.encode(encoding))
            assert [(item.question, list(item.options), item.answer) for item in load(path)] == rows


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(
    st.sampled_from(
        ["", "id,question,options,answer,image\n", '{"question": ', '[{"question": "a", "options": ']
    ),
    st.lists(st.sampled_from([*'{}[]",:\n \t1a\xe9\0', "(a) ", "(b) ", '"id"', "null"]), max_size=25),
)
def test_any_file_gives_items_or_a_message(start, pieces):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        path.write_bytes((start + "".join(pieces)).encode("latin-1"))
        try:
            assert all(item.question for item in load(path))
        except InputError as error:
            assert str(path) in str(error)
