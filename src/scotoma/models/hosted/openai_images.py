"""OpenAI's image generations, which vLLM-Omni, LocalAI, LiteLLM and others speak too."""

import math
import re
from typing import Any

import httpx2

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Request
from scotoma.models.hosted.errors import Fault, Kind
from scotoma.models.hosted.http_client import as_json
from scotoma.models.hosted.image_generation import EMPTY, ImageGenerator, listed, withheld
from scotoma.models.hosted.openai_api import DRAWS, OpenAI, OpenAIBatches
from scotoma.models.hosted.provider import Draft, Json
from scotoma.models.hosted.settings import Settings
from scotoma.models.options import parse_size

_ONLY_ANSWERS = re.compile(r"(ft:)?((chat)?gpt-\d|o\d)(?!.*image)")
_MOST_IN_A_JOB = 250  # its results come as one file, of some megabytes an image
_FIRST_TOKENS = {"low": 272, "medium": 1056, "high": 4160}  # GPT Image 1 and 1.5, at 1024x1024
_SECOND_GRIDS = {"low": 16, "medium": 48, "high": 96}  # GPT Image 2: tokens along the longer side


class OpenAIImages(ImageGenerator, OpenAI):
    lacks = ("temperature", "max_tokens")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        own = DRAWS.search(settings.name) or not settings.endpoint.custom
        # GPT Image refuses both. DALL-E and most other servers give a link unless they are told not to.
        self.defaults = ("base64",) if "dall-e" in settings.name else () if own else ("seed", "base64")
        if self.passed.get("output_format") == "svg" or self.passed.get("response_format") == "url":
            raise InputError(f"{settings.spec} must give the pixels themselves, and not SVG or a link")

    @classmethod
    def serves(cls, settings: Settings) -> bool:
        return settings.endpoint.custom or not _ONLY_ANSWERS.match(settings.name)

    def picture_tokens(self) -> int | None:
        if "gpt-image" not in self.settings.name:
            return None
        short, long = sorted(parse_size(self.passed.get("size")) or (1024, 1024))
        quality = str(self.passed.get("quality"))
        quality = quality if quality in _FIRST_TOKENS else "high"
        if re.search(r"gpt-image-(1|latest)", self.settings.name):
            return round(_FIRST_TOKENS[quality] * long / short)
        grid = _SECOND_GRIDS[quality]
        return math.ceil(grid * round(grid * short / long) * (0.5 + short * long / 4e6))

    def body(self, draft: Draft) -> Json:
        body: Json = {"model": self.settings.name, "prompt": draft.request.transcript()}
        if "seed" in draft.defaults:
            body["seed"] = draft.seed
        if "base64" in draft.defaults:
            body["response_format"] = "b64_json"
        return body | self.passed

    def send(self, client: Any, body: Json) -> Any:
        return client.post("/images/generations", content=as_json(body), cast_to=httpx2.Response).json()

    def read(self, answer: Any, request: Request) -> Reply:
        first = next(iter(listed(answer, "data", "created")), None) or {}
        counts = answer["usage"] if isinstance(answer.get("usage"), dict) else {}
        usage = counts.get("input_tokens"), counts.get("output_tokens")
        data = first.get("b64_json") or first.get("url")
        if not data:
            return withheld(EMPTY, usage)
        if not first.get("b64_json") and not data.startswith("data:"):
            raise Fault(Kind.FATAL, "it gives a link in place of the image, and scotoma follows no link")
        rewritten = first.get("revised_prompt")
        rewritten = None if rewritten == request.transcript() else rewritten
        return self.drawn(data, usage, rewritten, model=answer.get("model"))

    def batches(self, client: Any) -> OpenAIBatches:
        jobs = OpenAIBatches(client, "/v1/images/generations")
        jobs.most_requests = _MOST_IN_A_JOB
        return jobs
