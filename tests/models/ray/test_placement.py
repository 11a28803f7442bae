import pytest

from scotoma.core.errors import InputError, ModelError
from scotoma.models.ray.placement import Node, choose_places

HEAD, BIG, SMALL = Node("head", 8, 0), Node("big", 32, 4), Node("small", 6, 2)


@pytest.mark.parametrize(
    ("nodes", "workers", "device", "expected"),
    [
        ([HEAD, BIG, SMALL], None, None, [("big", 8, 1)] * 4 + [("small", 3, 1)] * 2),
        ([HEAD, BIG, SMALL], 2, None, [("big", 8, 1), ("small", 3, 1)]),
        ([HEAD, BIG, SMALL], None, "auto", [("big", 32, 4), ("small", 6, 2)]),
        ([BIG], 2, "auto", [("big", 16, 2)] * 2),
        ([HEAD, BIG], None, "cpu", [("head", 8, 0), ("big", 32, 0)]),
        ([HEAD, BIG], 5, "cpu", [("head", 8, 0)] + [("big", 8, 0)] * 4),
        ([HEAD, Node("driver", 0, 0)], 3, None, [("head", 2, 0)] * 3),
        ([Node("laptop", 2, 0)], 3, None, [("laptop", 0.666, 0)] * 3),
    ],
)
def test_workers_are_spread_and_never_ask_for_more_than_there_is(nodes, workers, device, expected):
    assert [(each.node, each.cpus, each.gpus) for each in choose_places(nodes, workers, device)] == expected


def test_too_few_devices_are_reported():
    with pytest.raises(InputError, match="Ray has 2 GPUs"):
        choose_places([HEAD, SMALL], 3, None)
    with pytest.raises(ModelError, match="no node"):
        choose_places([Node("driver", 0, 0)], None, None)
