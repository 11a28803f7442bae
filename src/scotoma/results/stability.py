"""For items with no ground truth: whose answers move most, and whether the answers say anything at all."""

from collections.abc import Iterator, Mapping

import pandas as pd

from scotoma.core.text import shorten
from scotoma.core.trials import BASELINE
from scotoma.grading import json_fields
from scotoma.grading.parse.open_answers import singular
from scotoma.grading.specs import name_of, parse_spec
from scotoma.metrics.agreement import flips
from scotoma.metrics.display import Listing
from scotoma.probes.blind import Blind
from scotoma.probes.registry import classes_of

NEARLY_ALL = 0.9
_FEWEST_ANSWERS = 10
_MOST_LISTED = 50
_EXAMPLES = 3


def least_stable(tables: Mapping[str, pd.DataFrame]) -> Iterator[Listing]:
    """By the share of an item's answers that differ from its first. With no image, one ought to."""
    parts = [
        _changes(name, trials[_is_keyless(trials) & trials.parent_choice.notna()])
        for name, trials in tables.items()
        if "+" not in name and name not in (BASELINE, Blind.name)
    ]
    if not any(len(part) for part in parts):
        return
    trials = pd.concat([part for part in parts if len(part)], ignore_index=True)
    counts = trials.groupby("item", sort=False).changed.agg(["mean", "sum", "count"])
    ranked = counts[counts["sum"] > 0].sort_values(["mean", "sum"], ascending=False, kind="stable")
    changed = trials[trials.changed == 1].groupby("item")
    rows: list[dict[str, str | int]] = []
    examples = []
    for item in ranked.index[:_MOST_LISTED]:
        own = changed.get_group(item)
        usual = own[own.choice == own.choice.value_counts().index[0]].iloc[0]
        first, then = _difference(usual.grader, usual.parent_choice, usual.choice)
        row = {"item": item, "changed": len(own), "of": int(ranked["count"][item]), "answer": first}
        rows.append(row | {"most often to": then, "as under": usual.under})
        examples.append(usual.trial)
    yield Listing("least_stable", "Least stable items", rows, examples[:_EXAMPLES])


def one_answer_notes(tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    """A model that says one thing to everything is as stable as can be."""
    if BASELINE not in tables:
        return
    trials = tables[BASELINE]
    answers = trials.choice[_is_keyless(trials) & (trials.status == "answered")].dropna()
    if len(answers) < _FEWEST_ANSWERS:
        return
    forms = answers.map(singular)
    commonest = answers[forms == forms.value_counts().index[0]]
    if len(commonest) >= NEARLY_ALL * len(answers):
        yield (
            f"{'All' if len(commonest) == len(answers) else 'Nearly all'} its answers are the same: "
            f'"{shorten(commonest.iloc[0], 60)}" for {len(commonest):,} of {len(answers):,} items. '
            "Unless that is right, a low rate of change says nothing good about it."
        )


def _is_keyless(trials: pd.DataFrame) -> pd.Series:
    return trials.answer.isna() & ~trials.is_caption


def _changes(name: str, trials: pd.DataFrame) -> pd.DataFrame:
    keys = classes_of(name)[0].keys
    under = f"{name}: " + trials[keys[0]].astype(str) if keys and len(trials) else name
    kept = trials[["item", "trial", "grader", "choice", "parent_choice"]]
    return kept.assign(changed=flips(trials), under=under).dropna(subset="changed")


def _difference(grader: str, first: str, then: str) -> tuple[str, str]:
    """Two answers, or of two objects the fields that differ."""
    if name_of(grader) != json_fields.NAME:
        return first, then
    one, other, spec = json_fields.fields_of(first), json_fields.fields_of(then), parse_spec(grader)
    names = [
        name for name in {**one, **other} if not json_fields.same_field(one.get(name), other.get(name), spec)
    ]
    before, after = (
        ", ".join(f"{name}: {each.get(name) or 'none'}" for name in names) for each in (one, other)
    )
    return before, after
