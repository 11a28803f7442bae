"""What every aim has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import ClassVar

import pandas as pd

from scotoma.core.items import Item
from scotoma.core.trials import Condition
from scotoma.features.repair.samples import Sample, Wording


@dataclass(frozen=True)
class Brief:
    """All that an aim may know. Of the held-out items' results it knows nothing."""

    spec: str  # the --probe given
    training: Sequence[Item]
    tables: Mapping[str, pd.DataFrame]  # the run's trials on the training items
    wording: Wording
    scratch: Path
    seed: int
    samples: int | None = None
    categories: Sequence[str] = ()
    selection: Sequence[Item] | None = None  # the training items of a slice or saved selection
    condition: Condition = field(default_factory=dict)  # the selection's
    selected: int | None = None  # how many of the worst items to take, where there is no selection


class Recipe:
    probe: ClassVar[str]
    epochs: ClassVar[int] = 1
    learning_rate: ClassVar[float] = 3e-4
    # What the control that lacks the aim's change is trained on, if there is such a change.
    unchanged: ClassVar[str | None] = None

    validates: ClassVar[bool] = False  # some of its samples only tell when to stop

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.pool = self.fitting(brief.training)
        self.chosen = self._choose()
        self.size = len(self.chosen)  # of the repair's own set, once further items have joined or left it

    def fitting(self, items: Sequence[Item]) -> list[Item]:
        """Those that it could train on."""
        raise NotImplementedError

    def _choose(self) -> list[Item]:
        selection, categories = self.brief.selection, self.brief.categories
        ids = {item.id for item in (self.pool if selection is None else selection)}
        return [
            item for item in self.pool if item.id in ids and (not categories or item.category in categories)
        ]

    def count(self, items: Sequence[Item]) -> int:
        """How many samples to make of that many items."""
        return self.brief.samples or 2000

    def samples(self, items: Sequence[Item], draw: Random, *, changed: bool = True) -> Iterator[Sample]:
        raise NotImplementedError

    def describe(self) -> str:
        """Completes "Trained on 2,000 samples of 120 items: ..."."""
        raise NotImplementedError

    def probes(self, held_out: Sequence[Item]) -> list[str]:
        """The specs that measure the target."""
        raise NotImplementedError

    def targets(self) -> list[str]:
        """The figures that it is to improve, as `--metric` names them."""
        raise NotImplementedError
