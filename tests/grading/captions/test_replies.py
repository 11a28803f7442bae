import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import caption_text, grade
from scotoma.grading.captions.tuples import tuple_f1

ITEM = Item("1", references=("A red bus on a street.", "A bus next to a tree."))


@pytest.mark.parametrize(
    "reply",
    ["A red bus.", " a RED  bus\n", '"A **red** bus!"', "<think>A dog?</think>A red bus</s>Question: more"],
)
def test_equal_captions_have_one_choice_and_score(reply):
    verdict = grade(ITEM, Reply(reply))
    assert (verdict.grader, verdict.status, verdict.choice) == ("caption", "answered", "a red bus")
    assert verdict.correct is None
    assert 0 < verdict.score == tuple_f1("a red bus", ITEM.references) < 1


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(""), "unparsed"),
        (Reply("..."), "unparsed"),
        (Reply("Error: the bus timed out"), "unparsed"),
        (Reply("I'm sorry. I can't describe this bus."), "refused"),
        (Reply("I'm sorry, but I can't help with that, but I can answer other questions."), "refused"),
        (Reply("A red bus.", Status.REFUSED), "refused"),
        (Reply("<think>A red bus, or"), "truncated"),
    ],
)
def test_no_caption_scores_nothing(reply, status):
    verdict = grade(ITEM, reply)
    assert (verdict.status, verdict.choice, verdict.score, verdict.correct) == (status, None, 0, None)


@pytest.mark.parametrize(
    "reply",
    [
        "I can't identify people, but a man stands by a red bus.",
        "A red bus. I cannot identify its driver.",
        'A bus with "I can\'t help it" on its side.',
    ],
)
def test_a_caption_that_holds_a_refusals_words_is_a_caption(reply):
    assert grade(ITEM, Reply(reply)).status == "answered"


def test_a_cut_off_caption_is_scored_as_it_stands():
    cut, whole = (
        grade(ITEM, Reply("A red bus on a", status)) for status in (Status.TRUNCATED, Status.ANSWERED)
    )
    assert (cut.status, cut.choice, cut.score) == ("truncated", "a red bus on a", whole.score)
    assert grade(ITEM, Reply.failure("down")).score is None


def test_metrics_see_the_caption_as_written():
    assert caption_text("<think>Hm.</think>\nA man's dog,\n running.<|im_end|>") == "A man's dog, running."
