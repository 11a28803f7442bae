"""Chat messages, in the spellings of OpenAI, Anthropic, Google, ShareGPT and the training libraries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.values import is_blank, is_list, parse_literal, to_text

MAX_TURNS = 200

_ROLES = dict.fromkeys(("user", "human"), "user") | dict.fromkeys(("system", "developer"), "system")
_ROLES |= dict.fromkeys(("assistant", "gpt", "model", "bot", "ai"), "assistant")
_ROLE_KEYS = ("role", "from", "speaker")
_CONTENT_KEYS = ("content", "value", "parts", "text")
_EXCHANGE_KEYS = (("user", "assistant"), ("human", "assistant"), ("question", "answer"))
_TEXT_TYPES = ("text", "input_text", "output_text")
_IMAGE_TYPES = ("image", "image_url", "input_image")
_IMAGE_KEYS = ("image_url", "image", "url", "path", "source", "inline_data", "inlineData", "file_data")
_TAGGED_IMAGE = re.compile(r"<img>([^<>]++)</img>")  # as Qwen-VL writes it


class ImagePart(NamedTuple):
    cell: Any  # None where the image itself is in another column


class Message(NamedTuple):
    role: str
    parts: list[str | ImagePart]


def looks_like_messages(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.match(r"""\s*+\[\s*+\{.*?["'](?:role|from|user)["']""", value[:5000], re.DOTALL))
    first = value[0] if is_list(value) and len(value) else None
    return isinstance(first, Mapping) and any(key in first for key in (*_ROLE_KEYS, "user", "human"))


def read_messages(value: Any, what: str) -> list[Message]:
    """Neighbours of one role are joined. Raises BadRow for whatever is neither text nor an image."""
    turns = parse_literal(value) if isinstance(value, str) else value
    if not is_list(turns):
        raise BadRow(f'{what} should be a list of turns, such as {{"role": "user", "content": "..."}}')
    if len(turns) > MAX_TURNS:
        raise BadRow(f"{what} has {len(turns)} turns, over the limit of {MAX_TURNS}")
    messages: list[Message] = []
    for written, content in (each for turn in turns for each in _spoken(turn, what)):
        if not (role := _ROLES.get(written.strip().lower())):
            raise BadRow(f"{what} has a {quote(written)} turn; only system, user and assistant ones are read")
        parts = list(_parts(content, what))
        if role != "user" and any(isinstance(part, ImagePart) for part in parts):
            raise BadRow(f"{what} has an image in a turn of the {role}")
        if messages and messages[-1].role == role:
            messages[-1].parts.extend(parts)
        elif role == "system" and messages:
            raise BadRow(f"{what} has a system message after its first turn")
        else:
            messages.append(Message(role, parts))
    return messages


def read_history(value: Any) -> tuple[str, list[dict[str, str]]]:
    """The system message and the turns of a `history` cell."""
    messages = [] if value is None else read_messages(value, "the history")
    if any(isinstance(part, ImagePart) for message in messages for part in message.parts):
        raise BadRow('the history holds an image: list it under "image", and write <image> in its place')
    turns = [{"role": message.role, "content": text_of(message.parts)} for message in messages]
    system = turns.pop(0)["content"] if turns and turns[0]["role"] == "system" else ""
    if turns and turns[-1]["role"] == "user":
        raise BadRow("the history ends with a turn of the user, which has no reply before the question")
    if not all(turn["content"] for turn in turns):
        raise BadRow("a turn of the history is empty")
    return system, turns


def text_of(parts: Sequence[str | ImagePart]) -> str:
    return "\n".join(part for part in parts if isinstance(part, str) and part)


def _spoken(turn: Any, what: str) -> Iterator[tuple[str, Any]]:
    """The role and content of a turn, or of both halves of an exchange."""
    if is_list(turn) and len(turn) == 2:
        yield from zip(("user", "assistant"), turn, strict=True)
        return
    fields = turn if isinstance(turn, Mapping) else {}
    if role := _first(fields, _ROLE_KEYS):
        for name in ("tool_calls", "function_call", "audio", "video"):
            if (held := fields.get(name)) is not None and len(held if is_list(held) else [held]):
                raise BadRow(f"{what} holds {quote(name)}; only text and images are read")
        images: Any = fields.get("images")  # as Ollama has them
        attached = [{"type": "image", "image": each} for each in images] if is_list(images) else []
        content = _first(fields, _CONTENT_KEYS)
        yield str(role), [*attached, *(content if is_list(content) else [content])]
    elif keys := next((keys for keys in _EXCHANGE_KEYS if set(keys) <= set(fields)), None):
        yield from zip(("user", "assistant"), (fields[key] for key in keys), strict=True)
    else:
        raise BadRow(f"a turn of {what} has no role")


def _parts(content: Any, what: str) -> Iterator[str | ImagePart]:
    for part in content if is_list(content) else [content]:
        fields = part if isinstance(part, Mapping) else {"type": "text", "text": part}
        filled = [name for name, each in fields.items() if each is not None]
        kind = str(fields.get("type") or next(iter(filled), "text"))
        if kind in _TEXT_TYPES:
            pieces = _TAGGED_IMAGE.split(to_text(fields.get("text"), "a message's text"))
            yield from (ImagePart(each) if place % 2 else each.strip() for place, each in enumerate(pieces))
        elif kind in _IMAGE_TYPES or kind in _IMAGE_KEYS:
            yield ImagePart(_image(_first(fields, _IMAGE_KEYS), what))
        else:
            raise BadRow(f"{what} holds {quote(kind)} content; only text and images are read")


def _image(value: Any, what: str) -> Any:
    if not isinstance(value, Mapping) or "bytes" in value:
        return value
    media = str(_first(value, ("media_type", "mime_type", "mimeType")) or "image")
    if not media.startswith(("image", "application/pdf")):
        raise BadRow(f"{what} holds {quote(media)} content; only text and images are read")
    return _first(value, ("url", "data", "path", "file_uri"))


def _first(fields: Mapping[str, Any], keys: Sequence[str]) -> Any:
    """Parquet gives every object all the fields, with None for those that it lacks."""
    return next((fields[key] for key in keys if not is_blank(fields.get(key))), None)
