"""A repair's verdict: the record that is stored, and its formats."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from scotoma.core.safe_csv import to_csv
from scotoma.core.text import plural
from scotoma.features.compare import labels, words
from scotoma.features.repair.inference import page as fix_page
from scotoma.features.repair.verdict import Outcome, Role, Row, outcome
from scotoma.metrics.base import Scale
from scotoma.render import wording
from scotoma.render.document import Document
from scotoma.render.markdown import to_markdown
from scotoma.render.page import Cell, Grid, Page, Point, Points

Record = Mapping[str, Any]

METHOD = (
    "All figures are of held-out items. Changes are paired, on the items eligible on both sides. Their 95% "
    "intervals allow for shared pairs and images, but not for the luck of a training seed. p is one-sided, "
    "and corrected (Holm) among the targets for a gain and among all rows for harm; for controls, two-sided."
)
_NOTABLE_LOSS = 0.05
_OPENINGS = {
    Outcome.HELPED: "The repair helped.",
    Outcome.UNCLEAR: "The repair made no clear change.",
    Outcome.HARMED: "The repair did harm.",
}


def verdict_record(rows: Sequence[Row], controls: Mapping[str, str]) -> dict[str, Any]:
    """`controls` says, by kind, what each was trained on."""
    found, is_several = outcome(rows), len({row.data for row in rows}) > 1
    own = [row for row in rows if row.role is not Role.CONTROL]
    telling = [row for row in own if row.is_worse] + [
        row for row in own if row.role in (Role.TARGET, Role.BESIDE) and not row.is_worse
    ]
    sentences = [_OPENINGS[found], *(_sentence(row, is_several) for row in telling)]
    sentences += [_against_control(rows, kind, label) for kind, label in controls.items()]
    unsure = [
        _label(row, is_several)
        for row in own
        if (
            row.role is Role.TRUE_CUE
            or (row.figure.probe, row.figure.metric, row.figure.by) == ("baseline", "accuracy", {})
        )
        and not row.is_worse
        and -row.paired.interval().low > _NOTABLE_LOSS
    ]
    notes = (
        [f"There are too few items to rule out a loss of 5 points in: {'; '.join(unsure)}."] if unsure else []
    )
    if not any(row.role is Role.TARGET for row in rows):
        notes.append("The target was not measured: no held-out item is eligible for it before and after.")
    return {
        "verdict": found.value,
        "sentences": sentences,
        "rows": list(map(_row, rows)),
        "controls": dict(controls),
        "notes": notes,
    }


def _label(row: Row, with_data: bool = False) -> str:
    label = (
        "accuracy with a true hint, against none" if row.role is Role.TRUE_CUE else labels.label(row.figure)
    )
    label = label.replace(", prompt)", ")")
    return f"{label} on {row.data}" if with_data else label


def _sentence(row: Row, with_data: bool) -> str:
    before, after = (words.value(each, row.figure.scale) for each in (row.paired.before, row.paired.after))
    judged = "Worse" if row.is_worse else "Better" if row.is_better else "Not clearly changed"
    judged = "Beside it" if row.role is Role.BESIDE else judged
    return f"{judged}: {_label(row, with_data)}, from {before} to {after}."


def _against_control(rows: Sequence[Row], kind: str, label: str) -> str:
    own = [row for row in rows if row.role is Role.CONTROL and row.against == kind]
    better, worse = (
        [_label(row) for row in own if row.is_better],
        [_label(row) for row in own if row.is_worse],
    )
    if not (better or worse):
        return f"No clear gain over training on {label}."
    parts = [
        f"{word} in {', '.join(dict.fromkeys(found))}"
        for word, found in (("better", better), ("worse", worse))
        if found
    ]
    return f"Against training on {label}, it is {' and '.join(parts)}."


def _row(row: Row) -> dict[str, Any]:
    paired, (effect, low, high) = row.paired, row.paired.interval()
    return {
        "data": row.data,
        "role": row.role.value,
        "label": _label(row),
        **row.figure.to_dict(),
        "scale": row.figure.scale.name.lower(),
        "against": row.against,
        **{"before": paired.before, "after": paired.after, "effect": effect, "low": low, "high": high},
        **{"p": row.p, "n": len(paired.sets), "units": paired.units, "by_seed": list(row.by_seed)},
        "outcome": "better" if row.is_better else "worse" if row.is_worse else None,
    }


def boards(record: Record) -> Iterator[Grid]:
    """The verdict's tables, which the dashboard shows too."""
    groups: dict[tuple[str, str], list[Record]] = {}
    for row in record["rows"]:
        groups.setdefault((row["against"] if row["role"] == Role.CONTROL else "", row["data"]), []).append(
            row
        )
    for (control, data), rows in sorted(groups.items(), key=lambda group: bool(group[0][0])):
        title = f"Against training on {record['controls'][control]}, on {data}" if control else f"On {data}"
        sides = ["Control", "Repair"] if control else ["Before", "After"]
        strong = {(place, 0) for place, row in enumerate(rows) if row["role"] == Role.TARGET}
        note = (
            "The rows that the repair aims at are marked. In the row of the true hint, both figures are of "
            "the repaired model: with no hint, and with it."
        )
        has_cue = any(row["role"] == Role.TRUE_CUE for row in rows)
        headings = ["", *sides, "Change", "p", "n", ""]
        shades = {(place, 3): 0.7 for place, row in enumerate(rows) if row["outcome"] == "worse"}
        yield Grid(
            title, headings, list(map(_cells, rows)), note if has_cue else "", strong=strong, shades=shades
        )
    if record.get("method") == "inference":
        yield from fix_page.grids(record)


def _cells(row: Record) -> list[Cell]:
    scale = Scale[row["scale"].upper()]
    seeds = sorted(row["by_seed"])
    spread = f"{wording.number(seeds[0], scale)}–{wording.number(seeds[-1], scale)}" if len(seeds) > 1 else ""
    return [
        Cell(row["label"], is_figure=False),
        Cell(words.value(row["before"], scale)),
        Cell(words.value(row["after"], scale), spread and f"seeds {spread}"),
        Cell(
            words.signed(row["effect"], scale),
            " to ".join(wording.number(row[end], scale) for end in ("low", "high")),
        ),
        Cell("" if row["role"] == Role.BESIDE else "<0.001" if row["p"] < 0.001 else f"{row['p']:.2g}"),
        Cell(f"{row['n']:,}"),
        Cell(row["outcome"] or "", is_figure=False),
    ]


def how_made(record: Record) -> Iterator[str]:
    training, held_out = record["training"], plural(record["split"]["held_out"], "item")
    yield f"Held out before any choice: {held_out} of the run {record['run']}."
    if record.get("method") == "inference":
        yield from fix_page.how_made(record)
        return
    size = f"{plural(training['samples'], 'sample')} of {plural(training['items'], 'item')}"
    yield f"The training set has {size}: {training['made']}."
    if "rank" in training:
        yield (
            "LoRA of rank {rank} and alpha {alpha} on the language model's query and value projections. "
            "AdamW at {learning_rate:g}, batch size {batch_size}, epochs {epochs}, seed {seed}. "
            "The loss, on the answers alone, went from {first_loss:.3f} to {last_loss:.3f}."
        ).format(**training, seed=record["seed"])


def sentences_of(record: Record) -> list[str]:
    return [
        *record["sentences"],
        *(fix_page.sentences(record) if record.get("method") == "inference" else ()),
    ]


def page(record: Record) -> Page:
    opening, *reasons = sentences_of(record) or [""]
    blocks: list[Points | Grid] = [Points(opening, [Point("", each) for each in reasons])] if opening else []
    blocks += [*boards(record), Points("How it was made", [Point("", line) for line in how_made(record)])]
    title = f"Repair of {record['model']} for {record['probe']}"
    return Page(title, record["out"], blocks, record["notes"], METHOD if record["rows"] else "")


def card(record: Record) -> str:
    """The folder's README. An adapter's has the header that the Hugging Face hub reads."""
    if record.get("method") == "inference":
        return "\n".join([to_markdown(page(record)), fix_page.how_to_use(record)])
    base = "" if Path(record["model"]).exists() else f"base_model: {json.dumps(record['model'])}\n"
    use = f"## Use\n\n    scotoma run DATA --model {record['model']} -M adapter=THIS_FOLDER\n"
    header = f"---\n{base}library_name: peft\ntags: [lora, scotoma]\n---\n"
    return "\n".join([header, to_markdown(page(record)), use])


def _sheet(record: Record) -> str:
    rows = [
        {**row, "by": json.dumps(row["by"]), "by_seed": json.dumps(row["by_seed"])} for row in record["rows"]
    ]
    return to_csv(list(rows[0]) if rows else [], (list(row.values()) for row in rows))


class Repair(Document[Record]):
    """A repair and its verdict. It prints as a table, and shows as a page in a notebook."""

    @property
    def verdict(self) -> str | None:
        """`helped`, `no clear change` or `did harm`; None if the training set was only exported."""
        return self._result["verdict"] and str(self._result["verdict"])

    def to_dict(self) -> dict[str, Any]:
        return dict(self._result)

    def _page(self, *, in_terminal: bool = False) -> Page:
        return page(self._result)

    def _own_formats(self) -> Mapping[str, Callable[[], str]]:
        return {"csv": lambda: _sheet(self._result)}
