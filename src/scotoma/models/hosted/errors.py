"""What went wrong with a call, and what that means for the run."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

import httpx2

from scotoma.core.errors import PictureError
from scotoma.models.hosted.http_client import TooLarge

_LONGEST_WAIT = 300  # seconds; a longer Retry-After is a spent quota
_SPENT = re.compile(
    r"insufficient_quota|billing_(hard_limit|not_active|error)|credit balance|spend[ _]limit"
    r"|specified (api|workspace api) usage limits|quotaId\W+\w*PerDay",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|api key (not valid|expired)", re.IGNORECASE)
# Narrow on purpose: a refusal is cached and scored, so an account that is "flagged" must not pass for one.
_FILTERED = re.compile(
    r'"code": "(content_filter|content_policy_violation|moderation_blocked)"'
    r"|blocked by content filtering|your (input|prompt) was flagged|rejected .{0,20} our safety system"
    r'|"name": "content_moderation"|violates? Google.s Responsible AI practices',
    re.IGNORECASE,
)
_CUT_OFF = re.compile(r"(max_\w*tokens|output limit)\W+(\w+ ){0,4}was reached", re.IGNORECASE)
_GOOGLE_DELAY = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')


class Kind(Enum):
    PASSING = auto()  # worth another try
    UNREACHABLE = auto()
    CROWDED = auto()  # worth another try, with fewer requests at once
    REJECTED = auto()  # this request will never pass, though others may
    FILTERED = auto()  # the provider's way of refusing
    CUT_OFF = auto()  # its way of saying that the token limit came before any answer
    FATAL = auto()  # no request will pass


class Fault(Exception):
    """Its words are the server's, so they may hold a key."""

    def __init__(self, kind: Kind, words: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(f"HTTP {status}: {words}" if status else words)
        self.kind = kind
        self.words = words
        self.status = status
        self.wait = wait  # seconds, if the server asked for some

    @property
    def lasting(self) -> bool:
        return self.kind in (Kind.REJECTED, Kind.FILTERED, Kind.FATAL)

    @property
    def may_be_local(self) -> bool:
        """A gateway's firewall forbids one prompt with the same status as a provider forbids an account."""
        return self.status == 403

    def names(self, field: str) -> bool:
        """Whether the server objects to this field, in snake case or camel case."""
        pattern = "_?".join(map(re.escape, field.split("_")))
        objection = self.status in (400, 403, 422, 500, 501) and self.kind is not Kind.FILTERED
        return objection and bool(re.search(rf"(?<![a-z]){pattern}(?![a-z])", self.words, re.IGNORECASE))


def from_status(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Fault:
    whole, words, headers = json.dumps(body), _words(body) or "no reason given", headers or {}
    wait = _wait(headers, whole)
    if status in (400, 403) and _FILTERED.search(whole):
        kind = Kind.FILTERED
    elif status == 400 and _CUT_OFF.search(words):
        kind = Kind.CUT_OFF
    elif 400 <= status < 500 and (_SPENT.search(whole) or _BAD_KEY.search(whole)):
        kind = Kind.FATAL
    elif 300 <= status < 400:
        kind, words = Kind.FATAL, f"it redirects to {headers.get('location', '').partition('?')[0]}"
    elif status in (401, 402, 403, 404, 405, 407, 410):
        kind = Kind.FATAL
    elif 400 <= status < 500 and status not in (408, 409, 425, 429, 499):
        kind = Kind.REJECTED
    elif wait and wait > _LONGEST_WAIT:
        kind, words = Kind.FATAL, f"{words} (it asks for a wait of {wait / 60:.0f} minutes)"
    else:
        kind = Kind.CROWDED if status in (429, 529) else Kind.PASSING
    return Fault(kind, words, status, wait)


def from_exception(error: Exception) -> Fault:
    """The SDKs and httpx keep the response on their errors, or chain the transport's own."""
    if isinstance(error, Fault):
        return error
    response = getattr(error, "response", None)
    if isinstance(response, httpx2.Response) and response.status_code >= 300:
        try:
            body = response.json()
        except ValueError:
            body = re.sub(r"<[^<>]*>", " ", response.text)  # a proxy's HTML page
        return from_status(response.status_code, body, response.headers)
    if type(error).__module__.startswith(("google.auth", "botocore")) or isinstance(error, ImportError):
        return Fault(Kind.FATAL, f"its cloud credentials cannot be used: {error}")
    cause = error.__cause__ if isinstance(error.__cause__, httpx2.HTTPError) else error
    if isinstance(cause, TooLarge):
        return Fault(Kind.REJECTED, str(cause))
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Fault(Kind.UNREACHABLE, f"cannot connect: {cause}")
    if isinstance(cause, httpx2.TimeoutException):
        return Fault(Kind.PASSING, "it timed out; -M timeout=SECONDS waits longer")
    if isinstance(cause, httpx2.HTTPError):
        return Fault(Kind.PASSING, f"the connection was cut: {cause}")
    if isinstance(cause, PictureError):
        return Fault(Kind.PASSING, str(cause))
    if isinstance(cause, json.JSONDecodeError):
        return Fault(Kind.PASSING, "the reply is not valid JSON")
    return Fault(Kind.PASSING, f"the reply is not in the provider's format ({type(cause).__name__}: {cause})")


def _words(body: Any) -> str:
    """The message of an error in any of the usual shapes, without the request that some servers echo."""
    if isinstance(body, list):
        return "; ".join(map(_words, body))
    if not isinstance(body, dict):
        return "" if body is None else str(body).strip()
    inner = next(
        (body[name] for name in ("error", "errors", "message", "msg", "detail") if body.get(name)), None
    )
    words = _words(inner)
    if isinstance(body.get("metadata"), dict):  # OpenRouter keeps the provider's own error here
        words = f"{words} {body['metadata'].get('raw') or ''}".strip()
    place = ".".join(map(str, body["loc"])) if isinstance(body.get("loc"), list) else body.get("param")
    return f"{place}: {words}" if place and str(place) not in words else words


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = _GOOGLE_DELAY.search(body)
    return float(delay[1]) if delay else None
