"""Figures as words."""

from collections.abc import Mapping
from typing import Any

from scotoma.analysis.findings import Check
from scotoma.analysis.metrics import MetricRow
from scotoma.core.text import plural


def percent(rate: float | None) -> str:
    return "–" if rate is None else f"{rate:.1%}"


def interval(row: MetricRow) -> str:
    return "" if row.low is None or row.high is None else f"{row.low * 100:.1f}–{row.high * 100:.1f}"


def fraction(row: MetricRow) -> str:
    return f"{row.n:,}" if row.k is None else f"{row.k:,}/{row.n:,}"


def unanswered(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {status}" for status, count in counts.items() if count and status != "answered"
    )


def levels(by: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={value}" for key, value in by.items())


def evidence(check: Check) -> str:
    if check.effect is None:
        return "nothing to compare"
    value, low, high = (round(100 * each) for each in check.effect)
    p = "p < 0.001" if check.p < 0.001 else f"p = {check.p:.2g}"
    return f"gap {value} points ({low} to {high}), {plural(check.units, 'cluster')}, {p}"


def skipped_probe(skip: Mapping[str, Any]) -> str:
    return f"The probe {skip['probe']} skips {plural(skip['items'], 'item')}: {skip['reason']}."
