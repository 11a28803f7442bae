"""Molecules in batches, none twice: our own without end, or the user's until they run out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

from scotoma.suites.notation.chemistry.assembly import assemble
from scotoma.suites.notation.chemistry.files import read_batches
from scotoma.suites.notation.chemistry.molecule import Molecule, Unfit, read_molecule

BATCH = 600


def batches(random: Random, files: Sequence[Path]) -> Iterator[list[Molecule]]:
    seen: set[str] = set()
    for batch in read_batches(random, files) if files else _assembled(random):
        fresh = list({each.smiles: each for each in batch if each.smiles not in seen}.values())
        seen.update(each.smiles for each in fresh)
        random.shuffle(fresh)
        yield fresh


def _assembled(random: Random) -> Iterator[list[Molecule]]:
    while True:
        batch: list[Molecule] = []
        while len(batch) < BATCH:
            with suppress(Unfit):
                molecule = read_molecule(assemble(random))
                if molecule.carbons >= 9 and molecule.weight < 450:
                    batch.append(molecule)
        yield batch
