"""A comparison's figures and claims as words."""

from collections import Counter
from collections.abc import Mapping

from scotoma.core.text import plural, shorten
from scotoma.core.trials import BASELINE
from scotoma.features.compare.changes import Changed
from scotoma.features.compare.labels import label
from scotoma.features.compare.leaderboard import Difference
from scotoma.features.compare.metrics import Figure
from scotoma.features.compare.notes import named
from scotoma.features.compare.paired import Paired
from scotoma.features.compare.profile import Kind, Mode, Profile
from scotoma.features.compare.requirements import Requirement, is_mostly_unread
from scotoma.features.compare.result import Compared
from scotoma.features.compare.selectors import root_scores
from scotoma.features.compare.verdicts import Check, Gate, Verdict
from scotoma.metrics.base import Scale
from scotoma.render import wording
from scotoma.results.metrics import MetricRow

METHOD = (
    "Intervals are 95%, and allow for trials that share an item, pair or image. Refused, cut-off and "
    "unreadable replies count as not correct in accuracy, and are left out of misleading and flip rates. A "
    "difference is the second run minus the first, on the items eligible in both; its p is two-sided, and "
    "corrected for all the differences tested (Holm)."
)
_RELATIONS = {">=": "at least", "<=": "at most", ">": "over", "<": "under"}
_MOST_CLAIMS = 12
_MOST_CHANGES = 10
_MOST_ITEMS = 10


def short_names(compared: Compared, most: int = 40) -> dict[str, str]:
    """The runs of one NAME go by their labels, where those tell all the runs apart."""
    names = [each.name for each in compared.entrants]
    stems = Counter(name.rpartition("/")[0] for name in names)
    labels = [name.rpartition("/")[2] if stems[name.rpartition("/")[0]] > 1 else name for name in names]
    # A long name loses its middle, since default names differ in their ends.
    cut = [each if len(each) <= most else f"{each[: most - 12]}…{each[-11:]}" for each in labels]
    distinct = next(each for each in (cut, labels, names) if len(set(each) - {""}) == len(names))
    return dict(zip(names, distinct, strict=True))


def value(number: float, scale: Scale) -> str:
    return wording.number(number, scale) + "%" * (scale is Scale.RATE)


def amount(number: float, scale: Scale) -> str:
    return wording.number(number, scale) + " points" * (scale in (Scale.RATE, Scale.GAP))


def signed(number: float, scale: Scale) -> str:
    text = wording.number(number, scale)
    return f"+{text}" if float(text) > 0 else text


def span(paired: Paired, scale: Scale, sign: int = 1) -> str:
    return " to ".join(
        wording.number(end, scale) for end in sorted(sign * end for end in paired.interval()[1:])
    )


def moved(figure: Figure, paired: Paired) -> str:
    scale = figure.scale
    return (
        f"{figure.name} went from {value(paired.before, scale)} to {value(paired.after, scale)} "
        f"({signed(paired.effect, scale)}, 95% CI {span(paired, scale)}, "
        f"{plural(paired.units, 'independent item')})"
    )


def direction(difference: Difference) -> str:
    """For the later run."""
    if not (difference.holds and difference.paired):
        return "not significant"
    gain = 0 if difference.figure.is_control else difference.paired.effect * (difference.figure.better or 0)
    return "worse" if gain < 0 else "better" if gain > 0 else "differs"


def title(compared: Compared) -> str:
    sizes = [plural(board.scales.cohort.size, "shared item") for board in compared.boards]
    if len({each.direction for each in compared.entrants}) > 1 or not sizes:
        return f"{plural(len(compared.entrants), 'run')}, joined by category"
    return f"{plural(len(compared.entrants), 'run')} on {sizes[0]}"


def changes(compared: Compared) -> tuple[list[tuple[str, str]], str]:
    """How many answers changed, each line with its items, and what was left off. Of many runs, baselines."""
    names = short_names(compared)
    shown = [each for each in compared.changed if each.probe == BASELINE or len(names) == 2][:_MOST_CHANGES]
    is_cut = len(shown) < len(compared.changed) or any(len(each.items) > _MOST_ITEMS for each in shown)
    rest = "The json and csv formats list every change." if is_cut else ""
    return [(change(each, names), _some_items(each)) for each in shown], rest


def change(changed: Changed, names: Mapping[str, str]) -> str:
    a, b = names[changed.a], names[changed.b]
    opening = f"From {a} to {b}" if changed.probe == BASELINE else f"Under {changed.probe}"
    if not changed.share:
        return f"{opening}, there is no answer to compare."
    share, low, high = changed.share
    parts = {"turned wrong": changed.lost, "turned right": changed.gained}
    kinds = ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)
    unread = f" In {changed.unread:,} of them, only one run gave an answer." if changed.unread else ""
    return (
        f"{opening}, {changed.k:,} of {plural(changed.n, 'answer')} changed "
        f"({share:.1%}, 95% CI {100 * low:.1f} to {100 * high:.1f}){kinds and ': '}{kinds}.{unread}"
    )


def _some_items(changed: Changed) -> str:
    more = len(changed.items) - _MOST_ITEMS
    listed = ", ".join(shorten(each, 60) for each in changed.items[:_MOST_ITEMS])
    return listed and (
        f"Items{', regressions first' * bool(changed.lost)}: "
        f"{listed}{f' and {more:,} more' if more > 0 else ''}."
    )


def claims(compared: Compared) -> list[tuple[str, str]]:
    """The significant differences, with their evidence: accuracy first, then regressions."""
    scores = {figure for board in compared.boards for figure in root_scores(board.scales.all)}
    whole = {figure for board in compared.boards for figure in board.figures}
    holding = [each for each in compared.differences if each.holds]
    holding.sort(
        key=lambda each: (
            each.figure not in scores,
            direction(each) != "worse",
            each.figure not in whole,
            each.p,
        )
    )
    return [_claim(each, compared) for each in holding[:_MOST_CLAIMS]]


def verdict_on_rest(compared: Compared) -> str:
    tested = sum(each.paired is not None for each in compared.differences)
    holding = sum(each.holds for each in compared.differences)
    if not tested:
        return "None could be tested, since no item has a figure in two runs."
    if not holding:
        among = plural(tested, "difference")
        return f"Significant: none of the {among} tested. A small one needs more items to show."
    more = f"; the json and csv formats have the other {holding - _MOST_CLAIMS:,}" * (holding > _MOST_CLAIMS)
    return f"Significant: {holding:,} of the {plural(tested, 'difference')} tested{more}."


def _claim(difference: Difference, compared: Compared) -> tuple[str, str]:
    """A run that lost accuracy is never called better, whatever else it gained."""
    paired, figure, names = difference.paired, difference.figure, short_names(compared)
    assert paired is not None
    sides = [(difference.b, paired.after), (difference.a, paired.before)]
    if paired.effect * (figure.better or 1) < 0:
        sides.reverse()
    (first, level), (second, other) = sides
    word, cost = "higher" if level > other else "lower", ""
    if figure.better and not figure.is_control:
        if not compared.is_graded_alike:
            cost = " The runs were graded differently."
        elif (loss := compared.shortfall(first, second, figure)) and loss.paired:
            own, theirs = (value(each, loss.figure.scale) for each in (loss.paired.after, loss.paired.before))
            side = "lower" if loss.paired.effect < 0 else "higher"
            cost = f" Its overall {label(loss.figure)} is {side}: {own} against {theirs}."
        else:
            word = "better"
    sign = 1 if paired.effect > 0 else -1
    return (
        f"{names[first]} is {word} than {names[second]} on {label(figure)}: "
        f"{value(level, figure.scale)} against {value(other, figure.scale)}.{cost}",
        f"gap {amount(abs(paired.effect), figure.scale)} (95% CI {span(paired, figure.scale, sign)}), "
        f"{plural(paired.units, 'independent item')}, two-sided {wording.p_value(difference.p)} among "
        "all differences",
    )


def gate_title(gate: Gate) -> str:
    strictly = ", which --strict fails" if gate.verdict is Verdict.INCONCLUSIVE and not gate.passed else ""
    return f"{gate.new}{f' against {gate.old}' if gate.old else ''}: {gate.verdict.value}{strictly}"


def reasons(gate: Gate) -> list[tuple[Verdict, str]]:
    """The worst first."""
    checks = sorted(gate.checks, key=lambda check: -list(Verdict).index(check.verdict))
    return [(check.verdict, reason(check, gate)) for check in checks]


def reason(check: Check, gate: Gate) -> str:
    figure = check.figure
    if changed := check.changed:
        assert gate.rules.max_changed is not None
        return (
            f"At most {100 * gate.rules.max_changed:g}% of the baseline answers may change, "
            f"{'and' if check.verdict is Verdict.PASS else 'but'} {changed.k:,} of {changed.n:,} did "
            f"({changed.k / changed.n:.1%})."
        )
    if check.problem or figure is None:
        return check.problem
    if check.requirement:
        return _required(figure, check.requirement, check.row, gate.new)
    if not (check.difference and (paired := check.difference.paired)):
        return f"{figure.name}: no item is eligible in both runs."
    assert check.p is not None and check.at_most is not None
    scale, margin = figure.scale, gate.rules.margin
    went = moved(figure, paired)
    worse = "worse" if figure.better else "different"
    if check.verdict is Verdict.FAIL:
        beyond = f" by more than {amount(margin, scale)}" if margin else ""
        examples = f" Items that turned: {', '.join(check.examples)}." if check.examples else ""
        return (
            f"{went}: {worse}{beyond}, one-sided {wording.p_value(check.p)} among the gate's "
            f"checks.{examples}"
        )
    most = amount(min(check.at_most, max(1, paired.reach)), scale)
    if check.verdict is Verdict.PASS:
        allowed = amount(gate.rules.to_rule_out(paired), scale)
        doubt = f"the data rule out a loss of over {most}, and the gate allows up to {allowed}."
        return f"{went}: " + (doubt if check.at_most > 0 else "no worse.")
    return (
        f"{went}: too little data to tell. It may be {worse} by {most}, "
        f"and a pass must rule out {amount(gate.rules.to_rule_out(paired), scale)}."
    )


def _required(figure: Figure, requirement: Requirement, row: MetricRow | None, run: str) -> str:
    is_rate = figure.scale is Scale.RATE
    bound = f"{100 * requirement.bound:g}%" if is_rate else f"{requirement.bound:g}"
    wanted = f"{figure.name} of {run} must be {_RELATIONS[requirement.relation]} {bound}"
    if row and is_mostly_unread(figure, row):
        unread = sum(row.counts.values())
        return f"{wanted}, but {unread:,} of its {plural(unread + row.n, 'reply', 'replies')} were not read."
    if row is None or row.value is None:
        return f"{wanted}, but it has no such metric."
    found = wording.figure(row) if is_rate else f"{row.value:.3f}"
    joint = "and" if requirement.is_met(figure, row) else "but"
    return f"{wanted}, {joint} is {found} ({wording.fraction(row)})."


def failure_mode(mode: Mode, profile: Profile, names: Mapping[str, str]) -> str:
    graded = {line.direction for line in profile.lines if line.judged(mode.category)}
    if mode.kind is Kind.NONE:
        return f"{mode.category}: {'no failure' if graded else 'not graded'}."
    kind, runs, others = "specific to a model", list(mode.runs), ""
    if mode.kind is Kind.SHARED:
        kind = "shared by both directions" if len(mode.directions) > 1 else "shared by most models"
    elif mode.kind is Kind.DIRECTION:
        kind = f"{'specific to' if len(graded) > 1 else 'fails in'} {mode.directions[0]}"
        inside = {line.run for line in profile.lines if line.direction in mode.directions}
        if outside := [names[run] for run in runs if run not in inside]:
            runs, others = [run for run in runs if run in inside], f", and to {named(outside)}"
    return f"{mode.category}: {kind} ({named(names[run] for run in runs)}){others}."
