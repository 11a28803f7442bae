"""`regrade`: read a run's stored replies again."""

import logging
from collections.abc import Mapping
from typing import Any

from scotoma.api.helpers import helper_labels, open_checker, open_judge
from scotoma.api.naming import split_options
from scotoma.api.runs import Location, Run, open_run
from scotoma.api.watching import watching
from scotoma.core.text import plural
from scotoma.engine import regrading
from scotoma.engine.asking import Reporter
from scotoma.engine.checking import check_captions
from scotoma.engine.judging import Judge
from scotoma.models import ModelSource
from scotoma.store.runs import get_run
from scotoma.store.workspace import open_workspace

log = logging.getLogger("scotoma")


def regrade(
    run: str | Run,
    judge: ModelSource | None = None,
    workspace: Location | None = None,
    *,
    checker: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    progress: bool | None = None,
) -> Run:
    """Apply today's graders, and a judge if one is given, to a run's replies. Its model is not asked."""
    run = run if isinstance(run, Run) else open_run(run, workspace)
    options = split_options(model_options or {}, (), helper_labels(judge, checker))
    judge_model, picture_checker = open_judge(judge, options), open_checker(checker, options)
    with open_workspace(run.workspace) as opened, opened.sole_writer(run.name), watching(progress) as display:
        record, reporter = get_run(opened, run.name), Reporter(run.name, display.update)
        try:
            with reporter.doing("Reading the replies"):
                reader = Judge(opened, record, judge_model, reporter) if judge_model else None
                changes = regrading.regrade(opened, record, reader, rules=True)
        finally:
            if judge_model:
                judge_model.close()
        if picture_checker:
            check_captions(opened, record, picture_checker, reporter)
        display.say(
            f"Read {plural(changes.read, 'reply', 'replies')}; {plural(changes.changed, 'verdict')} changed."
        )
    if changes.stale:
        log.warning(
            "%s rested on answers that have changed, and left the run; its own command asks for new ones",
            plural(changes.stale, "trial"),
        )
    return run
