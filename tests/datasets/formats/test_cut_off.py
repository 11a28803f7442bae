import json

import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read

ROWS = [{"question": f"猫 {n}?", "size": -1.5e-9, "seen": [True, None, {"x": "}]"}]} for n in range(3)]
SHAPES = {
    "array": lambda rows, **how: json.dumps(rows, **how),
    "wrapped": lambda rows, **how: json.dumps({"version": 1, "data": rows}, **how),
    "by id": lambda rows, **how: json.dumps(dict(enumerate(rows)), **how),
    "one after another": lambda rows, **how: "\n".join(json.dumps(row, **how) for row in rows),
}


@pytest.mark.parametrize("how", [{"indent": 1, "ensure_ascii": False}, {}], ids=["indented", "escaped"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_cut_at_any_byte_of_a_record_keeps_those_before_it(write, shape, how):
    data = SHAPES[shape](ROWS, **how).encode()
    for end in range(data.rindex(b'"question"'), data.rindex(b'"}]"') + 6):
        dataset = read(write("a.json", data[:end]))
        assert [item.question for item in dataset] == ["猫 0?", "猫 1?"], data[:end]
        assert [problem.skipped for problem in dataset.problems] == [True]


def test_a_cut_is_named_and_can_be_passed(write):
    file = write("a.json", '[\n{"question": "a?"},\n{"question": "b?"},\n{"quest')
    with pytest.raises(InputError, match=r"line 4: the file is cut off inside a record.* 2 whole records"):
        load(file)
    assert len(load(file, skip_bad=True)) == 2
    assert "before its closing bracket" in read(write("b.json", '[{"question": "a?"},')).problems[0].cause


def test_a_cut_inside_the_only_foreign_character_is_no_other_encoding(write):
    dataset = read(write("a.json", '[{"question": "a?"}, {"question": "猫'.encode()[:-1]))
    assert [item.question for item in dataset] == ["a?"] and "cut off" in dataset.problems[-1].cause


@pytest.mark.parametrize(
    "text",
    [
        '[{"question": "a',
        '{"question": "a?", "images": [{"path": "1.png"}, {"pa',
        '[{"question": "a?"}, {"question": oops}, {"question": "c?"}]',
    ],
)
def test_nothing_is_made_of_part_of_a_record_or_of_other_faults(write, text):
    with pytest.raises(InputError, match="line 1: not valid JSON"):
        read(write("a.json", text))
