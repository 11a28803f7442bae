"""`scotoma delete`."""

import sys
from typing import Annotated

from typer import Argument, Exit, Option, confirm

import scotoma
from scotoma.cli import options
from scotoma.cli.output import INCOMPLETE, say
from scotoma.core.errors import InputError
from scotoma.core.text import plural


def delete(
    runs: Annotated[list[str], Argument(metavar="RUN...", help="Names, as `scotoma runs` lists them.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    workspace: options.Workspace = None,
) -> None:
    """Remove runs from the disk, with all the questions, replies and images that no other run uses.

    \b
      scotoma delete RUN --yes
    """
    found = [scotoma.open_run(name, workspace) for name in dict.fromkeys(runs)]
    if not yes:
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError(
                "a deleted run cannot be brought back, and there is no terminal to ask; add --yes"
            )
        for each in map(scotoma.Run.describe, found):
            trials = plural(sum(each["counts"].values()), "trial")
            say(f"{each['run']}: {plural(each['items'], 'item')} and {trials} of {each['model']}")
        if not confirm(f"Delete {plural(len(found), 'run')} for good?", err=True):
            say("Nothing was deleted.")
            raise Exit(INCOMPLETE)
    scotoma.delete_run(found)
    say(f"Deleted {', '.join(run.name for run in found)}.")
