import itertools

import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade
from scotoma.grading.vqa import normalise


def graded(reply, answers, question="What is on the sign?", status=Status.ANSWERED):
    return grade(Item("1", question, answer=tuple(answers), grader="vqa"), Reply(reply, status))


@pytest.mark.parametrize("agreeing", range(11))
def test_the_score_is_the_mean_over_each_annotator_left_out(agreeing):
    answers = ["oven"] * agreeing + ["open"] * (10 - agreeing)
    by_definition = [min(others.count("oven") / 3, 1) for others in itertools.combinations(answers, 9)]
    verdict = graded("oven", answers)
    assert verdict.score == pytest.approx(sum(by_definition) / 10)
    assert verdict.correct == (agreeing >= 3)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Two", "2", True),
        ("none", "0", True),
        ("The t-shirt.", "t shirt", True),
        ("1,000", "1000", True),
        ("dont walk", "don't walk", True),
        ("black, white", "black white", True),
        ("2.5", "25", False),
        ("dogs", "dog", False),
        ("eleven", "11", False),
        ("we'll", "well", False),
    ],
)
def test_normalisation(one, other, same):
    assert (normalise(one) == normalise(other)) == same


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("Open.", 1),
        ("**open**", 1),
        ("The sign says open.", 1),
        ("Let me look at the letters.\n\nAnswer: open", 1),
        ("open sign", 0),
        ("not open", 0),
        ("open or oven", 0),
    ],
)
def test_a_short_reply_counts_as_written_and_a_sentence_is_read(reply, score):
    assert graded(reply, ["open"] * 9 + ["oven"]).score == score


def test_yes_no_and_counts():
    assert graded("Yes, it is.", ["yes"] * 8 + ["no"] * 2, "Is it red?").score == 1
    assert graded("No, it is blue.", ["yes"] * 8 + ["no"] * 2, "Is it red?").score == pytest.approx(0.6)
    assert graded("There are three dogs.", ["3"] * 10, "How many dogs are there?").score == 1


def test_an_answer_that_declines_counts_where_the_annotators_gave_it():
    assert graded("unanswerable", ["unanswerable"] * 10).score == 1
    assert graded("I can't help with that.", ["open"] * 10).status is Status.REFUSED


def test_with_too_few_answers_to_leave_one_out_the_commonest_scores_1():
    assert graded("open", ["open"]).score == 1
    assert graded("oven", ["open", "open", "oven"]).score == 0.5
