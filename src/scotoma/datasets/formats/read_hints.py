"""What the caller knows that helps to find the table within a source."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scotoma.core.errors import InputError
from scotoma.datasets.dataset import listing, quote
from scotoma.datasets.names import normalise

NO_SPLIT_FLAG = "to read another, save it as a file of its own"
_USUAL_SPLITS = ("test", "validation", "val", "dev", "train")


@dataclass(frozen=True)
class Wanted:
    names: frozenset[str]  # normalised column names, which tell the header from a title
    split: str | None = None
    question_given: bool = False
    # Splits or files that all have these columns are parts of one whole, unless `split` names one.
    parts: frozenset[str] = frozenset()
    needs_question: bool = True  # false where a system message says what to do
    to_choose: str = "--split names another"

    def is_whole(self, columns_of_each: Iterable[Iterable[str]]) -> bool:
        if self.split is not None or not self.parts:
            return False
        return {self.parts <= set(map(normalise, columns)) for columns in columns_of_each} == {True}

    def choose(self, splits: Sequence[str], noun: str = "split") -> tuple[str, tuple[str, ...]]:
        """The split to read, and a note if it was one of several."""
        if self.split is not None:
            if self.split not in splits:
                raise InputError(f"there is no {noun} {quote(self.split)}; there are {listing(list(splits))}")
            return self.split, ()
        if not splits:
            raise InputError(f"there is no {noun} to read")
        chosen = next((name for name in _USUAL_SPLITS if name in splits), splits[0])
        note = f"the {noun} {quote(chosen)} is read, out of {listing(list(splits))}; {self.to_choose}"
        return chosen, (note,) if len(splits) > 1 else ()
