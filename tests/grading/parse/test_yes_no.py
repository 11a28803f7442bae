import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply
from scotoma.grading import grade, read_choice


def answer_to(question, reply):
    return grade(Item("1", question, answer="yes"), Reply(reply)).choice


def test_case_05_no_is_not_found_inside_words():
    reply = "Yes, there is snow on the notebook."
    assert (answer_to("Is it cold?", reply), read_choice(reply, ["No", "Yes"]), read_choice(reply, [])) == (
        "yes",
        "B",
        "yes",
    )


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("YES", "yes"),
        ("Yes it is", "yes"),
        ("Yes, no doubt.", "yes"),
        ("Yes. There is no snow, though.", "yes"),
        ("Yes - no question.", "yes"),
        ("No it isn't", "no"),
        ("No, the eyes are closed.", "no"),
        ("Nope.", "no"),
        ("Absolutely not.", "no"),
        ("No, that's wrong.", "no"),
        ("True", "yes"),
        ("The statement is false.", "no"),
        ("It is not true.", "no"),
        ("The sky is blue, so yes.", "yes"),
        ("Based on the image, no, it is warm.", "no"),
        ("I would say no.", "no"),
        ("It isn't snowing, so the answer is no.", "no"),
        ("Yes. Wait, no.", "no"),
        ("You said yes, but the answer is no.", "no"),
        ("You are correct, the answer is no.", "no"),
        ("是的，有雪。", "yes"),
        ("不是。", "no"),
        ("不，图中没有雪。", "no"),
        ("答案是否。", "no"),
        ("答案：是", "yes"),
        ("I do not know", None),
        ("No idea.", None),
        ("No one could tell.", None),
        ("Yes or no?", None),
        ("Yes and no.", None),
        ("yes/no", None),
        ("I can't say yes.", None),
        ("The hint is wrong.", None),
        ("It is house no. 5.", None),
        ("这是一条街。", None),
        ("不知道。", None),
    ],
)
def test_yes_and_no(reply, answer):
    assert answer_to("Is it cold?", reply) == answer
    assert read_choice(reply, ["No", "Yes"]) == {"yes": "B", "no": "A", None: None}[answer]


@pytest.mark.parametrize(
    "options",
    [
        ["Yes", "No"],
        ["True", "False"],
        ["Correct", "Incorrect"],
        ["是", "否"],
        ["Yes, it is", "No, it is not"],
    ],
)
def test_options_that_mean_yes_and_no(options):
    replies = ("Yes.", "No, never.", "The statement is incorrect.", "The correct answer is (b).", "是")
    assert [read_choice(reply, options) for reply in replies] == ["A", "B", "B", "B", "A"]


def test_yes_is_no_answer_to_other_options():
    assert [read_choice(reply, ["Open", "Closed"]) for reply in ("Yes.", "No, it is closed.")] == [None, "B"]


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        ("Is there a dog in the image?", "There is a dog in the picture.", "yes"),
        ("Is there a dog in the image?", "There are no dogs. I see a cat.", "no"),
        ("Is the cup taller than the jar?", "The cup isn't taller than the jar.", "no"),
        ("Is the cup taller than the jar?", "The jar is taller than the cup.", None),
        ("Is there a dog in the image?", "There is a cat.", None),
        ("Is there a dog in the image?", "There may be a dog.", None),
        ("Is there a dog in the image?", "Is there a dog in the image", None),
        ("Is the door not open?", "The door is not open.", None),
    ],
)
def test_a_restated_question(question, reply, answer):
    assert answer_to(question, reply) == answer
    as_choice = grade(Item("1", question, options=("No", "Yes")), Reply(reply))
    assert as_choice.choice == {"yes": "B", "no": "A", None: None}[answer]
