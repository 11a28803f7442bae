"""The failures that `why` has explained, each before and after its edit."""

import shlex

from scotoma.features.report.cards import marks
from scotoma.features.why.api import stored_explanation
from scotoma.features.why.page import CAUSES, how
from scotoma.features.why.result import Explained
from scotoma.results.run_data import RunData
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Located
from scotoma.web.images import address
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.cards import trial_cards
from scotoma.web.views.figures import Json


def causes(workspace: Workspace, snapshot: Snapshot) -> Json:
    if snapshot.run.draws:
        return {"command": None, "failures": 0, "causes": [], "items": []}
    found = stored_explanation(RunData(workspace, snapshot.run))
    run = shlex.join([found.run, *found.workspace_flags])
    cards = trial_cards(workspace, snapshot, [(each.item.id, each.evidence[0]) for each in found.items])
    return {
        "command": None if snapshot.run.is_imported else f"scotoma why {run}",
        "failures": found.failures,
        "causes": [
            each | {"meaning": CAUSES[each["cause"]][0], "remedy": CAUSES[each["cause"]][1].format(run)}
            for each in found.causes()
        ],
        "items": [card | _about(each) for card, each in zip(cards, found.items, strict=True)],
    }


def _about(found: Explained) -> Json:
    original = next(iter(found.item.pictures), None)
    region = marks(original, [Located(found.region, "The region", None)]) if original and found.region else []
    return {
        "cause": found.cause,
        "how": how(found),
        "original": original and address(original),
        "marks": [each._asdict() for each in region],
    }
