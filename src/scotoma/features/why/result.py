"""What `why` found."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scotoma.core.boxes import Box
from scotoma.core.items import Item
from scotoma.features.report.examples import Case
from scotoma.results.tables import item_clusters
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import rate_interval

CAUSES = (
    *("noise", "unread", "position", "wording", "prior", "detail", "distraction", "exposure", "orientation"),
    *("label", "unexplained"),
)


@dataclass(frozen=True)
class Explained:
    item: Item
    cause: str
    evidence: Sequence[str]  # trials, the most telling first
    region: Box | None  # in the first image's pixels
    requests: int
    case: Case  # the failure, then the most telling trial
    agreeing: Sequence[str] = ()  # for `label`, the other runs that give the same answer

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"id": self.item.id, "cause": self.cause, "evidence": list(self.evidence)}
        record |= {"region": self.region and list(self.region), "requests": self.requests}
        return record | {"category": self.item.category, "agreeing_runs": list(self.agreeing)}


@dataclass(frozen=True)
class Failures:
    run: str
    model: str
    failures: int  # all that the run has
    items: Sequence[Explained]
    unfinished: Sequence[str] = ()  # the items whose search lacks some replies
    notes: Sequence[str] = ()
    workspace_flags: Sequence[str] = ()

    def causes(self, category: str | None = None) -> Iterator[dict[str, Any]]:
        own = [each for each in self.items if category in (None, each.item.category)]
        clusters = item_clusters([each.item for each in own])
        for cause, count in Counter(each.cause for each in own).most_common():
            value, low, high = rate_interval(by_cluster([each.cause == cause for each in own], clusters))
            yield {"cause": cause, "k": count, "n": len(own), "value": value, "low": low, "high": high}

    @property
    def categories(self) -> list[str]:
        return sorted({each.item.category for each in self.items if each.item.category})

    def to_dict(self) -> dict[str, Any]:
        return {
            **{"format": 1, "run": self.run, "model": self.model, "failures": self.failures},
            "complete": not self.unfinished,
            "items": [each.to_dict() for each in self.items],
            "causes": list(self.causes()),
            "by_category": {category: list(self.causes(category)) for category in self.categories},
            "requests": sum(each.requests for each in self.items),
            "unfinished": list(self.unfinished),
            "notes": list(self.notes),
        }


@dataclass(frozen=True)
class Difference:
    run: str
    against: str
    shared: int  # items that both have answered
    differing: int
    cause: str | None
    detail: str = ""  # the setting of the fault, or what else shows the cause
    evidence: Sequence[str] = ()  # the run's trials whose answers it accounts for
    requests: int = 0
    candidates: Sequence[Mapping[str, Any]] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": 1,
            **vars(self),
            "evidence": list(self.evidence),
            "candidates": list(self.candidates),
        }
