"""The Gemini API's generateContent."""

import json
import re
from collections.abc import Mapping
from typing import Any

import httpx2

from scotoma.core.errors import InputError
from scotoma.core.extras import need
from scotoma.core.messages import Part, Reply, Request, Status
from scotoma.models.hosted.errors import Fault, Kind
from scotoma.models.hosted.image_tokens import Sight, google_sight
from scotoma.models.hosted.images import Limits
from scotoma.models.hosted.probabilities import MOST_LISTED, label_shares
from scotoma.models.hosted.provider import (
    REASONING_TOKENS,
    Draft,
    Json,
    Provider,
    check_schema_is_alone,
    count_of,
    make_reply,
    total_of,
)
from scotoma.models.hosted.settings import Home, Settings

IMAGEN = re.compile(r"(^|/)imagen")
REFUSALS = re.compile(r"SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE|ESCALATION|MODEL_ARMOR")
# Any other option is a field of generationConfig.
_BESIDE_CONFIG = ("cachedContent", "safetySettings", "serviceTier", "store", "toolConfig", "tools")
_THINKING = ("includeThoughts", "thinkingBudget", "thinkingLevel")


class Google(Provider):
    home = Home(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    )
    limits = Limits(picture_bytes=20 * 10**6, request_bytes=20 * 10**6)
    package = "google-genai"
    defaults: tuple[str, ...] = ("temperature", "seed", "logprobs", "schema")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._config, self._beside = sorted_options(settings.passed)
        self._thinking = self._config.get("thinkingConfig", {})
        check_schema_is_alone(settings, self._config, "responseSchema", "responseJsonSchema")

    @classmethod
    def serves(cls, settings: Settings) -> bool:
        return not IMAGEN.search(settings.name)

    def sight(self) -> Sight:
        return google_sight(self.settings.name, str(self._config.get("mediaResolution", "")))

    def reasoning_limit(self) -> int | None:
        budget = self._thinking.get("thinkingBudget")
        if budget == 0 or (
            not self._thinking and re.search(r"gemini-(1|2\.0)|gemma-[23]", self.settings.name)
        ):
            return None
        return max(REASONING_TOKENS, (count_of(budget) or 0) + 2048)

    def connect(self, key: str, http: httpx2.Client) -> Any:
        endpoint = self.settings.endpoint
        url, version = split_url(endpoint.url)
        options = {"base_url": url, "api_version": version, "headers": dict(endpoint.headers)}
        return need("google.genai", "google").Client(
            vertexai=False, api_key=key, http_options=options | {"httpx_client": http}
        )

    def body(self, draft: Draft) -> Json:
        request = draft.request
        config: Json = {"maxOutputTokens": request.decoding.max_tokens}
        if draft.temperature is not None:
            config["temperature"] = draft.temperature
        if "seed" in draft.defaults:
            config["seed"] = draft.seed
        if "logprobs" in draft.defaults:
            config |= {"responseLogprobs": True, "logprobs": MOST_LISTED - 1}
        if "schema" in draft.defaults:
            config |= {"responseMimeType": "application/json", "responseJsonSchema": self.settings.schema}
        contents = [
            {
                "role": "model" if turn.role == "assistant" else "user",
                "parts": [_part(part, draft) for part in turn.parts if part != ""] or [{"text": " "}],
            }
            for turn in request.turns
            if turn.role != "system"
        ]
        body = {"contents": contents, "generationConfig": config | self._config, **self._beside}
        return body | ({"systemInstruction": {"parts": [{"text": draft.system}]}} if draft.system else {})

    def send(self, client: Any, body: Json) -> Any:
        config = {
            "http_options": {"extra_body": body},  # which replaces the stand-in contents
            "should_return_http_response": True,
            "automatic_function_calling": {"disable": True},
        }
        response = client.models.generate_content(model=self.settings.name, contents="-", config=config)
        return json.loads(response.sdk_http_response.body)

    def read(self, answer: Any, request: Request) -> Reply:
        blocked = (answer.get("promptFeedback") or {}).get("blockReason")
        candidate = {} if blocked else answer["candidates"][0]
        parts = (candidate.get("content") or {}).get("parts") or ()
        text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
        stop = candidate.get("finishReason") or "STOP"
        if blocked or REFUSALS.search(stop):
            status = Status.REFUSED
        elif stop == "PUP_LIMITED_DISABLED":
            raise Fault(Kind.FATAL, "the account is limited under the provider's prohibited use policy")
        elif stop in ("MAX_TOKENS", "CONTINUATION"):
            status = Status.TRUNCATED
        elif stop == "STOP" or text:
            status = Status.ANSWERED
        else:
            # Each try is paid for, and only a reason that is not given may pass.
            kind = Kind.PASSING if stop in ("OTHER", "FINISH_REASON_UNSPECIFIED") else Kind.REJECTED
            raise Fault(kind, f'the server ended an empty reply with "{stop}"')
        listed = candidate.get("logprobsResult") or {}
        steps = [
            (_token(chosen)[0], list(map(_token, top.get("candidates", ()))))
            for chosen, top in zip(
                listed.get("chosenCandidates", ()), listed.get("topCandidates", ()), strict=False
            )
        ]
        usage = answer.get("usageMetadata") or {}
        return make_reply(
            text,
            status,
            (usage.get("promptTokenCount"), total_of(usage, "candidatesTokenCount", "thoughtsTokenCount")),
            label_shares(steps, text, request.labels),
            model=answer.get("modelVersion"),
            reasoning_tokens=usage.get("thoughtsTokenCount"),
            cached_tokens=usage.get("cachedContentTokenCount"),
        )


def sorted_options(passed: Mapping[str, Any]) -> tuple[Json, Json]:
    """Those that go in generationConfig, and those that stand beside it."""
    config = in_camel_case(dict(passed))
    config |= in_camel_case(config.pop("generationConfig", {}))
    beside = {name: config.pop(name) for name in _BESIDE_CONFIG if name in config}
    thinking = in_camel_case(config.pop("thinkingConfig", {}))
    thinking |= {name: config.pop(name) for name in _THINKING if name in config}
    return config | ({"thinkingConfig": thinking} if thinking else {}), beside


def split_url(url: str) -> tuple[str, str | None]:
    """The server, and the API's version if the URL ends in one."""
    match = re.fullmatch(r"(.*)/(v\d\w*)", url)
    return (match[1], match[2]) if match else (url, None)


def in_camel_case(fields: Any) -> Json:
    if not isinstance(fields, dict):
        raise InputError(
            "the options generation_config, thinking_config and image_config must be JSON objects"
        )
    return {re.sub(r"_(.)", lambda match: match[1].upper(), name): value for name, value in fields.items()}


def _token(entry: Json) -> tuple[str, float]:
    return entry.get("token", ""), entry.get("logProbability", 0.0)  # a field that is zero is left out


def _part(part: Part, draft: Draft) -> Json:
    if isinstance(part, str):
        return {"text": part}
    picture = draft.pictures[part]
    return {"inlineData": {"mimeType": picture.media_type, "data": picture.data}}
