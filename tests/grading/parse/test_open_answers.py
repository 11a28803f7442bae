import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade, read_choice

COLOUR = "What colour is the car?"


def verdict(question, key, reply, status=Status.ANSWERED):
    return grade(Item("1", question, answer=key), Reply(reply, status))


@pytest.mark.parametrize(
    ("question", "key", "reply"),
    [
        (COLOUR, "red", "Red."),
        (COLOUR, "red", "The car is red."),
        (COLOUR, "red", "It's a red car."),
        (COLOUR, "red", "The car in the image is **red**, not blue."),
        (COLOUR, "red", "Based on the image, the car is painted red. It looks new."),
        (COLOUR, "red", "The car is red with white stripes."),
        (COLOUR, "red", "The car is not blue. It is red."),
        (COLOUR, "red", "It is not blue, it is red."),
        (COLOUR, "red", "Let me look closely. The car is red."),
        (COLOUR, "red", "What colour is the car? Red"),
        (COLOUR, "red", "Blue. Wait, it is red."),
        (COLOUR, "red", "You said the answer is blue, but it is red."),
        (COLOUR, "red", "The paint shines.\nAnswer: red"),
        (COLOUR, "red", r"It is $\boxed{\text{red}}$ all over."),
        (COLOUR, "red", '{"answer": "red", "reason": "it is not blue"}'),
        (COLOUR, "red", "A red car is parked on the street."),
        (COLOUR, "red", "The car has a red colour."),
        (COLOUR, "red", "The bus is blue. The car appears red, I think."),
        ("Who wrote it?", "J. K. Rowling", "It was written by J.K. Rowling."),
        ("What is it?", "dog", "A dog lying on the grass."),
        ("What colour?", "red", "The car is red."),
        ("Is the car red or blue?", "red", "The car is red."),
        ("What is he holding?", "an umbrella", "The man is holding an umbrella."),
        ("What sport is this?", "tennis", "They are playing tennis."),
        ("What is on the sofa?", "dog", "A dog is on the sofa."),
        ("What is on the sofa?", "dog", "There is a dog sleeping on the sofa."),
        ("What animals are these?", "dog", "Dogs"),
        ("Where is the cat?", "table", "The cat is on the table."),
        ("What does the sign say?", "STOP", 'The sign says "Stop".'),
        ("What does the sign say?", "No parking", "No parking."),
        ("What is the film?", "Dead or Alive", "The answer is Dead or Alive."),
        ("Which city?", "St. Louis", "It is St. Louis."),
        ("What is it?", ("sofa", "couch"), "It is a couch."),
        ("What is it?", "t-shirt", "A T shirt"),
        ("Which letter?", "A", "The letter is A."),
        ("What is the code?", "007", "007"),
        ("车是什么颜色？", "红色", "这辆车是红色的。"),
        ("这是什么？", "狗", "答案：狗"),
    ],
)
def test_a_reply_that_states_the_key_is_right(question, key, reply):
    assert verdict(question, key, reply).correct is True


@pytest.mark.parametrize(
    ("question", "key", "reply"),
    [
        (COLOUR, "red", "not red"),
        (COLOUR, "red", "The car is not red."),
        (COLOUR, "red", "I don't think it is red."),
        (COLOUR, "red", "I am not sure it is red."),
        (COLOUR, "red", "red or blue"),
        (COLOUR, "red", "It is red, white and blue."),
        (COLOUR, "red", "It is red, but maybe orange."),
        (COLOUR, "red", "dark red"),
        (COLOUR, "red", "Bored."),
        (COLOUR, "red", "There is no red car."),
        (COLOUR, "red", "The bus is red. The car is blue."),
        (COLOUR, "red", "Is it red?"),
        (COLOUR, "red", "The hint says red."),
        (COLOUR, "red", "The car is blue, and the bus is red."),
        (COLOUR, "red", "The car is blue. So the bus is red."),
        (COLOUR, "red", "The car next to the red bus is blue."),
        (COLOUR, "red", "The car that is red in the mirror is blue."),
        (COLOUR, "red", "Red. Actually, blue."),
        ("Is the car red or blue?", "red", "The car is red or blue."),
        ("What is on the sofa?", "dog", "A hot dog."),
        ("What is on the sofa?", "dog", "A cat is next to the dog."),
        ("What is the code?", "007", "7"),
        ("Which language?", "C", "C++"),
        ("车是什么颜色？", "红色", "这辆车不是红色的。"),
    ],
)
def test_a_reply_that_merely_contains_the_key_is_wrong(question, key, reply):
    assert verdict(question, key, reply).correct is False


@pytest.mark.parametrize(
    ("answer", "replies"),
    [
        ("red shoe", ["A red shoe.", "red shoe", "It is a red shoe!", "Answer: the Red Shoe"]),
        ("2.5", ["So the answer is 2.5", "2.50", r"\boxed{\frac{5}{2}}"]),
        ("3", ["three", "There are 3."]),
        ("yes", ["Yes, it is.", "yes", "是的", "The answer is yes."]),
        ("no", ["No.", "No, it is a cat."]),
        ("no parking", ["No parking"]),
        (None, ["", "...", "I don't know.", "I can't help with that.", "red or blue", "very " * 20 + "long"]),
    ],
)
def test_the_same_answer_reads_the_same_without_a_key(answer, replies):
    assert {read_choice(reply, []) for reply in replies} == {answer}


def test_wrong_answers_are_normalised_too():
    replies = ("Blue.", "The car is blue.", "It's a blue car.")
    assert {verdict(COLOUR, "red", reply).choice for reply in replies} == {"blue"}


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("The car is red. It is parked by", Status.ANSWERED),
        ("Red\n", Status.ANSWERED),
        ("The car is red", Status.TRUNCATED),
        ("Let me look. The car", Status.TRUNCATED),
        ("The picture shows a street. The car", Status.TRUNCATED),
    ],
)
def test_a_cut_off_open_answer(reply, status):
    assert verdict(COLOUR, "red", reply, Status.TRUNCATED).status is status
