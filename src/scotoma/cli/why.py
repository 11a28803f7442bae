"""`scotoma why`."""

from typing import Annotated

from typer import Exit, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import TrustCode, assignments
from scotoma.cli.output import INCOMPLETE, command, resumable, say
from scotoma.cli.report import Format, Out, deliver


def why(
    run: options.RunName,
    item: Annotated[
        list[str] | None, Option(metavar="ID", help="Explain this failed item. Repeatable.")
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="K", help="Explain a fair sample of K failures.  [default: 20]")
    ] = None,
    finding: Annotated[
        int | None, Option(metavar="N", help="Explain the failures behind the report's finding N.")
    ] = None,
    selection: Annotated[
        str | None, Option(metavar="NAME", help="Explain the failures in a saved selection.")
    ] = None,
    against: Annotated[
        str | None,
        Option(
            metavar="REFERENCE", help="Explain why RUN answers differently from this run of the same model."
        ),
    ] = None,
    max_requests: Annotated[int | None, Option(metavar="N", help="Stop after N new requests.")] = None,
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            metavar="SPEC",
            help="The model to ask, if it has moved. With --against, the reference's.",
        ),
    ] = None,
    model_option: options.ModelOptions = None,
    format: Format = None,
    out: Out = None,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Find the cause of a run's failures, by the edit that undoes each.

    \b
      scotoma why RUN --limit 10 --out why.html
      scotoma why served --against local
    """
    with resumable():
        found = scotoma.why(
            run,
            workspace,
            item=item or (),
            limit=limit,
            finding=finding,
            selection=selection,
            against=against,
            max_requests=max_requests,
            model=None if against else model,
            against_model=model if against else None,
            model_options=assignments(model_option, "-M"),
            trust_code=trust_code,
            progress=True,
        )
    if deliver(found, format, out) and not against:
        place = ["--workspace", str(workspace)] if workspace else []
        say(f"\nFor the images before and after, add --out why.html, or open {command('view', run, *place)}")
    if not found.complete:
        raise Exit(INCOMPLETE)
