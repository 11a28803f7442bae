"""Targets that are fixed before training, from the untuned model's own replies.

A model that is taught the right answer to what it cannot see learns to guess, and its answers stop being
consistent. So where it is wrong with no cue, the target is its own uncued probabilities. The loss is then
their KL divergence, which asks only that a cue change nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from scotoma.core.messages import Decoding
from scotoma.core.model import Model
from scotoma.features.repair.samples import Sample

_ROOM = Decoding(8)  # for "Answer: B"
_AT_A_TIME = 192

Targets = Mapping[str, Mapping[str, float] | None]  # by the key of the uncued request


def uncued_probabilities(model: Model, samples: Sequence[Sample], tell: Callable[[str], None]) -> Targets:
    requests = sorted(
        {each.plain for each in samples if each.plain},
        key=lambda each: ([picture.digest for picture in each.pictures], each.key),
    )
    found = {}
    for start in range(0, len(requests), _AT_A_TIME):
        tell(f"Fixing the targets: {start:,} of {len(requests):,}")
        block = requests[start : start + _AT_A_TIME]
        for index, reply in model.ask([replace(each, decoding=_ROOM) for each in block]):
            found[block[index].key] = reply.probabilities
    return found


def with_targets(samples: Sequence[Sample], uncued: Targets) -> list[Sample]:
    def target(sample: Sample) -> Mapping[str, float] | None:
        shares = uncued.get(sample.plain.key) if sample.plain else None
        is_wrong = shares and sample.answer in shares and shares[sample.answer] < max(shares.values())
        return shares if is_wrong else None

    return [replace(each, target=target(each)) for each in samples]
