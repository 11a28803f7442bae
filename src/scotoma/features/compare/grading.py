"""Whether runs were graded alike. If they were not, a difference in their scores may be the grader's."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Reply
from scotoma.core.text import plural, shorten
from scotoma.core.trials import BASELINE
from scotoma.features.compare.cohort import Cohort
from scotoma.features.compare.runs import ComparedRun
from scotoma.grading.graders import grade
from scotoma.grading.specs import parse_spec

# These verdicts stand in for the item's own grader, or over it, and so do not name it.
_STAND_INS = ("judge", "person", "imported")


def grading_differences(cohort: Cohort) -> Iterator[str]:
    """A sentence for each way in which a run was graded otherwise than the first."""
    first, *others = cohort.entrants
    theirs = _graders(cohort, first) if others else {}
    for other in others:
        own = _graders(cohort, other)
        pairs = [(theirs[place], own[place]) for place in own if place in theirs]
        unlike = {pair for pair in set(pairs) if _settings(pair[0]) != _settings(pair[1])}
        if differing := [pair for pair in pairs if pair in unlike]:
            before, after = (shorten(each, 80) for each in differing[0])
            yield (
                f"The runs were graded differently on {plural(len(differing), 'item')}: {first.name} by "
                f'"{before}", and {other.name} by "{after}". `scotoma regrade RUN --grader NAME` grades '
                "a run again."
            )
        for name in sorted({one for one, another in pairs if one == another}):
            if len({each.grader_code.get(name) for each in (first, other)} - {None}) > 1:
                yield (
                    f'{first.name} and {other.name} were graded by different versions of "{name}". '
                    "`scotoma regrade RUN` grades a run with the present one."
                )
    for one, other in combinations(cohort.entrants, 2):
        if one.judge != other.judge and (one.is_judged or other.is_judged):
            yield (
                f"The runs were graded differently: {one.name} with {_judge(one)}, and {other.name} with "
                f"{_judge(other)}. `scotoma regrade RUN --judge MODEL` grades a run again."
            )
            return


def _graders(cohort: Cohort, entrant: ComparedRun) -> Mapping[int, str]:
    """By the place of each shared item."""
    trials, items = cohort.tables[entrant.name].get(BASELINE), cohort.items[entrant.name]
    if trials is None:
        return {}
    replied = trials[trials.status != "error"]
    return {
        place: _own_grader(items[place]) if grader in _STAND_INS else grader
        for place, grader in zip(replied.item_position, replied.grader, strict=True)
    }


def _own_grader(item: Item) -> str:
    try:
        return item.grader or grade(item, Reply.failure("")).grader
    except InputError:  # an import can bring verdicts for items that no grader suits
        return ""


def _settings(grader: str) -> object:
    """The order of settings, and whether a default is written out, make no other grader."""
    try:
        return parse_spec(grader)._replace(label="")
    except InputError:
        return grader


def _judge(entrant: ComparedRun) -> str:
    return f"the judge {entrant.judge}" if entrant.judge else "no judge"
