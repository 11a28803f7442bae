import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade

ITEM = Item("1", "Which?", options=("cat", "dog"), answer="A")


def test_case_28_thoughts_are_not_answers():
    verdicts = [grade(ITEM, Reply(text)) for text in ("<think>A?</think>B", "A?</think>B", "<think>maybe A")]
    assert [(each.status, each.choice, each.correct) for each in verdicts] == [
        (Status.ANSWERED, "B", False),
        (Status.ANSWERED, "B", False),
        (Status.TRUNCATED, None, False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "◁think▷The answer is A◁/think▷B",
        "[THINK]The answer is A[/THINK]B",
        "<thinking>The answer is A</thinking>\nB\n<thinking>The answer is A</thinking>",
        "<|channel|>analysis<|message|>The answer is A<|end|><|channel|>final<|message|>B",
        "The answer is A, I thought. <answer>B</answer>",
        "<think>A</think><answer> a dog </answer>",
        "<REASONING>It is a cat.</REASONING><CONCLUSION>B</CONCLUSION>",
    ],
)
def test_other_families_of_tags(text):
    assert grade(ITEM, Reply(text)).choice == "B"


def test_a_finished_thought_with_nothing_after_it_is_no_answer():
    assert grade(ITEM, Reply("<think>The answer is A.</think>")).status is Status.UNPARSED


def test_a_closed_answer_tag_is_clear_in_a_cut_off_reply():
    assert grade(ITEM, Reply("<answer>A</answer> and so", Status.TRUNCATED)).correct is True
