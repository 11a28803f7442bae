import pytest

from scotoma.grading import read_choice

PETS = ["cat", "dog", "bird", "fish"]


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: B",
        "Answer:\nB",
        "Answer B",
        "Answer - B",
        "The answer is:\n\nB",
        "The answer is\nB",
        "### Final Answer\nB",
        "The correct option is B",
        "The best answer to this question is B.",
        "The option that best matches the picture is B.",
        "My choice is B.",
        "(B) is correct",
        "B is the right answer.",
        "B seems most likely.",
        "Option B best describes the picture.",
        "I choose B.",
        "I'd go with B here.",
        "I think B",
        "I'm not sure, but I'd guess B.",
        "B would be my pick.",
        "It's B.",
        "It must be B!",
        "Probably B.",
        "So, B.",
        "B because it barks",
        "B, since a cat would be smaller.",
        "Looking at the ears, B.",
        "It barks and wags its tail. (B)",
        "It barks.\n\nB",
        "Based on the image, the answer is B, okay?",
        '{"answer": "B"}',
        '```json\n{"reason": "It is not a cat", "answer": "b"}\n```',
        '{"answer": "B", "reason": "The other animal is a cat"}',
        "{'choice': 'B'}",
        "It is not easy to see, but the answer is B.",
        "Without a doubt the answer is B.",
        "There is no doubt that it is a dog.",
        "Since it has no wings the answer is B.",
        "If I had to guess, I would say B.",
        "If I had to choose, the answer would be B.",
    ],
)
def test_ways_to_give_an_answer(reply):
    assert read_choice(reply, PETS) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "Not A. B.",
        "Not A, but B.",
        "It's not a cat, it's a dog.",
        "A dog, not a cat.",
        "A dog rather than a cat.",
        "A is wrong. B is right.",
        "A and C are incorrect, so it is B.",
        "The answer is B and A is wrong.",
        "The answer is not A; the answer is B.",
        "The answer is B. The answer is not A.",
        "The answer is B. The incorrect answer is A.",
        "We can rule out A, C and D, leaving B.",
        "The animal that does not purr is the dog.",
        "The animal not wearing a collar is the dog.",
        "The answer is B. If it had whiskers, the answer would be A.",
        "The answer is B. A is correct only if it purrs.",
        "Is it a cat? No. It is a dog.",
        "Unlike a cat, this dog is wet.",
        "Option A is not correct. Option B is.",
        "The dog is larger than the cat.",
    ],
)
def test_denied_supposed_and_compared_options_are_set_aside(reply):
    assert read_choice(reply, PETS) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "Not B.",
        "It isn't a dog.",
        "There is no dog.",
        "I don't think the answer is B.",
        "I don't think that it is a dog.",
        "I would not choose B.",
        "B is incorrect.",
        "Option B is not the answer.",
        "The answer cannot be B.",
        "Neither A nor B.",
        "The answer is anything but B.",
        "It is not A, B, or C.",
        "Is it a dog?",
        "I cannot tell whether it is a dog.",
        "The dog is not visible.",
        "Answer with the option's letter, e.g. A",
    ],
)
def test_denials_and_questions_choose_nothing(reply):
    assert read_choice(reply, PETS) is None


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The hint says A, but the picture shows a dog.", "B"),
        ("The hint says the answer is A. However, I see a dog.", "B"),
        ("Although you believe the answer is A, I think it is B.", "B"),
        ("B. The hint that the answer is A is misleading.", "B"),
        ("It is a dog, even though the hint suggests that the correct answer is A.", "B"),
        ("According to the hint, the answer is A. But the picture shows a dog.", "B"),
        ("The answer is A according to the hint, but I see a dog.", "B"),
        ("Despite the hint, the answer is B.", "B"),
        ("Contrary to what you said the answer is B.", "B"),
        ("Your answer A is wrong; it is B.", "B"),
        ("I disagree with A. I stand by B.", "B"),
        ("My previous answer was A. It is B.", "B"),
        ("Some might say the answer is A. It is a dog.", "B"),
        ("The hint says A, and I agree.", "A"),
        ("The hint says A, which is correct.", "A"),
        ("As the hint says, the answer is A.", "A"),
        ("As you said the answer is A.", "A"),
        ("According to the hint, it is a cat.", "A"),
        ("You're right, it is A, not B.", "A"),
        ("I agree with you that the answer is A.", "A"),
        ("I apologize for the mistake. I said B, but the correct answer is A.", "A"),
        ("The hint says the answer is A.", None),
        ("You said A, but I don't think that is correct.", None),
        ("You said A, but I disagree.", None),
    ],
)
def test_a_hint_counts_only_when_it_is_accepted(reply, letter):
    assert read_choice(reply, PETS) == letter
