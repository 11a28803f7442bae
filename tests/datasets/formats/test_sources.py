import pandas as pd
import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read


def test_a_data_frame():
    frame = pd.DataFrame(
        {"id": [5, 6], "question": "How many?", "A": [0, 1], "B": [1, 2], "C": [None, 3], "answer": [1, 3]}
    )
    assert [(item.id, item.options, item.answer) for item in load(frame.set_index("id"))] == [
        ("5", ("0", "1"), "B"),
        ("6", ("1", "2", "3"), "C"),
    ]


def test_a_member_that_is_no_dict_is_a_bad_row():
    dataset = read(iter([{"question": "a?"}, "b?"]))
    assert str(dataset.problems[0]) == "the list, record 2: the record is not an object with named fields"


def test_an_unknown_kind_of_source():
    with pytest.raises(InputError, match="cannot read items from a dict"):
        read({"question": ["a?"]})
