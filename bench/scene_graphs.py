"""Score `scene_graph` against FACTUAL's graphs: exact match after lemmatising, F1 averaged over captions.

The rules were written with two thirds of the pictures in view. The other third is held out.
"""

import argparse
import csv
import os
import re
import sys
import time
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from scotoma.grading.captions.graphs import Fact, scene_graph
from scotoma.grading.captions.graphs.lemmas import singular
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import mean_interval

TARGETS = {"random_dev.csv": 0.85, "train_long_captions.csv": 0.70}
KINDS = {1: "object", 2: "attribute", 3: "relation"}


class Row(NamedTuple):
    picture: str
    ours: set[Fact]
    theirs: set[Fact]

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.picture.encode()) % 3 == 0

    @property
    def f1(self) -> float:
        return 2 * len(self.ours & self.theirs) / (len(self.ours) + len(self.theirs))


def read_graph(text: str) -> set[Fact]:
    """FACTUAL writes an attribute as "( bus , is , red )", and names an object alone only if it has to."""
    facts: set[Fact] = set()
    for inside in re.findall(r"\(([^()]*)\)", text):
        fact = tuple(slot.strip() for slot in inside.split(","))
        if len(fact) == 3 and fact[1] == "is":
            fact = (fact[0], fact[2])
        facts |= {fact, fact[:1], fact[2:]} - {()}
    return facts


def lemmatised(facts: Iterable[Fact]) -> set[Fact]:
    """FACTUAL's verbs are lemmas already, but its nouns are not."""
    return {tuple(" ".join(map(singular, slot.split())) for slot in fact) for fact in facts}


def pooled_f1(rows: Sequence[Row], length: int) -> float:
    shared = sum(len(fact) == length for row in rows for fact in row.ours & row.theirs)
    return 2 * shared / sum(len(fact) == length for row in rows for fact in (*row.ours, *row.theirs))


def show(name: str, rows: Sequence[Row]) -> float:
    value, low, high = mean_interval(by_cluster([row.f1 for row in rows], [row.picture for row in rows]), 0)
    kinds = ", ".join(f"{kind} {100 * pooled_f1(rows, length):.1f}" for length, kind in KINDS.items())
    print(
        f"  {name:12} n = {len(rows):5,}  F1 {100 * value:.1f} ({100 * low:.1f} to {100 * high:.1f}); {kinds}"
    )
    return value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data = Path(os.environ.get("SCOTOMA_REFERENCE_DATA", "../shared/data"), "factual")
    parser.add_argument("--factual", type=Path, default=data, help=f"has {' and '.join(TARGETS)}")
    folder = parser.parse_args().factual
    if not all((folder / name).is_file() for name in TARGETS):
        print(f"Skipped: {folder} lacks {' or '.join(TARGETS)}")
        return
    missed = False
    for name, target in TARGETS.items():
        with (folder / name).open(encoding="utf-8", newline="") as file:
            records = list(csv.DictReader(file))
        started = time.process_time()
        graphs = [scene_graph(record["caption"]) for record in records]
        speed = len(records) / (time.process_time() - started)
        rows = [
            Row(record["image_id"], lemmatised(graph), lemmatised(read_graph(record["scene_graph"])))
            for record, graph in zip(records, graphs, strict=True)
        ]
        print(f"{name}: {speed:,.0f} captions a CPU second  (target: held-out F1 of {100 * target:.0f})")
        show("development", [row for row in rows if not row.held_out])
        missed |= show("held out", [row for row in rows if row.held_out]) < target
    sys.exit(missed)


if __name__ == "__main__":
    main()
