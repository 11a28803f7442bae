"""From a stored run to an aim, with the items that it may train on and those that will judge it."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scotoma import datasets
from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE, Condition
from scotoma.features.repair import origin
from scotoma.features.repair.evaluation import HELD_OUT, Evaluator
from scotoma.features.repair.folder import Folder
from scotoma.features.repair.recipes import RECIPES, Brief, Recipe, likeliest_recipe, recipe_named
from scotoma.features.repair.recipes.corruption import Corruption
from scotoma.features.repair.split import apart_from
from scotoma.features.runs.api import Run
from scotoma.models import ModelSource
from scotoma.probes.mislead import lend_distractors
from scotoma.results.findings import check_claims
from scotoma.results.run_data import RunData
from scotoma.store.runs import RunRecord, get_run, load_items
from scotoma.store.selections import get_selection
from scotoma.store.workspace import open_workspace

log = logging.getLogger("scotoma")


@dataclass(frozen=True)
class Chosen:
    """A slice or a saved selection."""

    name: str
    items: Sequence[str]
    probe: str
    condition: Condition


@dataclass(frozen=True)
class Setting:
    """What a repair starts from, by either method."""

    source: Run
    record: RunRecord
    items: Sequence[Item]
    training: Sequence[Item]
    judged: Mapping[str, Sequence[Item]]  # the held-out items, and each `--also`
    probe: str | None
    chosen: Chosen | None
    categories: Sequence[str]
    check: Sequence[str] | None
    folder: Folder
    seed: int
    fresh: bool
    judge: ModelSource | None
    progress: bool | None

    def chosen_training(self) -> list[Item]:
        ids = {*self.chosen.items} if self.chosen else {item.id for item in self.training}
        own = [item for item in self.training if item.id in ids]
        if not (own := [item for item in own if not self.categories or item.category in self.categories]):
            raise InputError("no item of that selection or category is on the training side")
        return clear_of_judged(own, self.judged) if len(self.judged) > 1 else own

    def guards(self, target: str, items: Sequence[Item]) -> list[str]:
        return origin.guard_probes(self.record, target, items, self.check)

    def evaluator(self, token: str) -> Evaluator:
        name = f"repair-{re.sub(r'[^A-Za-z0-9_.-]+', '-', self.folder.path.name).strip('-')}-{token}"
        flags = origin.prompt_flags(self.record, self.folder.records)
        flags |= {"seed": self.seed, "progress": self.progress, "judge": self.judge}
        # What the items and probes name has been checked already.
        flags |= {"checker": origin.checker_of(self.record), "trust_code": True}
        return Evaluator(name, self.source.workspace, flags)

    def facts(self, model: str, probe: str) -> dict[str, Any]:
        return {
            "format": 1,
            **{"run": self.record.name, "model": model, "probe": probe, "seed": self.seed},
            "out": str(self.folder.path),
            "split": {"training": len(self.training), "held_out": len(self.judged[HELD_OUT])},
            **{"verdict": None, "sentences": [], "rows": [], "controls": {}, "notes": []},
        }


def read_run(run: Run) -> tuple[RunRecord, list[Item]]:
    with open_workspace(run.workspace) as workspace, workspace.transaction(write=False):
        record = get_run(workspace, run.name)
        items = load_items(workspace, record)
    if record.draws:
        raise InputError(f'"{run.name}" is a run of drawings; repair tunes models that answer')
    if not items:
        raise InputError(f'the run "{run.name}" has no items yet')
    if record.is_imported and (bare := sum(not (item.pictures or item.notation) for item in items)):
        log.warning(
            "the run has no image for %s, so tuning would teach it to guess; `import --images` adds them",
            plural(bare, "item"),
        )
    return record, items


def find_chosen(run: Run, selection: str | None, number: int | None, probe: str | None) -> Chosen | None:
    if selection is not None and number is not None:
        raise InputError("give --selection or --slice, not both")
    if selection is not None:
        with open_workspace(run.workspace) as workspace:
            saved = get_selection(workspace, selection)
        if saved.run != run.name:
            raise InputError(f'the selection "{selection}" is of the run "{saved.run}", not of "{run.name}"')
        return Chosen(f'the selection "{selection}"', saved.items, saved.probe, saved.condition)
    if number is None:
        return None
    from scotoma.features.slices.api import slices

    found = slices(run, probe=probe and probe.partition(":")[0])
    if not 1 <= number <= len(found.slices):
        raise InputError(f"there is no slice {number}; `scotoma slices {run.name}` lists {len(found.slices)}")
    one = found.slices[number - 1]
    return Chosen(f'the slice "{one.name}"', one.members, found.probe, found.condition)


def load_further(sources: Any, seed: int) -> dict[str, list[Item]]:
    """By a short name of its own, each further data set."""
    found: dict[str, list[Item]] = {}
    for source in sources:
        dataset = datasets.load(source)
        name = dataset.name if dataset.name not in found else f"{dataset.name}-{len(found) + 1}"
        found[name] = lend_distractors(list(dataset), seed)
    return found


def make_aim(run: Run, brief: Brief, probe: str | None, chosen: Chosen | None) -> Recipe:
    """`brief` lacks what the run's results tell, which is read here for its training items alone."""
    with open_workspace(run.workspace) as workspace, workspace.transaction(write=False):
        record = get_run(workspace, run.name)
        if not (tables := RunData(workspace, record).tables_of(brief.training)):
            raise InputError(
                f'the run "{run.name}" has no replies on the training side; run more of it first'
            )
    if probe is None and chosen:
        probe = chosen.probe if chosen.probe in RECIPES else BASELINE
    if probe is None and brief.categories and "modality" not in tables:
        probe = BASELINE
    if probe is None:
        findings = sorted((check for check in check_claims(tables) if check.holds), key=lambda check: check.p)
        probe = likeliest_recipe(
            [each.probe for each in findings if each.probe != BASELINE or "category" in each.by], tables
        )
    known = {item.category for item in brief.training}
    for category in brief.categories:
        if category not in known:
            names = ", ".join(sorted(map(str, known)))
            raise InputError(f'no training item has the category "{category}"; there are {names}')
    brief = replace(brief, spec=probe, tables=tables)
    if chosen:
        ids = set(chosen.items)
        brief = replace(
            brief, selection=[item for item in brief.training if item.id in ids], condition=chosen.condition
        )
    kind = recipe_named(probe)
    if brief.selected is not None and kind is not Corruption:
        raise InputError(
            f"--selected is for --probe corrupt, not {kind.probe}; --samples sets the set's size"
        )
    aim = kind(brief)
    if not aim.chosen:
        among = f"of {chosen.name}" if chosen else "of the run"
        raise InputError(
            f"no item {among} is on the training side and has what --probe {aim.probe} needs, such as a key"
        )
    return aim


def clear_of_judged(items: Sequence[Item], judged: Mapping[str, Sequence[Item]]) -> list[Item]:
    if not (clear := apart_from(items, *judged.values())):
        raise InputError("every training item shares an image with the items of --also, so none is left")
    return clear
