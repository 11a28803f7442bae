"""The result in plain words, for a terminal."""

from collections.abc import Sequence

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from scotoma.core.text import plural, printable, shorten
from scotoma.features.align.metrics import Evidence
from scotoma.features.align.result import Group, Measured, Strength
from scotoma.stats.intervals import Estimate

_METHOD = (
    "Own and other: an image's mean cosine with its own notation, and with the others of its category. "
    "Nearest: how often its own is the closest. Ranges are 95%. Alignment is clear if nearest beats shuffled "
    "pairs at some layer, and faint if only the gap does, after correcting for all the layers and rows."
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
    sentences = [_finding(measured.overall, "Alignment", "notation")]
    names = [f"{each.name} ({each.alignment})" for each in measured.categories if each.aligned]
    if len(measured.categories) > 1 and names:
        sentences.append(f"Categories that show it by themselves: {', '.join(names)}.")
    if measured.control:
        sentences.append(_finding(measured.control, "For the natural images, alignment", "label"))
    return sentences


def _finding(group: Group, subject: str, text: str) -> str:
    figures, opening = group.figures, f"{subject} is {group.alignment}"
    if group.alignment is Strength.CLEAR:
        rate = figures.layers[figures.nearest.layer].nearest.value
        return (
            f"{opening}: at {_place(group, figures.nearest)}, where it is clearest, {rate:.0%} of images "
            f"are nearest their own {text}, against {_chance(figures.chance)} by chance "
            f"(p = {group.nearest_p:.2g})."
        )
    if group.alignment is Strength.FAINT:
        gap = figures.layers[figures.closer.layer].gap.value
        return (
            f"{opening}: at {_place(group, figures.closer)}, where it is clearest, an image's cosine with "
            f"its own {text} is {gap:.2g} higher than with another's (p = {group.closer_p:.2g}). "
            f"But no layer is shown to pick out its own {text} more often than chance."
        )
    return (
        f"{opening}: no layer puts an image closer to its own {text} than luck could. "
        f"With {plural(figures.n, 'pair')}, a weak alignment could be missed."
    )


def _place(group: Group, evidence: Evidence) -> str:
    name = group.figures.layers[evidence.layer].name
    return {"input": "the decoder's input", "final": "the final norm"}.get(name, f"layer {name}")


def _table(groups: Sequence[Group]) -> Table:
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    table.add_column("At the final norm", overflow="fold")
    for heading in ("n", "own", "other", "gap", "nearest", "chance", "any layer"):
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
            Text(group.alignment, "cyan" if group.aligned else "dim"),
        )
    return table


def _ranged(estimate: Estimate, form: str) -> Text:
    value, low, high = (format(each, form) for each in estimate)
    return Text.assemble(value, (f" ({low}, {high})", "dim"))


def _chance(rate: float) -> str:
    return f"{rate:.1%}" if rate < 0.02 else f"{rate:.0%}"
