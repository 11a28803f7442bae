"""The training sets of a repair: its own, and those of its controls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scotoma.core.hashing import content_key, derive_seed, seeded_random
from scotoma.core.items import Item
from scotoma.features.repair.recipes import Recipe
from scotoma.features.repair.samples import Sample, in_turn

REPAIR = "repair"


@dataclass(frozen=True)
class Arm:
    kind: str  # REPAIR, or a control's name
    number: int  # of the seed, from 1
    label: str
    seed: int
    samples: Sequence[Sample]

    @property
    def name(self) -> str:
        return self.kind if self.number == 1 else f"{self.kind}-{self.number}"

    @property
    def items(self) -> int:
        return len({sample.item for sample in self.samples})

    @property
    def fingerprint(self) -> str:
        return content_key([(sample.request.key, sample.answer) for sample in self.samples])


def make_arms(
    aim: Recipe, chosen: Sequence[Item], pool: Sequence[Item], seeds: int, controls: bool
) -> Iterator[Arm]:
    """A control that would be the repair itself is left out. Each seed draws its own random set."""
    aim.size = len(chosen)
    is_part = {item.key for item in chosen} < {item.key for item in pool}
    for number in range(1, seeds + 1):
        seed = derive_seed(aim.brief.seed, "training", number)
        sets = [(REPAIR, "the chosen items", chosen, True)]
        if controls and is_part:
            # One that shared items with the selection would hide the difference that it is to show.
            taken = {item.key for item in chosen}
            rest = [item for item in pool if item.key not in taken]
            drawn = list(in_turn(rest, len(chosen), seeded_random(seed, "random")))
            is_enough = len(rest) >= len(chosen)
            label = (
                "as many other items" if is_enough else f"as many samples of the {len(rest):,} other items"
            )
            sets.append(("random", label, drawn, True))
        if controls and aim.unchanged:
            sets.append(("clean", aim.unchanged, chosen, False))
        if controls and {item.key for item in chosen} != {item.key for item in pool}:
            sets.append(("whole", "the whole training side", pool, True))
        for kind, label, items, changed in sets:
            yield Arm(
                kind, number, label, seed, list(aim.samples(items, seeded_random(seed), changed=changed))
            )
