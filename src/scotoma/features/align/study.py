"""Pass every pair through the model, and gather the figures."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from scotoma.core.errors import InputError
from scotoma.core.hashing import derive_seed, seeded_random
from scotoma.core.pictures import Picture
from scotoma.core.text import plural
from scotoma.features.align.metrics import (
    FEWEST_PAIRS,
    MOST_POINTS,
    Figures,
    Gallery,
    Map,
    compare,
    project,
    summarise,
)
from scotoma.features.align.pairs import Pair, Repeats
from scotoma.features.align.result import Measured

States = NDArray[np.float32]

LARGEST_GALLERY = 500  # bounds the states held at once
# Shuffles for each category: enough for the smallest p-value to survive the correction with room to spare.
_DRAWS_PER_CATEGORY, _FEWEST_DRAWS, _MOST_DRAWS = 200, 2_000, 20_000


class Reader(Protocol):
    def of_text(self, text: str) -> States: ...

    def of_picture(self, picture: Picture, text: str) -> tuple[States, States]: ...


def measure(
    reader: Reader,
    categories: Mapping[str, Sequence[Pair]],
    natural: Sequence[Pair],
    seed: int,
    advance: Callable[[], None] = lambda: None,
) -> Measured:
    draws = min(_MOST_DRAWS, max(_FEWEST_DRAWS, _DRAWS_PER_CATEGORY * (len(categories) + 2)))
    passes = _Passes(reader, seed, draws, advance)
    overall, figures, chart = passes.over_categories(categories)
    control, control_chart = passes.over_natural(natural) if natural else (None, None)
    return Measured(overall, figures, chart, control, control_chart, passes.failures, passes.notes)


class _Passes:
    def __init__(self, reader: Reader, seed: int, draws: int, advance: Callable[[], None]) -> None:
        self._reader = reader
        self._seed = seed
        self._draws = draws
        self._advance = advance
        self.failures: list[str] = []
        self.notes: list[str] = []

    def over_categories(
        self, categories: Mapping[str, Sequence[Pair]]
    ) -> tuple[Figures, dict[str, Figures], Map]:
        everything = [pair for pairs in categories.values() for pair in pairs]
        drawn = set(seeded_random(self._seed, "map").sample(everything, min(MOST_POINTS, len(everything))))
        figures: dict[str, Figures] = {}
        pooled: list[Gallery] = []
        points: dict[str, States] = {}
        repeats = Repeats()
        for name, pairs in categories.items():
            galleries = []
            parts = math.ceil(len(pairs) / LARGEST_GALLERY)
            for part in range(parts):
                read = self._read(pairs[part::parts])
                points |= {pair.id: states[:, -1].copy() for pair, states in read if pair in drawn}
                if len(read) < FEWEST_PAIRS:
                    self.notes.append(f"Too few items of {name} could be read to compare them.")
                    continue
                first_seen = [repeats.is_new(pair) for pair, _ in read]
                galleries.append(self._compare(read, [True] * len(read), name, part))
                pooled.append(
                    galleries[-1] if all(first_seen) else self._compare(read, first_seen, name, part)
                )
            if galleries:
                figures[name] = summarise(galleries)
        if not figures:
            raise InputError(f"too few items could be read. {self.failures[0]}")
        overall = summarise(pooled)
        if shared := sum(each.n for each in figures.values()) - overall.n:
            self.notes.append(
                f"The overall figures omit {plural(shared, 'repeat')} of another category's items."
            )
        return overall, figures, project(list(points), np.stack(list(points.values())), self._seed)

    def over_natural(self, pairs: Sequence[Pair]) -> tuple[Figures | None, Map | None]:
        read, repeats = self._read(pairs), Repeats()
        distinct = [(pair, states) for pair, states in read if repeats.is_new(pair)]
        figures = None
        if len(distinct) >= FEWEST_PAIRS:
            figures = summarise([self._compare(distinct, [True] * len(distinct), "natural")])
        else:
            self.notes.append(f"The control needs {FEWEST_PAIRS} different labels for figures of its own.")
        if not read:
            return None, None
        last = np.stack([states[:, -1] for _, states in read])
        return figures, project([pair.id for pair, _ in read], last, self._seed)

    def _read(self, pairs: Sequence[Pair]) -> list[tuple[Pair, States]]:
        """Each readable pair with its states, as [notation, image and both; layers; width]."""
        read, texts = [], {}
        for pair in pairs:
            try:
                if pair.text not in texts:
                    texts[pair.text] = self._reader.of_text(pair.text)
                states = np.stack([texts[pair.text], *self._reader.of_picture(pair.picture, pair.text)])
                texts[pair.text] = states[0]
                read.append((pair, states))
            except InputError as error:
                self.failures.append(f"Item {pair.id}: {error}")
            self._advance()
        return read

    def _compare(
        self, read: Sequence[tuple[Pair, States]], counted: Sequence[bool], *name: object
    ) -> Gallery:
        notations, pictures = (np.stack([states[kind] for _, states in read]) for kind in (0, 1))
        return compare(pictures, notations, counted, self._draws, derive_seed(self._seed, *name))
