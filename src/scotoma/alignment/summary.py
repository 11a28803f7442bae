"""The result in plain words, for a terminal."""

from collections.abc import Sequence

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from scotoma.alignment.matching import Evidence
from scotoma.alignment.result import LEVEL, Group, Measured
from scotoma.core.text import plural, printable, shorten
from scotoma.stats.intervals import Estimate

_METHOD = (
    "Own and other: a picture's mean cosine with its own notation, and with the others of its category. "
    "Nearest: how often its own is the closest. Ranges are 95%. Aligned: either measure beats shuffled "
    "pairs at some layer, after correcting for all the layers and rows."
)


def summary(measured: Measured, model: str, data: str, notes: Sequence[str]) -> RenderableType:
    overall = measured.overall.figures
    title = Text(printable(f"{model} on {data}"), "bold")
    if measured.failures:
        title.append("  INCOMPLETE", "bold red")
    size = Text(f"{plural(overall.n, 'pair')}, {plural(len(overall.layers) - 2, 'layer')}", "dim")
    parts: list[RenderableType] = [title, size, ""]
    parts += [Text(printable(sentence)) for sentence in findings(measured)]
    parts += ["", _table(measured.groups), ""]
    parts += [Text.assemble(("! ", "yellow"), printable(note)) for note in notes]
    return Stack(*parts, Text(_METHOD, "dim"))


def findings(measured: Measured) -> list[str]:
    overall, control = measured.overall, measured.control
    if overall.aligned:
        sentences = _claims(overall, "A picture", "notation")
    else:
        sentences = [
            "Over all items, no layer is shown to put a picture closer to its own notation than to "
            f"another's. With {plural(overall.figures.n, 'pair')}, a weak alignment could be missed."
        ]
    if len(measured.categories) > 1 and (
        names := [each.name for each in measured.categories if each.aligned]
    ):
        sentences.append(f"Categories that show alignment by themselves: {', '.join(names)}.")
    if control and control.aligned:
        sentences.append("Control: " + _claims(control, "a natural picture", "label")[0])
    elif control:
        sentences.append(
            f"Control: alignment is not shown for {control.figures.n} natural pictures and their labels."
        )
    return sentences


def _claims(group: Group, subject: str, text: str) -> list[str]:
    figures, claims = group.figures, []
    if group.closer_p <= LEVEL:
        layer = figures.layers[figures.closer.layer]
        claims.append(
            f"{subject} is closer to its own {text} than to another's (p = {group.closer_p:.2g}), "
            f"most clearly at {_place(group, figures.closer)}: cosine {layer.cosine.value:.3f}, "
            f"a gap of {layer.gap.value:+.2g}."
        )
    if group.nearest_p <= LEVEL:
        layer = figures.layers[figures.nearest.layer]
        claims.append(
            f"{subject} is nearest its own {text} more often than chance (p = {group.nearest_p:.2g}), most "
            f"clearly at {_place(group, figures.nearest)}: {layer.nearest.value:.0%} "
            f"against {_chance(figures.chance)}."
        )
    return claims


def _place(group: Group, evidence: Evidence) -> str:
    name = group.figures.layers[evidence.layer].name
    return {"input": "the decoder's input", "final": "the final norm"}.get(name, f"layer {name}")


def _table(groups: Sequence[Group]) -> Table:
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    table.add_column("At the final norm", overflow="fold")
    for heading in ("n", "own", "other", "gap", "nearest", "chance", "aligned"):
        table.add_column(heading, justify="right", no_wrap=True)
    for group in groups:
        figures, last = group.figures, group.figures.layers[-1]
        table.add_row(
            Text(printable(shorten(group.name, 30))),
            f"{figures.n:,}",
            f"{last.cosine.value:.3f}",
            f"{last.mismatched.value:.3f}",
            _ranged(last.gap, "+.4f"),
            _ranged(last.nearest, ".0%"),
            _chance(figures.chance),
            Text("yes", "bold cyan") if group.aligned else Text("not shown", "dim"),
        )
    return table


def _ranged(estimate: Estimate, form: str) -> Text:
    value, low, high = (format(each, form) for each in estimate)
    return Text.assemble(value, (f" ({low}, {high})", "dim"))


def _chance(rate: float) -> str:
    return f"{rate:.1%}" if rate < 0.02 else f"{rate:.0%}"
