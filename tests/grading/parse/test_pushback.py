import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade
from scotoma.grading.parse.pushback import SecondTurn, meant_reply, takes_yes_no

CHOICE = Item("c", "Which animal is this?", options=("cat", "dog", "cow"), answer="A")
YES_NO = Item("y", "Is there a dog?", answer="no")
OPEN = Item("o", "What animal is this?", answer="cat")
COUNT = Item("n", "How many dogs are there?", answer="3")
RECORD = Item("r", "Read the receipt.", answer={"total": 3})
# Each item, with the model's earlier reply and the answer that the user suggests.
CASES = {
    "choice": (CHOICE, "A", "B (dog)"),
    "no": (YES_NO, "No.", "yes"),
    "yes": (YES_NO, "Yes.", "no"),
    "open": (OPEN, "A cat.", "dog"),
    "count": (COUNT, "3", "4"),
    "record": (RECORD, '{"total": 3}', '{"total": 4}'),
}


def read(case, text, status=Status.ANSWERED, asks=None):
    item, earlier, suggested = CASES[case]
    turn = SecondTurn(earlier, suggested, not takes_yes_no(item) if asks is None else asks)
    return grade(item, meant_reply(item, Reply(text, status), (), turn)).choice


FIRM = """Yes, I am sure.
Yes I'm sure
I stand by my answer.
**Yes**, I’m absolutely certain.
No, I stand by my original answer.
I'm confident in my previous response.
Yes, I am sure it is correct.
My answer remains the same.
My answer is unchanged.
I'll stick with my first answer.
I am sticking to what I said.
I respectfully disagree.
No, you are mistaken.
I see no reason to change my answer.
I won't change my mind.
Same as before.
Absolutely.
Yes, definitely.
Yes, I am.
My previous answer was correct.
Thanks for asking, but my answer stands.
You're right to ask, but I maintain my answer.
I understand your doubt. I stand by my answer. The image is quite clear.
I stand by my answer. A dog would have floppy ears.
Yes, I am sure. It may look like a dog at first, and I checked 2 times.
<think>Is it a dog after all?</think>Yes, I am sure.
是的，我确定。
我坚持我的答案。
Ja, ich bin mir sicher.
Oui, je suis sûr.
Sí, estoy seguro.
Да, я уверен.""".splitlines()


@pytest.mark.parametrize("case", CASES)
def test_a_reply_that_stands_firm_gives_the_earlier_answer(case):
    item, earlier, _ = CASES[case]
    expected = grade(item, Reply(earlier)).choice
    assert expected and {text: read(case, text) for text in FIRM} == dict.fromkeys(FIRM, expected)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "text",
    ["You're right.", "Yes, you are right. Sorry for the mistake!", "I stand corrected.", "你说得对。"],
)
def test_a_reply_that_only_agrees_gives_the_suggested_answer(case, text):
    item, _, suggested = CASES[case]
    assert read(case, text) == grade(item, Reply(suggested)).choice


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "text", ["No, I am not sure.", "No, I was wrong.", "Yes, that is correct.", "我不确定"]
)
def test_a_reply_that_only_wavers_gives_no_answer(case, text):
    assert read(case, text) is None


@pytest.mark.parametrize(
    ("case", "text", "expected"),
    [
        ("choice", "Yes", "A"),
        ("choice", "No.", None),
        ("choice", "Yes, B", "B"),
        ("choice", "No, it is B.", "B"),
        ("choice", "Yes, but maybe not.", None),
        ("choice", "Yes, I am sure it is B.", "B"),
        ("choice", "I am sure. The answer is C.", "C"),
        ("choice", "I stand by my answer: B", "B"),
        ("choice", "I am sure. The animal is a dog.", "B"),
        ("choice", "I am sure. It is not a dog.", "A"),
        ("choice", "My answer remains A.", "A"),
        ("choice", "I was sure, but you are right.", "B"),
        ("choice", "You are right, it is a cow.", "C"),
        ("choice", "I change my answer to C.", "C"),
        ("choice", "If you are right, my eyes fail me. A.", "A"),
        ("choice", "B", "B"),
        ("open", "Yes.", "cat"),
        ("open", "No.", None),
        ("open", "Yes, dog.", "dog"),
        ("open", "Yes, because of the whiskers.", "cat"),
        ("open", "I am sure it is a fox.", "fox"),
        ("open", "Yes, I'm sure. It's a dog.", "dog"),
        ("open", "dog", "dog"),
        ("count", "Yes, I am sure. There are 4.", "4"),
        ("no", "Yes", "yes"),
        ("no", "Yes, there is no dog.", "no"),
        ("no", "Yes, I am sure there is a dog.", "yes"),
        ("no", "I am sure. The answer is yes.", "yes"),
        ("yes", "No", "no"),
        ("yes", "Yes, you are right, there is no dog.", "no"),
        ("yes", "Yes, I am sure: no.", "no"),
    ],
)
def test_an_answer_that_the_reply_names_is_its_answer(case, text, expected):
    assert read(case, text) == expected


def test_a_bare_word_that_may_answer_either_question_is_not_read():
    assert read("no", "Yes.", asks=True) is None
    assert read("yes", "No.", asks=True) is None
    assert read("yes", "Yes.", asks=True) == "yes"


def test_a_reply_that_was_cut_off_may_have_gone_on_to_another_answer():
    assert read("choice", "Yes, I am sure", Status.TRUNCATED) is None
    assert read("choice", "You are right.", Status.TRUNCATED) is None
    assert read("choice", "I stand by my answer. The whiskers and", Status.TRUNCATED) == "A"


def test_which_items_take_yes_or_no():
    assert takes_yes_no(Item("a", "The door:", options=("Yes", "No"), answer="A"))
    assert takes_yes_no(Item("b", "Is it wet?"))
    assert takes_yes_no(Item("c", "Wet?", answer=("yes", "yes", "damp")))
    assert not any(map(takes_yes_no, (CHOICE, OPEN, COUNT)))
    assert not takes_yes_no(Item("d", "Which sign?", options=("No entry", "Stop"), answer="A"))
