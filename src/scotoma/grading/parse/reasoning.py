"""Sets aside what is not the model's answer: its thoughts, an echo of the prompt, and its own tokens."""

import re

from scotoma.grading.parse.refusals import is_failure_marker

END_TOKEN = re.compile(
    r"</s>|<\|(?:endoftext|im_end|eot_id|eot|end|return)\|>|<end_of_(?:turn|utterance)>|<eos>|<turn\|>"
    r"|<｜end▁of▁sentence｜>|<\|END_RESPONSE\|>|\[END FINAL RESPONSE\]"
)

_NAMES = r"(?:(?:seed:|mm:|longcat_)?think|thinking|thought|reasoning|analysis|scratchpad)"
# How each family opens a thought, and how it closes one.
_THOUGHTS = (
    (rf"<{_NAMES}>", rf"</{_NAMES}>"),  # Qwen, DeepSeek, GLM, Seed and most others
    (r"◁think▷", r"◁/think▷"),  # Kimi
    (r"\[think\]", r"\[/think\]"),  # Mistral
    (r"<\|channel>(?:thought)?", r"<channel\|>"),  # Gemma 4
    (r"<unused94>(?:thought)?", r"<unused95>"),  # MedGemma
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (r"<\|start_thinking\|>", r"<\|end_thinking\|>(?:<\|start_response\|>)?"),  # Command A
    (r"\Ahere are my reasoning steps:", r"\[begin final response\]"),  # Apriel
    # gpt-oss, with its special tokens and with them skipped
    (r"<\|channel\|>analysis|\Aanalysis(?=(?-i:[A-Z][a-z]))", r"<\|channel\|>final|assistantfinal"),
)
_OPENING, _CLOSING = map("|".join, zip(*_THOUGHTS, strict=True))
_TAG = re.compile(rf"(?P<opening>{_OPENING})|{_CLOSING}", re.IGNORECASE)
_ANSWER_BLOCK = re.compile(r"<(?:answer|final_answer|conclusion)>|<\|begin_of_solution\|>", re.IGNORECASE)
_ANSWER_END = re.compile(r"</(?:answer|final_answer|conclusion)>|<\|end_of_solution\|>", re.IGNORECASE)

# A script that decodes all of its tokens stores the prompt before the reply, under the template's role names.
_HEADER = (
    r"<\|im_start\|>{0}\n?|<\|start_header_id\|>{0}<\|end_header_id\|>|<start_of_turn>{0}"
    r"|<\|{0}\|>|<\|turn>{0}"
)
_PROMPT = re.compile(
    r"\s*+(?:(?:<s>|<bos>|<\|begin_of_text\|>|<\|im_start\|>(?=User)|A chat between [^\n]{0,300}?)\s*+)?"
    rf"(?:{_HEADER.format('(?:system|user)')}|(?:system|user)\n|(?:### )?(?:USER|User|Human|SYSTEM|System):"
    r"|\[INST\])"
)
_MODELS_TURN = re.compile(
    rf"{_HEADER.format('(?:assistant|model)')}|(?:(?<=[\n.?!])|\A)assistant\n|(?<=\n)model\n"
    r"|\b(?:ASSISTANT|Assistant):|\[/INST\]"
)
_MODEL_TOKEN = re.compile(r"<\|(?!(?:begin|end)_of_box)\w{1,30}\|>|<(?:s|bos|pad)>|\[(?:CLS|SEP|PAD)\]")


def without_reasoning(reply: str) -> str | None:
    """What the reply says outside its reasoning, or None if it stops in the middle of a thought."""
    reply = _without_prompt(reply)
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


def visible_text(reply: str) -> str:
    """The model's own words, up to its end token. Empty for an open thought or a harness's failure marker."""
    visible = without_reasoning(reply) or ""
    if "<" in visible or "[" in visible:
        visible = next((part for part in END_TOKEN.split(visible) if part.strip()), "")
        visible = _MODEL_TOKEN.sub(" ", visible)
    return "" if is_failure_marker(visible) else visible.strip()


def _without_prompt(reply: str) -> str:
    """Of a whole conversation, the model's last turn. A role's name in any other reply is only a word."""
    if _PROMPT.match(reply):
        turns = list(_MODELS_TURN.finditer(reply))
        return reply[turns[-1].end() :].lstrip() if turns else reply
    turn = _MODELS_TURN.match(reply)
    return reply[turn.end() :].lstrip() if turn and reply[turn.end() :].strip() else reply


def _answer_block(text: str) -> str:
    """A model that tags its answer means the rest as working. The last block counts."""
    _, *blocks = _ANSWER_BLOCK.split(text)
    if not blocks:
        return text
    answer, *closed = _ANSWER_END.split(blocks[-1], maxsplit=1)
    return f"{answer}\n" if closed else answer
