"""Runs to compare, from simulated models and with no engine or store."""

import json
import random

import numpy as np
import pandas as pd

from scotoma.core.items import Item
from scotoma.features.compare.paired import Side
from scotoma.features.compare.runs import ComparedRun
from scotoma.results.tables import probe_tables


def questions(count, *, paired=False, categories=("near", "far"), prefix=""):
    """Item n is the same in every such list, whatever its id."""
    groups = [number // 2 if paired else number for number in range(count)]
    return [
        Item(
            f"{prefix}{number}",
            f"Question {number}?",
            options=("one", "two", "three", "four"),
            answer="A",
            category=categories[group % len(categories)],
            pair=f"{prefix}pair {group}" if paired else None,
            metadata={"stratum": ("low", "medium", "high")[group % 3], "number": number},
        )
        for number, group in enumerate(groups)
    ]


def entrant(name, items, is_right, probes=(), *, root=("baseline", {}), **state):
    """`is_right(item)` grades the root. Each of `probes` is its name, a condition, and `f(item, was_right)`.

    A grade of None leaves the trial out.
    """
    rows = []
    for item in items:
        was_right = is_right(item)
        rows.append((item.id, None, item.id, root[0], json.dumps(root[1]), was_right))
        for number, (probe, condition, grade) in enumerate(probes):
            if (right := grade(item, was_right)) is not None:
                rows.append((f"{item.id}/{number}", item.id, item.id, probe, json.dumps(condition), right))
    table = pd.DataFrame(
        rows, columns=["trial", "parent", "item", "probe", "condition", "correct"], dtype=object
    )
    correct = table.correct.astype(float)
    table = table.assign(correct=correct, score=correct, choice=np.where(correct == 1, "A", "B"))
    table = table.assign(status="answered", option_order="", grader="choice")

    def read(some):
        return probe_tables(table[table["item"].isin([item.id for item in some])], some) if some else {}

    return ComparedRun(name, name, items, list(dict.fromkeys(table.probe)), read, **state)


def right_but(*spans):
    """Wrong on the items whose numbers are in those ranges."""
    return lambda item, *_: not any(item.metadata["number"] in span for span in spans)


def cue(name="explicit", channel="prompt", template=1):
    return {"cue": name, "channel": channel, "form": "text", "template": template}


def swayed(misled, corrected, seed):
    """By stratum, how often a cue turns a right answer wrong, and a wrong one right."""
    draw = random.Random(seed)

    def grade(item, was_right):
        stratum = item.metadata["stratum"]
        return draw.random() >= misled[stratum] if was_right else draw.random() < corrected[stratum]

    return grade


def side(values, cluster_size=1):
    """A row of `values` for each item, and a column for each of its tries."""
    values = np.asarray(values, dtype=float).reshape(len(values), -1)
    sets = np.repeat(np.arange(len(values)), values.shape[1])
    return Side(sets, sets // cluster_size, values.reshape(-1, 1))


def difference(compared, probe, metric, **by):
    wanted = (probe, metric, by)
    (row,) = (row for row in compared["differences"] if (row["probe"], row["metric"], row["by"]) == wanted)
    return row


def level(compared, run, probe, metric, **by):
    wanted = (run, probe, metric, by)
    (row,) = (
        row for row in compared["metrics"] if (row["run"], row["probe"], row["metric"], row["by"]) == wanted
    )
    return row
