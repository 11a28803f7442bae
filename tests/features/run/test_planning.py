import pytest

import scotoma
from scotoma.core.errors import InputError

ITEMS = [
    {"question": "Whose name is on it?", "answer": "Margaret"},
    {"question": "And on the back?", "answer": "Margaret", "grader": "exact"},
]


def misspelling(prompt, images):
    return "Margarat"


def graders(run):
    return list(run.trials().grader)


def test_a_grader_goes_to_the_items_that_name_none_and_is_part_of_which_run_it_is():
    assert graders(scotoma.run(ITEMS, misspelling, [], "a", grader="anls")) == ["anls", "exact"]
    for other in ("exact", None):
        with pytest.raises(InputError, match="was made with another grader;"):
            scotoma.run(ITEMS, misspelling, [], "a", grader=other)
    assert "grader" not in scotoma.run(ITEMS, misspelling, []).report().to_dict()["provenance"]


def test_regrading_with_a_grader_gives_the_run_that_the_grader_would_have_made():
    run = scotoma.run(ITEMS, misspelling, [], "a")
    for grader in ("exact", "anls"):
        assert graders(scotoma.regrade(run, grader=grader)) == [grader, "exact"]
    assert list(run.trials().score) == [0.875, 0]
    assert graders(scotoma.run(ITEMS, misspelling, [], "a", grader="anls")) == ["anls", "exact"]
    with pytest.raises(InputError, match="cannot be graded"):
        scotoma.regrade(run, grader="number")
    assert graders(scotoma.regrade(run)) == ["anls", "exact"]


def test_a_rubric_needs_a_judge_and_a_new_one_is_judged_anew():
    prompts = []

    def judge(prompt, images):
        prompts.append(prompt)
        return "Score: 1"

    with pytest.raises(InputError, match="add --judge"):
        scotoma.run(ITEMS[:1], misspelling, [], rubric="Be kind.")
    run = scotoma.run(ITEMS[:1], misspelling, [], rubric="Be kind.", judge=judge)
    scotoma.regrade(run, judge, rubric="Be strict.")
    assert [("Be kind." in each, "Be strict." in each) for each in prompts] == [(True, False), (False, True)]
    assert run.complete
