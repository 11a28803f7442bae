"""What a report says of a run that drew images: who graded them, and where the generator is weak."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.core.text import plural
from scotoma.core.trials import Authority
from scotoma.features.report.examples import load_cases
from scotoma.features.report.result import Result
from scotoma.inference.costs import Prices
from scotoma.metrics.display import Listing
from scotoma.results.failure_modes import METRICS, Rated, Thresholds
from scotoma.results.judge_metrics import judge_rows, people_rows, with_both_grades
from scotoma.results.metrics import MetricRow
from scotoma.store.drawings import Drawing, count_fresh_pictures, load_drawings
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace
from scotoma.tasks.image_generation.metrics import is_first
from scotoma.tasks.image_generation.prompts import EXPLICIT, IMPLICIT
from scotoma.tasks.image_generation.questions import UNJUDGED, UNTESTED

_MOST_NAMED = 12
_LIMITS = Thresholds()
_UNDER = f"{_LIMITS.accuracy:.0%} of images or {_LIMITS.pair_accuracy:.0%} of pairs"

_SHOWN = 6  # in each gallery
_SHOWN_OF_JUDGE = ("model", "categories", "unjudged")


class Weak(NamedTuple):
    prompt: str
    category: str | None  # None is the whole of a run that has no categories
    cells: dict[str, Rated]  # by metric

    @property
    def is_sure(self) -> bool:
        return any(cell.is_flagged and cell.is_sure for cell in self.cells.values())

    @property
    def name(self) -> str:
        return self.category or "all items"


def weak_categories(rows: Sequence[MetricRow], partly_graded: Sequence[tuple[str, str | None]]) -> list[Weak]:
    """Explicit prompts first, then the worst first. Those in `partly_graded` are left out."""
    keys = {"prompt", "category"} if any("category" in row.by for row in rows) else {"prompt"}
    groups: dict[tuple[str, str | None], dict[str, Rated]] = {}
    for row in rows:
        if row.metric in METRICS and row.by.keys() == keys and row.n:
            group = str(row.by["prompt"]), str(row.by["category"]) if "category" in keys else None
            groups.setdefault(group, {})[row.metric] = Rated(row, getattr(_LIMITS, row.metric))
    weak = [
        Weak(*group, cells)
        for group, cells in groups.items()
        if group not in partly_graded and any(cell.is_flagged for cell in cells.values())
    ]
    return sorted(weak, key=lambda each: (each.prompt, [cell.row.value for cell in each.cells.values()]))


def weak_listing(weak: Sequence[Weak]) -> Listing:
    rows = [
        {
            "category": each.name,
            "prompt": each.prompt,
            **{
                heading: "{0.k:,}/{0.n:,}".format(each.cells[metric].row) if metric in each.cells else ""
                for metric, heading in zip(METRICS, ("pictures", "pairs"), strict=True)
            },
            "sure": "yes" if each.is_sure else "no",
        }
        for each in weak
    ]
    return Listing("weak_categories", f"Right on under {_UNDER}", rows)


def weak_notes(weak: Sequence[Weak]) -> Iterator[str]:
    for prompt in (EXPLICIT, IMPLICIT):
        if own := [each for each in weak if each.prompt == prompt]:
            names = ", ".join(each.name + " (not sure)" * (not each.is_sure) for each in own[:_MOST_NAMED])
            names += f" and {len(own) - _MOST_NAMED:,} more" * (len(own) > _MOST_NAMED)
            doubt = " Where not sure, the 95% interval crosses the threshold."
            yield f"From {prompt} prompts it gets under {_UNDER} right in: {names}." + doubt * (
                not all(each.is_sure for each in own)
            )


def with_drawings(
    result: Result, workspace: Workspace, run: RunRecord, trials: pd.DataFrame, items: Sequence[Item]
) -> Result:
    drawings, judge = load_drawings(workspace, run), run.state.picture_judge
    trials = with_both_grades(trials, drawings, run.state.sampled)
    rows = (judge_rows(judge, items) if judge else []) + people_rows(trials)
    pictures = trials[trials.trial.isin([each.trial for each in drawings if each.picture])]
    galleries = _galleries(pictures)
    shown = {trial for each in galleries.values() for trial in each}
    cost = result.cost
    if run.state.prices and (each_picture := Prices(*run.state.prices).picture):
        cost = (cost or 0) + each_picture * count_fresh_pictures(workspace, run)
    notes = [*_judge_notes(judge, rows), *_unread_notes(judge, drawings, items)] if judge else []
    notes += _grade_notes(pictures, judge, rows)
    weak = weak_categories(result.metrics, _partly_graded(pictures, judge))
    return replace(
        result,
        metrics=[*result.metrics, *rows],
        listings=[*result.listings, weak_listing(weak)],
        notes=[*result.notes, *notes, *weak_notes(weak)],
        chance={},
        cost=cost,
        judge=judge and {key: judge[key] for key in _SHOWN_OF_JUDGE},
        provenance={**result.provenance, "judge": judge and judge["model"]},
        cases={**result.cases, **load_cases(workspace, run, trials, {i.id: i for i in items}, shown)},
        galleries=galleries,
    )


def _partly_graded(pictures: pd.DataFrame, judge: Mapping[str, Any] | None) -> list[tuple[str, str | None]]:
    """Where the judge does not grade, the few that people did may have been chosen."""
    ungraded = pictures[is_first(pictures) & pictures.correct.isna()]
    groups = zip(ungraded.prompt, ungraded.category, strict=True)
    named = {(prompt, category if isinstance(category, str) else None) for prompt, category in groups}
    return [group for group in named if judge and group[1] in judge["unjudged"]]


def _galleries(pictures: pd.DataFrame) -> dict[str, list[str]]:
    """A few of each kind, taking turns among the categories. Ids are hashes, so the choice is a fair one."""
    firsts = is_first(pictures)
    kinds = {
        "Drawings on which people overruled the judge": (pictures.by_judge - pictures.by_person).abs() == 1,
        "Drawings that fail": firsts & (pictures.correct == 0),
        "Drawings that pass": firsts & (pictures.correct == 1),
        "Drawings that nobody has graded": firsts & pictures.correct.isna(),
    }
    galleries = {}
    for title, chosen in kinds.items():
        own = pictures[chosen].sort_values("trial")
        turns = own.groupby(own.category.fillna("")).cumcount().sort_values(kind="stable")
        galleries[title] = list(own.trial[turns.index[:_SHOWN]])
    return {title: trials for title, trials in galleries.items() if trials}


def _judge_notes(judge: Mapping[str, Any], rows: Sequence[MetricRow]) -> Iterator[str]:
    def named(standing: str) -> str:
        own = [row for row in judge["categories"] if row["standing"] == standing]
        names = [f"{row['category'] or 'no category'} ({row['k']}/{row['n']})" for row in own[:_MOST_NAMED]]
        return ", ".join(names) + ", ..." * (len(own) > _MOST_NAMED)

    if unjudged := named(UNJUDGED):
        yield (
            f"Unjudged: {unjudged}. On these real images the judge {judge['model']} is not shown to beat "
            "chance, so only people's grades count there, and the overall figures lack the rest."
        )
    if not judge["results"]:
        yield "No item has a real image, a question and a key, so the judge is taken on trust."
    elif untested := named(UNTESTED):
        yield (
            f"Taken on trust: {untested}. The judge made no mistake, but the real images are too few, "
            "or their keys too alike, to show that it beats chance."
        )
    if judge["unread"]:
        yield f"The judge gave no answer to {plural(judge['unread'], 'question')} about the real images."
    for row in rows:
        if (row.metric, row.by) == ("judge_accuracy", {"prompt": IMPLICIT}) and (row.low or 0) <= 0.5:
            yield (
                f"The judge is not shown to tell a real image's subject from another ({row.k}/{row.n}), "
                "so do not rely on its grades for implicit prompts."
            )


def _unread_notes(
    judge: Mapping[str, Any], drawings: Sequence[Drawing], items: Sequence[Item]
) -> Iterator[str]:
    """Of the judge's verdicts that count, those that rest on no clear answer."""
    judged = {item.id for item in items if item.category not in judge["unjudged"]}
    grades = [
        verdict.correct
        for each in drawings
        if each.item in judged and Authority.PERSON not in each.verdicts
        if (verdict := each.verdicts.get(Authority.JUDGE))
        if verdict.status is Status.ANSWERED and verdict.choice is None
    ]
    if failed := grades.count(False):
        yield (
            f"The judge failed {plural(failed, 'image')} by giving no answer, or another one when the "
            "options were reversed. That may be its own fault."
        )
    if withheld := grades.count(None):
        yield (
            f"The judge's grades of {plural(withheld, 'image')} do not count, since none of its replies to "
            "that kind of question could be read as an answer."
        )


def _grade_notes(
    pictures: pd.DataFrame, judge: Mapping[str, Any] | None, rows: Sequence[MetricRow]
) -> Iterator[str]:
    if ungraded := int((pictures.correct.isna() & (pictures.status == "answered")).sum()):
        by_judge = "" if judge and judge["unjudged"] else "`scotoma regrade RUN --judge MODEL` or "
        yield (
            f"No figure counts {plural(ungraded, 'ungraded picture')}, or the refusals among them. "
            f"Grade them with {by_judge}`scotoma grades RUN --out grades.xlsx`."
        )
    by_people = pictures[pictures.by_person.notna()]
    if by_people.empty:
        return
    overruled = by_people.by_judge - by_people.by_person
    yield f"People graded {len(by_people):,} of {plural(len(pictures), 'image')}" + (
        f", failing {(overruled == 1).sum():,} that the judge passed and passing {(overruled == -1).sum():,} "
        "that it failed. Their grades count."
        if overruled.count()
        else "."
    )
    if len(by_people) < len(pictures) and not any(row.metric == "corrected_accuracy" for row in rows):
        yield (
            "Those images are no random sample, so they do not speak for the rest. "
            "`scotoma grades RUN --sample N --out grades.xlsx` draws one."
        )
    elif pictures.by_person[is_first(pictures)].isna().any():
        yield "The estimate from people's sample holds only if no image was picked or skipped for its look."
