"""The probes' curves, laid out for the HTML report: places are percentages of a panel's plot."""

from collections.abc import Iterator

from scotoma.core.trials import BASELINE
from scotoma.features.report.grids import metric_beside
from scotoma.features.report.result import Result
from scotoma.metrics.base import Scale
from scotoma.metrics.display import Curve
from scotoma.probes.registry import classes_of
from scotoma.render import wording
from scotoma.render.page import CurvePoint, Curves, Panel
from scotoma.results.metrics import MetricRow

_TOPS = (0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1, 1.5, 2, 3, 5, 10)


def charts(result: Result) -> list[Curves]:
    return [
        chart
        for name in result.single_probes
        for curve in classes_of(name)[0].curves
        for chart in _chart(result, name, curve)
    ]


def _chart(result: Result, probe: str, curve: Curve) -> Iterator[Curves]:
    clean = [row for row in result.metrics if (row.probe, row.metric, row.by) == (BASELINE, curve.metric, {})]
    drops, marks = (
        result.across(probe, metric_beside(result, probe, curve.metric, name), {}, curve.panels)
        for name in ("drop", curve.mark or "")
    )
    lines = {}
    for name in result.across(probe, curve.metric, {}, curve.panels):
        rows = dict(enumerate(clean)) | result.across(probe, curve.metric, {curve.panels: name}, curve.along)
        lines[name] = {int(step): row for step, row in rows.items() if row.value is not None}
    known = [row for line in lines.values() for row in line.values()]
    last = max((step for line in lines.values() for step in line), default=0)
    if len({step for line in lines.values() for step in line}) < 2:  # one level makes no curve
        return
    is_rate = known[0].scale is Scale.RATE
    top = 1 if is_rate else next(top for top in _TOPS if all((row.high or 0) <= top for row in known))

    def point(step: int, row: MetricRow) -> CurvePoint:
        y, y_low, y_high = (
            round(100 - 100 * (each or 0) / top, 2) for each in (row.value, row.low, row.high)
        )
        text = f"{curve.along} {step}: {wording.figure(row)} ({wording.interval(row)}), n = {row.n:,}"
        return CurvePoint(step, round(100 * step / last, 2), y, y_low, y_high, text)

    panels = []
    for name in sorted(lines, key=lambda name: -((name in drops and drops[name].value) or 0)):
        points = {step: point(step, row) for step, row in lines[name].items()}
        mark = marks[name].value if name in marks else None
        marked = None if mark is None else points.get(int(mark))
        panels.append(Panel(str(name), list(points.values()), marked, points[0].y if 0 in points else None))
    ticks = [
        (f"{top * share:.0%}" if is_rate else f"{top * share:g}", 100 - 100 * share) for share in (0, 0.5, 1)
    ]
    yield Curves(
        curve.label, curve.along, [(step, 100 * step / last) for step in range(last + 1)], ticks, panels
    )
