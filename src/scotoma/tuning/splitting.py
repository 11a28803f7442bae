"""Part items into those to train on and those to judge by, so that nothing lies on both sides."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from scotoma.analysis.table import item_clusters
from scotoma.core.errors import InputError
from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.stats.clusters import link
from scotoma.tuning.near_copies import copy_groups


class Split(NamedTuple):
    training: list[Item]
    held_out: list[Item]


def split(items: Sequence[Item], holdout: float, seed: int) -> Split:
    """`holdout` is a share, or from 1 up a count. Whole clusters are held out until it is reached."""
    wanted = holdout if holdout >= 1 else holdout * len(items)
    clusters: dict[int, list[Item]] = {}
    for item, cluster in zip(items, _tied(items), strict=True):
        clusters.setdefault(cluster, []).append(item)
    held: set[str] = set()
    for members in sorted(
        clusters.values(), key=lambda own: derive_seed(seed, min(each.key for each in own))
    ):
        if len(held) < wanted:
            held.update(item.id for item in members)
    if len(held) == len(items):
        cause = "they all share images or pairs" if len(clusters) == 1 else "lower --holdout"
        raise InputError(f"none of the run's {len(items)} items is left to train on; {cause}")
    return Split([item for item in items if item.id not in held], [item for item in items if item.id in held])


def apart_from(candidates: Sequence[Item], *kept_out: Sequence[Item]) -> list[Item]:
    """The candidates that have no tie, direct or through their pair, to an item of the other sets."""
    clusters = _tied(candidates, *kept_out)
    taken = set(clusters[len(candidates) :])
    return [item for item, cluster in zip(candidates, clusters, strict=False) if cluster not in taken]


def _tied(*sources: Sequence[Item]) -> list[int]:
    """A cluster for each item of each source. Names of pairs and originals hold only within their own."""
    copies = copy_groups([picture for items in sources for item in items for picture in _pictures(item)])
    ties: list[list[Hashable]] = [
        [item.key, (source, cluster), *(copies[picture] for picture in _pictures(item))]
        + [("notation", item.notation)] * bool(item.notation)
        for source, items in enumerate(sources)
        for item, cluster in zip(items, item_clusters(items), strict=True)
    ]
    return link(ties)


def _pictures(item: Item) -> tuple[Picture, ...]:
    return (*item.pictures, *item.image_variants.values())
