"""`scotoma selections`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

import scotoma
from scotoma.cli import options, slices
from scotoma.cli.options import ListFormat, TrustCode
from scotoma.cli.output import say, show_json
from scotoma.core.errors import InputError
from scotoma.core.text import plural, printable
from scotoma.core.user_input import read_text

app = Typer(
    name="selections",
    help=(
        "List, save, export and delete named sets of a run's items.\n\n\b\n  scotoma "
        "selections\n  scotoma selections export NAME --out DIR"
    ),
    rich_markup_mode=None,
)

Name = Annotated[str, Argument(metavar="NAME", help="The selection's name.")]


class Layout(StrEnum):
    NATIVE = "native"
    COCO = "coco"


@app.callback(invoke_without_command=True)
def _by_default(
    context: Context, format: options.Listing = ListFormat.TABLE, workspace: options.Workspace = None
) -> None:
    if context.invoked_subcommand is None:
        list_(format, workspace)
    elif workspace or format is not ListFormat.TABLE:
        raise InputError(f"give the options after `{context.invoked_subcommand}`")


@app.command("list")
def list_(format: options.Listing = ListFormat.TABLE, workspace: options.Workspace = None) -> None:
    """List a workspace's selections.

    \b
      scotoma selections
      scotoma selections export NAME --out DIR
    """
    from scotoma.features.slices.item_errors import describe

    found = scotoma.list_selections(workspace)
    if format is ListFormat.JSON:
        show_json([each.to_dict() for each in found])
        return
    if not found:
        say("No selections yet. Save one with `scotoma selections save`, or in `scotoma view`.")
        return
    rows = [("SELECTION", "RUN", "ITEMS", "UNDER", "FROM")]
    rows += [(s.name, s.run, f"{len(s.items):,}", describe(s.probe, s.condition), s.origin) for s in found]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))


@app.command()
def save(
    name: Name,
    run: options.RunName,
    number: Annotated[
        int | None,
        Option(
            "--slice", metavar="NUMBER", help="A slice, as `scotoma slices` numbers it with these options."
        ),
    ] = None,
    ids: Annotated[
        list[str] | None, Option(metavar="A,B|@FILE", help="Item ids, or a file with one on each line.")
    ] = None,
    probe: slices.Probe = None,
    measure: slices.Measure = None,
    task: slices.Task = None,
    alpha: slices.Alpha = 0.1,
    embedder: slices.Embedder = None,
    seed: options.Seed = 0,
    replace: Annotated[bool, Option("--replace", help="Replace a selection of this name.")] = False,
    workspace: options.Workspace = None,
) -> None:
    """Save a slice, or the items that you name."""
    if (number is None) == (not ids):
        raise InputError("give either --slice NUMBER or --ids")
    if number is None:
        wanted = [each for text in ids or () for each in _ids(text)]
        saved = scotoma.save_selection(name, run, wanted, probe=probe, replace=replace, workspace=workspace)
    else:
        result = scotoma.slices(
            run,
            probe=probe,
            measure=measure,
            task=task,
            alpha=alpha,
            embedder=embedder,
            seed=seed,
            workspace=workspace,
            progress=True,
        )
        if not 1 <= number <= len(result.slices):
            raise InputError(
                f"there is no slice {number}; these options give {plural(len(result.slices), 'slice')}"
            )
        chosen = result.slices[number - 1]
        saved = scotoma.save_selection(
            name,
            run,
            chosen.members,
            probe=result.probe,
            condition=result.condition,
            origin=f"{'a confirmed' if chosen.confirmed else 'an unconfirmed'} slice: {chosen.name}",
            replace=replace,
            workspace=workspace,
        )
    say(f'Saved "{saved.name}": {plural(len(saved.items), "item")}, from {saved.origin}.')


@app.command()
def export(
    name: Name,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the items, images and manifest.")],
    format: Annotated[Layout, Option(case_sensitive=False, help="How to write the items.")] = Layout.NATIVE,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Write a selection as data, with its corrupted images."""
    print(
        scotoma.export_selection(
            name, out, format=format.value, workspace=workspace, progress=True, trust_code=trust_code
        )
    )


@app.command()
def delete(name: Name, workspace: options.Workspace = None) -> None:
    """Forget a selection. Its run stays."""
    scotoma.delete_selection(name, workspace)
    say(f'Deleted "{name}".')


def _ids(text: str) -> list[str]:
    parts = read_text(text[1:], "--ids").splitlines() if text.startswith("@") else text.split(",")
    return [part.strip() for part in parts if part.strip()]
