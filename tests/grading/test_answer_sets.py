import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade, ungradable

PETS = Item("1", "Which are pets?", options=("cat", "dog", "oak", "car"), answer=("A", "B"), grader="set")


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("A, B", "A,B"),
        ("B,A", "A,B"),
        ("AB", "A,B"),
        ("A B", "A,B"),
        ("A and B.", "A,B"),
        ('["A", "B"]', "A,B"),
        ("(A) cat and (B) dog", "A,B"),
        ("A. cat\nB. dog", "A,B"),
        ("The cat and the dog.", "A,B"),
        ("A and B are correct.", "A,B"),
        ("A and B, not C.", "A,B"),
        ("C and D are not pets. The correct options are A and B.", "A,B"),
        ("A. cat: a pet.\nB. dog: a pet.\nC. oak: a tree.\n\n**Answer: A, B**", "A,B"),
        ("A, B. An oak is a tree, and a car is a vehicle.", "A,B"),
        (r"\boxed{A, B}", "A,B"),
        ("答案是A和B", "A,B"),
        ("A", "A"),
        ("Answer: B", "B"),
        ("A, B, C", "A,B,C"),
        ("A or B", None),
        ("A, and maybe B", None),
        ("A, B, F", None),
        ("A is correct. B is correct. C is wrong.", None),
        ("The cat is a pet. The dog is a pet. The oak is a tree.", None),
        ("I don't know.", None),
    ],
)
def test_a_reply_is_right_only_with_all_the_right_options_and_no_other(reply, choice):
    verdict = grade(PETS, Reply(reply))
    assert (verdict.choice, verdict.correct) == (choice, choice == "A,B")


def test_letters_are_those_of_the_order_shown():
    assert grade(PETS, Reply("B and D"), order=(2, 1, 3, 0)).choice == "A,B"


def test_a_list_that_was_cut_off_is_no_answer():
    assert grade(PETS, Reply("Answer: A,", Status.TRUNCATED)).status is Status.TRUNCATED
    assert grade(PETS, Reply("Answer: A, B.\nBoth of these", Status.TRUNCATED)).correct


def test_it_is_the_default_for_several_letters_and_refuses_others():
    assert grade(Item("1", "?", options=PETS.options, answer=("A", "B")), Reply("A")).grader == "set"
    assert "letters" in ungradable(Item("1", "?", options=("x", "y"), answer=("A", "F"), grader="set"))
