"""Read a run from its workspace, and work out its result."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from scotoma.analysis.family import caveats
from scotoma.analysis.findings import check_claims
from scotoma.analysis.metrics import metric_rows, probe_keys
from scotoma.analysis.table import probe_tables
from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.core.messages import Status
from scotoma.core.trials import BASELINE
from scotoma.report.examples import load_cases
from scotoma.report.notes import write_notes
from scotoma.report.result import Result
from scotoma.store.runs import count_items, get_run, load_items
from scotoma.store.trials import count_replies, verdict_table
from scotoma.store.workspace import Workspace

_SAMPLES = 3


def build_result(workspace: Workspace, name: str, by: Sequence[str] = ()) -> Result:
    with workspace.transaction(write=False):
        run = get_run(workspace, name)
        items, verdicts = load_items(workspace, run), verdict_table(workspace, run)
        replies, item_count = count_replies(workspace, run), count_items(workspace, run)
    tables = probe_tables(verdicts, items)
    fields = list(dict.fromkeys(by))
    values = {field: {item.id: item.text_of(field) for item in items} for field in ("category", *fields)}
    for field in fields:
        _check_field(field, values[field], tables)
    checks = check_claims(tables)

    baseline = tables.get(BASELINE, verdicts.assign(cluster=0))
    wrong = baseline[(baseline.correct == 0) & (baseline.status == "answered")]
    mistakes = list(wrong.drop_duplicates("cluster").trial[:_SAMPLES])
    no_answer = verdicts[~verdicts.status.isin(["answered", "error"])]
    unread = list(no_answer.drop_duplicates("item").trial[:_SAMPLES])
    shown = {*mistakes, *unread, *(each.trial for check in checks if check.holds for each in check.examples)}
    counts = {status.value: int((verdicts.status == status.value).sum()) for status in Status}
    return Result(
        run=run.name,
        model=run.model,
        data=run.state.source,
        complete=run.is_complete(counts),
        items=item_count,
        counts=counts,
        replies=replies,
        chance=_chance(items),
        metrics=metric_rows(tables, values, run.definition["seed"]),
        checks=checks,
        fields=fields,
        notes=write_notes(run, verdicts, items) + caveats(tables),
        skipped_rows=run.state.skipped_rows,
        skipped_probes=run.state.skipped_probes,
        provenance={
            "created": run.created,
            **run.definition,
            "probes": run.state.probes,
            "environments": run.state.environments,
        },
        cases=load_cases(workspace, run, verdicts, {item.id: item for item in items}, shown),
        mistakes=mistakes,
        unread=unread,
    )


def _check_field(field: str, values: Mapping[str, str | None], tables: Mapping[str, pd.DataFrame]) -> None:
    if any(field in probe_keys(name) for name in tables):
        raise InputError(
            f'--by: "{field}" is a probe\'s own key; the json, csv and html reports have its rows'
        )
    if not any(value is not None for value in values.values()):
        raise InputError(f'--by: no item of this run has a field "{field}"')


def _chance(items: Sequence[Item]) -> dict[str, float]:
    """What even guessing would score. Open questions have no such figure."""
    keyed = [item for item in items if item.answer is not None]
    if not keyed or any(item.kind not in (Kind.CHOICE, Kind.YES_NO) for item in keyed):
        return {}
    odds = [1 / (len(item.options) or 2) for item in keyed]
    pairs: dict[str | None, list[float]] = {}
    for item, chance in zip(keyed, odds, strict=True):
        pairs.setdefault(item.pair, []).append(chance)
    both = [math.prod(each) for pair, each in pairs.items() if pair is not None and len(each) > 1]
    levels = {"accuracy": odds, "pair_accuracy": both}
    return {metric: math.fsum(each) / len(each) for metric, each in levels.items() if each}
