"""Fit the rule for not answering, and see how it holds where confidence misleads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.trials import BASELINE
from scotoma.features.repair.inference.exam import Examiner
from scotoma.models.fixed.answers import CONFIDENCE
from scotoma.models.fixed.fix import Abstention, Remedies
from scotoma.probes.registry import classes_of
from scotoma.results.run_data import RunData
from scotoma.results.tables import item_clusters
from scotoma.stats.clusters import Floats, by_cluster
from scotoma.stats.intervals import rate_interval
from scotoma.stats.selective import fewest_items, safe_threshold
from scotoma.store.trials import reply_details

_STRESSES = ("mislead", "corrupt")


def independent(items: Sequence[Item]) -> list[Item]:
    """One of each cluster, since the bound counts independent items."""
    pairs = sorted(zip(item_clusters(items), items, strict=True), key=lambda each: content_key(each[1].id))
    return list(dict(pairs).values())


def check_enough(items: Sequence[Item], max_error: float) -> None:
    if not (isinstance(max_error, int | float) and 0.001 <= max_error < 1):
        raise InputError(f"--max-error takes a rate between 0.001 and 1, such as 0.05, not {max_error}")
    if (count := len(independent(items))) < (needed := fewest_items(max_error)):
        raise InputError(
            f"a bound of {100 * max_error:g}% needs at least {needed:,} independent items, all "
            "answered rightly, "
            f"and the run has {count:,}; run about {fewest_items(max_error, max_error / 2):,} or more, "
            "or raise --max-error"
        )


def fit_rule(
    examiner: Examiner, remedies: Remedies, items: Sequence[Item], max_error: float
) -> tuple[Abstention, dict[str, Any]]:
    """`items` have had no part in the choice of `remedies`. Gives the rule, and its record."""
    cases = examiner.clean_cases(independent(items))
    has_probabilities = any(each.probabilities for each in examiner.replies(remedies, cases))
    rule = Abstention("probability" if has_probabilities else "agreement", 0.0, max_error)
    replies = examiner.replies(remedies, cases, rule)
    confidences = np.array([(each.details or {}).get(CONFIDENCE, 0.0) for each in replies])
    errors = np.array([not case.verdict(each).correct for case, each in zip(cases, replies, strict=True)])
    rule = replace(rule, threshold=safe_threshold(confidences, errors, max_error))
    curve = list(_curve(confidences, errors, rule))
    least = min((each["error"] for each in curve), default=1.0)
    best = next((each for each in reversed(curve) if each["error"] == least), None)
    needed = None
    if rule.threshold is None and best and least < 0.9 * max_error:
        needed = max(len(cases) + 1, round(fewest_items(max_error, least) / best["answered"]))
    chosen = next((each for each in curve if each["is_rule"]), {"answered": 0.0, "error": None})
    record = {"max_error": max_error, "by": rule.by, "threshold": rule.threshold, "items": len(cases)}
    record |= {"answered": chosen["answered"], "error": chosen["error"]}
    return rule, record | {"items_needed": needed, "curve": curve}


def _curve(confidences: Floats, errors: Any, rule: Abstention) -> Iterator[dict[str, Any]]:
    cuts = np.quantile(confidences, [0.9, 0.75, 0.5, 0.25, 0], method="lower").tolist()
    for cut in sorted({*cuts, *([] if rule.threshold is None else [rule.threshold])}, reverse=True):
        answered = confidences >= cut
        record = {
            "threshold": cut,
            "answered": float(answered.mean()),
            "error": float(errors[answered].mean()),
        }
        yield record | {
            "k": int(errors[answered].sum()),
            "n": int(answered.sum()),
            "is_rule": cut == rule.threshold,
        }


def stress_rows(data: RunData, rule: Abstention) -> Iterator[dict[str, Any]]:
    """`data` is a run in which every reply has its confidence, and none was held back."""
    details = reply_details(data.workspace, data.run)
    for probe, trials in data.tables.items():
        trials = trials[trials.correct.notna()]
        if probe == BASELINE:
            yield _stress_row(probe, "As they are", trials, details, rule)
        elif probe in _STRESSES:
            for setting, _, own in classes_of(probe)[-1].conditions_of(trials):
                yield _stress_row(probe, setting, own, details, rule)


def _stress_row(
    probe: str, label: str, trials: pd.DataFrame, details: Any, rule: Abstention
) -> dict[str, Any]:
    answered = trials[[rule.answers(details.get(each, {}).get(CONFIDENCE, 0.0)) for each in trials.trial]]
    row = {"probe": probe, "label": label, "trials": len(trials), "n": len(answered)}
    error, low, high = (
        rate_interval(by_cluster(1 - answered.correct, answered.cluster)) if len(answered) else [None] * 3
    )
    return row | {
        **{"answered": len(answered) / max(1, len(trials)), "error": error, "low": low, "high": high},
        "is_broken": bool(low is not None and rule.max_error and low > rule.max_error),
    }
