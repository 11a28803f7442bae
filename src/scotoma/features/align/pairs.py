"""Pairs of an image and its text, grouped so that each is told from different ones of its own kind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.text import plural
from scotoma.features.align.metrics import FEWEST_PAIRS

NO_CATEGORY = "(no category)"


@dataclass(frozen=True)
class Pair:
    id: str
    picture: Picture
    text: str


class Repeats:
    """Remembers images and texts. A repeat would be its own mismatch, and would count twice."""

    def __init__(self) -> None:
        self._seen: set[Picture | str] = set()

    def is_new(self, pair: Pair) -> bool:
        if pair.picture in self._seen or pair.text in self._seen:
            return False
        self._seen |= {pair.picture, pair.text}
        return True


def usable(items: Sequence[Item], source: str) -> tuple[list[Item], list[str]]:
    """The items with one image and a notation, and a note on the others."""
    kept = [item for item in items if len(item.pictures) == 1 and (item.notation or "").strip()]
    if not kept:
        raise InputError(
            f"no item of {source} has both one picture and a notation; "
            "name your columns with --column image=THEIRS and --column notation=THEIRS"
        )
    others = len(items) - len(kept)
    return kept, [f"Left out {plural(others, 'item')} without one image and a notation."] * bool(others)


def by_category(items: Iterable[Item]) -> tuple[dict[str, list[Pair]], list[str]]:
    """Each category's distinct pairs, and notes on what was left out."""
    groups: dict[str, list[Pair]] = {}
    for item in items:
        pair = Pair(item.id, item.pictures[0], (item.notation or "").strip())
        groups.setdefault(item.category or NO_CATEGORY, []).append(pair)
    distinct = {name: list(filter(Repeats().is_new, groups[name])) for name in sorted(groups)}
    notes = []
    if repeats := sum(map(len, groups.values())) - sum(map(len, distinct.values())):
        notes.append(f"Left out {plural(repeats, 'repeat')} of a notation or picture within a category.")
    small = [name for name, pairs in distinct.items() if len(pairs) < FEWEST_PAIRS]
    if len(small) == len(distinct):
        raise InputError(
            f"a category needs {FEWEST_PAIRS} items with different pictures and notations, to compare each "
            f"with the others, and the largest has {max(map(len, distinct.values()))}; take more items"
        )
    if small:
        notes.append(f"Left out for having fewer than {FEWEST_PAIRS} different items: {', '.join(small)}.")
    return {name: pairs for name, pairs in distinct.items() if name not in small}, notes
