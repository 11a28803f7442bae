"""Why two runs of one model differ: the fault that, done to the reference's requests, gives the other's
answers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from scotoma.core.errors import InputError, ModelError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.messages import Reply, Request, Status
from scotoma.core.trials import BASELINE
from scotoma.engine.plan import trial_id
from scotoma.features.why.result import Difference
from scotoma.features.why.serving_faults import Fault, faults
from scotoma.metrics.agreement import is_one_answer
from scotoma.results.run_data import RunData
from scotoma.store.requests import load_exchange
from scotoma.tasks.base import Asked
from scotoma.tasks.registry import task_of

Ask = Callable[[Sequence[Request]], list[Reply]]
TILES = Fault("tiles", "the image is seen as one tile", lambda request: request)

# Each round: the differing and the agreeing items that it has used by its end, and the faults that it keeps.
_ROUNDS = ((4, 0, 12), (8, 8, 5), (14, 24, 3))
_HELD_DIFFERING, _HELD_AGREEING = 15, 40
_ACCOUNTS_FOR = 0.5  # of the difference, net of the answers that the fault changes wrongly
_ASKED_AGAIN = 12
_UNSTEADY, _SURELY_SAMPLED = 0.25, 0.75  # of the differing items, whose answer changes when asked again
# The mean change in probability that rounding stays under, on all items and on those that differ. Between
# bfloat16 and float32, SmolVLM-256M's are 0.04 and 0.08. Under the faults they are over 0.18 and 0.4.
_ROUNDING = (0.07, 0.16)


class _Pair(NamedTuple):
    """One item in both runs."""

    item: Item
    trial: str  # the run's
    request: Request  # the reference's
    own_request: Request | None
    reference: Reply
    observed: Reply


@dataclass
class _Tally:
    """What one fault gave."""

    fault: Fault
    replies: dict[str, Reply] = field(default_factory=dict)  # by trial


class Comparer:
    def __init__(
        self,
        data: RunData,
        reference: RunData,
        ask_reference: Ask,
        ask_run: Ask | None,
        ask_one_tile: Ask | None,
    ) -> None:
        self._data, self._reference = data, reference
        self._ask_reference, self._ask_run, self._ask_one_tile = ask_reference, ask_run, ask_one_tile
        self._requests = 0
        pairs = sorted(_pairs(data, reference), key=lambda each: content_key(each.item.key))
        if not pairs:
            raise InputError(f'"{data.run.name}" and "{reference.run.name}" have answered no item in common')
        self._differing = [each for each in pairs if not self._agree(each, each.reference, each.observed)]
        self._agreeing = [each for each in pairs if self._agree(each, each.reference, each.observed)]
        self._has_probabilities = all(
            each.reference.probabilities and each.observed.probabilities for each in pairs
        )

    def explain(self) -> Difference:
        sizes = len(self._differing) + len(self._agreeing), len(self._differing)
        found = Difference(self._data.run.name, self._reference.run.name, *sizes, None)
        if self._differing:
            unsteady = self._unsteady()
            share = len(unsteady) / len(self._differing[:_ASKED_AGAIN])
            # A server's own rounding makes close calls unsteady too, and may hide a fault behind them.
            if share < _SURELY_SAMPLED:
                found = self._fault(found)
            if found.cause in (None, "unknown") and share > _UNSTEADY:
                detail = f"asking again changes {share:.0%} of the differing answers that were tried"
                cause = "precision" if self._is_rounding() else "sampling"
                found = replace(found, cause=cause, detail=detail, evidence=unsteady)
        return replace(found, requests=self._requests)

    def _agree(self, pair: _Pair, one: Reply, other: Reply) -> bool:
        task, asked = task_of(pair.item), Asked(pair.item, conventions=self._reference.run.state.conventions)
        first, second = task.grade(asked, one), task.grade(asked, other)
        if first.choice is None or second.choice is None:
            return first.choice == second.choice
        return is_one_answer(first.grader, first.choice, second.choice, first.correct, second.correct)

    def _asked(self, ask: Ask, requests: Sequence[Request]) -> list[Reply]:
        self._requests += len(requests)
        replies = ask(requests)
        if replies and all(each.status is Status.ERROR for each in replies) and len(replies) > 4:
            raise ModelError(f"the model failed on every request: {replies[0].error}")
        return replies

    def _unsteady(self) -> list[str]:
        """The trials whose answer changes when either model is asked again, as a sampled one does."""
        some, unsteady = self._differing[:_ASKED_AGAIN], set()
        sides = [(self._ask_reference, [(each.request, each.reference) for each in some])]
        if self._ask_run:
            sides.append(
                (self._ask_run, [(each.own_request or each.request, each.observed) for each in some])
            )
        for ask, own in sides:
            for number in (1, 2):
                replies = self._asked(ask, [_again(request, number) for request, _ in own])
                changed = zip(some, own, replies, strict=True)
                unsteady |= {
                    pair.trial
                    for pair, (_, first), reply in changed
                    if reply.status is not Status.ERROR and not self._agree(pair, first, reply)
                }
        return sorted(unsteady)

    def _is_rounding(self) -> bool:
        """The probabilities hardly differ, and the answers part only where two were all but tied."""
        if not self._has_probabilities:
            return False
        gaps = [_distance(each.reference, each.observed) for each in (*self._differing, *self._agreeing)]
        is_greedy = all(
            _is_likeliest(each.observed) and _is_likeliest(each.reference) for each in self._differing
        )
        return bool(
            is_greedy
            and 0 < np.mean(gaps) < _ROUNDING[0]
            and np.mean(gaps[: len(self._differing)]) < _ROUNDING[1]
        )

    def _fault(self, found: Difference) -> Difference:
        # A third of the differing items play no part in the choice, so that they can confirm it.
        held = self._differing[2::3][:_HELD_DIFFERING]
        free = [each for each in self._differing if each not in held]
        sample = [each.request for each in self._differing[:40]]
        known = [each for each in faults() if any(each.apply(request) != request for request in sample)]
        tallies = [_Tally(each) for each in (*known, *[TILES] * bool(self._ask_one_tile)) if not each.is_fine]
        ranked: list[_Tally] = []
        for number, (differing, agreeing, kept) in enumerate(_ROUNDS):
            used = [*free[:differing], *self._agreeing[:agreeing]]
            tallies = self._ranked(tallies, used)
            ranked = tallies + [each for each in ranked if each not in tallies]
            cut = self._score(tallies[:kept][-1], used) if tallies else 0
            tallies = [each for each in tallies if self._score(each, used) >= cut][: 2 * kept]
            if number == 1 and tallies and self._score(tallies[0], used) < 0.9:
                # A JPEG's artefacts change with each step of quality, so a near miss gives no sign.
                causes = [*list(dict.fromkeys(each.fault.cause for each in tallies))[:2], "compression"]
                finer = [_Tally(each) for each in known if each.is_fine and each.cause in causes]
                finer = self._ranked(finer, used[:3])[:16]
                tallies += self._ranked(self._ranked(finer, used[:differing])[:6], used)[:3]
        candidates = [self._record(each) for each in ranked]
        found = replace(found, cause="unknown", candidates=candidates)
        if tallies:
            best, others = tallies[0], [*held, *self._agreeing[_ROUNDS[-1][1] :][:_HELD_AGREEING]]
            self._ranked([best], others)
            everything = [each for each in (*self._differing, *self._agreeing) if each.trial in best.replies]
            hits = [
                each
                for each in self._differing
                if each.trial in best.replies and self._reproduces(best, each)
            ]
            is_confirmed = len(self._differing) >= 3 and 2 * sum(each in hits for each in held) >= len(held)
            found = replace(found, candidates=[self._record(best), *candidates[1:]])
            if is_confirmed and self._score(best, everything) >= _ACCOUNTS_FOR:
                trials = [each.trial for each in hits]
                return replace(found, cause=best.fault.cause, detail=best.fault.detail, evidence=trials)
        if self._is_rounding() or self._is_other_dtype():
            trials = [each.trial for each in self._differing]
            return replace(
                found,
                cause="precision",
                detail="the answers part where two were all but tied",
                evidence=trials,
            )
        return found

    def _is_other_dtype(self) -> bool:
        runs = (self._data.run, self._reference.run)
        weights = {str(run.definition["model"].get("weights")) for run in runs}
        dtypes = [{each.get("dtype") for each in run.state.environments} for run in runs]
        return (
            len(weights) == 1 and dtypes[0] != dtypes[1] and len(self._differing) < 0.2 * len(self._agreeing)
        )

    def _ranked(self, tallies: Sequence[_Tally], pairs: Sequence[_Pair]) -> list[_Tally]:
        """Asks what each lacks on these items. A request that a fault leaves alone has its stored reply."""
        for ask, is_tiled in ((self._ask_reference, False), (self._ask_one_tile, True)):
            lacking = [
                (tally, pair, tally.fault.apply(pair.request))
                for pair in pairs
                for tally in tallies
                if pair.trial not in tally.replies and (tally.fault is TILES) == is_tiled
            ]
            changed = [each for each in lacking if is_tiled or each[2] != each[1].request]
            for tally, pair, _ in lacking:
                tally.replies[pair.trial] = pair.reference
            replies = self._asked(ask, [each[2] for each in changed]) if ask and changed else []
            for (tally, pair, _), reply in zip(changed, replies, strict=True):
                tally.replies[pair.trial] = reply
        return sorted(tallies, key=lambda tally: -self._score(tally, pairs))

    def _reproduces(self, tally: _Tally, pair: _Pair) -> bool:
        return self._agree(pair, tally.replies[pair.trial], pair.observed)

    def _score(self, tally: _Tally, pairs: Sequence[_Pair]) -> float:
        """The share of the distance between the two runs that the fault removes. 1 is all of it."""
        before = after = 0.0
        counts = [sum(each in own for each in pairs) for own in (self._differing, self._agreeing)]
        for pair in pairs:
            is_differing, reply = pair in self._differing, tally.replies[pair.trial]
            # Each side stands for all its items, but a lone stray answer must not outweigh the rest.
            weight = (
                1
                if is_differing
                else min(2, len(self._agreeing) / counts[1] * counts[0] / len(self._differing))
            )
            if self._has_probabilities and reply.probabilities:
                before += weight * _distance(pair.reference, pair.observed)
                after += weight * _distance(reply, pair.observed)
            else:
                before += weight * is_differing
                after += weight * (not self._reproduces(tally, pair))
        return 1 - after / before if before else 0.0

    def _record(self, tally: _Tally) -> Mapping[str, object]:
        tried = [
            [each for each in own if each.trial in tally.replies] for own in (self._differing, self._agreeing)
        ]
        hits = [sum(self._reproduces(tally, each) for each in own) for own in tried]
        record: dict[str, object] = {"cause": tally.fault.cause, "detail": tally.fault.detail}
        return record | {
            "reproduced": hits[0],
            "differing": len(tried[0]),
            "kept": hits[1],
            "agreeing": len(tried[1]),
        }


def _pairs(data: RunData, reference: RunData) -> list[_Pair]:
    def replied(own: RunData) -> list[Item]:
        rows = own.verdicts[(own.verdicts.probe == BASELINE) & (own.verdicts.status != "error")]
        asked = set(rows["item"])
        return [item for item in own.items if item.id in asked]

    theirs = replied(reference)
    by_key, by_id = {item.key: item for item in theirs}, {item.id: item for item in theirs}
    pairs = []
    for item in replied(data):
        # The other run may have been given its own copy of the images, or no system message.
        twin = by_id.get(item.id)
        other = by_key.get(item.key) or (
            twin if twin and (twin.question, twin.options) == (item.question, item.options) else None
        )
        if other:
            trial = trial_id(item.id, BASELINE, {})
            own = load_exchange(data.workspace, data.run, item.id, trial)
            usual = load_exchange(
                reference.workspace, reference.run, other.id, trial_id(other.id, BASELINE, {})
            )
            pairs.append(_Pair(other, trial, usual.request, own.request, usual.reply, own.reply))
    return pairs


def _again(request: Request, number: int) -> Request:
    seed = request.decoding.seed
    decoding = replace(request.decoding, seed=None if seed is None else (seed + number) % 2**31)
    return replace(request, sample=request.sample + number, decoding=decoding)


def _distance(one: Reply, other: Reply) -> float:
    first, second = one.probabilities or {}, other.probabilities or {}
    return sum(abs(first.get(label, 0) - second.get(label, 0)) for label in {*first, *second}) / 2


def _is_likeliest(reply: Reply) -> bool:
    shares = reply.probabilities or {}
    return any(
        label.lower() in reply.text.lower()
        for label, share in shares.items()
        if share > max(shares.values()) - 0.01
    )
