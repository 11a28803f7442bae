"""The search as a probe, so that it is batched, cached, budgeted and resumable."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from scotoma.core.errors import InputError, PictureError
from scotoma.core.hashing import seeded_random
from scotoma.core.items import Item
from scotoma.core.trials import Condition
from scotoma.probes.base import Change, Outcome, Probe, Settings
from scotoma.probes.why.search import Diagnosis, Search, Wanted
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

_OTHER_IMAGES = 3
_EDITS = {
    "again": "Asked again",
    "order": "With the options in another order",
    "none": "With a neutral sentence",
    "instruction": "With another instruction",
    "rephrase": "Rephrased",
    "exposure": "With the exposure corrected",
    "sham exposure": "With the exposure made worse",
    "rotate": "Rotated",
    "sham rotate": "Rotated another way",
    "zoom": "Zoomed in",
    "hide": "With a region hidden",
    "keep": "With all but a region hidden",
    "no image": "With no image",
    "other image": "With another image",
}


class Why(Probe):
    name = "why"
    title = "Searching for the cause"
    is_diagnostic = True

    def __init__(self, settings: Settings, prompt: Prompt | None = None, items: Sequence[Item] = ()) -> None:
        if prompt is None:
            raise InputError("why is a command: make a run, and then type `scotoma why RUN`")
        super().__init__(settings)
        self._prompt = prompt
        self._images = sorted(
            {item.pictures for item in items if item.pictures}, key=lambda each: each[0].digest
        )

    def next(self, shown: Presentation, history: Sequence[Outcome], seed: int) -> Iterable[Change]:
        found = self.search(shown, history)
        return found.changes if isinstance(found, Wanted) else ()

    def search(self, shown: Presentation, history: Sequence[Outcome]) -> Diagnosis | Wanted:
        drawn = seeded_random(shown.item.key).sample(self._images, min(len(self._images), _OTHER_IMAGES + 1))
        others = [each for each in drawn if each[0] not in shown.pictures][:_OTHER_IMAGES]
        try:
            return Search(shown, history, self._prompt, others).diagnose()
        except Wanted as wanted:
            return wanted
        except PictureError:
            return Diagnosis("unexplained")

    @classmethod
    def describe(cls, condition: Condition) -> str:
        if condition.get("name") == "none":
            return "With no instruction"
        return _EDITS.get(str(condition.get("edit")), cls.title)
