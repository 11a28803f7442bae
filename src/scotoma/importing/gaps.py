"""The replies that an imported run lacks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE
from scotoma.importing.circular import ORDER, lacks_rotations
from scotoma.importing.matching import named_ids
from scotoma.probes.draw import DRAW
from scotoma.store.imported import HeldTrial

_SWEEPS = ("corrupt", "modality")  # where every item is meant to meet every condition


class Gap(NamedTuple):
    probes: Sequence[str]  # those that it leaves unfinished
    note: str


def find_gaps(items: Sequence[Item], planned: int, held: Sequence[HeldTrial]) -> Iterator[Gap]:
    """`planned` counts the items that should have replies, of which `items` are known."""
    replied = dict.fromkeys(trial.item for trial in held)
    rooted = {trial.item for trial in held if trial.probe in (BASELINE, DRAW)}
    missing = [item.id for item in items if item.id not in replied]
    if count := max(len(missing), planned - len(replied)):
        note = f"there is no reply for {count:,} of the {plural(planned, 'item')}"
        yield Gap([BASELINE], f"{note}: {named_ids(missing)}" if missing else note)
    if orphans := [item_id for item_id in replied if item_id not in rooted]:
        yield Gap(
            [BASELINE],
            f"there is no baseline reply (on the clean image alone) for {plural(len(orphans), 'item')}: "
            f"{named_ids(orphans)}. They are in no finding until it is imported under the same name",
        )
    for probe in _SWEEPS:
        trials = [trial for trial in held if trial.probe == probe]
        met, conditions = Counter(trial.item for trial in trials), {trial.condition for trial in trials}
        if partial := [each for each in replied if each in rooted and met[each] < len(conditions)]:
            note = f"some conditions have no reply for {plural(len(partial), 'item')}: {named_ids(partial)}"
            yield Gap([probe], note)
    orders: dict[str, list[str]] = {}
    for trial in held:
        if trial.probe == ORDER:
            orders.setdefault(trial.item, []).append(trial.order)
    if partial := [item_id for item_id, shown in orders.items() if lacks_rotations(shown)]:
        note = f"some rotations of the options have no reply for {plural(len(partial), 'item')}"
        yield Gap([ORDER], f"{note}: {named_ids(partial)}")
