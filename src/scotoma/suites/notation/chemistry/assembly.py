"""Drug-like molecules, put together at random from rings, linkers and substituents.

A ring is a SMILES that is entered at its first atom. After an atom, `*` marks a free place on an aromatic
carbon, `?` one on a saturated carbon and `!` one on a nitrogen.
"""

import re
from random import Random

BENZENE = "c1c*c*c*c*c1"
CARBON_RINGS = (
    *[BENZENE] * 13,
    "c1c*c*nc*c1",  # pyridines
    "c1nc*c*c*c1",
    "c1cnc*c*c1",
    "c1nc*c*c*n1",  # pyrimidine
    "c1cnc*cn1",  # pyrazine
    "c1cc*c*s1",  # thiophene
    "c1ccc*o1",  # furan
    "c1nc*c*s1",  # thiazole
    "c1nc*c*o1",  # oxazole
    "c1cc*on1",  # isoxazole
    "c1nnc*o1",  # oxadiazole
    "c1cc*n(C)n1",  # pyrazole
    "c1ncc*[nH]1",  # imidazole
    "c1c[nH]c2cc*c*cc12",  # indole
    "c1nc2cc*c*cc2[nH]1",  # benzimidazole
    "c1ccc2cc*c*cc2c1",  # naphthalene
    "c1ccc2nc*c*cc2c1",  # quinoline
    "c1cc2cc*c*cc2o1",  # benzofuran
    "c1nc2cc*c*cc2s1",  # benzothiazole
    "c1cc*c2OCOc2c1",  # benzodioxole
    "c1cc*c2CCC?c2c1",  # indane
    "C1CC?C?CC1",
    "C1CC?C?CC1",
    "C1CC?CC1",
    "C1CC?C1",
    "C1CC1",
    "C1CC=C(C)CC1",
    "C1CCC(=O)C?C1",
    "C1CCN!CC1",  # piperidine
    "C1CCN!C1",  # pyrrolidine
    "C1CC(=O)N!C1",  # pyrrolidone
    "C1C?COCC1",  # oxane
    "C1C?COC1",  # oxolane
)
AMINE_RINGS = ("N1CCOCC1", "N1CCC?CC1", "N1CCN!CC1", "N1CCN!CC1", "N1CCC?C1", "N1CCc2cc*c*cc2C1")

# By the kind of place that they stand on. None makes a double bond that could be cis or trans.
SUBSTITUENTS = {
    "*": "C C C CC CCC C(C)C C(C)(C)C C=C F F Cl Cl Br C(F)(F)F O O O OC OC OCC OC(C)=O CO CCO C(C)O N N(C)C "
    "CN CCN NC(C)=O C#N C#N C#C C=O C(C)=O C(C)=O C(=O)CC C(=O)O CC(=O)O C(=O)OC C(=O)OCC C(N)=O C(=O)NC "
    "[N+](=O)[O-] SC S(C)(=O)=O S(N)(=O)=O",
    "?": "C C CC C(C)C O O OC CO N F C#N C(=O)O C(=O)OC C(N)=O OC(C)=O",
    "!": "C C CC C(C)C CCO CC=C CC#N C(C)=O C(=O)OCC S(C)(=O)=O",
}
TO_CARBON = "- - C CC O OC CO N NC S NC(=O) C(=O)N C(=O)NC CC(=O)N C(=O) C(=O)C C(=O)O C(=O)OC C(O) NC(=O)N"
TO_CARBON += " S(=O)(=O)N OCC(=O)N CNC"
TO_NITROGEN = "C CC C(=O) C(=O) CC(=O) S(=O)(=O) OCC NC(=O)C"
FROM_NITROGEN = "C CC C(=O) C(=O)C S(=O)(=O)"

_PLACE = re.compile(r"[*?!]")


def assemble(random: Random) -> str:
    """One molecule's SMILES, with one to three ring systems in a row."""
    return _ring(random, CARBON_RINGS, further=random.choice((0, 1, 1, 1, 2, 2)))


def _ring(random: Random, rings: tuple[str, ...], further: int) -> str:
    ring = random.choice([each for each in rings if not further or _PLACE.search(each)])
    # The rings beyond this one are written inside it, so each depth has its own ring-closure digits.
    ring = re.sub(r"\d", lambda digit: str(int(digit[0]) + 2 * further), ring)
    places = _PLACE.findall(ring)
    free = random.sample(range(len(places)), len(places))
    branches = [""] * len(places)
    if further:
        at = free.pop()
        branches[at] = _onward(random, places[at], further - 1)
    for at in free[: random.choice((0, 1, 1, 1, 2, 2, 3))]:
        branches[at] = random.choice(SUBSTITUENTS[places[at]].split())
    return _PLACE.sub("{}", ring).format(*(f"({branch})" if branch else "" for branch in branches))


def _onward(random: Random, place: str, further: int) -> str:
    if place == "!":
        linkers, rings = FROM_NITROGEN, CARBON_RINGS
    elif random.random() < 0.2:
        linkers, rings = TO_NITROGEN, AMINE_RINGS
    else:
        linkers, rings = TO_CARBON, CARBON_RINGS
    return random.choice(linkers.split()) + _ring(random, rings, further)
