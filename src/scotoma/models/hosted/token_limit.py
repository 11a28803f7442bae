"""A server may refuse a token limit that scotoma chose. The request then goes with the most it allows."""

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from scotoma.core.messages import LAST_LIMIT, Request, Status
from scotoma.models.hosted.batches import Replies
from scotoma.models.hosted.defaults import TOO_LONG

LEAST = 64  # tokens; a request that is refused even these is too long in itself
_REJECTED = re.compile(r"HTTP (400|413|422):")
# In the words of vLLM, SGLang, OpenAI, Anthropic and TGI.
_CONTEXT = re.compile(r"context (?:length|size|window)(?: is| of)? \(?(\d+)|max_new_tokens` must be <= (\d+)")
_PROMPT = re.compile(r"(\d+) (?:in the messages|input tokens|tokens from the input|`inputs` tokens)")
_MOST = re.compile(r"at most (\d+)|\d > (\d+), which is the maximum|less than or equal to `?(\d+)")


def within_server_limit(requests: Sequence[Request], ask: Callable[[Sequence[Request]], Replies]) -> Replies:
    """A refusal is free, and depends on the prompt's length, so each request finds its own limit."""
    waiting = dict(enumerate(requests))
    while waiting:
        sent, waiting = list(waiting.items()), {}
        replies: Any = ask([request for _, request in sent])
        with contextlib.closing(replies):
            for number, reply in replies:
                index, request = sent[number]
                limit = request.decoding.max_tokens
                if not request.draws and (lower := _lower(limit, reply.error or "")):
                    waiting[index] = replace(request, decoding=replace(request.decoding, max_tokens=lower))
                elif request is not requests[index] and reply.status is not Status.ERROR:
                    yield index, replace(reply, details={**(reply.details or {}), LAST_LIMIT: limit})
                else:
                    yield index, reply


def _lower(limit: int, error: str) -> int | None:
    if limit <= LEAST or not (_REJECTED.match(error) and TOO_LONG.search(error)):
        return None
    context, prompt, most = (_number(pattern, error) for pattern in (_CONTEXT, _PROMPT, _MOST))
    told = most or (context - prompt if context and prompt else context)
    return max(LEAST, told if told is not None and told < limit else limit * 3 // 4)


def _number(pattern: re.Pattern[str], error: str) -> int | None:
    match = pattern.search(error)
    return int(next(filter(None, match.groups()))) if match else None
