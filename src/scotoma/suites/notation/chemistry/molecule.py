"""A molecule that is fit to ask about."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

from scotoma.core.extras import need
from scotoma.suites.notation.chemistry.drawing import draw, is_legible
from scotoma.suites.notation.domain import Question

ELEMENTS = frozenset({"B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "Se", "Br", "I"})
FEWEST_CARBONS = 4  # so that a ladder of four counts can end at the key
MOST_ATOMS = 60
MOST_CHARACTERS = 1000


class Unfit(Exception):
    """Says why, in words that follow a count: "3 molecules in several parts"."""


@dataclass(frozen=True)
class Molecule:
    smiles: str
    carbons: int
    hydrogens: int
    weight: float

    def structure(self) -> Any:
        return need("rdkit.Chem", "notation").MolFromSmiles(self.smiles)

    def ask(self, text: str, options: list[str], key: int) -> Question:
        a, b, c, d = options
        return Question(text, self.smiles, (a, b, c, d), key, partial(draw, self.smiles))


def read_molecule(smiles: str) -> Molecule:
    """The molecule as both its forms will show it: canonical, without atom maps or stereocentres."""
    chem = need("rdkit.Chem", "notation")
    if len(smiles) > MOST_CHARACTERS:
        raise Unfit("too large to draw")
    # RDKit would take what follows a space or a foreign character for a name, and read the rest.
    plain = smiles.isascii() and smiles.isprintable() and smiles.split() == [smiles]
    with need("rdkit.rdBase", "notation").BlockLogs():
        structure = chem.MolFromSmiles(smiles) if plain else None
        if structure is None:
            raise Unfit("with invalid SMILES")
        if structure.GetNumHeavyAtoms() > MOST_ATOMS:
            raise Unfit("too large to draw")
        if "." in smiles:
            raise Unfit("in several parts")
        if "[" in smiles:
            _simplify(structure)
        canonical = chem.MolToSmiles(structure)
        # Read again, since the layout follows the order of the atoms.
        structure = chem.MolFromSmiles(canonical)
    if structure is None:
        raise Unfit("with invalid SMILES")
    atoms = [structure.GetAtomWithIdx(index) for index in range(structure.GetNumAtoms())]
    elements = Counter(atom.GetSymbol() for atom in atoms)
    if not elements.keys() <= ELEMENTS | {"H"}:
        raise Unfit("with a metal, a rare element or a wildcard")
    if elements["C"] < FEWEST_CARBONS:
        raise Unfit(f"with fewer than {FEWEST_CARBONS} carbon atoms")
    if not is_legible(structure):
        raise Unfit("too crowded or too long to draw")
    hydrogens = elements["H"] + sum(atom.GetTotalNumHs() for atom in atoms)
    weight = need("rdkit.Chem.Descriptors", "notation").MolWt(structure)
    return Molecule(canonical, elements["C"], hydrogens, weight)


def _simplify(structure: Any) -> None:
    for atom in structure.GetAtoms():
        if atom.GetIsotope() or atom.GetNumRadicalElectrons():
            raise Unfit("with an isotope label or a radical")
        atom.SetAtomMapNum(0)
        atom.SetChiralTag(need("rdkit.Chem", "notation").ChiralType.CHI_UNSPECIFIED)
