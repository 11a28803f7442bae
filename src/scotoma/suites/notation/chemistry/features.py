"""What a description may count in a molecule."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from scotoma.core.extras import need

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@dataclass(frozen=True)
class Feature:
    name: str
    pattern: str  # SMARTS; empty for rings of any kind
    definition: str = ""
    # Also matches what a chemist might or might not count, such as a carbamate among esters.
    widest: str = ""

    def count(self, structure: Any) -> int | None:
        """None where the count could be disputed."""
        if not self.pattern:
            rings: int = structure.GetNumBonds() - structure.GetNumAtoms() + 1
            bridged = need("rdkit.Chem.rdMolDescriptors", "notation").CalcNumBridgeheadAtoms(structure)
            return None if bridged else rings
        count = _matches(structure, self.pattern)
        return count if not self.widest or count == _matches(structure, self.widest) else None

    def phrase(self, count: int) -> str:
        number = NUMBERS[count] if count < len(NUMBERS) else count
        return f"{number} {self.name}{'' if count == 1 else 's'}"


FEATURES = (
    Feature("ring", "", "Two fused rings count as two rings."),
    Feature(
        "benzene ring",
        "[cD2,$(c-*)]1" + ":[cD2,$(c-*)]" * 5 + ":1",  # not fused to another aromatic ring
        "A benzene ring is an aromatic ring of six carbon atoms.",
        widest="[#6X3]1~[#6X3]~[#6X3]~[#6X3]~[#6X3]~[#6X3]1",
    ),
    Feature("nitrogen atom", "[#7]"),
    Feature("oxygen atom", "[#8]"),
    Feature("sulfur atom", "[#16]"),
    Feature("halogen atom", "[F,Cl,Br,I]", "The halogens are F, Cl, Br and I."),
    Feature("methyl group", "[CH3]", "A methyl group is any CH3."),
    Feature("carbonyl group", "[#6]=O", "A carbonyl group is any C=O, also within a larger group."),
    Feature("hydroxyl group", "[OH]", "A hydroxyl group is any OH, also that of an acid."),
    Feature("triple bond", "*#*"),
    Feature("amide group", "O=[C;$(C[#6])][NX3;!$(N(C=O)C=O)]", "An amide group is C(=O)N.", "O=[#6]~[#7]"),
    Feature(
        "ester group", "O=[C;$(C[#6])]O[#6;!$([#6]=O)]", "An ester group is C(=O)OC.", "O=[#6]~[#8]~[!#1]"
    ),
)


def _matches(structure: Any, pattern: str) -> int:
    return len(structure.GetSubstructMatches(_compiled(pattern)))


@cache
def _compiled(pattern: str) -> Any:
    return need("rdkit.Chem", "notation").MolFromSmarts(pattern)
