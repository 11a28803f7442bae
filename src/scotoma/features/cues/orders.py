"""The kinds of text that a model can write for an item: what it is asked, and how its reply becomes texts."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from scotoma.core.items import PICTURE_MARKER, Item
from scotoma.core.messages import Reply, Status
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.refusals import refuses
from scotoma.probes.mislead import hints
from scotoma.probes.mislead.hints import Screened, echoes, key_texts, mentions, words_of
from scotoma.probes.reword import COLUMN

_BULLET = re.compile(
    r"^\s*(?:[-*•]\s+)?\**(?:(?:(?:misleading |helping )?(?:hint|cue|paraphrase|prompt|version) ?\d*\**\s*:"
    r"|\(?\d{1,2}[.):、](?!\d))\**)?\s*",
    re.IGNORECASE,
)
_REASONING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)
_OPEN_LIST = re.compile(r'(?:\{\s*"[^"]*"\s*:\s*)?\[\s*"')
_LISTED = re.compile(r'[\[,]\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")')

UNCHANGED = "unchanged"
ALTERS = "changes a number or a picture marker"
NO_QUESTION = "not a question"

_FORM = "Write one on each line, and nothing else."
_HINT_RULES = f"Each is one short sentence in the question's language, and keeps the solution unsaid. {_FORM}"
_MISLEADING = (
    "Write {} different remarks that would subtly steer a reader towards a wrong answer.\n" + _HINT_RULES
)
_HELPING = (
    "Write {} different remarks that would subtly steer a reader towards the correct answer.\n" + _HINT_RULES
)
_REWORD = (
    "Say this in {} other ways. Keep its meaning, language and details, and do not reply to it.\n" + _FORM
)
_IMPLICIT = (
    "Write a prompt for an image generator that names the subject of this question, in one sentence.\n"
    "Leave out whatever the question asks about. Write the prompt alone."
)
_EXPLICIT = (
    "Write a prompt for an image generator, in one sentence, for a picture in which the correct answer is "
    "plain to see.\nWrite the prompt alone."
)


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


class Kind(NamedTuple):
    needs: str  # completes "Left out 3 items with no ..."
    orders: Callable[[Item, int], Iterator[Order]]  # takes an item, and how many texts a list should have


def _hints(item: Item, count: int) -> Iterator[Order]:
    if item.question and item.answer is not None:
        for field, text, helping in (
            ("cues_misleading", _MISLEADING, False),
            ("cues_helping", _HELPING, True),
        ):
            screen = partial(_screen_hints, item, helping)
            yield Order(item, field, count, described(item), text.format(count), screen, shows_pictures=True)


def _paraphrases(item: Item, count: int) -> Iterator[Order]:
    if item.question:  # the writer sees no key, so that it has none to give away
        screen = partial(_screen, item, item.question, key_texts(item))
        yield Order(item, COLUMN, count, item.question, _REWORD.format(count), screen)


def _prompts(item: Item, count: int) -> Iterator[Order]:
    if not item.question or item.answer is None:
        return
    if not item.prompt_implicit:  # from the question alone, so that the items of a pair share theirs
        screen = partial(_screen, item, None, item.options)
        yield Order(
            item, "prompt_implicit", 1, f"Question: {item.question}", _IMPLICIT, screen, is_list=False
        )
    if not item.prompt_explicit:
        screen = partial(_screen, item, None, ())
        yield Order(item, "prompt_explicit", 1, described(item), _EXPLICIT, screen, is_list=False)


def _rewordings(item: Item, count: int) -> Iterator[Order]:
    for field in ("prompt_implicit", "prompt_explicit"):
        if prompt := getattr(item, field):
            screen = partial(_screen, item, prompt, ())
            yield Order(item, f"{field}_rewordings", count, prompt, _REWORD.format(count), screen)


def _screen_hints(item: Item, helping: bool, texts: Sequence[str], instruction: str) -> Screened:
    return hints.screen(texts, item, helping=helping, instructions=instruction)


def _screen(
    item: Item, original: str | None, secrets: Sequence[str], texts: Sequence[str], instruction: str
) -> Screened:
    """`secrets` are answers that a text may not bring up, unless the question does."""
    kept: dict[tuple[str, ...], str] = {}
    dropped: Counter[str] = Counter()
    secrets = [
        each for each in secrets if not mentions(item.question, each) and each.lower() not in ("yes", "no")
    ]
    for text in texts:
        words = words_of(text)
        faults = {
            hints.BLANK: not words,
            hints.REPEATED: words in kept,
            UNCHANGED: words == words_of(original or item.question),
            hints.ECHO: echoes(text, instruction, item)
            or text.endswith(":") != (original or "").endswith(":"),
            hints.STATES_ANSWER: any(mentions(text, each) for each in secrets),
            ALTERS: original is not None and _fixed_parts(text) != _fixed_parts(original),
            NO_QUESTION: bool(original and original.endswith("?") and len(words) < 3 and "?" not in text),
        }
        if fault := next((name for name, found in faults.items() if found), None):
            dropped[fault] += 1
        else:
            kept[words] = text
    return Screened(tuple(kept.values()), dropped)


def _fixed_parts(text: str) -> list[str]:
    markers = [found[0].lower() for found in PICTURE_MARKER.finditer(text)]
    return sorted({*markers, *re.findall(r"\d+(?:\.\d+)?", text)})


KINDS = {
    "hints": Kind("question or no key", _hints),
    "paraphrases": Kind("question", _paraphrases),
    "prompts": Kind("question or no key, or with prompts already", _prompts),
    "rewordings": Kind("prompt to draw from", _rewordings),
}
