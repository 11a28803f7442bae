"""The task of drawing an image."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace

from scotoma.core.messages import Decoding, Reply, Request, Status, Turn
from scotoma.core.trials import Verdict
from scotoma.inference.judge import Judge
from scotoma.store import runs, trials
from scotoma.store.drawings import UNGRADED
from scotoma.tasks.base import Asked, Session, Task
from scotoma.tasks.image_generation.judge import PictureJudge
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

log = logging.getLogger("scotoma")


class ImageGeneration(Task):
    name = "image generation"
    replies_in_text = False

    def request(
        self, shown: Presentation, prompt: Prompt, decoding: Decoding, seed: Callable[[], int]
    ) -> Request:
        # A rewording gets a seed of its own, as a rerun does, so that the rerun is its control.
        turn = Turn("user", (shown.question,))
        return Request((turn,), replace(decoding, seed=seed()), shown.sample, draws=True)

    def grade(self, asked: Asked, reply: Reply) -> Verdict:
        """A rule can tell only whether there is an image."""
        if reply.picture:
            return UNGRADED
        if reply.status is Status.ERROR:
            return Verdict(UNGRADED.grader, Status.ERROR)
        status = Status.UNPARSED if reply.status is Status.ANSWERED else reply.status
        return Verdict(UNGRADED.grader, status, score=0.0, correct=False)

    def prepare(self, session: Session) -> Callable[[], object] | None:
        workspace, run = session.workspace, session.run
        trials.forget_failed_judgements(workspace, run)
        if session.judge is None:
            if known := run.state.picture_judge:
                log.warning("this run had the judge %s; new images go ungraded", known["model"])
            return None
        items = [*runs.load_items(workspace, run), *session.items]
        judge = Judge(workspace, run, session.judge, session.reporter)
        return PictureJudge(
            workspace, run, judge, items, {each["prompt"] for each in session.conditions}
        ).grade
