"""Everything that a comparison says, in no format yet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scotoma.core.errors import InputError
from scotoma.features.compare.changes import Changed, changed_answers
from scotoma.features.compare.cohort import join
from scotoma.features.compare.failures import Failures, failures
from scotoma.features.compare.gate import gate
from scotoma.features.compare.grading import grading_differences
from scotoma.features.compare.leaderboard import Difference, Leaderboard, Scales, corrected, leaderboard
from scotoma.features.compare.metrics import UNREAD, Figure
from scotoma.features.compare.notes import nothing_shared, write_notes
from scotoma.features.compare.paired import LEVEL
from scotoma.features.compare.presets import AMVICC, preset
from scotoma.features.compare.profile import Profile, profile
from scotoma.features.compare.runs import DRAWING, SEEING, ComparedRun
from scotoma.features.compare.selectors import Selector, must_select, root_scores, split, unread_beside
from scotoma.features.compare.verdicts import Gate, Rules
from scotoma.results.failure_modes import Thresholds
from scotoma.results.metrics import MetricRow, metric_rows
from scotoma.results.thresholds import threshold_rows


@dataclass(frozen=True)
class Compared:
    entrants: Sequence[ComparedRun]
    changed: Sequence[Changed]
    boards: Sequence[Leaderboard]  # one for each direction
    selectors: Sequence[Selector]
    fields: Sequence[str]
    failures: Sequence[Failures]
    profile: Profile | None
    gate: Gate | None
    notes: Sequence[str]
    table: str | None  # a paper's table, which then stands alone

    @property
    def differences(self) -> list[Difference]:
        return [each for board in self.boards for each in board.differences]

    def shortfall(self, run: str, other: str, figure: Figure) -> Difference | None:
        """What a lead of `run` in `figure` may have cost: accuracy, or replies that were not read."""
        scales = next(board.scales for board in self.boards if run in board.runs)
        for each in (*root_scores(scales.all), *unread_beside(figure, scales.all)):
            found = scales.difference(other, run, each)
            if not (found and (paired := found.paired)) or paired.effect * (each.better or 0) > -1e-12:
                continue
            if each.metric != UNREAD or paired.p < LEVEL:
                return found
        return None

    @cached_property
    def is_graded_alike(self) -> bool:
        return not any(any(grading_differences(board.scales.cohort)) for board in self.boards)

    def shared_items(self, run: str) -> int:
        return next((board.scales.cohort.size for board in self.boards if run in board.runs), 0)

    @cached_property
    def metrics(self) -> list[tuple[str, MetricRow]]:
        """The rows of each run's own report, on the shared items, and the leaderboard's further ones."""
        rows: dict[tuple[Any, ...], tuple[str, MetricRow]] = {}
        for board in self.boards:
            own = ((run, row) for by_run in board.rows.values() for run, row in by_run.items())
            for run, row in (*own, *(() if self.selectors else self._all_rows(board.scales))):
                rows.setdefault((run, row.probe, row.metric, frozenset(row.by.items())), (run, row))
        places = {each.name: place for place, each in enumerate(self.entrants)}
        return sorted(rows.values(), key=lambda each: places[each[0]])

    def _all_rows(self, scales: Scales) -> Iterator[tuple[str, MetricRow]]:
        for entrant in scales.cohort.entrants:
            run, items = entrant.name, scales.cohort.items[entrant.name]
            tables = {probe: trials for probe, trials in scales.cohort.tables[run].items() if len(trials)}
            fields = {"category": {item.id: item.category for item in items}}
            for row in metric_rows(tables, fields, entrant.seed, anytime=scales.anytime):
                yield run, row
            for row in threshold_rows(tables, anytime=scales.anytime):
                yield run, row


def compare(
    entrants: Sequence[ComparedRun],
    selectors: Sequence[Selector] = (),
    by: Sequence[str] = (),
    rules: Rules | None = None,
    thresholds: Thresholds | None = None,
    table: str | None = None,
) -> Compared:
    """With `rules`, the last run is held to the gate."""
    groups = [own for each in (SEEING, DRAWING) if (own := [e for e in entrants if e.direction == each])]
    if rules and len(groups) > 1:
        raise InputError("--gate needs two runs of one direction, but one answers questions and one draws")
    cohorts = [join(group) for group in groups]
    by_category = profile(entrants, thresholds or Thresholds())
    for cohort in cohorts:
        has_other_use = not all(each.complete for each in entrants) if rules else _is_cross_modal(by_category)
        has_other_use |= table == AMVICC
        if not cohort.size and not has_other_use:
            raise InputError(nothing_shared(cohort))
    if table:
        selectors, by = preset(table, cohorts[0], selectors, by, by_category)
    elif selectors:
        gauges = [gauge for each in entrants for gauge in each.gauges.values()]
        for selector in selectors:
            must_select(selector, gauges)
    scales = [Scales(cohort) for cohort in cohorts]
    boards = corrected([leaderboard(each, selectors, by) for each in scales if each.cohort.size])
    for key in by:
        if boards and not any(
            split(each, key, b.scales.all) or key in each.by for b in boards for each in b.figures
        ):
            raise InputError(f'--by: no shared item has a field "{key}", and no probe compared has that key')
    changed = [each for own in scales for each in changed_answers(own)]
    return Compared(
        entrants,
        changed,
        boards,
        selectors,
        by,
        [each for board in boards for each in failures(board)],
        by_category,
        gate(scales[0], selectors, by, rules, changed) if rules else None,
        [*entrants[0].notes, *write_notes(cohorts, by_category)],
        table,
    )


def _is_cross_modal(by_category: Profile | None) -> bool:
    return by_category is not None and any(line.direction == DRAWING for line in by_category.lines)
