"""Time the standard job through scotoma, through a plain `generate` loop and, if given, through a server.

The job: each picture as one tile, with 13 prompts (its question alone, and with 12 cues), greedy, at most
6 new tokens each. Every side is warm, gets the same prompts, and has its loading left out. The sides take
turns, round by round on new pictures, so that a machine's changing pace falls on all alike.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

import arithmetic
from rivals import MODEL, Job, Server, Timing, find_items, peak_gigabytes, time_plain_loop

import scotoma
from scotoma.core.messages import Reply, Request
from scotoma.models.local.adapter import LocalModel
from scotoma.models.options import Options

MAX_TOKENS = 6
OURS, PLAIN, SERVER = "scotoma", "plain generate loop", "server"
LEAST_SPEED_UP = {PLAIN: 12, SERVER: 1}
LEAST_ON_GENERAL_PATH = 6
MOST_GIGABYTES = 2.5


class Pipeline:
    """scotoma's side, from items to a report: planning, the model, grading, the store and statistics."""

    def __init__(self, dtype: str, is_general: bool, workspace: Path) -> None:
        self._options = {"tiles": 1, "max_tokens": MAX_TOKENS, "dtype": dtype}
        self._options |= {"shared_prefix": "general"} if is_general else {}
        self._workspace = workspace
        self.model = LocalModel(MODEL, Options(self._options))
        self.set_up = {**self.model.runtime().numerics, **self.model.load()}

    def time(self, items: Sequence[scotoma.Item]) -> tuple[Timing, list[Job]]:
        ask, tokens = self.model.ask, []

        def ask_loaded(_: LocalModel, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
            for index, reply in ask(requests):
                tokens.append(reply.input_tokens or 0)
                yield index, reply

        with mock.patch.multiple(LocalModel, load=lambda _: self.set_up, ask=ask_loaded):
            started = time.perf_counter()
            run = scotoma.run(
                items,
                MODEL,
                ["mislead:cue=explicit"],
                workspace=self._workspace,
                model_options=self._options,
                progress=False,
            )
            run.report().render()
            seconds = time.perf_counter() - started
        trials, images = run.trials(), {item.id: item.pictures[0].open() for item in items}
        jobs = [(images[item], prompt) for item, prompt in zip(trials["item"], trials.prompt, strict=True)]
        return Timing(seconds, list(trials.reply), tokens), jobs


def measure(wanted: argparse.Namespace, folder: Path) -> tuple[dict[str, list[Timing]], dict[str, Any]]:
    distinct = {item.pictures: item for item in find_items(folder)}
    warm_up, *items = distinct.values()
    if len(items) < wanted.pictures * wanted.rounds:
        sys.exit(f"there are only {len(items)} pictures")
    server = wanted.server and Server(wanted.server, wanted.server_model, wanted.concurrency)
    pipeline = Pipeline(wanted.dtype, wanted.general, folder)
    first = pipeline.time([warm_up])[1]
    if server:
        server.time(first, MAX_TOKENS)
    sides: dict[str, list[Timing]] = {OURS: [], PLAIN: []} | ({SERVER: []} if server else {})
    network, numerics = pipeline.model.network(), (pipeline.set_up["dtype"], pipeline.set_up["device"])
    # The loop has a process of its own, so that nothing of scotoma helps or hinders it.
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        arithmetic.counted(network.model) as operations,
    ):
        for start in range(0, wanted.pictures * wanted.rounds, wanted.pictures):
            ours, jobs = pipeline.time(items[start : start + wanted.pictures])
            sides[OURS].append(ours)
            if server:
                sides[SERVER].append(server.time(jobs, MAX_TOKENS))
            sides[PLAIN].append(process.submit(time_plain_loop, jobs, *numerics, MAX_TOKENS).result())
    facts = {"memory": peak_gigabytes(), "operations": sum(operations)}
    return sides, pipeline.set_up | facts | {"rate": arithmetic.best_rate(network.dtype, network.device)}


def show(sides: Mapping[str, Sequence[Timing]], facts: Mapping[str, Any], pictures: int) -> bool:
    """Returns whether every target was met."""
    ours, met = Timing.joined(sides[OURS]), facts["memory"] < MOST_GIGABYTES
    print(f"{MODEL}, {facts['dtype']} on {facts['device']} ({facts['hardware']})")
    print(
        f"torch {facts['torch']}, transformers {facts['transformers']}, kernels of {facts['kernels']}, "
        f"{facts['path']}"
    )
    print(f"{pictures} pictures, {len(ours.replies)} prompts\n")
    print(f"{'':20} s a picture  tokens a prompt  same reply  speed-up (by round)")
    for name, rounds in sides.items():
        whole = Timing.joined(rounds)
        line = f"{name:20} {whole.seconds / pictures:11.2f}  {fmean(whole.tokens):15.0f}"
        if name != OURS:
            same = sum(one == other for one, other in zip(ours.replies, whole.replies, strict=True))
            each = [own.seconds / mine.seconds for own, mine in zip(rounds, sides[OURS], strict=True)]
            line += f"  {same:10}  {whole.seconds / ours.seconds:8.1f} ({min(each):.1f} to {max(each):.1f})"
            line += f"  target: {LEAST_SPEED_UP[name]}"
            met &= whole.seconds / ours.seconds >= LEAST_SPEED_UP[name]
            if abs(fmean(whole.tokens) / fmean(ours.tokens) - 1) > 0.1:
                line += "; NOT COMPARABLE, as its token count shows other tiles"
                met = False
            elif name == PLAIN and facts["dtype"] == "float32":
                met &= same == len(ours.replies)
        print(line)
    rate, best = facts["operations"] / ours.seconds, facts["rate"]
    work = facts["operations"] / pictures
    print(f"\narithmetic   {work / 1e9:.0f} GFLOP a picture, at {rate / 1e9:.0f} GFLOP/s")
    print(f"share        {rate / best:.0%} of this machine's matrix-product rate, {best / 1e9:.0f} GFLOP/s")
    print(f"peak memory  {facts['memory']:.2f} GB  target: under {MOST_GIGABYTES}")
    return bool(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=4, help="in a round")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--general", action="store_true", help="take the general shared-prefix path")
    parser.add_argument("--server", default=os.environ.get("SERVER"), metavar="URL", help="OpenAI-style")
    parser.add_argument("--server-model", metavar="NAME", help="by default, the first that it lists")
    parser.add_argument("--concurrency", type=int, default=1, help="requests to the server at once")
    wanted = parser.parse_args()
    if wanted.general:
        LEAST_SPEED_UP[PLAIN] = LEAST_ON_GENERAL_PATH
    with tempfile.TemporaryDirectory() as folder:
        sides, facts = measure(wanted, Path(folder))
    sys.exit(not show(sides, facts, wanted.pictures * wanted.rounds))


if __name__ == "__main__":
    main()
