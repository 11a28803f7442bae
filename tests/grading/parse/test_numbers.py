import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scotoma.core.items import Item
from scotoma.core.messages import Reply
from scotoma.grading import grade, read_choice
from scotoma.grading.parse.numbers import as_quantity


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("2.50", "2.5", None),
        (".5", "0.5", None),
        ("-0", "0", None),
        ("1,200", "1200", None),
        ("2/6", "1/3", None),
        ("1 1/2", "1.5", None),
        ("3e-2", "0.03", None),
        ("3 × 10^4", "30000", None),
        ("2.5 million", "2500000", None),
        ("minus four", "-4", None),
        ("twenty-one", "21", None),
        ("two thousand three hundred and five", "2305", None),
        ("二十三", "23", None),
        ("一百零五", "105", None),
        ("45 degrees", "45", "°"),
        ("7 percent", "7", "%"),
        ("3厘米", "3", "cm"),
    ],
)
def test_equal_values_are_written_alike(text, value, unit):
    assert as_quantity(text)[2:] == (value, unit)


@pytest.mark.parametrize("text", ["007", "3 dogs", "1/0", "3:15", "1.2.3", "2nd", "someone", "9" * 5000])
def test_what_is_no_quantity(text):
    assert as_quantity(text) is None


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("three", ["2", "3"], "B"),
        ("3", ["Two", "Three"], "B"),
        ("1", ["2", "1"], "B"),
        ("图中有三只狗。", ["2", "3"], "B"),
        ("2.50", ["2", "2.5"], "B"),
        ("12.5", ["2.5", "12"], None),
        ("2.49", ["2", "2.5"], None),
        ("-3", ["3", "-3"], "B"),
        ("It is -3.", ["3", "4"], None),
        ("60 degrees", ["30°", "60°"], "B"),
        (r"$60^\circ$", ["30", "60"], "B"),
        ("60", [r"30*\degree", r"60*\degree"], "B"),
        ("0.5", [r"\frac{1}{3}", r"\frac { 1 } { 2 }"], "B"),
        ("2√3", ["2", "3", r"2 \sqrt { 3 }"], "C"),
        ("2√5", ["2", "5"], None),
        ("1200 dollars", ["$120", "$1,200"], "B"),
        ("3 metres", ["3 cm", "3 m"], "B"),
        ("3", ["3 cm", "3 m"], None),
        ("3 km", ["3 cm", "4 cm"], None),
        ("two", ["1 apple", "2 apples"], "B"),
        ("There are 3 cups on the 2 trays.", ["2", "3"], "B"),
        ("The one on the left has four legs.", ["1", "4"], "B"),
        ("There is only one cup.", ["1", "4"], "A"),
        ("I count 1, 2, 3. So there are 3.", ["1", "2", "3"], "C"),
        ("1. Count the cups.\n2. Add the mugs.\nThat makes 3.", ["1", "2", "3"], "C"),
        ("x = 2 + 3 = 5", ["2", "3", "5"], "C"),
        ("One side is 3, so the area is 9.", ["3", "6"], None),
        ("Given that a = 2, the other side is 3.", ["2", "3"], "B"),
        ("2 or 3", ["2", "3"], None),
        ("About 2-3.", ["2", "3"], None),
        ("More than 3.", ["2", "3"], None),
        ("3 or more", ["2", "3"], None),
        ("(B) 7", ["2", "3"], "B"),
        ("(B) 2", ["2", "3"], None),
        ("It is 3:15.", ["3", "15", "3:15"], "C"),
    ],
)
def test_numeric_options_match_by_value_and_never_by_nearness(reply, options, letter):
    assert read_choice(reply, options) == letter


@settings(derandomize=True, deadline=None, database=None)
@given(st.decimals(-(10**6), 10**6, places=2), st.decimals(-(10**6), 10**6, places=2))
def test_a_number_is_read_as_an_option_only_if_equal(said, offered):
    assert read_choice(f"The answer is {said:,}0.", ["none", str(offered), "9e9"]) == (
        "B" if said == offered else None
    )
    assert read_choice(f"The answer is {said:,}0.", ["9e9", str(said)]) == "B"


@pytest.mark.parametrize(
    ("question", "reply", "count"),
    [
        ("How many dogs are there?", "There are 3 cats and 2 dogs.", "2"),
        ("How many dogs are there?", "I see two dogs: one brown and one black.", "2"),
        ("How many dogs are there?", "There are two cats but no dogs.", "0"),
        ("How many dogs are there?", "I see 2 dogs, then another. The answer is 3.", "3"),
        ("What is the count?", "There are 3 cats and 2 dogs.", None),
    ],
)
def test_the_question_says_which_count_is_meant(question, reply, count):
    assert grade(Item("1", question, answer="2"), Reply(reply)).choice == count
