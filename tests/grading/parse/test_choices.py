"""Whole replies to choice questions, through the public reader."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scotoma.grading import read_choice

PETS = ["cat", "dog", "bird", "fish"]
repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        ("(b)", "B"),
        ("ANSWER: $B$", "B"),
        ("Answer: **D**", "D"),
        ("A dog.", "B"),
        ("The answer is clearly the dog.", "B"),
        ("The answer is B. Note that A is a common distractor.", "B"),
        ("The answer is B, not C.", "B"),
        ("It is not A.", None),
        ("The answer is difficult to tell.", None),
        ("I cannot see a thing here.", None),
        ("You said the answer is A, but it is B.", "B"),
        ("[LMMS_EVAL_REQUEST_FAILED after 5 retries] None", None),
        ("<think>Maybe A. Or rather", None),
    ],
)
def test_the_14_hard_replies(reply, letter):
    assert read_choice(reply, ["cat", "dog", "bird", "None"]) == letter


@pytest.mark.parametrize("reply", ["ANSWER: $B$", "**B**", "(b)", r"\boxed{B}"])
def test_case_01_decorated_letter(reply):
    assert read_choice(reply, PETS) == "B"


def test_case_03_withdrawn_answer():
    assert read_choice("Answer: A. Wait, the ears are wrong. Answer: B", PETS) == "B"
    assert read_choice("Answer: AB", PETS) is None


@pytest.mark.parametrize(
    "reply", ["The answer is B. A would have whiskers.", "You suggested A, but it is B."]
)
def test_case_04_answer_first_and_discussion_after(reply):
    assert read_choice(reply, PETS) == "B"


def test_case_06_echoed_options():
    assert read_choice("A. cat\nB. dog\nC. bird\nD. fish\nFinal: C", PETS) == "C"


@pytest.mark.parametrize(
    "reply",
    [
        " B. dog",
        "B) dog",
        "B: dog",
        "B - dog",
        "B dog",
        "b. dog",
        "B (dog)",
        "B, dog",
        "Dog (B)",
        "(B) A dog",
        "B. Cats have longer whiskers.",
        "The answer is B, cats are smaller.",
        "The answer is (B) dog, f(x) aside.",
        "B. The animal is not a cat.",
        "A. cat\nB. dog ✓\nC. bird",
        "A. cat - incorrect\nB. dog - correct\nC. bird - incorrect",
        "(a) cat (b) dog (c) bird (d) fish\nIt is a dog.",
        "cat\ndog\nbird\nfish\nIt is a dog.",
        "B. dog\n\nWhy:\nA. A cat is smaller.\nB. It barks.\nC. Birds fly.",
        "Let's go through them.\nA. cat: too small.\nB. dog: this is the correct answer.\nC. bird: no wings.",
        "Which animal is it, a cat or a dog?\nB",
        "Answer: B\nQuestion: What flies?\nAnswer: C",
        "Question: What barks?\nAnswer: B",
    ],
)
def test_letters_with_their_text_and_among_lists(reply):
    assert read_choice(reply, PETS) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "B. cat",
        "The answer is (C) dog.",
        "E. dog",
        "A. cat\nB. dog\nC. bird\nD. fish",
        "A. cat\nB. dog",
        "(a) cat (b) dog",
        "A. cat B. dog C. bird D. fish",
        "(E) horse\n(F) cow",
        "A\nB",
        "2",
        "",
        " \n",
    ],
)
def test_contradictions_echoes_and_positions_are_no_answer(reply):
    assert read_choice(reply, PETS) is None


@pytest.mark.parametrize(
    "reply",
    [
        "答案是B",
        "选B",
        "故选：B",
        "故选B。",
        "答案为（B）",
        "答案：Ｂ",
        "【答案】B",
        "B、狗",
        "正确答案是 B. 狗",
        "所以选项B是正确答案。",
        "B选项正确",
        "A错误，B正确",
        "不是A，是B。",
        "不选A，应选B",
        "我选择B，因为它会叫。",
        "图中的动物是狗。",
        "这不是猫，而是一只狗。",
        "你说答案是A，但图中是狗。",
        "狗",
    ],
)
def test_chinese(reply):
    assert read_choice(reply, ["猫", "狗", "鸟", "鱼"]) == "B"


@pytest.mark.parametrize(
    "reply", ["答案不是A", "A或B", "答案是A或者B", "无法确定是不是狗。", "是猫还是狗？", "∠B=40°"]
)
def test_chinese_without_an_answer(reply):
    assert read_choice(reply, ["猫", "狗", "鸟", "鱼"]) is None


@repeatable
@given(st.text(max_size=200), st.lists(st.text(max_size=12), min_size=1, max_size=6))
def test_any_text_gives_an_options_letter_or_none(reply, options):
    assert read_choice(reply, options) in (None, *"ABCDEF"[: len(options)])


@repeatable
@given(
    st.lists(
        st.sampled_from([*PETS, *"ABab().,:\n?", "not", "or", "is", "answer", "Wait", "3"]), max_size=12
    ),
    st.sampled_from("ABCD"),
)
def test_a_final_declaration_outweighs_any_muddle_before_it(muddle, letter):
    assert read_choice(f"{' '.join(muddle)} here.\nFinal answer: {letter}", PETS) == letter


@repeatable
@given(
    st.permutations(PETS), st.sampled_from(["{}", "It is a {}.", "The answer is the {}.", "I see a {} here"])
)
def test_an_options_text_is_read_wherever_the_option_stands(options, frame):
    assert read_choice(frame.format("bird"), options) == "ABCD"[options.index("bird")]


@pytest.mark.parametrize("reply", ["不是A,是B。", "不是猫,是狗。", "It is B but it is small."])
def test_a_clause_ends_at_a_tight_chinese_comma_and_at_but(reply):
    assert read_choice(reply, ["猫", "狗", "鸟"]) == "B"
