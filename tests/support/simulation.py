"""A run's tables from a simulated model: the real plan and the real analysis, with no engine or store."""

import json
import random

import numpy as np
import pandas as pd

from scotoma.core.items import LETTERS
from scotoma.core.messages import Decoding, Reply, Status
from scotoma.core.trials import Verdict
from scotoma.engine.plan import Plan
from scotoma.probes.registry import DEFAULT_PROBES, parse_chain
from scotoma.results.tables import probe_tables
from scotoma.tasks.base import Asked
from scotoma.tasks.captioning.columns import add_caption_columns
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.registry import task_of
from tests.support.sound_models import read_request


def simulate(items, choose, seed, probes=DEFAULT_PROBES):
    """`choose(shown, draw)` gives the letter, in the item's own order, that the model picks."""
    plan = Plan([parse_chain(spec) for spec in probes], Prompt(), Decoding(8), seed)
    draw, rows, verdicts = random.Random(seed), [], {}
    for item in items:
        for step in plan.walk(item, lambda step: verdicts[step.id]):
            choice = choose(step.shown, draw)
            verdicts[step.id] = Verdict("choice", Status.ANSWERED, choice, correct=choice == item.answer)
            order = "".join(LETTERS[index] for index in step.shown.order)
            rows.append(
                (
                    step.id,
                    step.parent,
                    item.id,
                    step.probe,
                    json.dumps(step.condition),
                    order,
                    choice,
                    choice == item.answer,
                )
            )
    columns = ["trial", "parent", "item", "probe", "condition", "option_order", "choice", "correct"]
    table = pd.DataFrame(rows, columns=columns, dtype=object).astype({"correct": float})
    return probe_tables(table.assign(grader="choice", status="answered", score=table.correct), items)


def noisy(skill, spread, seed):
    """No fault but noise. The items of a pair are equally hard, and with no picture it guesses."""

    def choose(shown, draw):
        item = shown.item
        ease = skill + spread * random.Random(f"{seed} {item.pair or item.id}").uniform(-1, 1)
        letters = LETTERS[: len(item.options)]
        if not shown.show_pictures:
            return draw.choice(letters)
        return item.answer if draw.random() < ease else draw.choice(letters.replace(item.answer, ""))

    return choose


def noisy_runs(items, skill, spread, probes, seeds):
    """For each seed, the tables of a `noisy` model: planned once, with only the answers drawn anew.

    A verdict decides where a cue points and nothing else, and noise pays no heed to a cue.
    """
    planned = simulate(items, lambda shown, draw: shown.item.answer, 0, probes)
    planned = {name: trials.drop(columns="target", errors="ignore") for name, trials in planned.items()}
    baseline = pd.Index(planned["baseline"].trial)
    for seed in seeds:
        draw, tables = np.random.default_rng(seed), {}
        ease = skill + spread * draw.uniform(-1, 1, len(items))  # by cluster
        for name, trials in planned.items():
            counts, keys = trials.option_count.to_numpy(), np.array([*map(LETTERS.index, trials.answer)])
            correct = draw.random(len(trials)) < (1 / counts if name == "blind" else ease[trials.cluster])
            choices = np.array([*LETTERS], object)[(keys + ~correct * draw.integers(1, counts)) % counts]
            places = np.array([*map(str.index, trials.option_order, choices)], float)
            own = {"choice": choices, "place": places, "correct": 1.0 * correct, "score": 1.0 * correct}
            if name == "baseline":
                firsts = own
            else:
                parents = baseline.get_indexer(trials.parent)
                own |= {f"parent_{column}": values[parents] for column, values in firsts.items()}
            columns = {column: pd.Series(v, trials.index, v.dtype) for column, v in own.items()}
            tables[name] = trials.assign(**columns).copy()
        yield tables


class Simulator:
    """Runs many models of `sound_models` on one exam, through the real plan, prompts and graders.

    Each step is planned, rendered and graded once for each reply that leads to it, so later runs are cheap.
    """

    def __init__(self, exam, probes):
        self._items = exam.items
        plan = Plan([parse_chain(spec) for spec in probes], Prompt(), Decoding(16_384), 0)
        self._roots = [_Node(plan, plan.root(item), "") for item in exam.items]

    def tables(self, model):
        draw, rows, captions, nodes = random.Random(model.seed), [], {}, list(self._roots)
        for node in nodes:
            text = model.text(node.asked, draw)
            row, is_caption, children = node.outcome(text)
            rows.append(row)
            nodes += children
            if is_caption:
                captions[node.step.id] = text
        verdicts = pd.DataFrame(rows, columns=_COLUMNS, dtype=object).astype(
            {"score": float, "correct": float}
        )
        tables = probe_tables(verdicts, self._items)
        if captions:
            add_caption_columns(tables, self._items, captions, None)
        return tables


_COLUMNS = [
    "trial",
    "parent",
    "item",
    "probe",
    "condition",
    "option_order",
    "status",
    "grader",
    "choice",
    "score",
    "correct",
    "facts",
    "truth",
]


class _Node:
    def __init__(self, plan, step, earlier):
        self.step, self._plan, self._outcomes, self._children = step, plan, {}, {}
        request = plan.request(step, lambda item, trial: earlier)
        self.asked = read_request(request)
        shown = plan.shown(step, lambda item, trial: earlier)
        self._graded = Asked(
            shown.item, shown.order, request.turn_texts(), shown.truth, {"box_format": "pixels"}
        )

    def outcome(self, text):
        if text not in self._outcomes:
            step, shown = self.step, self.step.shown
            verdict = task_of(shown.item).grade(self._graded, Reply(text))
            order = "".join(LETTERS[index] for index in shown.order)
            row = (step.id, step.parent, shown.item.id, step.probe, json.dumps(step.condition), order)
            row += (verdict.status.value, verdict.grader, verdict.choice, verdict.score, verdict.correct)
            truth = self._graded.truth
            row += (
                json.dumps(verdict.details) if verdict.details else None,
                truth and json.dumps(truth.to_dict()),
            )
            children = [self._child(each, text) for each in self._plan.children(step, verdict)]
            self._outcomes[text] = row, verdict.grader == "caption" and verdict.choice, children
        return self._outcomes[text]

    def _child(self, step, text):
        key = step.id, text if step.shown.earlier else ""
        if key not in self._children:
            self._children[key] = _Node(self._plan, step, text)
        return self._children[key]
