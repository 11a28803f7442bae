"""Read a run from its workspace, and work out its result."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.core.trials import BASELINE, Authority
from scotoma.engine.readability import Readability
from scotoma.features.report.drawings import with_drawings
from scotoma.features.report.examples import load_cases
from scotoma.features.report.notes import about_corrections, gaps, write_notes
from scotoma.features.report.result import Result, at_chance
from scotoma.inference.costs import Prices
from scotoma.probes.draw import DRAW
from scotoma.probes.registry import classes_of
from scotoma.results.findings import MIN_EFFECTS, caveats, check_claims
from scotoma.results.metrics import metric_rows, probe_keys
from scotoma.results.run_data import RunData
from scotoma.results.speed import speed_of
from scotoma.results.stability import least_stable, one_answer_notes
from scotoma.results.thresholds import threshold_rows
from scotoma.store.corrections import count_corrections
from scotoma.store.ledger import has_open_jobs
from scotoma.store.runs import count_items, get_run
from scotoma.store.tables import count_replies, reply_dates, reply_remarks
from scotoma.store.workspace import Workspace, workspace_flags

_SAMPLES = 3


class Analysis(NamedTuple):
    """A result, with what it was worked out from."""

    result: Result
    tables: Mapping[str, pd.DataFrame]
    items: Sequence[Item]


def build_result(workspace: Workspace, name: str, by: Sequence[str] = ()) -> Result:
    return analyse(workspace, name, by).result


def analyse(workspace: Workspace, name: str, by: Sequence[str] = ()) -> Analysis:
    with workspace.transaction(write=False):
        run = get_run(workspace, name)
        data = RunData(workspace, run)
        items, verdicts, tables = data.items, data.verdicts, data.tables
        replies, item_count = count_replies(workspace, run), count_items(workspace, run)
        remarks, obtained = reply_remarks(workspace, run), reply_dates(workspace, run)
        speed, corrections = speed_of(workspace, run), count_corrections(workspace, run.id)
        readability = Readability.of(workspace, run)
    anytime, counts = run.needs_anytime_tests, data.counts
    fields = list(dict.fromkeys(by))
    values = {field: {item.id: item.text_of(field) for item in items} for field in ("category", *fields)}
    for field in fields:
        _check_field(field, values[field], tables)
    checks = check_claims(tables, anytime=anytime, min_effects=run.state.min_effects)
    metrics = metric_rows(tables, values, run.definition["seed"], anytime=anytime)
    metrics += threshold_rows(tables, anytime=anytime)
    listings = [
        listing
        for name, trials in tables.items()
        if "+" not in name
        for listing in classes_of(name)[0].listings(trials)
    ]
    listings += least_stable(tables)
    chance = _chance(items)

    baseline = tables.get(BASELINE, verdicts.assign(cluster=0))
    wrong = baseline[(baseline.correct == 0) & (baseline.status == "answered")]
    mistakes = list(wrong.drop_duplicates("cluster").trial[:_SAMPLES])
    no_answer = verdicts[~verdicts.status.isin(["answered", "error"])]
    unread = list(no_answer.drop_duplicates("item").trial[:_SAMPLES])
    shown = {*mistakes, *unread, *(each.trial for check in checks if check.holds for each in check.examples)}
    shown.update(trial for listing in listings for trial in listing.examples)
    tokens = (replies["input_tokens"], replies["output_tokens"])
    prices = run.state.prices if any(tokens) else None
    notes = write_notes(
        run, verdicts, items, remarks, at_chance(metrics, chance), data.facts["captions_checked"]
    )
    alerts = list(gaps(run, verdicts))
    if readability.is_hopeless:
        alerts.insert(0, readability.explain(has_own_limit=run.state.token_limit is None))
    if run.state.unfinished and has_open_jobs(workspace, run):
        alerts.insert(0, "It has open batch jobs. Its command, with --batch, collects their replies.")
    result = Result(
        run=run.name,
        model=run.model,
        data=run.state.source,
        complete=run.is_complete(counts),
        is_imported=run.is_imported,
        items=item_count,
        items_asked=verdicts["item"].nunique(),
        counts=counts,
        replies=replies,
        cost=_cost(Prices(*prices), replies) if prices else None,
        chance=chance,
        metrics=metrics,
        checks=checks,
        listings=listings,
        fields=fields,
        notes=[
            *alerts,
            *about_corrections(corrections),
            *one_answer_notes(tables),
            *notes,
            *caveats(tables, can_ask=not run.is_imported),
        ],
        skipped_rows=run.state.skipped_rows,
        skipped_probes=run.state.skipped_probes,
        provenance={
            "created": run.created,
            **run.definition,
            "probes": run.state.probes,
            "environments": run.state.environments,
            "served_as": sorted(remarks[1]),
            "judge": run.state.judge and run.state.judge["model"],
            "checker": run.state.checker,
            "corrupted_at": run.state.corrupted_at,
            "versions": run.state.versions,
            "token_limit": run.state.token_limit,
            "cut_off": run.state.cut_off,
            "adaptive": bool(run.state.adaptive),
            "race": run.state.race,
        },
        cases=load_cases(workspace, run, verdicts, {item.id: item for item in items}, shown),
        mistakes=mistakes,
        unread=unread,
        items_in_data=run.state.items_in_data,
        obtained=obtained,
        graders=[] if run.draws else sorted(set(verdicts.grader[verdicts.authority == Authority.RULE])),
        alerts=alerts,
        speed=speed,
        corrections=corrections,
        min_effect=(run.state.min_effects or MIN_EFFECTS)[0],
        workspace_flags=workspace_flags(workspace.folder),
        is_readable=not readability.is_hopeless,
    )
    if DRAW in tables:
        result = with_drawings(result, workspace, run, tables[DRAW], items)
    return Analysis(result, tables, items)


def _cost(prices: Prices, replies: Mapping[str, int | None]) -> float:
    sent, received, read, written = (
        replies[f"{kind}_tokens"] or 0 for kind in ("input", "output", "cached", "cache_write")
    )
    return prices.cost(sent, received) + prices.cache_adjustment(read, written)


def _check_field(field: str, values: Mapping[str, str | None], tables: Mapping[str, pd.DataFrame]) -> None:
    measured = (
        metric
        for name, trials in tables.items()
        for metric in classes_of(name)[-1].metrics_of(trials)
        if field in metric.by and (metric.applies is None or metric.applies(trials).any())
    )
    if any(field in probe_keys(name) for name in tables) or any(measured):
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
