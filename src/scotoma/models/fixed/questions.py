"""What a request's own text tells about its question, and the changes that a fix makes to it."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from scotoma.core.items import LETTERS, Item
from scotoma.core.messages import Part, Reply, Request, Turn
from scotoma.core.options import rotations
from scotoma.core.pictures import Picture
from scotoma.grading import grade
from scotoma.transforms.base import Transform

_OPTIONS = re.compile(r"^A\. .*(?:\n[B-Z]\. .*)+", re.MULTILINE)


class Question:
    def __init__(self, request: Request, order: tuple[int, ...] | None = None) -> None:
        self.request = request
        self._text = request.turn_texts()[0 if len(request.turns) == 1 else self._asking_turn()]
        self._block = next(iter(reversed(_OPTIONS.findall(self._text))), "")
        lines = self._block.split("\n")
        is_lettered = "".join(line[:1] for line in lines) == LETTERS[: len(lines)]
        self.options = tuple(line[3:] for line in lines) if is_lettered else ()
        # For each place, the option's index in the question that this one was made from.
        self.order = order or tuple(range(len(self.options)))

    def _asking_turn(self) -> int:
        """The last one with options, which a turn that only pushes back has not."""
        texts = self.request.turn_texts()
        is_pushback = len(self.request.labels) > 1 and self.request.labels[0] == "A"
        return max((n for n, text in enumerate(texts) if is_pushback and _OPTIONS.search(text)), default=-1)

    @cached_property
    def _item(self) -> Item:
        if self.request.labels == ("Yes", "No"):
            return Item("", self._text, answer="yes")
        if self.options:
            return Item("", self._text.rpartition(self._block)[0], options=self.options, answer="A")
        return Item("", self._text)

    @property
    def yes(self) -> str | None:
        """The choice that means yes, in a question that has just yes and no."""
        texts = [option.strip(" .").lower() for option in self.options]
        if sorted(texts) == ["no", "yes"]:
            return LETTERS[self.order[texts.index("yes")]]
        return "yes" if self.request.labels == ("Yes", "No") else None

    def read(self, reply: Reply) -> str | None:
        choice = grade(self._item, reply).choice
        return self._meaning(choice) if choice and self._item.options else choice

    def probabilities(self, reply: Reply) -> dict[str, float]:
        """By choice. Empty if the reply has none for some label."""
        shares, labels = reply.probabilities or {}, self.request.labels
        if not labels or not set(labels) <= set(shares):
            return {}
        return {self._meaning(label): shares[label] for label in labels}

    def _meaning(self, label: str) -> str:
        if len(label) > 1:
            return label.lower()
        return LETTERS[self.order[LETTERS.index(label)]] if LETTERS.index(label) < len(self.order) else label

    def rotated(self) -> Iterator["Question"]:
        """Each other order that keeps its meaning. An earlier turn of the model's may name a letter."""
        turns = self.request.turns
        has_whole_block = any(isinstance(part, str) and self._block in part for part in turns[-1].parts)
        if self._item.options and has_whole_block and all(turn.role != "assistant" for turn in turns):
            for _, order in rotations(self._item):
                block = "\n".join(f"{LETTERS[place]}. {self.options[at]}" for place, at in enumerate(order))
                yield Question(self._reworded({self._block: block}), tuple(self.order[at] for at in order))

    def with_images(self, *transforms: Transform) -> "Question":
        def changed(part: Part) -> Part:
            for transform in transforms:
                part = transform.of(part) if isinstance(part, Picture) else part
            return part

        return Question(self._mapped(changed), self.order) if transforms else self

    def without_images(self) -> "Question":
        texts = (re.sub(r"<image (\d+)>", r"(image \1)", text) for text in self.request.turn_texts())
        turns = tuple(Turn(turn.role, (text,)) for turn, text in zip(self.request.turns, texts, strict=True))
        return Question(replace(self.request, turns=turns), self.order)

    def with_instructions(self, instructions: Mapping[str, str]) -> "Question":
        """Under another instruction a reply need not open with its answer, so it has no probabilities."""
        changed = self._reworded({f"\n{old}": new and f"\n{new}" for old, new in instructions.items() if old})
        if added := instructions.get(""):
            changed = _appended(changed, f"\n{added}")
        if changed == self.request:
            return self
        other = Question(replace(changed, labels=()), self.order)
        other._item = self._item
        return other

    def with_system(self, text: str | None) -> "Question":
        """After the request's own system message, which may hold what the question needs."""
        if not text:
            return self
        first, *rest = turns = self.request.turns
        own = [*first.parts, "\n"] if first.role == "system" else []
        system = Turn("system", ("".join(map(str, (*own, text))),))
        return Question(replace(self.request, turns=(system, *(rest if own else turns))), self.order)

    def with_closing(self, sentence: str) -> "Question":
        return Question(_appended(self.request, f"\n{sentence}"), self.order)

    def _reworded(self, changes: Mapping[str, str]) -> Request:
        def changed(part: Part) -> Part:
            for old, new in changes.items():
                part = new.join(part.rsplit(old, 1)) if isinstance(part, str) else part
            return part

        return self._mapped(changed)

    def _mapped(self, change: Callable[[Part], Part]) -> Request:
        turns = tuple(Turn(turn.role, tuple(map(change, turn.parts))) for turn in self.request.turns)
        return replace(self.request, turns=turns)


def _appended(request: Request, text: str) -> Request:
    *earlier, last = request.turns
    *parts, end = last.parts
    closing = (end + text,) if isinstance(end, str) else (end, text)
    return replace(request, turns=(*earlier, Turn(last.role, (*parts, *closing))))
