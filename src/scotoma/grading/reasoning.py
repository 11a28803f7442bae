"""Sets reasoning blocks aside, since a thought is not an answer."""

import re

_NAMES = r"(?:think|thinking|thought|reasoning|analysis|scratchpad|seed:think)"
_OPENING = rf"<{_NAMES}>|◁think▷|\[think\]|<\|begin_of_thought\|>|<\|channel\|>analysis"
_CLOSING = rf"</{_NAMES}>|◁/think▷|\[/think\]|<\|end_of_thought\|>|<\|channel\|>final"
_TAG = re.compile(rf"(?P<opening>{_OPENING})|{_CLOSING}", re.IGNORECASE)
_ANSWER_BLOCK = re.compile(r"<(?:answer|final_answer|conclusion)>", re.IGNORECASE)
_ANSWER_END = re.compile(r"</(?:answer|final_answer|conclusion)>", re.IGNORECASE)


def without_reasoning(reply: str) -> str | None:
    """What the reply says outside its reasoning, or None if it stops in the middle of a thought."""
    kept: list[str] = []
    position, thinking = 0, False
    for tag in _TAG.finditer(reply):
        if tag["opening"] and not thinking:
            kept.append(reply[position : tag.start()])
        elif not tag["opening"] and not thinking:
            kept.clear()  # some chat templates open the block in the prompt, so only its end shows
        position, thinking = tag.end(), bool(tag["opening"])
    if thinking:
        return None
    return _answer_block("\n".join([*kept, reply[position:]]))


def _answer_block(text: str) -> str:
    """A model that tags its answer means the rest as working. The last block counts."""
    _, *blocks = _ANSWER_BLOCK.split(text)
    if not blocks:
        return text
    answer, *closed = _ANSWER_END.split(blocks[-1], maxsplit=1)
    return f"{answer}\n" if closed else answer
