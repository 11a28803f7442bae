"""Read a stored run for a comparison."""

from collections.abc import Mapping, Sequence

from scotoma.core.trials import Authority
from scotoma.features.compare.ground_truth import share_ground_truth
from scotoma.features.compare.runs import ComparedRun
from scotoma.probes.registry import report_order
from scotoma.results.panels import panel_warning
from scotoma.results.run_data import RunData
from scotoma.results.speed import speed_of
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace


def read_entrants(opened: Mapping[str, tuple[Workspace, RunRecord]]) -> list[ComparedRun]:
    """The workspaces must stay open, each in one transaction, while the comparison is worked out."""
    runs = {name: RunData(*each) for name, each in opened.items()}
    notes = share_ground_truth(list(runs.values()))
    return [_entrant(data, name, () if place else notes) for place, (name, data) in enumerate(runs.items())]


def read_entrant(workspace: Workspace, run: RunRecord, name: str) -> ComparedRun:
    return _entrant(RunData(workspace, run), name, ())


def _entrant(data: RunData, name: str, notes: Sequence[str]) -> ComparedRun:
    run = data.run
    verdicts, counts, asked = data.verdicts, data.counts, set(data.verdicts["item"])
    items = [item for item in data.items if item.id in asked]
    settings = {
        "prompts": run.definition["prompt"],
        "temperatures": run.definition["decoding"]["temperature"] or 0,
    }
    judge = run.state.picture_judge or run.state.judge or {}
    return ComparedRun(
        name=name,
        model=run.model,
        items=items,
        probes=sorted(set(verdicts.probe), key=report_order),
        read=data.tables_of,
        complete=run.is_complete(counts),
        is_adaptive=bool(run.state.adaptive),
        counts=counts,
        data=run.state.source,
        settings={} if run.is_imported else settings,
        unjudged=(run.state.picture_judge or {}).get("unjudged", ()),
        warnings=list(filter(None, [panel_warning(run, items)])),
        notes=notes,
        speed=speed_of(data.workspace, run),
        specs=() if run.is_imported else run.state.probes,
        seed=run.definition["seed"],
        spared=max(0, run.state.planned_items - len(items)) if run.state.adaptive else 0,
        grader_code=run.state.graders,
        judge=judge.get("model"),
        is_judged=bool((verdicts.authority == Authority.JUDGE).any()),
    )
