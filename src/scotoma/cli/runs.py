"""`scotoma runs`."""

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat
from scotoma.cli.output import say, show_json
from scotoma.core.text import printable


def runs(format: options.Listing = ListFormat.TABLE, workspace: options.Workspace = None) -> None:
    """List the runs in a workspace."""
    found = [run.describe() for run in scotoma.list_runs(workspace)]
    if format is ListFormat.JSON:
        show_json(found)
        return
    if not found:
        say("No runs yet. Start one with `scotoma run` or `scotoma demo`, or give --workspace.")
        return
    rows = [("RUN", "STATE", "ITEMS", "TRIALS", "UPDATED (UTC)", "MODEL")]
    for run in found:
        state = "complete" if run["complete"] else "incomplete"
        updated = run["updated"][:16].replace("T", " ")
        rows.append(
            (
                run["run"],
                state,
                f"{run['items']:,}",
                f"{sum(run['counts'].values()):,}",
                updated,
                run["model"],
            )
        )
    # Padded by hand, never wrapped or cut: a name has to be copied whole.
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
