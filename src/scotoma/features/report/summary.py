"""The part of a result that a person reads first. Every format for people shows the same."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from scotoma.core.text import plural
from scotoma.core.trials import BASELINE
from scotoma.features.report.result import Result
from scotoma.grading.graders import describe_rule
from scotoma.metrics.base import NEVER_POOLED, Scale
from scotoma.metrics.display import UNREAD_LINE, Line
from scotoma.probes.registry import classes_of
from scotoma.render.wording import evidence, levels, money, unanswered
from scotoma.results.metrics import MetricRow, probe_keys

METHOD = (
    "Intervals are 95%, and allow for trials that share an item, pair or picture. "
    "Refused, cut-off and unreadable replies count as not correct in accuracy; "
    "other rates and all findings about answers use the replies that were read. "
    "p is corrected for all the claims tested (Holm)."
)


@dataclass(frozen=True)
class Entry:
    label: str
    row: MetricRow
    is_detail: bool = False  # it qualifies the entry above it
    is_control: bool = False
    chance: float | None = None

    @property
    def has_bar(self) -> bool:
        """Whether it lies on the charts' scale, from 0 to 1."""
        return self.row.value is not None and self.row.scale in (Scale.RATE, Scale.SCORE)

    @property
    def caption(self) -> str:
        return self.label if self.chance is None else f"{self.label} (chance {self.chance:.0%})"


@dataclass(frozen=True)
class Section:
    title: str
    entries: list[Entry]


def headline(result: Result) -> str:
    parts = [coverage(result), plural(sum(result.counts.values()), "trial"), *filter(None, [when(result)])]
    statuses = f"; {unanswered(result.counts) or 'all answered'}" if any(result.counts.values()) else ""
    rules = list(filter(None, map(describe_rule, result.graders)))
    return ", ".join(parts) + statuses + (f". Graded by {' and '.join(rules)}" if rules else "")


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
    """The tokens of the replies that this run asked for, where the model counts them."""
    parts = []
    for total, part in (("input", "cached"), ("output", "reasoning")):
        if count := result.replies[f"{total}_tokens"]:
            among = result.replies[f"{part}_tokens"]
            parts.append(f"{count:,} {total} tokens" + (f" ({among:,} {part})" if among else ""))
    if result.cost and not parts:
        return f"The pictures cost {money(result.cost)} at the price given"
    cost = "" if result.cost is None else f", which cost {money(result.cost)} at the prices given"
    return f"Used {' and '.join(parts)}{cost}" if parts else ""


def verdict_on_rest(result: Result) -> str:
    """What the claims that did not hold do, and do not, say."""
    rest = len(result.other_checks)
    if not result.checks and result.complete:
        return "No claim could be tested on this run; add probes, or categories to the items."
    if all(check.effect is None for check in result.checks):
        return "There are too few answers to test any claim."
    central = [each for each in result.other_checks if each.is_central and each.effect]
    answers = "".join(f"{each.question} Not shown: {evidence(each)}. " for each in central)
    if not result.findings:
        none_holds = (
            "The one claim tested is not shown."
            if rest == 1
            else f"None of the {plural(rest, 'claim')} tested holds."
        )
        return f"{answers}{none_holds} A small fault needs more items to show."
    rest -= len(central)
    return (
        answers + (f"{plural(rest, 'other claim')} tested and not shown to hold." if rest else "")
    ).strip()


def probe_sections(result: Result) -> list[Section]:
    sections = []
    for name in dict.fromkeys(row.probe for row in result.metrics):
        probes = classes_of(name)
        title = ", then ".join(probe.title.lower() for probe in probes).capitalize()
        lines = probes[-1].summary_of([row.by for row in result.metrics if row.probe == name])
        entries = [entry for line in lines for entry in _entries(result, name, line)]
        entries += [entry for entry in _entries(result, name, UNREAD_LINE) if entry.row.k]
        if entries:
            sections.append(Section(f"{title} ({name})", entries))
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
                sections.insert(1, Section("Items right, by category", categories))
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
        if not set(apart) <= set(NEVER_POOLED) & set(probe_keys(probe)):
            continue
        # With nothing eligible and nothing failed, there is nothing for a person to read.
        if line.by.items() <= row.by.items() and (row.n or row.counts["error"]):
            entry = Entry(line.label, row, line.is_detail, line.is_control)
            if apart:
                entry = replace(entry, label=f"{line.label} ({levels({key: row.by[key] for key in apart})})")
            yield replace(entry, chance=result.chance.get(row.metric)) if probe == BASELINE else entry
