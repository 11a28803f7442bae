"""The verdicts of the repairs that a run was the start or the outcome of."""

from scotoma.features.repair.result import METHOD, boards, how_made, sentences_of
from scotoma.store.runs import list_runs
from scotoma.store.workspace import Workspace
from scotoma.web.views.figures import Json
from scotoma.web.views.tables import plain_table


def repairs(workspace: Workspace, name: str) -> list[Json]:
    """Read afresh each time, since a verdict is kept with the tuned run and leaves the other unchanged."""
    return [
        {
            "verdict": record["verdict"],
            "sentences": sentences_of(record),
            "other": run.name if record["run"] == name else record["run"],
            "is_outcome": run.name == name,
            "tables": [plain_table(board) | {"strong": sorted(board.strong)} for board in boards(record)],
            "notes": record["notes"],
            "made": [*how_made(record), METHOD],
        }
        for run in reversed(list_runs(workspace))
        if (record := run.state.repair) and record["verdict"] and name in (run.name, record["run"])
    ]
