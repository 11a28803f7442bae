"""Circular benchmarks ask a question again for each rotation of its options: its `order` trials."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from scotoma.core.items import Item
from scotoma.features.imports.entries import AT_BASELINE, Entry
from scotoma.features.imports.join import shown_order

ORDER = "order"


class Copy(NamedTuple):
    """An item that only shows another's options in another order."""

    original: Item
    order: tuple[int, ...]


def rotation(order: Sequence[int]) -> int:
    """How far the options that move were turned. One such as "None of these" may keep its place."""
    moved = [place for place, own in enumerate(order) if place != own]
    return moved.index(order[moved[0]]) if moved else 0


def as_rotated(entry: Entry, order: tuple[int, ...], turn: int = 0) -> Entry | None:
    """The entry as a trial of `order`, if its options did move. `turn` numbers it among its item's copies."""
    if not rotation(order) or entry.places != (AT_BASELINE,):
        return None
    is_turned = all(own == (order[0] + place) % len(order) for place, own in enumerate(order))
    number = order[0] if is_turned else turn or rotation(order)
    # An option such as "None of these" keeps its last place, so the others have fewer rotations.
    fixed = len(order) - 1 - max(place for place, index in enumerate(order) if place != index)
    condition = {"rotation": number} | ({"fixed": fixed} if fixed else {})
    return replace(entry, places=((ORDER, condition),), order=order, row=None, item=None)


def copies_among(items: Sequence[Item]) -> dict[str, Copy]:
    """By id. The reader of VLMEvalKit's files marks them with `g_index` and `rotation`."""
    marked = [item for item in items if {"g_index", "rotation"} <= item.metadata.keys()]
    firsts = {item.text_of("g_index"): item for item in marked if item.text_of("rotation") == "0"}
    pairs = ((item, firsts.get(item.text_of("g_index"), item)) for item in marked)
    found = {item.id: Copy(first, shown_order(first.options, item.options)) for item, first in pairs}
    return {item_id: copy for item_id, copy in found.items() if rotation(copy.order)}


def lacks_rotations(orders: Iterable[str]) -> bool:
    """Whether an item's orders, each as letters, are too few to bring each moving option to every place."""
    orders = list(orders)
    moved = {
        place for order in orders for place, letter in enumerate(order) if letter != sorted(order)[place]
    }
    return len(orders) < len(moved) - 1
