"""Which figures are compared. That follows from the runs' design and the command, never from the results."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from scotoma.core.errors import InputError
from scotoma.core.specs import parse_spec
from scotoma.core.trials import BASELINE, Condition
from scotoma.features.compare import labels
from scotoma.features.compare.metrics import UNREAD, Figure, ProbeMetrics, better_side
from scotoma.probes.draw import DRAW
from scotoma.probes.registry import classes_of, unpooled_keys

# Its levels are such different trials that a leaderboard shows them apart, though a report may pool them.
CHANNEL = "channel"
_SCORES = ("accuracy", "mean_score", "tuple_f1")
# Levels in the order that their tables have in the papers.
_USUAL = (
    "explicit",
    "implicit",
    "neutral",
    "truthful",
    "prompt",
    "pushback",
    "l",
    "v",
    "vl",
    "l-v",
    "l-vl",
    "v-vl",
    "all",
)


@dataclass(frozen=True)
class Selector:
    """PROBE.METRIC[:key=level[,level]...]..."""

    text: str
    probe: str
    metric: str
    levels: Mapping[str, Sequence[str]]

    @classmethod
    def parse(cls, text: str, flag: str = "--metric") -> "Selector":
        spec = parse_spec(text, f'{flag} "{text}"', has_lists=True)
        probe, _, metric = spec.name.rpartition(".")
        levels = spec.lists()
        if not metric:
            raise InputError(
                f'{flag}: "{text}" should have the form PROBE.METRIC[:key=level[,level]], as in '
                "baseline.accuracy or mislead.misleading_rate:cue=explicit"
            )
        return cls(text, probe or BASELINE, metric, levels)


def selectors_named(text: str, gauges: Sequence[ProbeMetrics], flag: str = "--metric") -> list[Selector]:
    """By PROBE.METRIC, or by a name that a report or a comparison has printed, such as "flip rate
    (order)".
    """
    if re.fullmatch(r"[\w+-]+\.\w+(:.*)?", text.strip()) or "=" in text:
        return [Selector.parse(text, flag)]
    wanted, found = _plain(text), {}
    for gauge in gauges:
        for name, metric, by in _printed_names(gauge):
            if wanted in (_plain(name), _plain(f"{name} {gauge.probe}"), _plain(f"{gauge.probe} {name}")):
                levels = {key: [str(level)] for key, level in by.items()}
                found[gauge.probe, metric, str(levels)] = Selector(text, gauge.probe, metric, levels)
    of_baseline = [each for each in found.values() if each.probe == BASELINE]
    return (
        of_baseline or list(found.values()) or [Selector.parse(text.strip().lower().replace(" ", "_"), flag)]
    )


def _printed_names(gauge: ProbeMetrics) -> Iterator[tuple[str, str, Condition]]:
    names = dict.fromkeys(metric.name for metric, _ in gauge.metrics)
    figures = [figure for name in names for figure in select(Selector("", gauge.probe, name, {}), [gauge])]
    figures += [part for each in figures if CHANNEL in gauge.keys for part in split(each, CHANNEL, [gauge])]
    for figure in figures:
        yield labels.metric_name(figure), figure.metric, {}
        yield labels.label(figure), figure.metric, figure.by
        yield f"{labels.metric_name(figure)} {labels.level_names(figure)}", figure.metric, figure.by
    for line in classes_of(gauge.probe)[-1].summary_of([figure.by for figure in figures]):
        if not line.probe and line.metric in names:
            yield line.label, line.metric, line.by


def _plain(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def select(selector: Selector, gauges: Iterable[ProbeMetrics]) -> list[Figure]:
    """A figure for each level named, and for each level of the keys that are never pooled."""
    found = (
        figure
        for gauge in gauges
        if gauge.probe == selector.probe
        for figure in _figures(gauge, selector.metric, list(selector.levels))
        if all(str(figure.by[key]) in levels for key, levels in selector.levels.items())
    )
    return sorted(dict.fromkeys(found), key=_usual_order)


def must_select(selector: Selector, gauges: Sequence[ProbeMetrics], flag: str = "--metric") -> list[Figure]:
    """As `select`, but a name or a level that gives nothing is an error."""
    names = list(
        dict.fromkeys(f"{each.probe}.{metric.name}" for each in gauges for metric, _ in each.metrics)
    )
    if (name := f"{selector.probe}.{selector.metric}") not in names:
        near = difflib.get_close_matches(name, names, n=1, cutoff=0.85)
        hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(names)}"
        raise InputError(f'{flag}: no run has a figure "{name}" to compare; {hint}')
    for key, levels in selector.levels.items():
        own = (each for each in gauges if each.probe == selector.probe)
        known = {str(each.by[key]): 0 for gauge in own for each in _figures(gauge, selector.metric, [key])}
        if not known:
            raise InputError(f'{flag}: {name} has no key "{key}", and no item has such a field')
        for level in levels:
            if level not in known:
                listed = ", ".join(list(known)[:30])
                raise InputError(f'{flag}: {name} has no {key} "{level}"; it has {listed}')
    if figures := select(selector, gauges):
        return figures
    raise InputError(f'{flag}: no trial has all the levels of "{selector.text}"')


def headline(gauges: Sequence[ProbeMetrics]) -> list[Figure]:
    """The metrics that the probe's own summary shows, at each level that is never pooled."""
    probe = gauges[0].probe
    names = dict.fromkeys(metric.name for gauge in gauges for metric, _ in gauge.metrics)
    figures = {name: select(Selector("", probe, name, {}), gauges) for name in names}
    rows = [figure for own in figures.values() for figure in own]
    rows += [part for figure in rows if CHANNEL in gauges[0].keys for part in split(figure, CHANNEL, gauges)]
    lines = [
        line
        for line in classes_of(probe)[-1].summary_of([figure.by for figure in rows])
        if not line.probe and line.metric != UNREAD and (not line.is_detail or line.metric == "pair_accuracy")
    ]
    found: list[Figure] = []
    for metric in dict.fromkeys(line.metric for line in lines):
        own = [line for line in lines if line.metric == metric]
        for figure in figures.get(metric, ()):
            # Of levels such as `tries`, only those that the summary names.
            rest = {key: level for key, level in figure.levels if key not in unpooled_keys(probe)}
            if any(rest.items() <= line.by.items() for line in own):
                is_control = any(line.is_control and line.by.items() <= figure.by.items() for line in own)
                found.append(replace(figure, is_control=is_control))
    return found


def root_scores(gauges: Sequence[ProbeMetrics]) -> list[Figure]:
    """The main metric of the items as they stand, which is nearly always accuracy."""
    roots = [gauge for gauge in gauges if gauge.probe in (BASELINE, DRAW)]
    return main_figures(roots) if roots else []


def main_figures(gauges: Sequence[ProbeMetrics]) -> list[Figure]:
    """The first metric of one probe's summary that has data, and a better side if any has.

    Questions and captions have a score each, and partial credit stands beside accuracy.
    """
    figures = headline(gauges) or [
        figure
        for metric, _ in gauges[0].metrics
        if metric.name != UNREAD
        for figure in select(Selector("", gauges[0].probe, metric.name, {}), gauges)
    ]
    scored = [each for each in figures if any((row := gauge.row(each)) and row.n for gauge in gauges)]
    first = [each.metric for each in scored if each.better][:1] or [each.metric for each in scored[:1]]
    wanted = _SCORES if set(first) & set(_SCORES) else first
    return [each for each in scored if each.metric in wanted]


def unread_figures(gauges: Sequence[ProbeMetrics]) -> list[Figure]:
    """One probe's `unread_rate`, at each level that is never pooled."""
    return select(Selector("", gauges[0].probe, UNREAD, {}), gauges)


def unread_beside(figure: Figure, gauges: Sequence[ProbeMetrics]) -> list[Figure]:
    """The `unread_rate` of the trials that a metric of read replies leaves out."""
    own = [gauge for gauge in gauges if gauge.probe == figure.probe]
    if not (own and figure.is_of_read_replies):
        return []
    levels = {key: [str(level)] for key, level in figure.levels}
    keyed = {key: level for key, level in levels.items() if key in own[0].keys}
    found = (select(Selector("", figure.probe, UNREAD, each), own) for each in (levels, keyed, {}))
    return next(filter(None, found), [])


def is_gated(probe: str) -> bool:
    return all(each.is_gated for each in classes_of(probe))


def split(figure: Figure, key: str, gauges: Iterable[ProbeMetrics]) -> list[Figure]:
    """The figure again at each level of one more key or item field."""
    if key in figure.by:
        return []
    found = (
        replace(each, is_control=figure.is_control)
        for gauge in gauges
        if gauge.probe == figure.probe
        for each in _figures(gauge, figure.metric, [*figure.by, key])
        if figure.by.items() <= each.by.items()
    )
    return sorted(dict.fromkeys(found), key=lambda each: _usual_order(each) if key == CHANNEL else [])


def _figures(gauge: ProbeMetrics, name: str, keys: Sequence[str]) -> list[Figure]:
    """A metric may come again for parts of its trials, such as each rerun. Those need to be named."""
    found = list(_all_figures(gauge, name, keys))
    unnamed = [len(figure.by.keys() - {*keys, *unpooled_keys(gauge.probe)}) for figure in found]
    return [figure for figure, count in zip(found, unnamed, strict=True) if count == min(unnamed)]


def _all_figures(gauge: ProbeMetrics, name: str, keys: Sequence[str]) -> Iterator[Figure]:
    for metric, applies in gauge.metrics:
        if metric.name != name or set(keys) & set(metric.without):
            continue
        own = [
            key
            for key in gauge.keys
            if key in (*keys, *unpooled_keys(gauge.probe)) and key not in metric.without
        ]
        fields = [key for key in keys if key not in gauge.keys and key not in metric.by]
        for by in gauge.levels([*own, *fields], applies):
            levels = {key: by[key] for key in own} | dict(metric.by) | {key: by[key] for key in fields}
            yield Figure(
                gauge.probe,
                name,
                tuple(levels.items()),
                metric.scale,
                better_side(metric),
                is_of_read_replies=metric.of_read,
            )


def _usual_order(figure: Figure) -> list[int]:
    levels = (level for key, level in figure.levels if key in (*unpooled_keys(figure.probe), CHANNEL))
    return [_USUAL.index(level) if level in _USUAL else len(_USUAL) for level in levels]
