"""Figures as words."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from scotoma.core.text import plural, printable
from scotoma.metrics.base import Scale
from scotoma.render.page import Entry, Point
from scotoma.results.findings import Check
from scotoma.results.metrics import MetricRow

COLUMNS = ("", "Value", "95% CI", "Count", "No answer")
_STATUSES = {"unparsed": "with no answer found", "truncated": "cut off", "error": "failed"}


def money(amount: float) -> str:
    return (
        f"{amount:,.2f}"
        if amount >= 0.1 or not amount
        else f"{amount:.{1 - math.floor(math.log10(amount))}f}"
    )


def figure(row: MetricRow) -> str:
    if row.value is None:
        return "none" if row.scale is Scale.LEVEL and row.n else "–"
    return number(row.value, row.scale) + "%" * (row.scale is Scale.RATE)


def interval(row: MetricRow) -> str:
    if row.low is None or row.high is None or (row.scale is Scale.LEVEL and row.low == row.high):
        return ""
    between = " to " if row.scale in (Scale.GAP, Scale.VALUE) else "–"
    return number(row.low, row.scale) + between + number(row.high, row.scale)


def short_interval(row: MetricRow) -> str:
    """For a crowded table: no leading zeros, and whole points where it is wide. It is never made narrower."""
    if (
        row.scale not in (Scale.RATE, Scale.GAP)
        or row.low is None
        or row.high is None
        or row.high - row.low < 0.1
    ):
        return re.sub(r"\b0(?=\.\d{3})", "", interval(row))
    low, high = math.floor(round(100 * row.low, 6)), math.ceil(round(100 * row.high, 6))
    return f"{low}{' to ' if row.scale is Scale.GAP else '–'}{high}"


def number(value: float, scale: Scale) -> str:
    if scale in (Scale.RATE, Scale.GAP):
        return f"{100 * value:z.1f}"
    if scale is Scale.VALUE:
        return f"{value:z,.2f}" if abs(value) < 1e9 else f"{value:.2e}"
    return f"{value:.0f}" if scale is Scale.LEVEL else f"{value:.3f}"


def fraction(row: MetricRow) -> str:
    return f"{row.n:,}" if row.k is None else f"{row.k:,} of {row.n:,}"


def unanswered(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {_STATUSES.get(status, status)}"
        for status, count in counts.items()
        if count and status != "answered"
    )


def levels(by: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={value}" for key, value in by.items())


def evidence(check: Check) -> str:
    if check.effect is None:
        return "nothing to compare"
    decimals = int(check.effect.high - check.effect.low < 0.05)
    value, low, high = (f"{100 * each:z.{decimals}f}" for each in check.effect)
    return (
        f"gap {value} {'point' if value == '1' else 'points'} (95% CI {low} to {high}), "
        f"{plural(check.units, 'independent item')}, {p_value(check.p)}"
    )


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def skipped_probe(skip: Mapping[str, Any]) -> str:
    return f"The probe {skip['probe']} skips {plural(skip['items'], 'item')}: {skip['reason']}."


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def cells_of(entry: Entry, escape: Callable[[str], str], indent: str) -> tuple[str, ...]:
    """Under `COLUMNS`."""
    row = entry.row
    figures = (figure(row), interval(row), fraction(row), unanswered(row.counts))
    return indent * entry.is_detail + escape(entry.caption), *map(escape, figures)


def in_line(point: Point) -> str:
    opening = f"{point.mark.capitalize()}: " if point.mark.isalpha() else ""
    detail = point.detail if point.detail.endswith(".") else point.detail and f"({point.detail})"
    return f"{opening}{point.text} {detail}".strip()
