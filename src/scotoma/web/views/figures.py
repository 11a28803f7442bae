"""Figures and tables in the shape that the page draws."""

from collections.abc import Mapping
from typing import Any

from scotoma.features.compare.metrics import LOWER, better_side
from scotoma.metrics.base import Metric
from scotoma.metrics.display import Listing
from scotoma.render import wording
from scotoma.results.metrics import MetricRow
from scotoma.web.focus import link
from scotoma.web.images import address
from scotoma.web.snapshot import Snapshot

Json = dict[str, Any]

_MOST_LISTED = 50


def figure(
    row: MetricRow | None, link: Mapping[str, str] | None = None, *, is_harm: bool = False
) -> Json | None:
    if row is None:
        return None
    return {
        "value": row.value,
        "low": row.low,
        "high": row.high,
        "n": row.n,
        "scale": row.scale.name.lower(),
        "text": wording.figure(row),
        "interval": wording.interval(row),
        "fraction": wording.fraction(row),
        "unanswered": wording.unanswered(row.counts),
        "link": link,
        "harm": is_harm,
        "gain": row.better == "higher",
    }


def is_harm(metric: Metric) -> bool:
    return better_side(metric) == LOWER


def linked(snapshot: Snapshot, row: MetricRow) -> Json | None:
    """A row of the report, which leads to its trials."""
    metrics = snapshot.probes[row.probe].metrics if row.probe in snapshot.probes else []
    harms = any(is_harm(each) for each in metrics if each.name == row.metric)
    return figure(row, link(snapshot, row.probe, row.by, row.metric), is_harm=harms)


def listing(snapshot: Snapshot, found: Listing, query: Mapping[str, str]) -> Json:
    """A row that names an item leads to it, and one that names a tuple to the captions concerned."""

    def target(row: Mapping[str, str | int]) -> Json | None:
        if "item" in row:
            return {"view": "item", **query, "item": row["item"]}
        if "tuple" in row:
            return {"view": "explore", **query, found.name.removesuffix("_tuples"): row["tuple"]}
        return None

    def picture(row: Mapping[str, str | int]) -> str | None:
        pictures = snapshot.item(str(row["item"])).pictures if row.get("item") in snapshot.places else ()
        return address(pictures[0]) if pictures else None

    return {
        "title": found.title,
        "headings": list(found.rows[0]),
        "rows": [
            {"cells": list(row.values()), "link": target(row), "picture": picture(row)}
            for row in found.rows[:_MOST_LISTED]
        ],
        "total": len(found.rows),
    }
