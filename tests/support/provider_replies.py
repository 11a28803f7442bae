"""Replies and errors in the shapes that the providers document."""

import math
from dataclasses import dataclass
from typing import Any

CUT = object()  # the connection closes half-way through the reply
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS, THOUGHT_TOKENS = 100, 60, 2, 30


@dataclass
class Http:
    status: int
    body: Any  # JSON, or bytes as they are
    headers: dict | None = None


@dataclass
class Say:
    text: str
    stop: str = "end"  # or "length" or "refusal"
    thoughts: str = ""
    likeliest: dict | None = None  # the probabilities of the first token's rivals


def reply_body(provider, say):
    thought = THOUGHT_TOKENS if say.thoughts else 0
    listed = [(token, math.log(share)) for token, share in (say.likeliest or {}).items()]
    return {"openai": _openai, "responses": _responses, "anthropic": _anthropic, "google": _google}[provider](
        say, thought, listed
    )


def error(provider, status, message, headers=None, **fields):
    if provider == "stability":
        return Http(status, {"id": "1", "name": "error", "errors": [message]} | fields, headers)
    if provider == "anthropic":
        kind = {400: "invalid_request", 401: "authentication", 404: "not_found", 429: "rate_limit"}
        body = {"type": "error", "error": {"type": f"{kind.get(status, 'api')}_error", "message": message}}
    else:
        body = {"error": {"message": message, "code": status if provider != "openai" else None}}
    body["error"] |= fields
    return Http(status, body, headers)


def _openai(say, thought, listed):
    message = {"role": "assistant", "refusal" if say.stop == "refusal" else "content": say.text or None}
    top = [{"token": token, "logprob": value} for token, value in listed]
    choice = {
        "index": 0,
        "message": message | ({"reasoning_content": say.thoughts} if thought else {}),
        "finish_reason": "length" if say.stop == "length" else "stop",
        "logprobs": {"content": [{"token": say.text, "logprob": 0, "top_logprobs": top}]} if top else None,
    }
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS + thought,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens_details": {"reasoning_tokens": thought},
    }
    return {"id": "1", "object": "chat.completion", "model": "served", "choices": [choice], "usage": usage}


def _responses(say, thought, listed):
    top = [{"token": token, "logprob": value} for token, value in listed]
    text = {"type": "output_text", "text": say.text, "logprobs": [{"token": say.text, "top_logprobs": top}]}
    content = [{"type": "refusal", "refusal": say.text} if say.stop == "refusal" else text]
    return {
        "object": "response",
        "model": "served",
        "status": "incomplete" if say.stop == "length" else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if say.stop == "length" else None,
        "output": [{"type": "reasoning", "summary": []}, {"type": "message", "content": content}],
        "usage": {
            "input_tokens": INPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS, "cache_write_tokens": 40},
            "output_tokens": OUTPUT_TOKENS + thought,
            "output_tokens_details": {"reasoning_tokens": thought},
        },
    }


def _anthropic(say, thought, listed):
    content = [{"type": "thinking", "thinking": say.thoughts, "signature": ""}] if thought else []
    content += [{"type": "text", "text": say.text}] if say.text else []
    usage = {
        "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
        "cache_read_input_tokens": CACHED_TOKENS,
        "output_tokens": OUTPUT_TOKENS + thought,
        "output_tokens_details": {"thinking_tokens": thought},
    }
    stop = {"end": "end_turn", "length": "max_tokens", "refusal": "refusal"}[say.stop]
    return {
        "id": "1",
        "type": "message",
        "model": "served",
        "content": content,
        "stop_reason": stop,
        "usage": usage,
    }


def _google(say, thought, listed):
    parts = [{"text": say.thoughts, "thought": True}] if thought else []
    parts += [{"text": say.text}] if say.text else []
    candidate = {
        "content": {"role": "model"} | ({"parts": parts} if parts else {}),
        "finishReason": {"end": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[say.stop],
    }
    if listed:
        top = [{"token": token, "logProbability": value} for token, value in listed]
        chosen = [{"token": say.text}]
        candidate["logprobsResult"] = {"chosenCandidates": chosen, "topCandidates": [{"candidates": top}]}
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "cachedContentTokenCount": CACHED_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "thoughtsTokenCount": thought,
    }
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "served"}
