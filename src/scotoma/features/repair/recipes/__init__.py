"""What a repair is for. Each aim makes its own training samples, and names the figures to judge by."""

from collections.abc import Collection, Sequence

from scotoma.core.errors import InputError
from scotoma.features.repair.recipes.base import Brief, Recipe
from scotoma.features.repair.recipes.corruption import Corruption
from scotoma.features.repair.recipes.knowledge import Notation, WeakCategory
from scotoma.features.repair.recipes.misleading import Misleading
from scotoma.probes.registry import parse_chain

__all__ = ["RECIPES", "Brief", "Recipe", "aim_named", "likeliest_aim"]

RECIPES: dict[str, type[Recipe]] = {
    aim.probe: aim for aim in (Misleading, Corruption, Notation, WeakCategory)
}


def recipe_named(spec: str) -> type[Recipe]:
    name = spec.partition(":")[0].strip()
    if name not in RECIPES or "+" in spec:
        raise InputError(f'repair takes --probe {", ".join(RECIPES)} (for weak categories), not "{spec}"')
    parse_chain(spec)
    if ":" in spec and name != Corruption.probe:
        raise InputError(
            f'of repair\'s probes only corrupt takes settings; give --probe {name}, not "{spec}"'
        )
    return RECIPES[name]


def likeliest_recipe(with_findings: Sequence[str], probes: Collection[str]) -> str:
    """The probe of the surest finding that can be repaired, or else the first such probe of the run."""
    return next(
        name
        for name in (*with_findings, *filter(probes.__contains__, RECIPES), "baseline")
        if name in RECIPES
    )
