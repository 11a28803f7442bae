"""Replies and grades are the same however their file was saved."""

import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scotoma
from scotoma import InputError, import_run
from scotoma.core.items import Item
from scotoma.features.imports import embedded_items, matching
from scotoma.features.imports.entries import Entry, Given
from scotoma.features.imports.join import Finder
from scotoma.features.imports.sources import read_results
from tests.support.dialects import DIALECTS, TEXTS, WORST, Dialect, seeded
from tests.support.painters import drawable_items, painter
from tests.support.published import seam_result

ITEMS = [Item(str(n), f"Hot {n}?", answer="yes") for n in range(4)]


def trials(path, items=None):
    found = read_results(path, Given())
    entries, bad_items = embedded_items.with_items(found.entries)
    matches = matching.match(entries, items or matching.own_items(entries))
    assert not [*found.bad_rows, *bad_items, *matches.bad_rows, *matches.left_out]
    return found.files[str(path)], list(matches.trials.values())


@seeded(60)
@given(st.lists(TEXTS, min_size=1, max_size=4), DIALECTS)
def test_replies_come_back_from_any_dialect(replies, dialect):
    rows = [{"id": n, "reply": reply, "corruption": "fog", "severity": 2} for n, reply in enumerate(replies)]
    _, matches = trials(dialect.save("r", rows), ITEMS)
    assert [(each.item, each.entry.text, each.condition["severity"]) for each in matches] == [
        (item, reply, 2) for item, reply in zip(ITEMS, replies, strict=False)
    ]


ASKED = {"question": "Which?", "answer": "B"}
FORMATS = {
    "VLMEvalKit predictions": [
        {"index": 1, **ASKED, "hint": "Look.", "A": "x", "B": "y", "prediction": "A"},
        {"index": 1_000_001, **ASKED, "hint": "Look.", "A": "y", "B": "x", "prediction": "B"},
    ],
    "SEAM results": [seam_result(1, "v", "A")],
    "lmms-eval samples": [
        {"doc_id": 0, "target": "B", "filtered_resps": ["A"], "input": "Which?\nA. x\nB. y"}
    ],
    "MUB results": [
        {"index": Path("a/1.jpg"), **ASKED, "question_type_CHorYN": "CH"}
        | {"choices": {"A": "x", "B": "y"}, "response": "A", "response_temp": "A. x"}
    ],
    "AMVICC answers": [
        {"question_id": 1, "prompt": "Which? (a) x (b) y", "answer": "(a)", "response": "x", "answer_id": "z"}
    ],
    "AMVICC grades": [
        {"id": 1, "answer_choices": "(a) x (b) y", "answer": "(a)", "prompt_im": "An x", "prompt_ex": "One x"}
        | {"correct_im": 1, "correct_ex": False}
    ],
}


@pytest.mark.parametrize("kind", FORMATS)
def test_a_format_is_known_however_it_was_saved(kind):
    def contents(dialect):
        name, matches = trials(dialect.save("r", FORMATS[kind]))
        return name, [(m.item.id, m.item.key, m.item.pair, m.condition, m.entry.text) for m in matches]

    assert contents(WORST) == contents(Dialect("jsonl")) == (kind, contents(Dialect("xlsx"))[1])


@pytest.fixture
def sheet():
    run = scotoma.run(drawable_items(4), painter, "draw:prompt=explicit")
    scotoma.export_grades(run, "blank.csv")
    with Path("blank.csv").open(encoding="utf-8-sig") as file:
        return run, [row | {"row": int(row["row"])} for row in csv.DictReader(file)]


@seeded(12)
@given(DIALECTS, st.sampled_from([("No", " yes"), (0, 1), (False, True)]), st.permutations([0, 0, 1, 1]))
def test_grades_come_back_from_any_dialect(sheet, dialect, words, grades):
    run, rows = sheet
    filled = [row | {"correct": words[grade]} for row, grade in zip(rows, grades, strict=True)]
    assert scotoma.import_grades(run, dialect.save("g", filled)) == (4, 0, 4)
    stored = run.trials().set_index("item").person_correct
    assert [stored[row["item"]] for row in rows] == grades


@seeded(100)
@given(
    st.sampled_from(["", "id,reply\n", "index,question,prediction\n", '{"doc_id": 1, "resps": ']),
    st.lists(st.sampled_from([*'{}[]",:\n 1a\xe9', '"id"', '"doc"', '"reply"', "null"]), max_size=20),
)
def test_any_bytes_give_entries_or_a_message(start, pieces):
    Path("r.csv").write_bytes((start + "".join(pieces)).encode("latin-1"))
    try:
        assert all(entry.item_id for entry in read_results("r.csv", Given()).entries)
    except InputError as error:
        assert "r.csv" in str(error)


@pytest.mark.parametrize(
    ("written", "ids", "found"),
    [
        ("cats\\1.jpg", ["cats/1.jpg", "dogs/1.jpg"], "cats/1.jpg"),
        ("C:\\photos\\cats\\1.jpg", ["cats/1", "dogs/1"], "cats/1"),
        ("cats\\1", ["cats/1"], "cats/1"),
        ("1.0", ["cats/1.jpg"], "cats/1.jpg"),
        ("val/0001.png", ["1"], "1"),
        ("mine/cats/1.jpg", ["yours/cats/1.jpg"], "yours/cats/1.jpg"),
        ("dogs/1.jpg", ["cats/1.jpg"], None),
        ("1", ["cats/1.jpg", "dogs/1.jpg"], None),
        ("1,000", ["1"], None),
        ("1e3", ["1000"], None),
        ("7", ["007", "07"], None),
    ],
)
def test_an_id_finds_its_item_and_no_other(written, ids, found):
    item = Finder([Item(each) for each in ids]).join([Entry(written, "")])[0].item
    assert (item and item.id) == found


def test_what_is_doubtful_in_a_file_of_replies_is_told(warnings):
    Path("r.csv").write_text('index,item_id,reply\n9,0,#NAME?\n8,1,"a "b" c"\n17,Total,\n')
    assert list(import_run("r.csv", "r", ITEMS[:2]).trials().reply) == ["#NAME?", 'a "b" c']
    for told in ("line 4 holds totals", "first is #NAME? at line 2", "line 3: a quoted", 'not from "index"'):
        assert told in warnings()


def test_a_field_in_two_spellings_is_read_unless_one_record_has_both():
    found = read_results([{"id": 0, "reply": "a"}, {"ID": 1, "Reply": "b"}, {"id": 2, "ID": 3}], Given())
    assert [(entry.item_id, entry.text) for entry in found.entries] == [("0", "a"), ("1", "b")]
    assert found.bad_rows == ['the list, record 3: the field "id" is given twice']


def test_where_meets_a_spreadsheets_numbers_and_truth_values():
    Path("r.csv").write_text("id,reply,fold,kept\n0,a,1.0,TRUE\n1,b,2.0,TRUE\n2,c,1.0,FALSE\n")
    found = read_results("r.csv", Given(where={"fold": ["1"], "kept": ["true"]}))
    assert [entry.text for entry in found.entries] == ["a"]


def test_an_exported_csv_gives_back_what_looked_like_a_formula():
    items = [Item("@1", "Hot?", answer="yes")]
    import_run({"@1": "- Yes"}, "a", items).export("a.csv")
    assert list(import_run("a.csv", "b", items).trials().reply) == ["- Yes"]
