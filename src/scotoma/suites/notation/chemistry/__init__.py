"""Molecules, as SMILES and as skeletal formulas."""

from scotoma.suites.notation.chemistry import amounts, captions
from scotoma.suites.notation.chemistry.drawing import TURNED
from scotoma.suites.notation.domain import Domain

CHEMISTRY = Domain(
    name="chemistry",
    notation_kind="SMILES",
    tasks={
        "carbon": amounts.CARBON.questions,
        "hydrogen": amounts.HYDROGEN.questions,
        "weight": amounts.WEIGHT.questions,
        "caption": captions.questions,
    },
    styles=(TURNED,),
)
