"""The part of a result that a person reads first. Every format for people shows the same."""

from collections.abc import Iterator
from dataclasses import replace

from scotoma.core.text import plural
from scotoma.core.trials import BASELINE
from scotoma.features.report.result import Result
from scotoma.grading.graders import describe_rule
from scotoma.metrics.display import UNREAD_LINE, Line
from scotoma.probes.registry import classes_of, unpooled_keys
from scotoma.render.page import Entry, Section
from scotoma.render.wording import evidence, figure, fraction, interval, levels, money, unanswered
from scotoma.results.metrics import probe_keys

METHOD = (
    "Confidence intervals (CI) are 95%. Trials that share an item, a pair or an image count as one "
    "independent item. "
    "Refused, cut-off and unreadable replies count as not correct in accuracy; "
    "other rates and all findings about answers use the replies that were read. "
    "p is corrected for all the claims tested (Holm)."
)
_SCORES = {"accuracy": "Accuracy", "mean_score": "Mean score", "mean_iou": "Mean IoU", "tuple_f1": "Tuple F1"}


def headline(result: Result) -> str:
    parts = [coverage(result), plural(sum(result.counts.values()), "trial"), *filter(None, [when(result)])]
    statuses = f"; {unanswered(result.counts) or 'all answered'}" if any(result.counts.values()) else ""
    rules = list(filter(None, map(describe_rule, result.graders)))
    graded = "Graded" if len(rules) == len(result.graders) else "Some items are graded"
    return ", ".join(parts) + statuses + (f". {graded} by {' and '.join(rules)}" if rules else "")


def coverage(result: Result) -> str:
    whole = max(result.items, result.items_in_data or 0)
    return (f"{result.items_asked:,} of " if result.items_asked < whole else "") + plural(whole, "item")


def when(result: Result) -> str:
    if result.obtained is None:
        return "imported" * result.is_imported
    first, last = (time.partition("T")[0] for time in result.obtained)
    days = f"on {first}" if first == last else f"from {first} to {last}"
    return f"imported {days}" if result.is_imported else f"replies obtained {days}"


def usage(result: Result) -> str:
    """The latency, tokens and cost of the replies that this run asked for, as far as they are known."""
    parts, speed = [], result.speed
    for total, part in (("input", "cached"), ("output", "reasoning")):
        if count := result.replies[f"{total}_tokens"]:
            among = result.replies[f"{part}_tokens"]
            parts.append(f"{count:,} {total} tokens" + (f" ({among:,} {part})" if among else ""))
    cost = "" if result.cost is None else f", which cost {money(result.cost)} at the prices given"
    sentences = [f"Used {' and '.join(parts)}{cost}"] if parts else []
    if result.cost and not parts:
        sentences.append(f"The images cost {money(result.cost)} at the price given")
    if (each := speed.get("cost_per_1000_items")) is not None:
        sentences.append(f"1,000 items with no probes would cost {money(each)}")
    if (slow := speed.get("latency_p95") or 0) >= 0.005:
        sentences.append(
            f"Latency: median {speed['latency_median'] or 0:.2f} s, 95th percentile {slow:.2f} s"
        )
    if paths := dict.fromkeys(each["path"] for each in result.provenance["environments"] if "path" in each):
        sentences.append(f"It ran on the {' and '.join(paths)} path")
    return ". ".join(sentences)


def lead(result: Result) -> list[str]:
    """How well the model does on the items as they are."""
    rows = {row.metric: row for row in result.metrics if row.probe == BASELINE and not row.by and row.n}
    sentences = []
    for metric, label in _SCORES.items():
        if (row := rows.get(metric)) and row.value is not None:
            count = "" if row.k is None else f"; {fraction(row)}"
            chance = f" Guessing would give {result.chance[metric]:.0%}." if metric in result.chance else ""
            sentences.append(f"{label} is {figure(row)} (95% CI {interval(row)}{count}).{chance}")
    return [" ".join([*sentences, *_spread(result)])] if sentences else []


def _spread(result: Result) -> list[str]:
    """One accuracy over several kinds of answer can hide that one kind fails altogether."""
    rows = result.across(BASELINE, "accuracy", {}, "category") if len(result.graders) > 1 else {}
    ranked = sorted(
        (row.value, str(name)) for name, row in rows.items() if row.n >= 30 and row.value is not None
    )
    if len(ranked) < 2 or ranked[-1][0] - ranked[0][0] < 0.3:
        return []
    (least, weakest), (most, strongest) = ranked[0], ranked[-1]
    return [f'By category, accuracy runs from {least:.0%} on "{weakest}" to {most:.0%} on "{strongest}".']


def verdict_on_rest(result: Result) -> str:
    """What the claims that did not hold do, and do not, say."""
    rest = result.other_checks
    if not result.checks and result.complete:
        return "No claim could be tested on this run; add probes, or categories to the items."
    if all(check.effect is None for check in result.checks):
        return "There are too few answers to test any claim."
    central = [each for each in rest if each.is_central and each.effect]
    sentences = [f"{each.question} Not significant: {evidence(each)}." for each in central]
    if not result.findings:
        sentences.insert(
            0, "No probe or category had a significant effect. That is no verdict on its accuracy."
        )
    if rest:
        ruled_out = sum(each.is_ruled_out for each in rest)
        claims = plural(len(rest), "other claim" if result.findings else "claim")
        sentences.append(
            f"Of {claims} tested, {ruled_out:,} {'is' if ruled_out == 1 else 'are'} ruled out (any "
            "effect is under "
            f"{100 * result.min_effect:g} points, or {150 * result.min_effect:g} for a category) and "
            f"{len(rest) - ruled_out:,} left open."
        )
    return " ".join(sentences)


def probe_sections(result: Result) -> list[Section]:
    sections = []
    for name in dict.fromkeys(row.probe for row in result.metrics):
        probes = classes_of(name)
        title = ", then ".join(probe.title.lower() for probe in probes).capitalize()
        lines = probes[-1].summary_of([row.by for row in result.metrics if row.probe == name])
        entries = [entry for line in lines for entry in _entries(result, name, line)]
        entries += [entry for entry in _entries(result, name, UNREAD_LINE) if entry.row.k]
        if entries:
            sections.append(Section(title if title.lower() == name else f"{title} ({name})", entries))
    return sections


def breakdown(result: Result, entry: Entry, field: str) -> list[Entry]:
    """An entry again for each value of an item field, where the metrics have that."""
    rows = result.across(entry.row.probe, entry.row.metric, entry.row.by, field)
    return [Entry(str(level), row, is_control=entry.is_control) for level, row in rows.items()]


def all_sections(result: Result) -> list[Section]:
    """The probes' sections, with accuracy by category, and every figure by each field that was asked for."""
    sections = probe_sections(result)
    entries = [entry for section in sections for entry in section.entries]
    for entry in entries:
        if (entry.row.probe, entry.row.metric) == (BASELINE, "accuracy") and "category" not in result.fields:
            categories = breakdown(result, entry, "category")
            if not result.is_at_chance:  # else the order would be that of noise
                categories.sort(key=lambda each: each.row.value or 0)
            if not any(map(has_category_pivot, (each.row.probe for each in entries))):
                sections.insert(1, Section("Accuracy, by category", categories))
    for field in result.fields:
        for entry in entries:
            sections.append(Section(f"{full_label(entry)}, by {field}", breakdown(result, entry, field)))
    return [section for section in sections if section.entries]


def has_category_pivot(probe: str) -> bool:
    return any(pivot.key == "category" for pivot in classes_of(probe)[-1].pivots)


def full_label(entry: Entry) -> str:
    """A label that stands without its section."""
    is_name = entry.label[1:2].isupper()  # such as BLEU
    return f"{entry.row.probe}: {entry.label if is_name else entry.label[0].lower() + entry.label[1:]}"


def _entries(result: Result, probe: str, line: Line) -> Iterator[Entry]:
    if line.probe and "+" in probe:
        return
    for row in result.metrics:
        if (row.probe, row.metric) != (line.probe or probe, line.metric):
            continue
        apart = [key for key in row.by if key not in line.by]
        if not set(apart) <= set(unpooled_keys(probe)) & set(probe_keys(probe)):
            continue
        # With nothing eligible and nothing failed, there is nothing for a person to read.
        if line.by.items() <= row.by.items() and (row.n or row.counts["error"]):
            entry = Entry(line.label, row, line.is_detail, line.is_control)
            if apart:
                entry = replace(entry, label=f"{line.label} ({levels({key: row.by[key] for key in apart})})")
            yield replace(entry, chance=result.chance.get(row.metric)) if probe == BASELINE else entry
