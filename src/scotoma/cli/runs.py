"""`scotoma runs`, `scotoma rename` and `scotoma note`."""

from typing import Annotated, Any

from typer import Argument

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat
from scotoma.cli.output import say, show_json
from scotoma.core.text import printable, shorten

_SEARCHED = ("run", "model", "data", "note", "state")


def runs(
    words: Annotated[
        list[str] | None,
        Argument(metavar="WORD...", help="Only runs whose name, model, data, note or state has these."),
    ] = None,
    format: options.Listing = ListFormat.TABLE,
    workspace: options.Workspace = None,
) -> None:
    """List the runs, with their state, data and accuracy.

    \b
      scotoma runs
      scotoma runs invoices stopped
    """
    from scotoma.features.runs.status import in_words

    every = [run.describe() for run in scotoma.list_runs(workspace)]
    found = [run for run in every if all(word.casefold() in _text(run) for word in words or ())]
    if format is ListFormat.JSON:
        show_json(found)
        return
    if not found:
        say(
            "No run has those words."
            if every
            else "No runs yet. Start one with `scotoma run` or `scotoma demo`, or give --workspace."
        )
        return
    rows = [("RUN", "STATE", "ITEMS", "TRIALS", "ACCURACY", "UPDATED (UTC)", "MODEL", "DATA", "NOTE")]
    for run in found:
        counts = (f"{run['items']:,}", f"{sum(run['counts'].values()):,}", _score(run["headline"]))
        about = (
            run["updated"][:16].replace("T", " "),
            run["model"],
            run["data"],
            shorten(run["note"] or "", 60),
        )
        rows.append((run["run"], in_words(run), *counts, *about))
    # Padded by hand, never wrapped or cut: a name has to be copied whole.
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    for run in (run for run in found if run["reason"]):
        again = f"To continue: {run['command']}" if run["command"] else "The call that made it continues it."
        say(f"\n{run['run']} stopped: {run['reason'].rstrip('.')}. {again}")


def rename(
    run: options.RunName,
    name: Annotated[str, Argument(metavar="NAME", help="Its new name.")],
    workspace: options.Workspace = None,
) -> None:
    """Give a run another name.

    \b
      scotoma rename latest baseline
    """
    scotoma.open_run(run, workspace).rename(name)
    say(f"The run is now {name}.")


def note(
    run: options.RunName,
    text: Annotated[str, Argument(metavar="TEXT", help='The note, or "" to remove it.')],
    workspace: options.Workspace = None,
) -> None:
    """Give a run a note, which `runs` and the dashboard show.

    \b
      scotoma note latest "before the prompt change"
    """
    scotoma.open_run(run, workspace).set_note(text)


def _text(run: dict[str, Any]) -> str:
    return "\n".join(run[name] or "" for name in _SEARCHED).casefold()


def _score(headline: dict[str, Any] | None) -> str:
    if headline is None:
        return "–"
    return (
        f"{headline['value']:.1%}" if headline["metric"] == "accuracy" else f"score {headline['value']:.2f}"
    )
