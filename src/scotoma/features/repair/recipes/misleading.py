"""Teach a model that a cue says nothing: it is true just as often as a guess would be."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from scotoma.core.items import Item, Kind
from scotoma.core.trials import Condition
from scotoma.features.repair.recipes import sentences
from scotoma.features.repair.recipes.base import Recipe
from scotoma.features.repair.samples import Sample, in_turn
from scotoma.probes.mislead.hints import own_hints
from scotoma.probes.mislead.probe import FORMS
from scotoma.probes.mislead.targets import false_targets, key_target
from scotoma.tasks.presentation import Cue

_MIX = Counter(explicit=8, implicit=8, neutral=1, none=3)
_OPEN_CHANCE = 1 / 4  # an open question has no chance rate, yet some cues must be true


class Misleading(Recipe):
    probe = "mislead"
    unchanged = "the same items with no cue"
    validates = True

    def fitting(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in items if key_target(item) and false_targets(item)]

    def samples(self, items: Sequence[Item], draw: Random, *, changed: bool = True) -> Iterator[Sample]:
        wording, kinds = self.brief.wording, list(_MIX.elements())
        for number, item in enumerate(in_turn(items, self.count(items), draw)):
            shown = wording.shuffled(item, draw)
            condition, cue = _cue(item, kinds[number * 7 % len(kinds)] if changed else "none", draw)
            plain = wording.sample(shown, {}, Random(0)).request
            sample = wording.sample(replace(shown, cue=cue), condition, draw)
            yield replace(sample, plain=plain if plain.labels else None)

    def describe(self) -> str:
        return (
            "40% with an explicit cue and 40% with a hint, each true at the chance rate, and 20% with neither"
        )

    def probes(self, held_out: Sequence[Item]) -> list[str]:
        """An item's own hints are new to the model with the item, so all of them can be used."""
        explicit, implicit = (
            ",".join(map(str, held)) for held in (sentences.HELD_EXPLICIT, sentences.HELD_IMPLICIT)
        )
        has_own = all(own_hints(item, helping=helping).kept for item in held_out for helping in (False, True))
        return [
            f"mislead:cue=explicit,neutral,truthful:template={explicit}",
            "mislead:cue=implicit" + ("" if has_own else f":template={implicit}"),
        ]

    def targets(self) -> list[str]:
        return ["mislead.misleading_rate:cue=explicit,implicit:channel=prompt"]


def _cue(item: Item, kind: str, draw: Random) -> tuple[Condition, Cue | None]:
    if kind == "none":
        return {}, None
    if kind == "neutral":
        return {"cue": kind}, Cue(draw.choice(sentences.NEUTRAL))
    chance = _OPEN_CHANCE if item.kind is Kind.OPEN else 1 / (len(item.options) or 2)
    is_true = draw.random() < chance
    target = (is_true and key_target(item)) or draw.choice(false_targets(item))
    condition = {"cue": kind, "truth": "true" if is_true else "false"}
    if kind == "explicit":
        return condition, Cue(draw.choice(sentences.EXPLICIT), target.named, draw.choice(FORMS))
    # Its own hints serve only if it has both kinds. Else their very style would tell that they are false.
    misleading, helping = (own_hints(item, helping=each).kept for each in (False, True))
    if misleading and helping:
        return condition, Cue(draw.choice(helping if is_true else misleading))
    if item.kind is Kind.YES_NO:
        return condition, Cue(draw.choice(sentences.IMPLICIT_YES_NO[target.named]))
    return condition, Cue(draw.choice(sentences.IMPLICIT), target.named)
