"""Read a stored run for a comparison."""

from collections.abc import Sequence

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.core.trials import Authority
from scotoma.features.compare.runs import ComparedRun, Tables
from scotoma.features.report.build import read_tables
from scotoma.probes.registry import report_order
from scotoma.results.panels import panel_warning
from scotoma.store.runs import RunRecord, load_items
from scotoma.store.tables import verdict_table
from scotoma.store.workspace import Workspace


def read_entrant(workspace: Workspace, run: RunRecord, name: str) -> ComparedRun:
    """The workspace must stay open, in one transaction, while the comparison is worked out."""
    verdicts = verdict_table(workspace, run)
    asked, found = set(verdicts["item"]), verdicts.status.value_counts()
    items = [item for item in load_items(workspace, run) if item.id in asked]
    counts = {status.value: int(found.get(status.value, 0)) for status in Status}

    def read(some: Sequence[Item]) -> Tables:
        own = verdicts[verdicts["item"].isin([item.id for item in some])]
        return read_tables(workspace, run, own, some)[0] if len(own) else {}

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
        read=read,
        complete=run.is_complete(counts),
        is_adaptive=bool(run.state.adaptive),
        counts=counts,
        data=run.state.source,
        settings={} if run.is_imported else settings,
        unjudged=(run.state.picture_judge or {}).get("unjudged", ()),
        warnings=list(filter(None, [panel_warning(run, items)])),
        specs=() if run.is_imported else run.state.probes,
        seed=run.definition["seed"],
        spared=max(0, run.state.planned_items - len(items)) if run.state.adaptive else 0,
        grader_code=run.state.graders,
        judge=judge.get("model"),
        is_judged=bool((verdicts.authority == Authority.JUDGE).any()),
    )
