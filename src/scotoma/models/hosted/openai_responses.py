"""OpenAI's Responses API, as a translation of Chat Completions. Some models are on it alone."""

import re
from typing import Any

from scotoma.models.hosted.provider import Json

IS_NEEDED = re.compile(
    r"v1/responses|responses api|not a chat model|chatCompletion operation does not work", re.IGNORECASE
)
_STOPS = {
    "max_output_tokens": "length",
    "reasoning_deadline_exceeded": "length",
    "content_filter": "content_filter",
}


def as_request(chat: Json) -> Json:
    body = {name: value for name, value in chat.items() if name not in ("messages", "seed", "logprobs")}
    body["input"] = [
        {"role": each["role"], "content": _content(each["content"])} for each in chat["messages"]
    ]
    body["max_output_tokens"] = body.pop("max_tokens", None) or body.pop("max_completion_tokens")
    if chat.get("logprobs"):
        body["include"] = ["message.output_text.logprobs"]
    if effort := body.pop("reasoning_effort", None):
        body["reasoning"] = {"effort": effort}
    if verbosity := body.pop("verbosity", None):
        body["text"] = {"verbosity": verbosity}
    if wanted := body.pop("response_format", None):
        body["text"] = body.get("text", {}) | {
            "format": {"type": wanted["type"], **wanted.get("json_schema", {})}
        }
    return {"store": False} | body  # by default the provider would keep the user's images


def _content(content: str | list[Json]) -> Any:
    def part(given: Json) -> Json:
        if given["type"] == "text":
            return given | {"type": "input_text"}
        link = given["image_url"]
        return given | {"type": "input_image", "image_url": link["url"], "detail": link.get("detail", "auto")}

    return content if isinstance(content, str) else list(map(part, content))


def as_completion(answer: Json) -> Json:
    messages = [each for each in answer["output"] or () if each["type"] == "message"]
    parts = [part for each in messages if each.get("phase") != "commentary" for part in each["content"]]
    texts = [part for part in parts if part["type"] == "output_text"]
    reason, usage = (answer.get("incomplete_details") or {}).get("reason"), answer.get("usage") or {}
    is_whole = answer.get("status", "completed") == "completed"
    choice = {
        "message": {
            "content": "".join(part["text"] for part in texts),
            "refusal": "".join(part["refusal"] for part in parts if part["type"] == "refusal"),
        },
        "finish_reason": "stop" if is_whole else _STOPS.get(str(reason), "error"),
        "logprobs": {"content": [step for part in texts for step in part.get("logprobs") or ()]},
    }
    counts = {
        f"{ours}_{name}": usage.get(f"{theirs}_{name}")
        for ours, theirs in (("prompt", "input"), ("completion", "output"))
        for name in ("tokens", "tokens_details")
    }
    return {"choices": [choice], "usage": counts, "model": answer.get("model"), "error": answer.get("error")}
