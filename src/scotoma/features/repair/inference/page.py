"""What a verdict shows of a fix: its remedies, its cost, and its rule for not answering."""

from collections.abc import Iterator, Mapping
from typing import Any

from scotoma.core.text import plural
from scotoma.render.page import Cell, Grid

Record = Mapping[str, Any]


def sentences(record: Record) -> list[str]:
    found = [f"The fix is {', and '.join(record['remedies'])}."] if record["remedies"] else []
    if bound := record["abstention"]:
        found += _of_rule(bound)
    if cost := record["cost"]:
        found.append(
            f"Each answer takes {cost['extra_requests']:.2g} extra "
            f"request{'s' * (round(cost['extra_requests'], 1) != 1)} and "
            f"{cost['extra_seconds']:.2f} s "
            f"more, or {cost['seconds']:.2f} s in all."
        )
    return found


def _of_rule(bound: Record) -> Iterator[str]:
    rate, items = f"{100 * bound['max_error']:g}%", plural(bound["items"], "independent item")
    if bound["threshold"] is None:
        more = f"About {bound['items_needed']:,} items would be needed." if bound["items_needed"] else ""
        yield (
            f"No threshold keeps the error under {rate} on {items}, so the fix abstains on everything. "
            + (more or "Even its surest answers are wrong too often; raise --max-error.")
        )
        return
    yield (
        f"It answers {bound['answered']:.0%} of the items, those whose {bound['by']} is at least "
        f"{bound['threshold']:.4g}. With 95% confidence, at most {rate} of such answers are wrong ({items})."
    )
    for row in bound.get("held_out", ()):
        if row["is_broken"]:
            yield f"{row['label']}, the bound does not hold: {row['error']:.0%} of its answers are wrong."


def grids(record: Record) -> Iterator[Grid]:
    if bound := record["abstention"]:
        rows = [
            [
                Cell(f"{each['threshold']:.4g}" + " (the rule)" * each["is_rule"], is_figure=False),
                Cell(f"{each['answered']:.1%}"),
                Cell(f"{each['error']:.1%}", f"{each['k']:,} of {each['n']:,}"),
            ]
            for each in bound["curve"]
        ]
        strong = {(place, 0) for place, each in enumerate(bound["curve"]) if each["is_rule"]}
        yield Grid(
            "Share answered against error", [f"Least {bound['by']}", "Answered", "Wrong"], rows, strong=strong
        )
        stresses = bound.get("held_out", ()) if bound["threshold"] is not None else ()
        if len(stresses) > 1:
            shades = {(place, 2): 0.7 for place, each in enumerate(stresses) if each["is_broken"]}
            title, note = (
                "The rule under cues and corruptions",
                "The bound is only for items like the clean ones.",
            )
            yield Grid(
                title, ["", "Answered", "Wrong"], list(map(_stress_cells, stresses)), note, shades=shades
            )
    if record["tried"]:
        rows = [
            [
                Cell("then " * each["on_top"] + each["remedy"], is_figure=False),
                Cell("–" if each["gain"] is None else f"{100 * each['gain']:+.1f}"),
                Cell(each["outcome"], is_figure=False),
            ]
            for each in record["tried"]
        ]
        yield Grid("Remedies tried on the training items", ["", "Gain, in points", ""], rows)


def _stress_cells(row: Record) -> list[Cell]:
    wrong = (
        Cell(f"{row['error']:.1%}", f"{100 * row['low']:.1f}–{100 * row['high']:.1f}")
        if row["n"]
        else Cell("–")
    )
    return [
        Cell(row["label"], is_figure=False),
        Cell(f"{row['answered']:.1%}", f"of {row['trials']:,}"),
        wrong,
    ]


def how_made(record: Record) -> Iterator[str]:
    training = record["training"]
    yield (
        f"The remedies were scored on {plural(training['samples'], 'trial')} of "
        f"{plural(training['items'], 'item')}."
    )
    if not record["has_probabilities"]:
        yield (
            "The model gives no probabilities, so the remedies that need them were not tried: "
            "contrast with the no-image prompt, the position prior and the yes/no threshold."
        )
    if record["abstention"]:
        among = (
            "the held-out items, since the others chose the remedies"
            if record["remedies"]
            else "all the items"
        )
        yield f"The rule for abstaining was fitted on {among}. The changes above are measured without it."


def how_to_use(record: Record) -> str:
    if not record["cost"]:
        return ""
    return (
        f"## Use\n\n    scotoma run DATA --model {record['model']} -M fix=THIS_FOLDER\n\nOr in Python:\n\n"
        '    scotoma.load_fix("THIS_FOLDER", MODEL).ask(question, images, options)\n'
    )
