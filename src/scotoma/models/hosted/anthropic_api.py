"""Anthropic's Messages and Message Batches."""

import contextlib
import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any

import httpx2

from scotoma.core.extras import need
from scotoma.core.messages import Part, Reply, Request, Status
from scotoma.models.hosted.errors import Fault, Kind
from scotoma.models.hosted.http_client import as_json
from scotoma.models.hosted.image_tokens import Sight, anthropic_sight
from scotoma.models.hosted.images import Limits
from scotoma.models.hosted.provider import (
    REASONING_TOKENS,
    Draft,
    JobState,
    Json,
    Provider,
    check_schema_is_alone,
    count_of,
    make_reply,
    total_of,
)
from scotoma.models.hosted.settings import Home, Settings

_STOPS = {
    "refusal": Status.REFUSED,
    "max_tokens": Status.TRUNCATED,
    "model_context_window_exceeded": Status.TRUNCATED,
    "pause_turn": Status.TRUNCATED,
}
# A batch gives each error's type, but not the HTTP status that goes with it.
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
}
_OUTCOMES = ("succeeded", "errored", "canceled", "expired")


class Anthropic(Provider):
    home = Home(
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        "ANTHROPIC_CUSTOM_HEADERS",
    )
    limits = Limits(picture_bytes=5 * 10**6, request_bytes=32 * 10**6, side=8000, side_among_many=2000)
    package = "anthropic"
    defaults = ("temperature", "cache", "schema")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        config = settings.passed.get("output_config")
        self._output_config = config if isinstance(config, dict) else {}
        check_schema_is_alone(settings, [*settings.passed, *self._output_config], "output_format", "format")

    def sight(self) -> Sight:
        return anthropic_sight(self.settings.name)

    def reasoning_limit(self) -> int | None:
        thinking = self.settings.passed.get("thinking")
        if not isinstance(thinking, dict):
            unasked = re.search(r"claude-([a-z]+-[5-9]|mythos)", self.settings.name)
            return REASONING_TOKENS if unasked else None
        if thinking.get("type") == "disabled":
            return None
        return max(REASONING_TOKENS, (count_of(thinking.get("budget_tokens")) or 0) + 2048)

    def connect(self, key: str, http: httpx2.Client) -> Any:
        endpoint, anthropic = self.settings.endpoint, need("anthropic", "anthropic")
        return anthropic.Anthropic(
            api_key=key,
            base_url=endpoint.url.removesuffix("/v1"),  # every route starts with it
            default_headers=endpoint.sdk_headers(key, anthropic.omit),
            max_retries=0,
            timeout=http.timeout,
            http_client=http,
        )

    def body(self, draft: Draft) -> Json:
        request = draft.request
        # A block of nothing but white space is refused.
        messages: list[Json] = [
            {"role": turn.role, "content": [_block(part, draft) for part in turn.parts if str(part).strip()]}
            for turn in request.turns
            if turn.role != "system"
        ]
        for message in messages:  # an earlier reply may have been empty
            message["content"] = message["content"] or [{"type": "text", "text": "(empty)"}]
        if "cache" in draft.defaults:
            *_, last = (block for each in messages for block in each["content"] if block["type"] == "image")
            last["cache_control"] = {"type": "ephemeral"}
        body = {"model": self.settings.name, "max_tokens": request.decoding.max_tokens, "messages": messages}
        if draft.system:
            body["system"] = draft.system
        if draft.temperature is not None:
            body["temperature"] = draft.temperature
        body |= self.settings.passed
        if "schema" in draft.defaults:
            body["output_config"] = self._output_config | {"format": self._format}
        return body

    @cached_property
    def _format(self) -> Json:
        """Anthropic refuses open objects and most limits. Its SDK closes those, and describes these."""
        schema = json.loads(json.dumps(self.settings.schema).replace('"#/definitions/', '"#/$defs/'))
        schema.pop("$schema", None)
        if "definitions" in schema:
            schema["$defs"] = schema.pop("definitions")
        with contextlib.suppress(Exception):  # the server will name what is wrong with it
            schema = need("anthropic", "anthropic").transform_schema(schema)
        return {"type": "json_schema", "schema": schema}

    def send(self, client: Any, body: Json) -> Any:
        return client.post("/v1/messages", content=as_json(body), cast_to=httpx2.Response).json()

    def read(self, answer: Any, request: Request) -> Reply:
        if answer.get("stop_reason") == "schema_enforcement_failed":
            raise Fault(
                Kind.REJECTED, "the reply did not match the schema, and the provider says to discard it"
            )
        usage = answer.get("usage") or {}
        # Anthropic counts cached tokens apart from the other input.
        inputs = total_of(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        return make_reply(
            "".join(block["text"] for block in answer["content"] if block["type"] == "text"),
            _STOPS.get(answer.get("stop_reason"), Status.ANSWERED),
            (inputs, usage.get("output_tokens")),
            model=answer.get("model"),
            reasoning_tokens=(usage.get("output_tokens_details") or {}).get("thinking_tokens"),
            cached_tokens=usage.get("cache_read_input_tokens"),
            cache_write_tokens=usage.get("cache_creation_input_tokens"),
        )

    def batches(self, client: Any) -> "AnthropicBatches":
        return AnthropicBatches(client)


class AnthropicBatches:
    most_requests = 100_000
    most_bytes = 240 * 10**6
    frame = (b'{"requests":[', b",", b"]}")

    def __init__(self, client: Any) -> None:
        self._client = client

    def entry(self, custom_id: str, body: Json) -> Json:
        return {"custom_id": custom_id, "params": body}

    def upload(self, content: IO[bytes]) -> IO[bytes]:
        return content

    def create(self, uploaded: IO[bytes], mark: str) -> str:
        uploaded.seek(0)
        return self._client.post("/v1/messages/batches", content=uploaded, cast_to=httpx2.Response).json()[
            "id"
        ]

    def candidates(self, mark: str, count: int, since: float) -> Iterator[str]:
        """A job cannot be labelled here, so only its size and age point to it."""
        for job in self._client.messages.batches.list(limit=100):  # newest first
            if job.created_at.timestamp() < since:
                return
            if job.request_counts.processing + _done(job) == count:
                yield job.id

    def state(self, job: str) -> JobState:
        found = self._client.messages.batches.retrieve(job)
        ended = found.processing_status == "ended"
        sources = (job,) if found.results_url else ()
        return JobState(ended, found.processing_status.replace("_", " "), _done(found), sources)

    def lines(self, source: str) -> list[bytes]:
        # Not from the job's own results_url, which could lead the key to another host.
        route = f"/v1/messages/batches/{source}/results"
        return self._client.get(route, cast_to=httpx2.Response).content.splitlines()

    def result(self, line: Json) -> tuple[int, Any]:
        result = line["result"]
        if result["type"] == "succeeded":
            return 200, result["message"]
        if result["type"] != "errored":
            return 0, f"the batch job's request was {result['type']}"
        error = result["error"].get("error") or result["error"]
        return _STATUSES.get(error.get("type"), 500), error


def _done(job: Any) -> int:
    return sum(getattr(job.request_counts, outcome) for outcome in _OUTCOMES)


def _block(part: Part, draft: Draft) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    picture = draft.pictures[part]
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": picture.media_type, "data": picture.data},
    }
