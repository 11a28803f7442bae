"""Questions that a number answers: carbon atoms, hydrogen atoms and molecular weight.

The options come first: four rungs of a ladder, each with a molecule in stock. Only then is the key drawn, so
no rung is likelier than another, however the amounts are spread.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from scotoma.suites.notation.chemistry.molecule import Molecule
from scotoma.suites.notation.chemistry.supply import batches
from scotoma.suites.notation.domain import Question


@dataclass(frozen=True)
class Amount:
    text: str
    of: Callable[[Molecule], int]
    step: int

    def questions(self, random: Random, files: Sequence[Path]) -> Iterator[Question]:
        stock: dict[int, list[Molecule]] = defaultdict(list)
        for batch in batches(random, files):
            for molecule in batch:
                stock[self.of(molecule)].append(molecule)
            while ladder := self._stocked_ladder(random, stock):
                key = random.randrange(4)
                yield self._ask(stock[ladder[key]].pop(), key)
        # The last of a user's molecules, or all of a short file, fill no ladder. Each gets one of its own.
        rest = [molecule for molecules in stock.values() for molecule in molecules]
        for molecule in random.sample(rest, len(rest)):
            yield self._ask(molecule, random.randint(0, min(3, self.of(molecule) // self.step)))

    def _stocked_ladder(self, random: Random, stock: dict[int, list[Molecule]]) -> range | None:
        ladders = [self._ladder(lowest) for lowest in sorted(stock) if stock[lowest]]
        depths = [min(len(stock.get(rung, ())) for rung in ladder) for ladder in ladders]
        return random.choices(ladders, depths)[0] if any(depths) else None

    def _ladder(self, lowest: int) -> range:
        return range(lowest, lowest + 4 * self.step, self.step)

    def _ask(self, molecule: Molecule, key: int) -> Question:
        ladder = self._ladder(self.of(molecule) - key * self.step)
        return molecule.ask(self.text, [str(rung) for rung in ladder], key)


CARBON = Amount(
    "How many carbon atoms does this molecule have? Count every one, in rings, chains and side groups.",
    lambda molecule: molecule.carbons,
    step=1,
)
# Steps are even, since nitrogens and halogens alone tell whether a hydrogen count or a weight is odd.
HYDROGEN = Amount(
    "How many hydrogen atoms does this molecule have? Count every one, even those that are only implied.",
    lambda molecule: molecule.hydrogens,
    step=2,
)
WEIGHT = Amount(
    "Which is nearest to this molecule's molecular weight, in g/mol? "
    "Use standard atomic weights, and include the hydrogen atoms that are only implied.",
    lambda molecule: round(molecule.weight),
    step=4,
)
