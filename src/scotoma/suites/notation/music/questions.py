"""From a way to pose one question to a stream of them, on composed tunes or on the user's."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from PIL import Image

from scotoma.core.extras import need
from scotoma.suites.notation.domain import Question
from scotoma.suites.notation.music import staff
from scotoma.suites.notation.music.abc_writer import write_abc
from scotoma.suites.notation.music.engraver import ChildEngraver
from scotoma.suites.notation.music.files import read_tunes, report_skipped
from scotoma.suites.notation.music.tune import Passage, Tune


@dataclass(frozen=True)
class Posed:
    text: str
    tune: Tune
    options: Sequence[object]
    key: int

    def question(self, draw: Callable[[str | None], Image.Image], **metadata: str) -> Question:
        a, b, c, d = map(str, self.options)
        return Question(self.text, write_abc(self.tune), (a, b, c, d), self.key, draw, metadata)


@dataclass(frozen=True)
class MusicTask:
    """Both ways settle the options before the key, so that no option is likelier than another."""

    name: str
    composed: Callable[[Random], Posed]
    excerpted: Callable[[Random, Passage], Posed | None]  # None if no excerpts fit four options

    def __call__(self, random: Random, files: Sequence[Path]) -> Iterator[Question]:
        need("verovio", "notation")
        seen: set[str] = set()
        for question in self._on_files(random, files) if files else self._on_our_own(random):
            if question.notation not in seen:
                seen.add(question.notation)
                yield question

    def _on_our_own(self, random: Random) -> Iterator[Question]:
        while True:
            posed = self.composed(random)
            yield posed.question(partial(staff.draw, posed.tune))

    def _on_files(self, random: Random, files: Sequence[Path]) -> Iterator[Question]:
        """One question a tune, so that the items are independent."""
        tunes = [tune for file in files for tune in read_tunes(file)]
        skipped = []
        try:
            with closing(ChildEngraver()) as engraver:
                for tune in random.sample(tunes, len(tunes)):
                    attempts = (self.excerpted(random, passage) for passage in tune.passages)
                    if not (posed := next(filter(None, attempts), None)):
                        skipped.append((tune.name, "with no excerpt that suits the task"))
                    elif not (svg := engraver.engrave(staff.write_mei(posed.tune))):
                        skipped.append((tune.name, "that the engraver failed on"))
                    else:
                        yield posed.question(partial(staff.rasterise, svg), source=tune.name)
        finally:
            report_skipped(self.name, skipped)


def consecutive_options(random: Random, possible: Collection[int]) -> range | None:
    """Four numbers in a row, each of them possible."""
    ladders = [range(lowest, lowest + 4) for lowest in sorted(possible)]
    ladders = [ladder for ladder in ladders if all(rung in possible for rung in ladder)]
    return random.choice(ladders) if ladders else None
