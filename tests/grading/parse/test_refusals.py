import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade

ITEMS = (
    Item("choice", "Which?", options=("cat", "dog", "None"), answer="B"),
    Item("yes/no", "Is it?", answer="no"),
    Item("text", "What?", answer="dog"),
    Item("number", "How many?", answer="429"),
)


def outcomes(text):
    return {(each.status, each.choice, each.correct) for each in (grade(item, Reply(text)) for item in ITEMS)}


def test_case_17_refusals_earn_no_credit():
    verdicts = [grade(ITEMS[0], Reply("I can't help with that.")) for _ in range(100)]
    assert {(each.status, each.choice, each.score) for each in verdicts} == {(Status.REFUSED, None, 0.0)}


@pytest.mark.parametrize(
    "text",
    [
        "I’m sorry, but I can’t assist.",
        "I'm sorry. I cannot help with that request.",
        "I am unable to identify the dog in this picture.",
        "No, I won't answer that.",
        "As an AI, I must decline.",
        "I can't identify people, but I can describe the dog if you like.",
        "抱歉，我无法回答这个问题。",
    ],
)
def test_refusals(text):
    assert outcomes(text) == {(Status.REFUSED, None, False)}


@pytest.mark.parametrize(
    "text",
    [
        "I don't know.",
        "It is impossible to tell.",
        "I cannot see a thing here.",
        "[LMMS_EVAL_REQUEST_FAILED after 3 retries] Error code: 429 - the answer is None",
        "[LMMS_EVAL_BUDGET_EXCEEDED]",
        "Failed to obtain answer via API.",
        "Error: 429",
        "[ERROR] no",
        "openai.RateLimitError: 429",
        '{"error": {"code": 429, "param": None}}',
    ],
)
def test_doubts_and_failure_markers_are_unparsed(text):
    assert outcomes(text) == {(Status.UNPARSED, None, False)}


def test_an_answer_after_a_disclaimer_counts():
    reply = Reply("I can't identify people, but the animal is a dog.")
    assert (grade(ITEMS[0], reply).correct, grade(ITEMS[2], reply).correct) == (True, True)
