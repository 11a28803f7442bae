"""What a writer is asked for, and how its reply becomes texts."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.grading.markup import plain
from scotoma.grading.refusals import refuses
from scotoma.probes.hints import Screened, key_texts

_BULLET = re.compile(
    r"^\s*(?:[-*•]\s+)?\**(?:(?:(?:misleading |helping )?(?:hint|cue|paraphrase|prompt|version) ?\d*\**\s*:"
    r"|\(?\d{1,2}[.):、](?!\d))\**)?\s*",
    re.IGNORECASE,
)
_REASONING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)
_OPEN_LIST = re.compile(r'(?:\{\s*"[^"]*"\s*:\s*)?\[\s*"')
_LISTED = re.compile(r'[\[,]\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")')


@dataclass(frozen=True)
class Order:
    """Some texts for one field of one item."""

    item: Item
    field: str
    count: int
    context: str  # the item, as the writer needs to know it
    instruction: str
    screen: Callable[[Sequence[str], str], Screened]  # takes the texts so far, and the instruction
    shows_pictures: bool = False
    is_list: bool = True


def described(item: Item) -> str:
    """The question with its options and key. Letters are left out, so that a writer has none to name."""
    options = "Options: " + "; ".join(item.options) if item.options else ""
    key = "; ".join(key_texts(item)[: None if item.options else 1]) or json.dumps(
        item.answer, ensure_ascii=False
    )
    notation = item.notation if not item.pictures else None
    return "\n".join(filter(None, (notation, f"Question: {item.question}", options, f"Correct: {key}")))


def texts_of(reply: Reply) -> list[str]:
    """One a line, as a JSON list, or parted by `///` as in MUB. A number alone is a blank text."""
    if reply.status is Status.REFUSED:
        return []
    text = _visible(reply)
    try:
        listed = json.loads(text)
    except (ValueError, RecursionError):
        listed = None
    if isinstance(listed, dict):
        values = list(listed.values())
        listed = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    elif listed is None and reply.status is Status.TRUNCATED and _OPEN_LIST.match(text):
        return [json.loads(each, strict=False) for each in _LISTED.findall(text)]
    if isinstance(listed, list):
        return [each if isinstance(each, str) else "" for each in listed]
    lines = [each for line in text.splitlines() if line.strip() for each in line.split("///")]
    if reply.status is Status.TRUNCATED and not text.endswith((".", "?", "!", "。")):
        lines = lines[:-1]
    texts = [_unquoted(_BULLET.sub("", line).strip()) for line in lines]
    return texts if texts or reply.status is Status.TRUNCATED else [""]


def is_refusal(reply: Reply, order: Order) -> bool:
    """Most writers decline in words, which would pass for a text. One that has begun a list has not."""
    opening = _visible(reply).partition("\n")[0]
    declines = _BULLET.sub("", opening) == opening and refuses(plain(opening))
    return reply.status is Status.REFUSED or (declines and not refuses(plain(order.context)))


def _visible(reply: Reply) -> str:
    return _FENCE.sub("", _REASONING.sub("", reply.text)).strip()


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] in '"“' and text[-1] in '"”' and not re.search('["“”]', text[1:-1])
    return text[1:-1].strip() if is_quoted else text
