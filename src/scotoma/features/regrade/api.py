"""`regrade`: read a run's stored replies again."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.text import plural
from scotoma.core.trust import require_trust
from scotoma.engine.regrade import OtherGrader, regrade_run
from scotoma.features.correct.api import correcting
from scotoma.features.correct.edited_file import correct_from
from scotoma.features.run.judge_models import helper_labels, open_checker, open_judge, require_judge
from scotoma.features.run.names import split_options
from scotoma.features.run.planning import grader_given
from scotoma.features.runs.api import Location, Run, open_run
from scotoma.grading import ungradable, with_grader
from scotoma.grading.graders import imported_grader
from scotoma.inference.cached_model import Reporter
from scotoma.inference.judge import Judge
from scotoma.models import ModelSource
from scotoma.render.progress import watching
from scotoma.store.drawings import load_drawings
from scotoma.store.runs import RunRecord, get_run, load_items
from scotoma.store.trust import code_to_grade
from scotoma.store.workspace import Workspace, open_workspace
from scotoma.tasks.captioning.check import check_captions
from scotoma.tasks.image_generation.judge import PictureJudge

log = logging.getLogger("scotoma")


def regrade(
    run: str | Run,
    judge: ModelSource | None = None,
    workspace: Location | None = None,
    *,
    data: Any = None,
    images: Location | None = None,
    columns: Mapping[str, str] | None = None,
    grader: str | None = None,
    rubric: str | None = None,
    checker: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    progress: bool | None = None,
    trust_code: bool = False,
) -> Run:
    """Apply today's graders, and a judge if one is given, to a run's replies. Its model is not asked.

    With `grader` or `rubric`, the run becomes the one that `run` makes with those. `data` is its data
    file as edited, or a filled-in sheet of failures, whose answers become corrections. `images` and `columns`
    are as for `load`.
    """
    imported_grader.cache_clear()  # it may have been edited
    run = run if isinstance(run, Run) else open_run(run, workspace)
    options = split_options(model_options or {}, (), helper_labels(judge, checker))
    judge_model, picture_checker = open_judge(judge, options), open_checker(checker, options)
    if data is not None:
        with correcting(run, trust_code) as (opened, record), watching(progress) as display:
            display.say(correct_from(opened, record, data, {"images": images, "columns": columns}))
    with open_workspace(run.workspace) as opened, opened.sole_writer(run.name), watching(progress) as display:
        record, reporter = get_run(opened, run.name), Reporter(run.name, display.update)
        reader = Judge(opened, record, judge_model, reporter) if judge_model else None
        try:
            if record.draws:
                if grader or rubric:
                    raise InputError("--grader is for answers; images are graded by --judge or by people")
                display.say(_judge_drawings(opened, record, reader))
                return run
            regraded = _with_other_grader(opened, record, grader, rubric)
            code = code_to_grade(opened, record, regraded.items if regraded else None)
            require_trust(f'the run "{run.name}"', code - {regraded.spec if regraded else ""}, trust_code)
            for item in regraded.items if regraded else ():
                if reason := ungradable(item):
                    raise InputError(f"item {item.id} cannot be graded: {reason}")
            require_judge(regraded.items if regraded else (), judge)
            with reporter.doing("Reading the replies"):
                changes = regrade_run(opened, record, reader, rules=True, other=regraded)
        finally:
            if judge_model:
                judge_model.close()
        if picture_checker:
            check_captions(opened, record, picture_checker, reporter)
        display.say(
            f"Read {plural(changes.read, 'reply', 'replies')}; {plural(changes.changed, 'verdict')} changed"
            + (" besides." if data is not None else ".")
        )
    if changes.stale:
        log.warning(
            "%s rested on answers that have changed, and left the run; its own command asks for new ones",
            plural(changes.stale, "trial"),
        )
    return run


def _judge_drawings(workspace: Workspace, run: RunRecord, judge: Judge | None) -> str:
    if judge is None:
        raise InputError("no rule can grade an image; give --judge MODEL, or grade with `scotoma grades`")
    if not any(drawing.picture for drawing in load_drawings(workspace, run)):
        raise InputError(f'the run "{run.name}" has no images for a judge to see')
    pictures, changed = PictureJudge(workspace, run, judge, load_items(workspace, run)).grade()
    return f"Of {plural(pictures, 'image')}, the judge's grade changed for {changed:,}."


def _with_other_grader(
    workspace: Workspace, run: RunRecord, grader: str | None, rubric: str | None
) -> OtherGrader | None:
    """The items as a run with this grader would have had them."""
    if not (given := grader_given(grader, rubric)):
        return None
    stored = load_items(workspace, run)
    own = run.state.own_grader if "grader" in run.definition else {i.id: i.grader for i in stored if i.grader}
    items = with_grader([replace(item, grader=own.get(item.id)) for item in stored], grader, rubric)
    if all(item.id in own for item in items):
        log.warning("every item names its own grader, which --grader leaves alone")
    return OtherGrader(given, items, own)
