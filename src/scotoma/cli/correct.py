"""`scotoma correct`."""

import json
from typing import Annotated

from typer import Argument, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat, TrustCode
from scotoma.cli.output import say, show_json
from scotoma.core.text import plural, printable, shorten


def correct(
    run: options.RunName,
    item: Annotated[str | None, Argument(metavar="[ITEM]", help="The item's id.")] = None,
    answer: Annotated[
        str | None,
        Option(metavar="TEXT", help="The right answer: a letter, an option's text, a text, JSON or a box."),
    ] = None,
    exclude: Annotated[bool, Option("--exclude", help="Leave the item out of every metric.")] = False,
    answered: Annotated[
        str | None, Option(metavar="TEXT", help='What a misread reply answered, or "" for nothing.')
    ] = None,
    trial: Annotated[
        str | None,
        Option(metavar="ID", help="The reply that --answered is about.  [default: the baseline's]"),
    ] = None,
    undo: Annotated[
        bool, Option("--undo", help="Take back the last correction, of the item or of the run.")
    ] = False,
    format: options.Listing = ListFormat.TABLE,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Correct a ground truth or exclude an item, with no new request.

    With no item, it lists the run's corrections and its likely label errors.

    \b
      scotoma correct RUN 17 --answer B
      scotoma correct RUN 23 --exclude
      scotoma correct RUN --undo
    """
    opened = scotoma.open_run(run, workspace)
    is_change = item is not None or answer is not None or answered is not None or exclude or undo
    if is_change:
        before, made = opened.describe()["headline"], scotoma.list_corrections(opened)["corrections"]
        scotoma.correct(
            opened, item, answer, exclude, answered=answered, trial=trial, undo=undo, trust_code=trust_code
        )
        after = opened.describe()["headline"]
        moved = (
            before
            and after
            and f" Its {after['metric']} goes from {before['value']:.1%} to {after['value']:.1%}."
        )
        left = scotoma.list_corrections(opened)["corrections"]
        ids = [str(each["item"]) for each in made if each not in left] or [str(item)]
        named = f"item {ids[0]}" if len(ids) == 1 else plural(len(ids), "item")
        verb = "Undid the correction of" if undo else "Excluded" if exclude else "Corrected"
        say(f"{verb} {named}.{moved or ''}")
    if format is ListFormat.JSON:
        show_json(scotoma.list_corrections(opened))
    elif not is_change:
        _list(scotoma.list_corrections(opened))


def _list(found: dict[str, list[dict[str, object]]]) -> None:
    print("Corrections" if found["corrections"] else "This run has no corrections.")
    for each in found["corrections"]:
        said = {
            name: value
            for name, value in each.items()
            if name not in ("item", "created") and value is not False
        }
        print(printable(f"  item {each['item']}: {shorten(json.dumps(said, ensure_ascii=False), 90)}"))
    print(
        "Likely label errors"
        if found["suspects"]
        else "No two other models in this workspace dispute a label."
    )
    for each in found["suspects"]:
        question = shorten(str(each["question"]), 50)
        print(
            printable(
                f'  item {each["item"]} ("{question}") says "{each["answer"]}", but every model '
                f'answers "{each["suggested"]}"'
            )
        )
