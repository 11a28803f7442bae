"""What a prompt must ask for, and leave room for, where a word or a letter is not the answer."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from scotoma.core.items import Item, Kind
from scotoma.grading import answer_sets
from scotoma.grading.json_fields import asked_shape, is_extraction
from scotoma.grading.rubric import wants_judge
from scotoma.grading.specs import name_of

_OPENINGS = {
    "letter": "Answer with one JSON object only",
    "reason": "Think step by step, then end with one JSON object",
}
_FOR_SETS = {
    "letter": "Choose all the options that are right. Answer with their letters only, separated by commas.",
    "reason": 'Choose all the options that are right. Think step by step, then end with "Answer:" and their '
    "letters, separated by commas.",
    "bare": "Choose all the options that are right.",
}
_BOX, _POINT = "the target's bounding box [x1, y1, x2, y2]", "the target's point (x, y)"
IN_SHAPE = ", in this shape: "
_LONG_REPLY = 512


def is_set(item: Item) -> bool:
    """Whether several of its options may be right, and must all be chosen."""
    return bool(item.options) and (name_of(item.grader) == answer_sets.NAME or isinstance(item.answer, tuple))


def own_instruction(item: Item, style: str) -> str | None:
    """In place of the prompt style's, or None if that serves. A judge's rubric may want a long reply."""
    if item.kind is Kind.LOCATION:
        form = _POINT if name_of(item.grader) == "point" else _BOX
        return {
            "letter": f"Answer with {form} only.",
            "reason": f'Think step by step, then end with "Answer:" and {form}.',
        }.get(style)
    if is_set(item):
        return _FOR_SETS.get(style)
    if wants_judge(item) and not item.options and item.question and style == "letter":
        return ""
    if not is_extraction(item) or style not in _OPENINGS:
        return None
    shape = asked_shape(item)
    if any(shape.values()):
        return _OPENINGS[style] + IN_SHAPE + _written(shape)
    names = [json.dumps(name, ensure_ascii=False) for name in shape]
    return _OPENINGS[style] + (f", with the keys {', '.join(names)}." if names else ".")


def _written(shape: Any) -> str:
    """With no values and no lengths, since a model copies an example's."""
    if isinstance(shape, Mapping):
        fields = (f"{json.dumps(name, ensure_ascii=False)}: {_written(each)}" for name, each in shape.items())
        return "{" + ", ".join(fields) + "}"
    if isinstance(shape, list):
        return f"[{_written(shape[0])}, ...]" if shape[0] else "[...]"
    return "..."


def tokens_needed(items: Iterable[Item]) -> int:
    """0 if every answer is short. Else a round number that holds the longest key at a token a character."""
    sizes = [
        len(json.dumps(item.answer, ensure_ascii=False, default=dict))
        for item in items
        if is_extraction(item) or wants_judge(item)
    ]
    return max(_LONG_REPLY, 1 << max(sizes).bit_length()) if sizes else 0
