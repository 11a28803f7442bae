"""Items' ids: as they were meant, and told apart where a file uses one for several items."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.datasets.dataset import quote
from scotoma.datasets.values import without_decimals

_DECIMAL = re.compile(r"\d+[.,]\d+")
_THREE_ZEROS = re.compile(r"\d+[.,]000")
# The fields within which a file may number its rows afresh.
_GROUPS = ("dataset_name", "dataset", "benchmark", "set", "subset", "split", "source", "task", "category")


def undo_decimals(ids: list[str]) -> list[str]:
    """Reads 1.0 as 1, but not among ids such as 1.1 and 1.2."""
    if all(_THREE_ZEROS.fullmatch(text) for text in ids if text):  # so they are no thousands
        return [text[:-4] for text in ids]
    whole = [without_decimals(text) for text in ids]
    return ids if any(map(_DECIMAL.fullmatch, whole)) else whole


def told_apart(items: Sequence[Item]) -> tuple[list[Item], str | None]:
    """The items with new ids where several that ask different things share one, and a note if any do.

    Rows that share both the id and what they ask keep one id, so the later ones are still bad rows. So does
    one stray repeat that has nothing but its question to tell it apart, which is more likely a slip.
    """
    if len({item.id for item in items}) == len(items):
        return list(items), None
    distinct: dict[tuple[str, str], Item] = {}
    for item in items:
        distinct.setdefault(_identity(item), item)
    counts = Counter(item.id for item in distinct.values())
    shared = {key: item for key, item in distinct.items() if counts[item.id] > 1}
    settings = {repr((each.id, each.image_names, each.category, each.metadata)) for each in shared.values()}
    if len(settings) < 2 and len({each.pictures for each in shared.values()}) < 2:
        return list(items), None
    new_ids = dict(zip(shared, _new_ids(list(shared.values())), strict=True))
    renamed = [
        replace(item, id=new_ids[_identity(item)], metadata={**item.metadata, "original_id": item.id})
        if counts[item.id] > 1
        else item
        for item in items
    ]
    first = next(iter(shared))[0]
    examples = " and ".join([quote(new) for (old, _), new in new_ids.items() if old == first][:2])
    repeated = plural(sum(count > 1 for count in counts.values()), "id is", "ids are")
    return renamed, (
        f"{repeated} repeated for different items, which are all kept: {quote(first)} becomes {examples}. "
        "The id as written is in original_id"
    )


def _identity(item: Item) -> tuple[str, str]:
    return item.id, replace(item, answer=None).key


def _new_ids(items: Sequence[Item]) -> list[str]:
    for group in _GROUPS:
        ids = [f"{name}/{item.id}" for item in items if (name := item.text_of(group))]
        if len(set(ids)) == len(items):
            return ids
    seen: Counter[str] = Counter()
    ids = []
    for item in items:
        seen[item.id] += 1
        ids.append(item.id if seen[item.id] == 1 else f"{item.id}#{seen[item.id]}")
    return ids
