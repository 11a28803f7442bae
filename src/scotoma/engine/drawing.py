"""The plan of a run that draws: it has no baseline, and each of an item's prompts is a root."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Reply, Request, Status, Turn
from scotoma.core.trials import Condition, Verdict
from scotoma.engine.plan import Plan, Step, trial_id
from scotoma.probes.draw import DRAW, Draw
from scotoma.store.drawings import UNGRADED
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.question_answering.prompt import Prompt


class DrawingPlan(Plan):
    draws = True

    def __init__(self, probes: Sequence[Draw], decoding: Decoding, seed: int, items: Sequence[Item]) -> None:
        """Of `items`, those with no prompt are left out of the run before any limit is taken."""
        super().__init__([(probe,) for probe in probes], Prompt(), decoding, seed)
        self._probes = probes
        self._left_out = super().skipped(items)

    def roots(self, item: Item, rank: int = 0) -> list[Step]:
        return self._steps(item, None, (each for probe in self._probes for each in probe.firsts(item)), rank)

    def children(self, parent: Step, verdict: Verdict, last_wave: int | None = None) -> list[Step]:
        if verdict.status is Status.ERROR:
            return []
        item, prompt = parent.shown.item, str(parent.condition["prompt"])
        variants = (each for probe in self._probes for each in probe.variants(item, prompt))
        return self._steps(item, parent.id, variants, parent.rank)

    def request(self, step: Step, reply_to: Callable[[str, str], str] | None = None) -> Request:
        # A rewording gets a seed of its own, as a rerun does, so that the rerun is its control.
        seed = derive_seed(self.seed, step.shown.item.key, step.condition) % 2**31
        turn = Turn("user", (step.shown.question,))
        return Request((turn,), replace(self.decoding, seed=seed), step.shown.sample, draws=True)

    def skipped(self, items: Sequence[Item]) -> list[dict[str, Any]]:
        return self._left_out

    def _steps(
        self, item: Item, parent: str | None, drawings: Iterable[tuple[Condition, str]], rank: int
    ) -> list[Step]:
        steps, branches = {}, [] if parent else list(self._branches.values())
        for condition, text in drawings:  # two settings of the probe may plan the same one
            own_id = trial_id(parent or item.id, DRAW, condition)
            shown = Presentation(item, text, (), (), (), sample=int(condition.get("sample", 0)))
            steps[own_id] = Step(own_id, DRAW, condition, parent, shown, branches, rank)
        return list(steps.values())


def grade_drawing(reply: Reply) -> Verdict:
    """A rule can tell only whether there is a picture."""
    if reply.picture:
        return UNGRADED
    if reply.status is Status.ERROR:
        return Verdict(DRAW, Status.ERROR)
    status = Status.UNPARSED if reply.status is Status.ANSWERED else reply.status
    return Verdict(DRAW, status, score=0.0, correct=False)
