"""OpenAI's Chat Completions and batches, which vLLM, llama.cpp, Ollama and many others speak too."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

import httpx2

from scotoma.core.errors import InputError
from scotoma.core.messages import Part, Reply, Request, Status, Turn
from scotoma.models.hosted import openai_responses as responses
from scotoma.models.hosted.errors import Fault, Kind, from_status
from scotoma.models.hosted.http_client import as_json
from scotoma.models.hosted.image_tokens import Sight, openai_sight
from scotoma.models.hosted.images import Limits
from scotoma.models.hosted.probabilities import MOST_LISTED, label_shares
from scotoma.models.hosted.provider import (
    REASONING_TOKENS,
    Draft,
    JobState,
    Json,
    Provider,
    check_schema_is_alone,
    make_reply,
)
from scotoma.models.hosted.settings import Home, Settings
from scotoma.models.schemas import parts_of

DRAWS = re.compile(r"(^|/)((chat)?gpt-image|dall-e)")
_REASONS = re.compile(
    r"(^|/)(o\d|gpt-[5-9](?!.*-chat))|think|reason|\b(r1|qvq)\b|gemini-(2\.5|[3-9])|claude-[a-z]+-[5-9]",
    re.IGNORECASE,
)
_NOT_STRICT = (
    'OpenAI took the schema as a guide only. It enforces one whose every object has "additionalProperties": '
    "false and requires all its properties."
)


class OpenAI(Provider):
    home = Home("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "OPENAI_CUSTOM_HEADERS")
    limits = Limits(picture_bytes=20 * 10**6, request_bytes=50 * 10**6)
    package = "openai"
    _api: str | None = None

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._passed = dict(settings.passed)
        self._detail = self._passed.pop("detail", None)
        self._api = self._passed.pop("api", None)  # if it is not given, the model's own error tells
        if self._api not in (None, "chat", "responses"):
            raise InputError(f'the model option api must be chat or responses, not "{self._api}"')
        # Ollama ignores the newer name without a word, whereas OpenAI's reasoning models refuse the older.
        names = ["max_tokens", "max_completion_tokens"]
        self._limit, self._other_limit = names if settings.endpoint.custom else reversed(names)
        self.defaults = ("temperature", "seed", "logprobs", "schema", self._limit)
        self.defaults += () if settings.endpoint.custom else ("cache", "breakpoint")
        check_schema_is_alone(settings, self._passed, "response_format")
        self._strict = _fits_strict_mode(settings.schema)
        if settings.schema and not self._strict and not settings.endpoint.custom:
            self.schema_notes = (_NOT_STRICT,)

    @classmethod
    def serves(cls, settings: Settings) -> bool:
        return not DRAWS.search(settings.name)

    def sight(self) -> Sight:
        return openai_sight(re.sub(r"^(ft:|openai/)", "", self.settings.name), self._detail)

    def reasoning_limit(self) -> int | None:
        effort = self._passed.get("reasoning_effort") or self._passed.get("reasoning")
        switches = self._passed.get("chat_template_kwargs")
        thinking = isinstance(switches, dict) and switches.get("enable_thinking")
        reasons = effort or thinking or _REASONS.search(self.settings.name)
        return REASONING_TOKENS if reasons and effort != "none" else None

    def connect(self, key: str, http: httpx2.Client) -> Any:
        import openai

        endpoint = self.settings.endpoint
        return openai.OpenAI(
            api_key=key,
            base_url=endpoint.url,
            default_headers=endpoint.sdk_headers(key, openai.omit),
            max_retries=0,
            timeout=http.timeout,
            http_client=http,
        )

    def body(self, draft: Draft) -> Json:
        decoding = draft.request.decoding
        messages = [self._message(turn, draft) for turn in draft.request.turns]
        body: Json = {"model": self.settings.name, "messages": messages}
        body[self._limit if self._limit in draft.defaults else self._other_limit] = decoding.max_tokens
        if draft.temperature is not None:
            body["temperature"] = draft.temperature
        if "seed" in draft.defaults:
            body["seed"] = draft.seed
        if "logprobs" in draft.defaults or self._passed.get("logprobs") or "top_logprobs" in self._passed:
            body |= {"logprobs": True, "top_logprobs": MOST_LISTED}
        if "cache" in draft.defaults:
            body["prompt_cache_key"] = draft.prefix
        if "breakpoint" in draft.defaults:
            parts = (
                part for each in messages if isinstance(each["content"], list) for part in each["content"]
            )
            *_, last = (part for part in parts if part["type"] == "image_url")
            last["prompt_cache_breakpoint"] = {"mode": "explicit"}
            body["prompt_cache_options"] = {"mode": "explicit"}  # or each prompt's own end is written too
        if "schema" in draft.defaults:
            wanted = {"name": "reply", "schema": self.settings.schema, "strict": self._strict}
            body["response_format"] = {"type": "json_schema", "json_schema": wanted}
        return responses.as_request(body | self._passed) if self._api == "responses" else body | self._passed

    def learn(self, fault: Fault, body: Json) -> bool:
        is_elsewhere = "messages" in body and self._api != "chat" and responses.IS_NEEDED.search(fault.words)
        self._api = "responses" if is_elsewhere else self._api
        return bool(is_elsewhere)

    def send(self, client: Any, body: Json) -> Any:
        return client.post(_route_of(body), content=as_json(body), cast_to=httpx2.Response).json()

    def read(self, answer: Any, request: Request) -> Reply:
        answer = responses.as_completion(answer) if "output" in answer and "choices" not in answer else answer
        choice = (answer.get("choices") or [{}])[0]
        if error := answer.get("error") or choice.get("error"):  # OpenRouter sends these with HTTP 200
            code = error.get("code") if isinstance(error, dict) else None
            raise from_status(code if isinstance(code, int) and code >= 400 else 500, error)
        stop = choice.get("finish_reason")
        if stop in ("error", "abort"):
            raise Fault(Kind.PASSING, f'the server ended the reply with "{stop}"')
        message = (choice.get("message") or {}) if stop == "content_filter" else choice["message"]
        text = message.get("content") or ""
        if not isinstance(text, str):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        status = Status.TRUNCATED if stop in ("length", "model_length") else Status.ANSWERED
        if message.get("refusal") or stop == "content_filter":
            text, status = str(message.get("refusal") or text), Status.REFUSED
        usage = _object(answer, "usage")
        return make_reply(
            text,
            status,
            (usage.get("prompt_tokens"), usage.get("completion_tokens")),
            _shares(choice, text, request.labels),
            model=answer.get("model"),
            reasoning_tokens=_object(usage, "completion_tokens_details").get("reasoning_tokens"),
            cached_tokens=_object(usage, "prompt_tokens_details").get("cached_tokens"),
            cache_write_tokens=_object(usage, "prompt_tokens_details").get("cache_write_tokens"),
        )

    def batches(self, client: Any) -> "OpenAIBatches":
        return OpenAIBatches(client, "/v1/chat/completions")

    def _message(self, turn: Turn, draft: Draft) -> Json:
        texts = [part for part in turn.parts if isinstance(part, str)]
        if len(texts) == len(turn.parts):  # every server takes plain text, in every role
            return {"role": turn.role, "content": "".join(texts)}
        return {"role": turn.role, "content": [self._part(part, draft) for part in turn.parts if part != ""]}

    def _part(self, part: Part, draft: Draft) -> Json:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        picture = draft.pictures[part]
        link = {"url": f"data:{picture.media_type};base64,{picture.data}"}
        return {"type": "image_url", "image_url": link | ({"detail": self._detail} if self._detail else {})}


class OpenAIBatches:
    most_requests = 50_000
    most_bytes = 190 * 10**6
    frame = (b"", b"\n", b"\n")

    def __init__(self, client: Any, route: str) -> None:
        self._client = client
        self._route = route

    def entry(self, custom_id: str, body: Json) -> Json:
        self._route = "/v1/responses" if "input" in body else self._route
        return {"custom_id": custom_id, "method": "POST", "url": self._route, "body": body}

    def upload(self, content: IO[bytes]) -> str:
        content.seek(0)
        return self._client.files.create(file=("scotoma.jsonl", content), purpose="batch").id

    def create(self, uploaded: str, mark: str) -> str:
        return self._client.batches.create(
            input_file_id=uploaded, endpoint=self._route, completion_window="24h", metadata={"scotoma": mark}
        ).id

    def candidates(self, mark: str, count: int, since: float) -> Iterator[str]:
        for job in self._client.batches.list(limit=100):  # newest first
            if (job.metadata or {}).get("scotoma") == mark:
                yield job.id
            if job.created_at < since:
                return

    def state(self, job: str) -> JobState:
        found = self._client.batches.retrieve(job)
        errors = (found.errors and found.errors.data) or []
        counts = found.request_counts
        return JobState(
            ended=found.status in ("completed", "failed", "expired", "cancelled"),
            words=found.status.replace("_", " "),
            done=counts.completed + counts.failed if counts else 0,
            sources=tuple(filter(None, (found.output_file_id, found.error_file_id))),
            failure=(errors[0].message if errors else "no reason given")
            if found.status == "failed"
            else None,
            queue_full=any(error.code == "token_limit_exceeded" for error in errors),
        )

    def lines(self, source: str) -> list[bytes]:
        return self._client.files.content(source).content.splitlines()

    def result(self, line: Json) -> tuple[int, Any]:
        if response := line.get("response"):
            return response["status_code"], response["body"]
        return 0, line["error"]


def _route_of(body: Json) -> str:
    return "/chat/completions" if "messages" in body else "/responses"


def _fits_strict_mode(schema: Json | None) -> bool:
    objects = [part for part in parts_of(schema) if "properties" in part or "object" in part.get("type", ())]
    return all(
        part.get("additionalProperties") is False
        and all(name in (part.get("required") or ()) for name in _object(part, "properties"))
        for part in objects
    )


def _object(parent: Json, name: str) -> Json:
    return parent[name] if isinstance(parent.get(name), dict) else {}


def _shares(choice: Json, text: str, labels: Sequence[str]) -> dict[str, float] | None:
    """A listing that cannot be read costs the probabilities, and not the reply."""

    def listed(step: Json) -> list[tuple[str, float]]:
        # JSON has no minus infinity, so a token that cannot come may have null.
        rivals = [(each["token"], each["logprob"]) for each in step.get("top_logprobs") or ()]
        return [(token, -math.inf if value is None else value) for token, value in rivals]

    try:
        steps = [(step["token"], listed(step)) for step in _object(choice, "logprobs").get("content") or ()]
        return label_shares(steps, text, labels)
    except (LookupError, TypeError, AttributeError):
        return None
