"""Which items a run takes, and in what order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.items import PLAIN_FIELDS, Item, as_text
from scotoma.stats.clusters import link

Where = str | Sequence[str] | Mapping[str, Any]


def filter_items(items: Sequence[Item], where: Where) -> list[Item]:
    """The items whose every named field has one of its listed values."""
    kept = list(items)
    for name, wanted in _conditions(where, items).items():
        present = {item.text_of(name) for item in items} - {None}
        if not present:
            known = {*PLAIN_FIELDS, *(key for item in items for key in item.metadata)}
            fields = sorted(field for field in known if any(item.text_of(field) for item in items))
            raise InputError(f'--where: no item has a field "{name}"; the fields are {", ".join(fields)}')
        for value in wanted:
            if value not in present:
                some = ", ".join(sorted(map(str, present))[:20])
                raise InputError(f'--where: no item has {name} "{value}"; its values include {some}')
        kept = [item for item in kept if item.text_of(name) in wanted]
    if not kept:
        raise InputError("--where: no item meets all the conditions")
    return kept


def fingerprint(items: Sequence[Item]) -> str:
    """Changes with anything that the items say, but not with their order or their images' names."""
    return content_key(sorted(item.fingerprint for item in items))


def seeded_sample(
    items: Sequence[Item], seed: int, limit: int | None, *, by_content: bool = False
) -> list[Item]:
    """A prefix of a seeded order, with pairs whole: at most `limit` items, unless the first pair is more.

    The order is by id, so that no image need be read. A run that is stored with `fingerprint` has it
    `by_content`.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}")
    groups: dict[object, list[Item]] = {}
    for item in items:
        groups.setdefault(item.pair if item.pair is not None else (item.id,), []).append(item)

    def place(item: Item) -> tuple[str, str]:
        return content_key(seed, item.key if by_content else item.id), item.id

    taken: list[Item] = []
    for group in sorted(groups.values(), key=lambda group: min(map(place, group))):
        if taken and limit is not None and len(taken) + len(group) > limit:
            break
        taken += group
    return taken


def by_picture(items: Sequence[Item]) -> list[tuple[int, Item]]:
    """The items with those that share an image next to one another, each with its group's rank."""
    leaders = link([item.pictures for item in items])
    ranks = {leader: rank for rank, leader in enumerate(dict.fromkeys(leaders))}
    return sorted(zip(map(ranks.__getitem__, leaders), items, strict=True), key=lambda each: each[0])


def stratified(ranked: Sequence[tuple[int, Item]]) -> list[tuple[int, Item]]:
    """The same groups, in an order whose every start holds the categories in proportion."""
    firsts = {rank: item.category for rank, item in reversed(ranked)}
    sizes, seen = Counter(firsts.values()), Counter[str | None]()
    places = {}
    for rank in sorted(firsts):
        seen[firsts[rank]] += 1
        places[rank] = (seen[firsts[rank]] - 0.5) / sizes[firsts[rank]]
    return sorted(ranked, key=lambda each: (places[each[0]], each[0]))


def _conditions(where: Where, items: Sequence[Item]) -> dict[str, list[str]]:
    if isinstance(where, Mapping):
        return {
            field: [
                as_text(each) or ""
                for each in (values if isinstance(values, list | tuple | set) else [values])
            ]
            for field, values in where.items()
        }
    conditions: dict[str, list[str]] = {}
    for text in [where] if isinstance(where, str) else where:
        field, _, values = text.partition("=")
        if not field.strip() or not values.strip():
            raise InputError(f'--where takes FIELD=VALUE[,VALUE], not "{text}"')
        field, values = field.strip(), values.strip()
        is_one_value = any(item.text_of(field) == values for item in items)  # it may hold a comma itself
        conditions.setdefault(field, []).extend(
            [values] if is_one_value else map(str.strip, values.split(","))
        )
    return conditions
