"""Calibrate the picture check on one half of COCO's photographs, and measure it on the other.

Objects are COCO's 80 classes: true where the picture has one annotated, false where it has none. Attributes
and relations are drawn from the reference captions: true of the pictures whose references say so, false of
the rest. A false tuple is "plausible" if the picture has an object of the same supercategory, or if its
references name the tuple's first object.
"""

import argparse
import json
import os
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scotoma.core.hashing import content_key
from scotoma.core.pictures import Picture
from scotoma.grading.captions.checking import DEFAULT_CHECKER, phrase, thresholds
from scotoma.grading.captions.graphs import Fact
from scotoma.grading.captions.tuples import match, reference_tuples
from scotoma.models.embedders import open_embedder

KINDS = {1: "object", 2: "attribute", 3: "relation"}
AIM = 0.05
MOST_FALSE_ACCEPTANCE = 0.08  # the aim, with room for the error of calibrating on half the pictures


class Photograph(NamedTuple):
    path: Path
    said: frozenset[Fact]
    classes: frozenset[str]


class Grid(NamedTuple):
    """Photographs by tuples."""

    photographs: Sequence[Photograph]
    facts: Sequence[Fact]
    true: NDArray[np.bool_]
    plausible: NDArray[np.bool_]


def read_coco(folder: Path) -> tuple[list[Photograph], dict[str, str]]:
    """The photographs in a seeded order, and each class's supercategory."""
    captions = json.loads((folder / "captions.json").read_bytes())
    instances = json.loads((folder / "instances.json").read_bytes())
    names = {each["id"]: each["name"] for each in instances["categories"]}
    references, classes = defaultdict(list), defaultdict(set)
    for each in captions["annotations"]:
        references[each["image_id"]].append(each["caption"])
    for each in instances["annotations"]:
        classes[each["image_id"]].add(names[each["category_id"]])
    photographs = [
        Photograph(
            folder / "images" / each["file_name"],
            reference_tuples(tuple(references[each["id"]])),
            frozenset(classes[each["id"]]),
        )
        for each in sorted(captions["images"], key=lambda each: each["id"])
    ]
    random.Random(0).shuffle(photographs)
    return photographs, {each["name"]: each["supercategory"] for each in instances["categories"]}


def object_grid(half: Sequence[Photograph], families: Mapping[str, str]) -> Grid:
    annotated = [each for each in half if each.classes]
    present = [{families[name] for name in each.classes} for each in annotated]
    true = np.array([[name in each.classes for name in families] for each in annotated])
    related = np.array([[family in seen for family in families.values()] for seen in present])
    return Grid(annotated, [(name,) for name in families], true, related & ~true)


def caption_grid(half: Sequence[Photograph], length: int, count: int) -> Grid:
    # Drawn by hash, so that a change to the parser leaves most of the sample as it was.
    pool = [(content_key(each.path.name, fact), fact) for each in half for fact in each.said]
    facts = sorted(set([fact for _, fact in sorted(pool) if len(fact) == length][:count]))
    true = np.array([[bool(match([fact], each.said)) for fact in facts] for each in half])
    named = np.array([[bool(match([fact[:1]], each.said)) for fact in facts] for each in half])
    return Grid(half, facts, true, named & ~true)


class Vectors:
    """Embeds each picture and phrase once, and with a folder, once for all runs."""

    def __init__(self, spec: str, folder: Path | None) -> None:
        self.embedder = open_embedder(spec)
        self.file = folder / f"{content_key(self.embedder.identity().facts)}.npz" if folder else None
        self.known = dict(np.load(self.file)) if self.file and self.file.exists() else {}

    def cosines(self, grid: Grid) -> NDArray[np.float32]:
        pictures = [Picture.from_path(each.path) for each in grid.photographs]
        rows = self._of([each.digest for each in pictures], pictures, self.embedder.embed_pictures)
        texts = [phrase(fact) for fact in grid.facts]
        return rows @ self._of(texts, texts, self.embedder.embed_texts).T

    def _of(
        self, keys: Sequence[str], inputs: Sequence[Any], embed: Callable[..., Any]
    ) -> NDArray[np.float32]:
        lacking = {key: each for key, each in zip(keys, inputs, strict=True) if key not in self.known}
        self.known |= zip(lacking, embed(list(lacking.values())), strict=True)
        if lacking and self.file:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            np.savez(self.file, **self.known)
        return np.stack([self.known[key] for key in keys])


def rate(accepted: NDArray[np.bool_], among: NDArray[np.bool_]) -> str:
    """With a 95% interval that resamples both pictures and tuples, since each is used many times."""
    generator = np.random.default_rng(0)
    rows, columns = (generator.multinomial(size, np.full(size, 1 / size), 1000) for size in among.shape)
    hits, trials = (((rows @ cells.astype(float)) * columns).sum(1) for cells in (accepted & among, among))
    low, high = np.percentile(hits[trials > 0] / trials[trials > 0], [2.5, 97.5])
    return f"{accepted[among].mean():6.1%} ({low:.1%} to {high:.1%}), n = {among.sum():,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data = Path(os.environ.get("SCOTOMA_REFERENCE_DATA", "../shared/data"), "coco")
    parser.add_argument(
        "--coco", type=Path, default=data, help="has images/, captions.json and instances.json"
    )
    parser.add_argument("--checker", default=DEFAULT_CHECKER)
    parser.add_argument("--pictures", type=int, default=300)
    parser.add_argument(
        "--tuples", type=int, default=250, help="attributes, and relations, drawn in each half"
    )
    parser.add_argument("--keep", type=Path, help="a folder that keeps the vectors between runs")
    given = parser.parse_args()
    if not (given.coco / "instances.json").is_file():
        print(f"Skipped: there is no instances.json in {given.coco}")
        return
    photographs, families = read_coco(given.coco)
    halves = [photographs[: given.pictures][start::2] for start in (0, 1)]
    vectors, in_use, missed = Vectors(given.checker, given.keep), thresholds(given.checker), False
    print(f"{given.checker}: calibrated on {len(halves[0])} photographs, measured on {len(halves[1])} others")
    print(f"Target: under {MOST_FALSE_ACCEPTANCE:.0%} of false tuples accepted")
    for length, kind in KINDS.items():
        first, second = (
            object_grid(half, families) if length == 1 else caption_grid(half, length, given.tuples)
            for half in halves
        )
        calibrated = float(np.quantile(vectors.cosines(first)[~first.true], 1 - AIM))
        threshold = in_use[length] if in_use else calibrated
        accepted = vectors.cosines(second) >= threshold
        print(f"{kind}: {AIM:.0%} false acceptance at {calibrated:.4f}; measured at {threshold:.4f}")
        print(f"  true, accepted       {rate(accepted, second.true)}")
        print(f"  false, accepted      {rate(accepted, ~second.true)}")
        print(f"  plausible, accepted  {rate(accepted, second.plausible)}", flush=True)
        missed |= bool(accepted[~second.true].mean() >= MOST_FALSE_ACCEPTANCE)
    sys.exit(missed)


if __name__ == "__main__":
    main()
