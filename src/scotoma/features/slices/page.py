"""A run's slices in plain words, for a terminal."""

import io

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from scotoma.core.text import plural, printable, shorten
from scotoma.features.slices.item_errors import describe
from scotoma.features.slices.result import NamedSlice, Slicing

_METHOD = (
    "Slices are found on half of the items. The figures after Items come from the other half: excess is the "
    "slice's {measure} less the rest's, in points, with its 95% CI. A slice is confirmed if that lies above "
    "0 and is significant after correcting for all of them; the others may well be chance."
)


def summary(result: Slicing) -> RenderableType:
    subject = describe(result.probe, {**result.condition, **({"task": result.task} if result.task else {})})
    measured = plural(sum(error is not None for error in result.errors), "item")
    if result.mean_error is not None:
        measured += f", mean {result.measure} {result.mean_error:z.1%}"
    parts: list[RenderableType] = [
        Text(printable(f"{result.run}: {subject}"), "bold"),
        Text(printable(f"{measured}; placed by {result.embedder}, alpha {result.alpha:g}"), "dim"),
        "",
        Text(printable(_verdict(result))),
    ]
    if result.slices:
        parts += ["", _table(result), ""]
    parts += [Text.assemble(("! ", "yellow"), printable(note)) for note in result.notes]
    if result.slices:
        parts.append(Text(_METHOD.format(measure=result.measure), "dim"))
    return Group(*parts)


def summary_text(result: Slicing) -> str:
    console = Console(file=io.StringIO(), width=100, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(summary(result))
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _verdict(result: Slicing) -> str:
    confirmed = [each for each in result.slices if each.confirmed]
    if not confirmed:
        return "No slice is confirmed." if result.slices else "No slice was found."
    best = confirmed[0]
    return (
        f"{plural(len(confirmed), 'slice is', 'slices are')} confirmed. The clearest is {best.name}: "
        f"its {result.measure} is {best.error:z.0%}, against {best.rest_error:z.0%} for the rest."
    )


def _table(result: Slicing) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("#", justify="right")
    table.add_column("Slice", overflow="fold")
    for heading in ("Items", result.measure.capitalize(), "Rest", "Excess"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Confirmed", no_wrap=True)
    for each in result.slices:
        name = Text(printable(each.name), "bold" if each.confirmed else "")
        name.append(
            printable(f"\n{each.kind}, such as {', '.join(shorten(i, 24) for i in each.examples[:3])}"), "dim"
        )
        verdict = Text(f"yes, p = {each.p:.1g}", "red") if each.confirmed else Text("no")
        table.add_row(str(each.number), name, f"{each.size:,}", *_figures(each), verdict)
    return table


def _figures(each: NamedSlice) -> list[str]:
    if each.excess is None or each.low is None or each.high is None:
        return ["–"] * 3
    low = f"{100 * each.low:+.1g}" if 0 < each.low < 0.01 else f"{round(100 * each.low):+}"  # never +0
    excess = f"{round(100 * each.excess):+} ({low} to {round(100 * each.high):+})"
    return [f"{each.error:z.0%}", f"{each.rest_error:z.0%}", excess]
