"""Whether a server still has the model that gave a run's replies, told by asking a few of them again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scotoma.core.errors import ModelError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.core.model import Composite
from scotoma.core.trials import BASELINE
from scotoma.inference.cached_model import CachedModel
from scotoma.store.requests import Exchange, list_replied, load_exchange
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Asked
from scotoma.tasks.registry import task_of

_FIRST, _MOST = 10, 24  # requests: at first, and in all if an answer differs
_CONFIRMED = 4  # of the requests that differ, at a time
_REPEATS, _REPEATS_ALONE = 10, 24  # new replies that must agree: on several requests, or on the only one
_NEAR_TIE = 0.1  # between two options' probabilities, which the rounding of another batch may reverse
_OPENING = 60  # characters; long texts drift apart even on one model
_ONE_SIDED = 8  # more answers turned wrong than right, or the reverse, out of few


@dataclass
class _Case:
    exchange: Exchange
    item: Item
    new: list[Reply] = field(default_factory=list)

    def reading(self, reply: Reply) -> tuple[str, bool | None]:
        asked = Asked(self.item, self.exchange.order, self.exchange.request.turn_texts())
        verdict = task_of(self.item).grade(asked, reply)
        return (verdict.choice or verdict.status.value)[:_OPENING], verdict.correct

    @property
    def differs(self) -> bool:
        return bool(self.new) and self.reading(self.new[0]) != self.reading(self.exchange.reply)

    @property
    def is_steady(self) -> bool:
        return len(set(map(self.reading, self.new))) == 1

    @property
    def is_near_tie(self) -> bool:
        leads = [sorted((r.probabilities or {}).values())[-2:] for r in (self.exchange.reply, self.new[0])]
        return all(len(lead) == 2 and lead[1] - lead[0] < _NEAR_TIE for lead in leads)


class ServerCheck:
    """A model that samples differs from its stored replies, but also from itself. Nothing here is cached."""

    def __init__(
        self, workspace: Workspace, run: RunRecord, cached_model: CachedModel, items: Mapping[str, Item]
    ) -> None:
        self.asked = 0
        if isinstance(cached_model.model, Composite):
            cached_model = cached_model.uncached()
        self._workspace, self._run, self._cached, self._items = workspace, run, cached_model, items

    def difference(self) -> str | None:
        """What shows it to be another model, if anything. Raises `ModelError` if it cannot be asked."""
        keys = self._sample()
        cases = self._first_replies(keys[:_FIRST])
        names = {(_served(each.exchange.reply), _served(each.new[0])) for each in cases if each.new}
        for then, now in names:
            if then and now and now not in {name for name, _ in names}:
                return f'the server calls its model "{now}", and no longer "{then}"'
        if not any(each.differs for each in cases):
            return None
        cases += self._first_replies(keys[_FIRST:])
        differing = [each for each in cases if each.differs and not each.is_near_tie]
        if _is_one_sided(differing) or self._differ_steadily(differing):
            return f"the server now answers {len(differing)} of {len(cases)} stored requests differently"
        return None

    def _sample(self) -> list[tuple[str, str]]:
        """A third are baselines, and the rest are spread over the probes."""
        replied = [each for each in list_replied(self._workspace, self._run) if each[0] in self._items]
        by_probe: dict[str, list[tuple[str, str]]] = {}
        for item, trial, probe in sorted(replied, key=lambda each: content_key(each[1])):
            by_probe.setdefault(probe, []).append((item, trial))
        weights = {BASELINE: max(1, (len(by_probe) - 1) / 2)}
        places = {
            key: rank / weights.get(probe, 1)
            for probe, keys in by_probe.items()
            for rank, key in enumerate(keys)
        }
        return sorted(places, key=places.__getitem__)[: min(_MOST, max(_FIRST, len(places) // 8))]

    def _first_replies(self, keys: Sequence[tuple[str, str]]) -> list[_Case]:
        cases = [_Case(load_exchange(self._workspace, self._run, *key), self._items[key[0]]) for key in keys]
        self._ask(cases)
        return cases

    def _differ_steadily(self, differing: Sequence[_Case]) -> bool:
        """Whether most of them get one new answer, time after time."""
        steady = some = list(differing[:_CONFIRMED])
        alone = len(some) == 1
        if alone and some[0].exchange.request.decoding.temperature:
            return False
        for _ in range(1, _REPEATS_ALONE if alone else _REPEATS):
            self._ask(steady)
            steady = [each for each in steady if each.is_steady]
            if len(steady) <= len(some) / 2:
                return False
        return True

    def _ask(self, cases: Sequence[_Case]) -> None:
        if not cases:
            return
        self.asked += len(cases)
        failures = []
        with self._cached.asking([each.exchange.request for each in cases]) as replies:
            for index, reply in replies:
                if reply.status is Status.ERROR:
                    failures.append(reply.error)
                else:
                    cases[index].new.append(reply)
        if len(failures) == len(cases):
            raise ModelError(f"{self._cached.model.spec} failed on the requests that check it: {failures[0]}")


def _served(reply: Reply) -> str | None:
    return (reply.details or {}).get("model")


def _is_one_sided(differing: Sequence[_Case]) -> bool:
    """Sampling turns as many answers right as wrong."""
    pairs = [(each.reading(each.exchange.reply)[1], each.reading(each.new[0])[1]) for each in differing]
    lost, gained = pairs.count((True, False)), pairs.count((False, True))
    return abs(lost - gained) >= _ONE_SIDED + 2 * min(lost, gained)
