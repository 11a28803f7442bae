"""Where the workers go, and what each may use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scotoma.core.errors import InputError, ModelError
from scotoma.core.text import plural


@dataclass(frozen=True)
class Node:
    id: str
    cpus: int
    gpus: int


@dataclass(frozen=True)
class Place:
    node: str
    cpus: float  # Ray takes a whole number, or a fraction of one
    gpus: int


def choose_places(nodes: Sequence[Node], workers: int | None, device: str | None) -> list[Place]:
    """One worker a GPU if there are any, else equal shares of the processors; in both, spread over the nodes.

    `device="auto"`, when given, divides a node's GPUs among its workers, for a model too large for one.
    """
    on_gpus = device not in ("cpu", "mps") and any(node.gpus for node in nodes)
    room = {node: size for node in nodes if (size := node.gpus if on_gpus else node.cpus)}
    if not room:
        raise ModelError("the Ray cluster has no node that offers a processor")
    one_gpu_each = on_gpus and device != "auto"
    workers = workers or (sum(room.values()) if one_gpu_each else len(room))
    if on_gpus and workers > sum(room.values()):
        raise InputError(
            f"--workers {workers} needs a GPU for each, and Ray has {plural(sum(room.values()), 'GPU')}; "
            "ask for fewer, or add -M device=cpu"
        )
    counts = dict.fromkeys(room, 0)
    for _ in range(workers):
        counts[min(room, key=lambda node: (counts[node] / room[node], -room[node]))] += 1
    places = []
    for node, count in counts.items():
        if count:
            shares = node.gpus if one_gpu_each else count
            cpus = node.cpus // shares or math.floor(node.cpus / shares * 1000) / 1000
            places += [Place(node.id, cpus, node.gpus // shares if on_gpus else 0)] * count
    return places
