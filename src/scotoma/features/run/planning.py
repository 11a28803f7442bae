"""Which of the items a run takes, and the plan that it follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Decoding
from scotoma.core.model import Model, Resizing
from scotoma.core.text import plural
from scotoma.datasets.dataset import Dataset
from scotoma.engine.job import Data
from scotoma.engine.plan import Plan
from scotoma.features.run.sampler import Sampler, Taken
from scotoma.grading import ungradable, with_grader
from scotoma.probes.draw import Draw
from scotoma.probes.instruction import Instruction
from scotoma.probes.mislead import lend_distractors
from scotoma.probes.registry import Chain, default_chains
from scotoma.tasks.image_generation.prompts import rewordings_of
from scotoma.tasks.prompt import Prompt

_PICTURE_TOKENS = 8192  # room for an image, from a model that counts it as output


@dataclass(frozen=True)
class Choice:
    """The flags that decide it."""

    dataset: Dataset
    items: Sequence[Item]  # those that --where keeps
    seed: int
    sampler: Sampler
    skip_bad: bool
    prompt: str
    system: str | None
    grader: str | None
    rubric: str | None

    def to_answer(
        self, chains: Sequence[Chain] | None, other_prompts: Sequence[str] = ()
    ) -> tuple[Data, Prompt, Sequence[Chain]]:
        graded = with_grader(self.items, self.grader, self.rubric)
        chosen, left_out = _answerable(graded, self.dataset.source, self.skip_bad)
        as_read = [item for item in self.items if item.id not in left_out]
        taken = self.sampler.take(as_read, chosen)
        taken = taken._replace(items=lend_distractors(taken.items, self.seed))
        data = self._data(as_read, taken, list(left_out.values()))
        if grader := grader_given(self.grader, self.rubric):
            data = replace(data, grader=grader, own_grader={i.id: i.grader for i in as_read if i.grader})
        wording = Prompt.parse(self.prompt, self.system, graded, self.dataset.columns)
        chains = default_chains(chosen, wording) if chains is None else chains
        others = {
            name: Prompt.parse(name, self.system, graded, self.dataset.columns) for name in other_prompts
        }
        return data, wording, [*chains, (Instruction.comparing(others),)] if others else chains

    def to_draw(self, probes: Sequence[Draw], model: Model) -> tuple[Data, Plan]:
        given = {"--system": self.system, "--grader": self.grader, "--rubric": self.rubric}
        for flag, value in ({"--prompt": self.prompt != "letter"} | given).items():
            if value:
                raise InputError(f"{flag} is for questions; a generator gets the items' prompts as they are")
        decoding = Decoding(model.max_tokens or _PICTURE_TOKENS, model.temperature)
        plan = Plan([(probe,) for probe in probes], Prompt(), decoding, self.seed)
        if not (fit := [item for item in self.items if plan.roots(item)]):
            reason = probes[0].unfit(self.items[0], plan.prompt)
            raise InputError(f"there is nothing to draw, since the items have {reason}")
        for probe in probes:
            if probe.wordings and not any(rewordings_of(i, each) for i in fit for each in probe.prompts):
                raise InputError(
                    f"draw:wordings needs the column prompt_{probe.prompts[-1]}_rewordings; "
                    "`scotoma cues DATA --model M --write rewordings --out FILE` has a model write it"
                )
        data = self._data(self.items, self.sampler.take(self.items, fit), [])
        return replace(data, left_out=plan.skipped(self.items)), plan

    def _data(self, as_read: Sequence[Item], taken: Taken, left_out: list[str]) -> Data:
        by_id, unopenable = {item.id: item for item in taken.items}, self.sampler.bad_rows
        problems = sorted((*self.dataset.problems, *unopenable), key=lambda each: each.line or 0)
        return Data(
            source=self.dataset.source,
            fingerprint=taken.fingerprint,
            positions={item.id: position for position, item in enumerate(as_read)},
            sample=[by_id[each] for each in taken.ids],
            skipped_rows=[str(problem) for problem in problems if problem.skipped] + left_out,
            size=len(self.dataset) - len(unopenable),
        )


def grader_given(grader: str | None, rubric: str | None) -> str | None:
    """`--grader` as an item gets it, with the rubric's text in place of its file's name."""
    return with_grader([Item("")], grader, rubric)[0].grader


def drawing_probes(chains: Sequence[Chain] | None, is_generator: bool) -> list[Draw]:
    """The run's probes if it draws, and else none."""
    if chains is None:
        return [Draw({})] * is_generator
    drawing = [probe for chain in chains for probe in chain if isinstance(probe, Draw)]
    if drawing and len(drawing) < sum(map(len, chains)):
        raise InputError("draw goes with no other probe; make two runs, and `scotoma compare` them")
    return drawing


def answering_plan(model: Model, chains: Sequence[Chain], wording: Prompt, seed: int) -> Plan:
    decoding = Decoding(model.max_tokens or wording.max_tokens, model.temperature)
    return Plan(chains, wording, decoding, seed, model.seen_size if isinstance(model, Resizing) else None)


def _answerable(items: Sequence[Item], source: str, skip_bad: bool) -> tuple[list[Item], dict[str, str]]:
    """The items that a grader fits, and by id a line for each of the others."""
    reasons = {item.id: reason for item in items if (reason := _only_prompts(item) or ungradable(item))}
    lines = {item_id: f"{source}, item {item_id}: {reason}" for item_id, reason in reasons.items()}
    first = next(iter(lines.values()), "")
    if len(lines) == len(items):
        raise InputError(f"no item can be graded. {first}")
    if lines and not skip_bad:
        raise InputError(
            f"{plural(len(lines), 'item')} cannot be graded; --skip-bad goes on without. {first}"
        )
    return [item for item in items if item.id not in reasons], lines


def _only_prompts(item: Item) -> str | None:
    if item.question or item.pictures or item.notation or not (item.prompt_implicit or item.prompt_explicit):
        return None
    return "it has only prompts for an image generator, which --probe draw uses"
