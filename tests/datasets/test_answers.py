import pytest

PETS = ["cat", "dog", "bird"]


@pytest.mark.parametrize(
    "written", ["B", "b", " (b)", "B.", "（Ｂ）", "dog", "Dog", "(b) dog", "B. dog", ["B"]]
)
def test_a_key_is_a_letter_or_a_text(item_of, written):
    assert item_of(options=PETS, answer=written).answer == "B"


@pytest.mark.parametrize(
    ("options", "written", "letter"),
    [
        (["2", "0", "1"], 1, "C"),
        (["2", "0", "1"], "1.0", "C"),
        (["2", "0", "1"], 0, "B"),
        (["B", "A"], "A", "A"),
        (["X", "Y"], "Y", "B"),
        (["Yes", "No"], False, "B"),
        (["False", "True"], True, "B"),
        (["us", "US"], "US", "B"),
    ],
)
def test_a_letter_comes_first_then_text(item_of, options, written, letter):
    assert item_of(options=options, answer=written).answer == letter


@pytest.mark.parametrize(
    ("options", "written", "cause"),
    [
        (PETS, "E", 'the answer "E" is not one of the 3 options'),
        (PETS, 1, "never as a position"),
        (PETS, "(a) dog", "is not one of"),
        (["007", "8"], 7, "is not one of"),
        (["cat", "cat", "dog"], "cat", "options A and B"),
    ],
)
def test_a_key_that_fits_no_one_option(cause_of, options, written, cause):
    assert cause in cause_of(options=options, answer=written)


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("YES", "yes"),
        ("No.", "no"),
        (False, "no"),
        (0, "0"),
        (2.5, "2.5"),
        ("None", "None"),
        ("Paris", "Paris"),
        (["two", 2], ("two", "2")),
        ('["two", "2"]', ("two", "2")),
        ("[10, 20]", "[10, 20]"),
        ({"total": 3}, {"total": 3}),
        ('{"total": 3.5}', {"total": 3.5}),
        ("", None),
        ([], None),
        (float("nan"), None),
    ],
)
def test_keys_without_options(item_of, written, answer):
    assert item_of(answer=written).answer == answer
