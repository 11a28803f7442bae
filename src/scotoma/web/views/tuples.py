"""What a caption says, tuple by tuple, with the verdict on each."""

from scotoma.core.items import Item
from scotoma.grading.captions.claims import claims_of
from scotoma.grading.captions.tuples import tasks_of
from scotoma.store.browsing import TrialRow
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace
from scotoma.tasks.captioning.columns import stored_check
from scotoma.web.views.figures import Json

_VERDICTS = ("matched", "seen", "wrong", "lost")


def marked_tuples(
    workspace: Workspace, run: RunRecord, item: Item, row: TrialRow, parent: TrialRow | None
) -> list[Json] | None:
    """`matched` by a reference, `seen` in the clean image, `wrong`, or said by the parent and `lost`."""
    if row.grader != "caption" or row.status == "error":
        return None
    check = stored_check(workspace, run)
    now, before = (claims_of(_caption(each), item.references) for each in (row, parent))
    verdicts = dict.fromkeys(now.said, "matched")
    verdicts |= {each: "seen" if check and check(item, each) else "wrong" for each in now.unmatched}
    marked = [*verdicts.items(), *((each, "lost") for each in before.covered - now.covered)]
    return [
        {
            "text": " · ".join(each),
            "task": tasks_of(each)[-1],
            "verdict": verdict,
            "new": bool(parent) and verdict == "wrong" and each not in before.said,
        }
        for each, verdict in sorted(
            marked, key=lambda pair: (_VERDICTS.index(pair[1]), len(pair[0]), pair[0])
        )
    ]


def _caption(row: TrialRow | None) -> str:
    return row.reply or "" if row and row.choice is not None else ""
