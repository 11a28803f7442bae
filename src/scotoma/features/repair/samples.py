"""Training samples: a request, worded as a run would word it, and the reply that it should get."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from scotoma.core.items import Item, Kind
from scotoma.core.messages import Decoding, Request
from scotoma.core.options import freedom_of
from scotoma.core.pictures import Size
from scotoma.core.trials import Condition
from scotoma.engine.plan import Plan
from scotoma.probes.mislead.targets import key_target
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt


@dataclass(frozen=True)
class Sample:
    item: str
    condition: Condition
    request: Request
    answer: str
    plain: Request | None = None  # the same with no cue, where the untuned model's reply to it is the target
    # In place of the answer: the untuned model's probability of each label, fixed before training.
    target: Mapping[str, float] | None = None

    def to_dict(self) -> dict[str, object]:
        asked = {
            "prompt": self.request.transcript(),
            "pictures": [each.digest for each in self.request.pictures],
        }
        taught = {"answer": self.answer} | ({"target": dict(self.target)} if self.target else {})
        return {"item": self.item, "condition": dict(self.condition), **asked, **taught}


@dataclass(frozen=True)
class Wording:
    prompt: Prompt
    seen_size: Callable[[Size], Size | None] | None = None

    def sample(self, shown: Presentation, condition: Condition, draw: Random) -> Sample:
        """A corruption gets a seed of its own, so no run has met the image."""
        plan = Plan([], self.prompt, Decoding(0), draw.getrandbits(63), self.seen_size)
        request = plan.request(replace(plan.root(shown.item), shown=shown))
        return Sample(shown.item.id, condition, request, self._answer(shown, draw))

    def shuffled(self, item: Item, draw: Random) -> Presentation:
        """Its options come in a new order each time, so that no letter can be learnt for an image."""
        shown = Presentation.of(item)
        moving = freedom_of(item).moving if self.prompt.shows("options") else 0
        return replace(shown, order=(*draw.sample(shown.order[:moving], moving), *shown.order[moving:]))

    def _answer(self, shown: Presentation, draw: Random) -> str:
        item = shown.item
        if (key := key_target(item)) is None:
            return draw.choice(item.references).strip()
        answer = key.named.capitalize() if item.kind is Kind.YES_NO else key.named
        if item.options:
            answer = ", ".join(shown.letters_shown(answer))
        return f"Answer: {answer}" if self.prompt.style == "reason" else answer


def can_teach(item: Item) -> bool:
    return item.answer is not None or bool(item.references)


def in_turn(items: Sequence[Item], count: int, draw: Random) -> Iterator[Item]:
    """`count` items, each as often as any other."""
    for start in range(0, count, len(items)):
        yield from draw.sample(items, min(len(items), count - start))
