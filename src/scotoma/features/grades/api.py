"""People's grades of drawn images."""

import logging
from pathlib import Path
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.trials import Authority
from scotoma.features.runs.api import Location, Run, open_run
from scotoma.store.drawings import Drawing, load_drawings, save_grade
from scotoma.store.runs import RunRecord, get_run, load_items, save_run
from scotoma.store.workspace import Workspace, open_workspace
from scotoma.store.workspace import workspace_folder as find_folder

log = logging.getLogger("scotoma")


class GradesRead(NamedTuple):
    graded: int
    blank: int
    sampled: int  # of the graded, those that count as a random sample


def export_grades(
    run: str | Run,
    out: Location,
    workspace: Location | None = None,
    *,
    sample: int | None = None,
    seed: int = 0,
) -> int:
    """Write a .csv or .xlsx sheet to grade drawings on, with the images beside it. Gives their number.

    It is shuffled by `seed`, and does not show the judge's grades. `sample` takes so many first drawings.
    """
    from scotoma.features.grades.sheet import sheet_order, write_sheet

    if sample is not None and (not isinstance(sample, int) or sample < 1):
        raise InputError(f"--sample must be a whole number from 1 up, not {sample!r}")
    run = run if isinstance(run, Run) else open_run(run, workspace)
    with open_workspace(run.workspace) as opened, opened.transaction(write=False):
        record = get_run(opened, run.name)
        drawings = sheet_order(_drawings(opened, record), seed)
        items = {item.id: item for item in load_items(opened, record)}
    drawings = [each for each in drawings if each.is_first][:sample] if sample else drawings
    write_sheet(Path(out).expanduser(), drawings, items)
    return len(drawings)


def import_grades(run: str | Run, sheet: Location, workspace: Location | None = None) -> GradesRead:
    """Store the grades of a filled sheet, all or none. They override the judge's; a blank does nothing."""
    from scotoma.features.grades.sheet_reader import random_sample, read_sheet, scattered_sample

    run = run if isinstance(run, Run) else open_run(run, workspace)
    with open_workspace(run.workspace) as opened, opened.sole_writer(run.name):
        record = get_run(opened, run.name)
        drawings = _drawings(opened, record)
        rows = read_sheet(Path(sheet).expanduser(), drawings)
        graded = [row for row in rows if row.correct is not None]
        from_top = random_sample(rows, set(record.state.sampled))
        categories = {item.id: item.category for item in load_items(opened, record)}
        sampled = from_top or scattered_sample(rows, drawings, categories)
        with opened.transaction():
            for row in graded:
                save_grade(opened, record, row.drawing, row.correct)
            record.state.sampled = sorted({*record.state.sampled, *sampled})
            save_run(opened, record)
    if not graded:
        log.warning('%s has no grades; put yes or no under "correct"', sheet)
    elif not sampled and any(row.number and row.drawing.is_first for row in graded):
        log.warning(
            "these grades leave gaps, and are too few or unlike the rest, so they are no random sample; "
            "fill in the rows above the last one, and import it again"
        )
    elif not from_top and 0 < len(sampled) < sum(each.is_first for each in drawings if each.picture):
        log.warning(
            "these grades are taken as a random sample; if the images were picked or skipped for how they "
            "look, the corrected rate is biased"
        )
    return GradesRead(len(graded), len(rows) - len(graded), len(sampled))


def grade_picture(
    workspace_folder: Location | None, run_name: str, trial_id: str, correct: bool | None
) -> None:
    """Give one drawing a person's grade, or with None take it back. It overrides the judge's."""
    if not (correct is None or isinstance(correct, bool)):
        raise InputError(f"a grade is True, False or None, not {correct!r}")
    with open_workspace(find_folder(workspace_folder)) as workspace, workspace.transaction():
        run = get_run(workspace, run_name)
        found = load_drawings(workspace, run, trial_id) if trial_id.isprintable() else []
        if not found:
            raise InputError(f'the run "{run_name}" has no drawing "{trial_id}"')
        if not (found[0].picture or run.is_imported):
            status = found[0].verdicts[Authority.RULE].status
            raise InputError(f'the trial "{trial_id}" has no image to grade; its status is {status}')
        save_grade(workspace, run, found[0], correct)


def _drawings(workspace: Workspace, run: RunRecord) -> list[Drawing]:
    drawings = load_drawings(workspace, run)
    if not any(each.picture for each in drawings):
        raise InputError(f'the run "{run.name}" has no drawn images to grade')
    return drawings
