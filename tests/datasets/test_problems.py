from scotoma.datasets import Problem


def test_a_problem_names_its_place():
    problem = Problem("items.csv", 12, "7", "the question is empty", True)
    assert str(problem) == "items.csv, line 12 (id 7): the question is empty"
    assert problem.to_dict() == {
        "source": "items.csv",
        "line": 12,
        "item": "7",
        "cause": "the question is empty",
        "skipped": True,
        "unit": "line",
    }
    assert str(Problem("a.xlsx", 3, None, "odd", False, "row")) == "a.xlsx, row 3: odd"
    assert str(Problem("a.csv", None, None, "odd", False)) == "a.csv: odd"


def test_a_problem_is_one_line_and_cannot_steer_the_terminal():
    assert str(Problem("a", 1, "x\ny", "\x1b[2J", True)) == r"a, line 1 (id x\ny): \x1b[2J"
