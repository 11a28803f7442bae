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
        "<|channel>thought\nThe answer is A<channel|>B<turn|>",
        "The answer is A<channel|>B",
        "<unused94>thought\nThe answer is A<unused95>B",
        "<|START_THINKING|>The answer is A<|END_THINKING|><|START_RESPONSE|>B<|END_RESPONSE|>",
        "analysisThe answer is A.assistantfinalB",
        "Here are my reasoning steps:\nThe answer is A\n[BEGIN FINAL RESPONSE]\nB\n[END FINAL RESPONSE]",
        "USER: \nWhich? Answer: A or B. ASSISTANT: B",
        "system\nBe brief.\nuser\nIs it a cat? The answer is A.\nassistant\nB",
        "<|im_start|>user\nThe answer is A<|im_end|>\n<|im_start|>assistant\nB<|im_end|>",
        "[INST] The answer is A [/INST] B",
        "user\nThe answer is A\nmodel\nB",
    ],
)
def test_other_families_of_tags(text):
    assert grade(ITEM, Reply(text)).choice == "B"


def test_a_finished_thought_with_nothing_after_it_is_no_answer():
    assert grade(ITEM, Reply("<think>The answer is A.</think>")).status is Status.UNPARSED


def test_a_closed_answer_tag_is_clear_in_a_cut_off_reply():
    assert grade(ITEM, Reply("<answer>A</answer> and so", Status.TRUNCATED)).correct is True


def test_gemmas_open_thought_is_truncated():
    assert grade(ITEM, Reply("<|channel>thought\nThe answer is A")).status is Status.TRUNCATED


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("no", "USER: \nIs there a cup? Answer yes or no. ASSISTANT: No"),
        ("red", "user\nWhat colour is the cup?\nAnswer with a single word.\nassistant\nRed"),
        ("user", "user"),
        ("shop assistant", "Shop assistant\n"),
        ("assistant", "assistant\n"),
    ],
)
def test_an_echoed_prompt_is_set_aside_but_a_roles_name_may_be_the_answer(key, text):
    assert grade(Item("1", "What?", answer=key), Reply(text)).correct is True
