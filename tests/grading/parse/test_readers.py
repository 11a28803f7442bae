import pytest

from bench.answer_reader import agreement, read_rows
from scotoma.grading import read_choice


@pytest.fixture(scope="module")
def counts(reference_data):
    return agreement(read_rows(reference_data / "replies" / "responses.jsonl"))


def test_real_replies_are_read_as_upstream_read_them(counts):
    assert counts.agreed >= 0.95 * counts.read > 0


def test_few_real_replies_are_left_unread(counts):
    assert counts.read >= 0.9 * counts.labelled > 0


def test_real_replies_with_no_choice_seldom_get_a_letter(counts):
    assert counts.no_choice == 42
    assert counts.no_choice_read <= 8


@pytest.mark.parametrize("filler", ["word ", " ", "*", "{", "9", "\\boxed{", "<think></think>"])
def test_an_answer_at_either_end_of_a_megabyte_is_found(filler):
    padding = filler * (2**20 // len(filler))
    assert read_choice(f"{padding}.\nAnswer: B", ["cat", "dog"]) == "B"
    assert read_choice(f"Answer: B.\n{padding}", ["cat", "dog"]) == "B"
