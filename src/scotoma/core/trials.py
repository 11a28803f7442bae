"""One item, asked one way: what was changed, what came back, and what was read from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Request, Status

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
    score: float | None = None  # 0 to 1; None for an error, and for an item with no key
    correct: bool | None = None
    authority: Authority = Authority.RULE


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
