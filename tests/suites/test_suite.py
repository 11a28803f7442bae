import pytest

from scotoma.suites.patterns import PATTERNS


def listed(tasks=None, per_task=4):
    return [(item.id, item.fields) for item in PATTERNS.items(tasks, per_task, seed=0)]


def test_an_odd_number_is_rounded_up_to_whole_pairs():
    assert listed(per_task=3) == listed(per_task=4)
    assert len(listed(["shape"], per_task=1)) == 2


def test_choosing_tasks_changes_no_item():
    wanted = [entry for entry in listed() if entry[1]["category"] in ("count", "text")]
    assert listed(["text", "count", "text"]) == wanted


@pytest.mark.parametrize(
    ("code", "task"),
    [
        ("ca", "colour"),
        ("od", "orientation"),
        ("pf", "presence"),
        ("pr", "position"),
        ("qc", "count"),
        ("sc", "state"),
        ("sh", "shape"),
        ("tx", "text"),
        ("vp", "viewpoint"),
    ],
)
def test_amvicc_codes_name_the_tasks(code, task):
    assert {(fields["amvicc_category"], fields["category"]) for _, fields in listed([code])} == {(code, task)}


def test_spelling_case_and_spaces_are_forgiven():
    assert listed([" Color"]) == listed(["colour"])
