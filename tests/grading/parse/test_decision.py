import pytest

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading import grade, read_choice

PETS = ("cat", "dog", "bird", "fish")


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The answer is A. Actually, it's B.", "B"),
        ("A. Wait, no, B.", "B"),
        ("A... no, B.", "B"),
        ("It is a cat. On second thought, it is a dog.", "B"),
        ("It looks like a cat, but it is a dog.", "B"),
        ("Answer: B. Wait, let me check the ears. They fit.", "B"),
        ("Answer: B. The cat behind it is actually a toy.", "B"),
        ("Answer: A. Wait, that's wrong.", None),
        ("Answer: A. Actually, it is not A.", None),
        ("The answer is A. No, the answer is not A.", None),
    ],
)
def test_revisions(reply, letter):
    assert read_choice(reply, PETS) == letter


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The animal is a dog. A cat would be smaller.", "B"),
        ("Cats purr and birds sing. This one barks, so it is a dog.", "B"),
        ("Dog. There is a cat behind it.", "B"),
        ("The cat sleeps. The tail belongs to (B), the dog.", "B"),
        ("It is hard to tell, but it looks like a dog.", "B"),
        ("The dog runs across the lawn.", "B"),
        ("The cat sleeps. The dog runs.", None),
        ("It could be A. It could be B.", None),
        ("Maybe A. Maybe B.", None),
        ("The left one is a cat. The right one is a dog.", None),
        ("There is a dog, yet the answer cannot be determined.", None),
        ("None of the options fit, though the dog comes close.", None),
        ("The answer is a horse. The dog only watches.", None),
        ("Option A shows whiskers. It is a dog.", "B"),
    ],
)
def test_the_firmest_claim_wins_and_a_tie_is_no_answer(reply, letter):
    assert read_choice(reply, PETS) == letter


@pytest.mark.parametrize(
    ("text", "options", "letter"),
    [
        ("A", PETS, "A"),
        (" Answer: A", PETS, "A"),
        ("B. do", PETS, "B"),
        ("A. cat\nIt has whisk", PETS, "A"),
        ("The answer is B", PETS, "B"),
        ("The answer is A because the ani", PETS, "A"),
        ("The animal is a dog. It has floppy", PETS, "B"),
        ("Yes, there is a small", ("Yes", "No"), "A"),
        ("The answer is 2, since", ("2", "25"), "A"),
        ("B. 25", ("2", "25"), "B"),
        ("The answer is A", PETS, None),
        ("The answer is B or", PETS, None),
        ("Answer: A. Wait, the ears", PETS, None),
        ("Let me look. The dog has", PETS, None),
        ("The picture shows a cat. To answer this we", PETS, None),
        ("The left animal is a cat, and the", PETS, None),
        ("Let's check each.\nA. cat", PETS, None),
        ("A. cat\nB. dog\nC", PETS, None),
        ("Let's weigh each option:\n\nA. The whiskers", PETS, None),
        ("Option A: the whiskers would", PETS, None),
        ("The answer is 2", ("2", "25"), None),
        ("The answer is 2.", ("2", "2.5"), None),
        ("The answer is red", ("red", "red and blue"), None),
        ("The answer is no", ("Yes", "No"), "B"),
        ("", PETS, None),
    ],
)
def test_a_cut_off_reply_counts_only_if_its_answer_was_already_clear(text, options, letter):
    verdict = grade(Item("1", "Which animal?", options=options, answer="A"), Reply(text, Status.TRUNCATED))
    assert (verdict.status, verdict.choice) == (Status.ANSWERED if letter else Status.TRUNCATED, letter)
