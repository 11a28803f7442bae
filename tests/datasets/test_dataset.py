import dataclasses

import pytest

from scotoma.core.items import Item
from scotoma.datasets import Dataset


def test_a_dataset_is_an_immutable_sequence():
    items = [Item("1", "a?"), Item("2", "b?")]
    dataset = Dataset(items, name="two", source="two.csv")
    items.clear()
    assert [item.id for item in dataset] == ["1", "2"]
    assert dataset[-1].question == "b?"
    assert repr(dataset) == "Dataset('two', items=2, problems=0)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        dataset.name = "other"
    first = dataclasses.replace(dataset, items=dataset[:1])
    assert (len(first), first.name, first.layout) == (1, "two", "native")
