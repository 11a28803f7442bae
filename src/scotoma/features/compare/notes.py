"""What a reader must know before trusting a comparison."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from scotoma.core.text import plural
from scotoma.core.trials import Condition
from scotoma.features.compare.cohort import Cohort, content_indexes
from scotoma.features.compare.grading import grading_differences
from scotoma.features.compare.profile import Profile
from scotoma.features.compare.runs import DRAWING, SEEING

_MOST_NAMED = 4


def write_notes(cohorts: Sequence[Cohort], profile: Profile | None) -> list[str]:
    notes = [note for cohort in cohorts for note in _on_cohort(cohort)]
    if profile and len(cohorts) > 1:
        seen, drawn = (
            {
                name
                for line in profile.lines
                if line.direction == each
                for own in line.cells.values()
                for name in own
            }
            for each in (SEEING, DRAWING)
        )
        if not seen & drawn:
            notes.append(
                "The understanding and drawing runs have no category in common, so nothing joins them."
            )
    elif len(cohorts) > 1:
        notes.append("Understanding and drawing runs are joined by category, and these have no graded one.")
    return notes


def nothing_shared(cohort: Cohort) -> str:
    entrants = cohort.entrants
    if empty := [each.name for each in entrants if not each.items]:
        return f"{named(empty)} has no trials yet, so there is nothing to compare"
    indexes = zip(entrants, content_indexes([each.items for each in entrants]), strict=True)
    apart = next(
        ((a, b) for (a, one), (b, other) in combinations(indexes, 2) if not one.keys() & other), None
    )
    if not apart:
        return "no item is in all of these runs, though each two share some; compare fewer at a time"
    hint = ""
    if len({any(item.pictures for item in each.items) for each in apart}) > 1:
        hint = "; only one has images, so import the other with --data"
    return (
        f"{apart[0].name} and {apart[1].name} share no item. Items match by their images' pixels, question, "
        f"options, ground truth and system message, not by id{hint}"
    )


def level_name(level: Condition) -> str:
    return ":".join(f"{key}={value}" for key, value in level.items())


def named(names: Iterable[str]) -> str:
    listed = list(names)
    if len(listed) > _MOST_NAMED + 1:
        listed = [*listed[:_MOST_NAMED], f"{len(listed) - _MOST_NAMED:,} more"]
    return " and ".join(filter(None, (", ".join(listed[:-1]), listed[-1])))


def _on_cohort(cohort: Cohort) -> Iterator[str]:
    entrants = cohort.entrants
    for each in entrants:
        if not each.complete:
            yield f"{each.name} is incomplete, so its figures may yet move."
        yield from (f"{each.name}: {warning}" for warning in each.warnings)
        if each.unjudged:
            categories = named(category or "items with no category" for category in each.unjudged)
            yield f"The judge of {each.name} is no better than chance on {categories}, and grades none there."
    if not cohort.size:
        reason = nothing_shared(cohort)
        yield f"The {entrants[0].direction} runs have no leaderboard: {reason}."
        return
    yield from grading_differences(cohort)
    extra = [
        f"{len(each.items) - cohort.size:,} of {each.name}"
        for each in entrants
        if len(each.items) > cohort.size
    ]
    if extra:
        yield f"Items that did not match are left out: {named(extra)}."
    without: dict[str, list[str]] = {}
    for probe in cohort.probes:
        if lacking := [each.name for each in entrants if probe not in cohort.tables[each.name]]:
            without.setdefault(named(lacking), []).append(probe)
    for runs, probes in without.items():
        yield f"{runs} did not run {named(probes)}."
    for probe in cohort.probes:
        levels = {
            level_name(level): None
            for each in entrants
            for level in cohort.left_out.get((each.name, probe), ())
        }
        if levels:
            yield f"Left out of {probe}, since not every run has them: {named(levels)}."
        elif "+" not in probe and len({each.specs_of(probe) for each in entrants} - {frozenset()}) > 1:
            yield f"The runs differ in their settings of {probe}, so a difference need not be the model's."
        if fewer := max(cohort.unshared.get((each.name, probe), 0) for each in entrants):
            yield f"{probe} leaves out {plural(fewer, 'item')} on which not every run has the same trials."
    for setting in dict.fromkeys(name for each in entrants for name in each.settings):
        if len({str(each.settings[setting]) for each in entrants if setting in each.settings}) > 1:
            yield f"The runs differ in their {setting}, so a difference need not be the model's."
    if adaptive := [each.name for each in entrants if each.is_adaptive]:
        yield f"{named(adaptive)} ran adaptively, so intervals and tests are the wider, anytime ones."
