"""`scotoma demo`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import assignments
from scotoma.cli.output import INCOMPLETE, command, resumable, say, show

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PER_TASK = 8
_EXPLAINED = 6
# So few items settle a claim only when all have been asked, so the quickest probes go first.
_FIRST_PROBES = ("repeat", "order")
_EARLY_LEVEL = 0.005  # a tenth of the report's, so that it still holds among the other probes' claims


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the items and the report go.")] = Path(
        "scotoma-demo"
    ),
    model: Annotated[str, Option(metavar="SPEC", help="The model to profile.")] = MODEL,
    model_option: options.ModelOptions = None,
    limit: Annotated[int | None, Option(metavar="K", help="Take only K of the 72 items.")] = None,
    workspace: options.Workspace = None,
) -> None:
    """Draw some items, test a small real model on them, and explain a few failures.

    \b
      scotoma demo
    """
    settings = ({"tiles": "1"} if model == MODEL else {}) | assignments(model_option, "-M")
    with resumable():
        items = scotoma.make("patterns", out, per_task=PER_TASK)
        say(f"Drew pairs of images that differ in one thing: {items}")
        profile = partial(
            scotoma.run, items, model, workspace=workspace, limit=limit, model_options=settings, progress=True
        )
        for finding in profile(probes=_FIRST_PROBES).report().to_dict()["findings"]:
            if finding["p"] < _EARLY_LEVEL:
                say(f"Found: {finding['text']}")
        say("Adding the other probes")
        run = profile()
        report = run.report()
        report.save(out / "report.html")
        causes = None
        if report.complete and report.is_readable:
            say("Looking for the causes of a few failures")
            causes = scotoma.why(run, limit=_EXPLAINED, model_options=settings, progress=True)
            causes.save(out / "why.html")
    from scotoma.features.report.formats import BriefReport

    print()
    show(BriefReport(report))
    if causes:
        print()
        show(causes)
    place = ["--workspace", str(workspace)] if workspace else []
    tiles = ["-M", "tiles=1"] * (settings.get("tiles") == "1")  # without it, the same model is far slower
    say(f"\nThe report, with the images and replies behind each finding: {out / 'report.html'}")
    if causes:
        say(f"Those failures, before and after: {out / 'why.html'}")
    say(f"Try your own data:   {command('run', 'items.csv', '--model', model, *tiles)}")
    say(f"Open the dashboard:  {command('view', *place)}")
    if not (report.complete and report.is_readable):
        raise Exit(INCOMPLETE)
