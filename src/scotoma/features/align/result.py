"""What `align` found, as a record and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from scotoma.features.align.metrics import KINDS, Figures, Map
from scotoma.stats.significance import holm

LEVEL = 0.05


class Strength(StrEnum):
    CLEAR = "clear"
    FAINT = "faint"
    NOT_SHOWN = "not shown"


@dataclass(frozen=True)
class Group:
    """Figures with their p-values, corrected for every group and both measures."""

    name: str
    figures: Figures
    closer_p: float
    nearest_p: float

    @property
    def alignment(self) -> Strength:
        """A gap can be real, and yet too small ever to pick out an image's notation."""
        if self.nearest_p <= LEVEL:
            return Strength.CLEAR
        return Strength.FAINT if self.closer_p <= LEVEL else Strength.NOT_SHOWN

    @property
    def aligned(self) -> bool:
        return self.alignment is not Strength.NOT_SHOWN

    def to_dict(self) -> dict[str, Any]:
        figures = self.figures
        layers = [
            {"layer": layer.name}
            | {name: getattr(layer, name)._asdict() for name in ("cosine", "mismatched", "gap", "nearest")}
            for layer in figures.layers
        ]
        tests = {
            name: {"p": p, "clearest_layer": figures.layers[evidence.layer].name if p <= LEVEL else None}
            for name, p, evidence in (
                ("gap", self.closer_p, figures.closer),
                ("nearest", self.nearest_p, figures.nearest),
            )
        }
        return {
            "n": figures.n,
            "chance": figures.chance,
            "alignment": self.alignment.value,
            "tests": tests,
            "layers": layers,
        }


@dataclass(frozen=True)
class Measured:
    pooled: Figures
    by_category: Mapping[str, Figures]
    map: Map
    natural: Figures | None
    natural_map: Map | None
    failures: Sequence[str]
    notes: Sequence[str]

    @property
    def overall(self) -> Group:
        return self.groups[0]

    @property
    def categories(self) -> list[Group]:
        if len(self.by_category) == 1:  # it is the whole, and was not tested a second time
            return [replace(self.overall, name=name) for name in self.by_category]
        return self.groups[1 : 1 + len(self.by_category)]

    @property
    def control(self) -> Group | None:
        return self.groups[-1] if self.natural else None

    @cached_property
    def groups(self) -> list[Group]:
        named = [("All items", self.pooled)]
        if len(self.by_category) > 1:
            named += self.by_category.items()
        if self.natural:
            named.append(("Natural images", self.natural))
        ps = holm([evidence.p for _, figures in named for evidence in (figures.closer, figures.nearest)])
        return [Group(name, figures, ps[2 * at], ps[2 * at + 1]) for at, (name, figures) in enumerate(named)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "overall": self.overall.to_dict(),
            "categories": {group.name: group.to_dict() for group in self.categories},
            "control": self.control.to_dict() if self.control else None,
            "tsne": {"items": _points(self.map), "control": _points(self.natural_map)},
            "failures": list(self.failures),
        }


def _points(chart: Map | None) -> dict[str, Any] | None:
    if chart is None:
        return None
    points = [
        {"id": name} | dict(zip(KINDS, places.round(3).tolist(), strict=True))
        for name, places in zip(chart.ids, chart.places, strict=True)
    ]
    return {"perplexity": chart.perplexity, "points": points}
