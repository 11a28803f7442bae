from pathlib import Path

import pytest

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Reply
from scotoma.grading import asks_yes_no, grade, with_grader

ITEMS = [
    Item("1", "What?", answer={"total": 1}),
    Item("2", "What?", grader="exact"),
    Item("3", grader="judge"),
]


def test_only_items_that_name_no_grader_get_one_and_judged_ones_get_the_rubric():
    Path("rubric.txt").write_text("Be fair: a=b, c.\n")
    assert [item.grader for item in with_grader(ITEMS, "json")] == ["json", "exact", "judge"]
    assert [item.grader for item in with_grader(ITEMS, "judge:threshold=0.5", "@rubric.txt")] == [
        "judge:threshold=0.5:rubric=Be fair: a=b, c.",
        "exact",
        "judge:rubric=Be fair: a=b, c.",
    ]
    assert with_grader(ITEMS, None, "Be fair") == with_grader(ITEMS, "judge:rubric=Be fair")


@pytest.mark.parametrize(
    ("grader", "rubric", "cause"),
    [
        ("jsn", None, "no grader named 'jsn'"),
        ("number:tolerance=lots", None, "number:tolerance takes an amount"),
        ("number:tolerance=-1", None, "number:tolerance takes"),
        ("number:tolerance=nan", None, "number:tolerance takes"),
        ("number:tolerance", None, "key=value"),
        ("number:tolerance=1:tolerance=2", None, "twice"),
        ("anls:threshold=2", None, "up to 1"),
        ("anls:tolerance=1", None, "its settings are threshold"),
        ("json:fields=totl", None, 'no answer has a field "totl"'),
        ("python:alone", None, "python:MODULE:FUNCTION"),
        ("python:no_such_module:f", None, "cannot import"),
        ("python:json:nothing", None, 'no function "nothing"'),
        ("python:os:getcwd", None, r"function of \(item, reply\)"),
        ("json", "Be fair", "--rubric is for"),
        ("judge", " ", "empty"),
        ("judge", "@nowhere.txt", "cannot read the --rubric file"),
        (len, None, "by name"),
    ],
)
def test_a_bad_grader_is_refused_with_its_cause(grader, rubric, cause):
    with pytest.raises(InputError, match=cause):
        with_grader(ITEMS, grader, rubric)


def test_a_function_in_the_working_directory_grades(monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("own_marks.py").write_text("def half(item, reply):\n    return 0.5 * (item.answer in reply)\n")
    (item,) = with_grader([Item("1", "What?", answer="shoe")], "python:own_marks:half")
    one, other = (grade(item, Reply(text)) for text in ("A red shoe.", "red shoe"))
    assert one == other and (one.grader, one.score) == ("python:own_marks:half", 0.5)


@pytest.mark.parametrize(
    ("question", "is_polar"),
    [
        ("Is the box damaged?", True),
        ("Look closely. Does it have a lid, or not?", True),
        ("Can you see a dog?", True),
        ("A cat is shown. Answer yes or no.", True),
        ("图中有狗吗？", True),
        ("Is it red or blue?", False),
        ("Can you name this product?", False),
        ("What is this? Is it new?", False),
        ("Is there a dog? If so, what breed?", False),
        ("What product is this?", False),
        ("Do the sum.", False),
    ],
)
def test_a_question_with_no_key_is_read_as_yes_or_no_if_it_asks_for_that(question, is_polar):
    item = Item("1", question)
    assert asks_yes_no(item) is is_polar
    assert (grade(item, Reply("I would say that is true.")).grader == "choice") is is_polar
    assert not is_polar or grade(item, Reply("Looking closely, I think the answer is yes.")).choice == "yes"
