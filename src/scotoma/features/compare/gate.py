"""The regression gate: is NEW worse than OLD, and does it meet what is required of it?"""

from collections.abc import Iterator, Sequence

from scotoma.core.errors import InputError
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE, Condition
from scotoma.features.compare.changes import Changed
from scotoma.features.compare.cohort import Cohort
from scotoma.features.compare.grading import grading_differences
from scotoma.features.compare.leaderboard import Scales
from scotoma.features.compare.metrics import UNREAD, Figure, ProbeMetrics
from scotoma.features.compare.notes import level_name, named
from scotoma.features.compare.runs import DRAWING, ComparedRun
from scotoma.features.compare.selectors import (
    CHANNEL,
    Selector,
    is_gated,
    main_figures,
    must_select,
    root_scores,
    select,
    selectors_named,
    split,
    unread_beside,
    unread_figures,
)
from scotoma.features.compare.verdicts import Check, Gate, Rules, Verdict, judge
from scotoma.probes.draw import DRAW

_REAL_SHARE = 0.05  # of OLD's items: to lack this many fails, and to lack fewer is inconclusive
_ROOTS = (BASELINE, DRAW)


def gate(
    scales: Scales, selectors: Sequence[Selector], by: Sequence[str], rules: Rules, changed: Sequence[Changed]
) -> Gate:
    """For a cohort of OLD and NEW, or of NEW alone, which can only meet requirements."""
    entrants = scales.cohort.entrants
    old, new = entrants[0] if len(entrants) > 1 else None, entrants[-1]
    if rules.max_changed is not None and new.direction == DRAWING:
        raise InputError("--max-changed counts answers, and these runs draw")
    checks = [_incomplete(each) for each in entrants if not each.complete]
    if old and scales.cohort.size:
        checks += (Check(Verdict.FAIL, problem) for problem in grading_differences(scales.cohort))
        figures = _gated(old, new, selectors, by)
        regressions = list(_regressions(scales, figures, rules, bool(selectors)))
        compared = [check.figure for check in regressions if check.figure and check.difference]
        checks += [*regressions, *_losses(scales.cohort, compared)]
        answers = next((each for each in changed if each.probe == BASELINE), None)
        if rules.max_changed is not None:
            checks.append(_within(answers, rules.max_changed))
        elif not (selectors or root_scores(list(old.gauges.values())) or _has_failed(checks)):
            checks += _ungraded(figures, answers)
    # A run that has stopped early may be yet to reach the figure, and fails as it is.
    choose = must_select if new.complete else lambda selector, gauges, _: select(selector, gauges)
    gauges = [gauge for each in entrants for gauge in each.gauges.values()]
    for requirement in rules.requirements:
        named = selectors_named(requirement.metric, gauges, "--require")
        for figure in (each for selector in named for each in choose(selector, gauges, "--require")):
            row = new.row(figure)
            verdict = Verdict.PASS if requirement.is_met(figure, row) else Verdict.FAIL
            checks.append(Check(verdict, figure=figure, requirement=requirement, row=row))
    return Gate(old.name if old else None, new.name, rules, checks)


def _has_failed(checks: Sequence[Check]) -> bool:
    return any(check.verdict is Verdict.FAIL for check in checks)


def _incomplete(entrant: ComparedRun) -> Check:
    errors = entrant.counts.get("error", 0)
    cause = f", with {plural(errors, 'error')}" if errors else ""
    return Check(Verdict.FAIL, f"{entrant.name} is incomplete{cause}. Finish it, then compare again.")


def _within(answers: Changed | None, most: float) -> Check:
    if not (answers and answers.n):
        return Check(Verdict.FAIL, "--max-changed needs baseline answers, and the runs share none.")
    return Check(Verdict.PASS if answers.k <= most * answers.n + 1e-9 else Verdict.FAIL, changed=answers)


def _ungraded(figures: Sequence[Figure], answers: Changed | None) -> Iterator[Check]:
    """With no ground truth, any answer that changed may have turned wrong."""
    if all(each.metric == UNREAD for each in figures):
        raise InputError(
            "--gate: no reply of these runs is graded; say how many answers may change, as in "
            "--max-changed 5%, or name a metric, as in --metric order.flip_rate"
        )
    if answers and answers.k:
        yield Check(
            Verdict.INCONCLUSIVE,
            f"{answers.k:,} of {plural(answers.n, 'answer')} changed, and no ground truth says whether "
            "for the worse. --max-changed sets how many may.",
        )


def _gated(
    old: ComparedRun, new: ComparedRun, selectors: Sequence[Selector], by: Sequence[str]
) -> list[Figure]:
    """OLD says what is gated, so that NEW cannot pass by leaving it out."""
    before, after = (list(each.gauges.values()) for each in (old, new))
    figures = [each for selector in selectors for each in select(selector, before) or select(selector, after)]
    beside = [each for figure in figures for each in unread_beside(figure, before)]
    figures += [each for each in beside if (row := new.row(each)) and row.k]
    if not selectors:
        for probe, gauge in old.gauges.items():
            if probe in _ROOTS or (probe in new.gauges and is_gated(probe)):
                figures += _usual(gauge)
    parts = (
        part for key in by for each in figures for part in split(each, key, before) or split(each, key, after)
    )
    return list(dict.fromkeys([*figures, *parts]))


def _usual(gauge: ProbeMetrics) -> Iterator[Figure]:
    """Each channel of a cue is held apart, or a gain in one could hide a loss in another."""
    for figure in (*main_figures([gauge]), *unread_figures([gauge])):
        channels = split(figure, CHANNEL, [gauge]) if CHANNEL in gauge.keys else []
        for each in channels if len(channels) > 1 else [figure]:
            if (row := gauge.row(each)) and row.n:
                yield each


def _regressions(scales: Scales, figures: Sequence[Figure], rules: Rules, is_named: bool) -> Iterator[Check]:
    old, new = scales.cohort.entrants
    differences = {figure: scales.difference(old.name, new.name, figure) for figure in figures}
    found = [each for each in differences.values() if each]
    rulings = judge([(each.paired, each.figure.better) for each in found], rules)
    for each, (verdict, p, at_most) in zip(found, rulings, strict=True):
        if each.paired is None and _is_lost(each.figure, old, new):
            yield Check(Verdict.FAIL, f"{new.name} has no grades for {each.figure.name}.", each.figure)
        else:
            yield Check(verdict, "", each.figure, each, p, at_most)
    for figure in (figure for figure, each in differences.items() if not each):
        if not new.row(figure):
            verdict = Verdict.FAIL if is_named or figure.probe in _ROOTS else Verdict.INCONCLUSIVE
            yield Check(verdict, f"{new.name} lacks {figure.name}, which {old.name} has.", figure)
        elif not old.row(figure):
            yield Check(Verdict.INCONCLUSIVE, f"{old.name} has no {figure.name} to compare with.", figure)
        else:
            yield Check(Verdict.INCONCLUSIVE, f"The runs share no trial for {figure.name}.", figure)


def _is_lost(figure: Figure, old: ComparedRun, new: ComparedRun) -> bool:
    """Every item is eligible for accuracy, so if NEW has none its replies went ungraded."""
    before, after = old.row(figure), new.row(figure)
    return figure.metric == "accuracy" and bool(before and before.n) and not (after and after.n)


def _losses(cohort: Cohort, figures: Sequence[Figure]) -> Iterator[Check]:
    """What OLD was asked and NEW was not might be just where it has got worse."""
    old, new = cohort.entrants
    if missing := len(old.items) - cohort.size:
        yield Check(
            _for_lacking(missing - new.spared, len(old.items)),
            f"{new.name} lacks {missing:,} of the {plural(len(old.items), 'item')} of {old.name}.",
        )
    for probe in dict.fromkeys(figure.probe for figure in figures):
        levels = [
            level_name(level)
            for level in cohort.left_out.get((old.name, probe), ())
            if any(each.probe == probe and _overlap(each.by, level) for each in figures)
        ]
        if levels:
            problem = f"{new.name} lacks {probe} with {named(levels)}, which {old.name} has."
            yield Check(Verdict.INCONCLUSIVE, problem)
        if cohort.unshared.get((old.name, probe)) and (lack := _unprobed(cohort, probe)):
            yield lack


def _unprobed(cohort: Cohort, probe: str) -> Check | None:
    """What a probe asks may depend on the first answer, so only items with the same one are counted."""
    old, new = cohort.entrants
    asked, answers = [], []
    for run in (old, new):
        places = {item.id: place for place, item in enumerate(cohort.items[run.name])}
        asked.append({places[item] for item in run.tables[probe]["item"].unique() if item in places})
        first = cohort.tables[run.name].get(BASELINE)
        answers.append(
            {} if first is None else dict(zip(first.item_position, first.choice.fillna(""), strict=True))
        )
    alike = {place for place in asked[0] if answers[0].get(place) == answers[1].get(place)}
    if not (fewer := len(alike - set(cohort.tables[old.name][probe].item_position))):
        return None
    return Check(
        _for_lacking(0 if new.is_adaptive else len(alike - asked[1]), len(asked[0])),
        f"{new.name} lacks {probe} on {plural(fewer, 'item')} where {old.name} has it.",
    )


def _for_lacking(missing: int, total: int) -> Verdict:
    return Verdict.FAIL if missing / total >= _REAL_SHARE else Verdict.INCONCLUSIVE


def _overlap(one: Condition, other: Condition) -> bool:
    return all(other.get(key, level) == level for key, level in one.items())
