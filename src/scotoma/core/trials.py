"""One item, asked one way: what was changed, what came back, and what was read from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from scotoma.core.boxes import Box, Frame, boxes_of
from scotoma.core.items import Answer, Item
from scotoma.core.messages import Reply, Request, Status
from scotoma.core.pictures import Size

# The named changes made to an item, such as {"cue": "explicit", "template": 3}.
Condition = Mapping[str, str | int]

BASELINE = "baseline"


class Authority(IntEnum):
    """Who gave a verdict. The highest counts, and all are kept."""

    RULE = 0
    JUDGE = 1
    PERSON = 2


@dataclass(frozen=True)
class Verdict:
    grader: str
    status: Status
    choice: str | None = None  # a letter in the item's own order, "yes", "no", or normalised text
    score: float | None = None  # 0 to 1; None for an error, and for an item with no ground truth
    correct: bool | None = None
    authority: Authority = Authority.RULE
    # What else was read, as JSON, so that nothing need read the reply again: a box's numbers, for one.
    details: Mapping[str, Any] | None = field(default=None, hash=False)


@dataclass(frozen=True)
class GroundTruth:
    """A trial's own, where a change has moved it."""

    answer: Answer = None
    boxes: tuple[Box, ...] = ()
    size: Size | None = None  # of the image that the boxes lie in
    frame: Frame = Frame()  # noqa: RUF009 (it is immutable)
    question: str | None = None  # as it was asked, where that tells how to read a reply

    def on(self, item: Item) -> Item:
        return replace(
            item, answer=self.answer, box=self.boxes or None, question=self.question or item.question
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "boxes": self.boxes,
            "size": self.size,
            "frame": self.frame,
            "question": self.question,
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> GroundTruth:
        answer = tuple(record["answer"]) if isinstance(record["answer"], list) else record["answer"]
        size = record["size"] and (int(record["size"][0]), int(record["size"][1]))
        return cls(answer, boxes_of(record["boxes"]), size, Frame(*record["frame"]), record["question"])


@dataclass(frozen=True)
class Trial:
    id: str
    item: Item
    probe: str
    condition: Condition
    parent: str | None  # the id of the trial that this one is compared with
    verdict: Verdict
    request: Request | None = None  # an imported trial may have neither request nor reply
    reply: Reply | None = None
    order: tuple[int, ...] = ()  # for each place in the prompt, the index of the option shown there
    cached: bool = False  # the reply was first asked for another trial
    truth: GroundTruth | None = None  # where it is not the item's
