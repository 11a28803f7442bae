"""The Gemini API's two ways to draw: generateContent with an image model, and Imagen's predict."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx2

from scotoma.core.messages import Reply, Request, Status
from scotoma.models.drawn import IN_WORDS
from scotoma.models.hosted.errors import Fault, Kind
from scotoma.models.hosted.google_api import (
    IMAGEN,
    REFUSALS,
    Google,
    in_camel_case,
    sorted_options,
    split_url,
)
from scotoma.models.hosted.http_client import as_json
from scotoma.models.hosted.image_generation import (
    EMPTY,
    ImageGenerator,
    Poster,
    aspect_ratio,
    listed,
    withheld,
)
from scotoma.models.hosted.provider import Draft, Json, make_reply, total_of
from scotoma.models.hosted.settings import Settings
from scotoma.models.options import parse_size

_ONLY_ANSWERS = re.compile(r"(models/)?(gemini|gemma)(?!.*(image|banana))")
_NO_PICTURE = ("STOP", "NO_IMAGE", "IMAGE_OTHER", "OTHER")
_TOKENS = {"512": 747, "1K": 1120, "2K": 1680, "4K": 2520}
_PRO_TOKENS = {"4K": 2000}


class GeminiImages(ImageGenerator, Google):
    defaults = ("seed",)
    lacks = ("quality", "steps", "guidance_scale", "negative_prompt")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        shape = _take_shape(self.passed)
        self._config, self._beside = sorted_options(self.passed)
        self._shape = in_camel_case(self._config.pop("imageConfig", {})) | shape

    @classmethod
    def serves(cls, settings: Settings) -> bool:
        return settings.endpoint.custom or not _ONLY_ANSWERS.match(settings.name)

    def picture_tokens(self) -> int | None:
        name, size = self.settings.name, str(self._shape.get("imageSize"))
        if "gemini-2" in name:
            return 1290
        return (_PRO_TOKENS if "pro" in name else _TOKENS).get(size, _TOKENS["1K"])

    def body(self, draft: Draft) -> Json:
        config = {
            "responseModalities": ["TEXT", "IMAGE"],  # some models refuse images alone
            "seed": draft.seed if "seed" in draft.defaults else None,
            "temperature": self.settings.temperature,
            "maxOutputTokens": self.settings.max_tokens,
            "imageConfig": self._shape or None,
        }
        config = {name: value for name, value in config.items() if value is not None}
        contents = [{"role": "user", "parts": [{"text": draft.request.transcript()}]}]
        return {"contents": contents, "generationConfig": config | self._config, **self._beside}

    def read(self, answer: Any, request: Request) -> Reply:
        candidate = next(iter(listed(answer, "candidates", "promptFeedback", "usageMetadata")), {})
        counts = answer.get("usageMetadata") or {}
        usage = counts.get("promptTokenCount"), total_of(counts, "candidatesTokenCount", "thoughtsTokenCount")
        # A model that thinks draws drafts too.
        parts = [
            part for part in (candidate.get("content") or {}).get("parts") or () if not part.get("thought")
        ]
        text = "".join(part.get("text", "") for part in parts)
        pictures = [data for part in parts if (data := (part.get("inlineData") or {}).get("data"))]
        stop = candidate.get("finishReason") or "STOP"
        if (blocked := (answer.get("promptFeedback") or {}).get("blockReason")) or REFUSALS.search(stop):
            return withheld(blocked or stop, usage, text)
        if pictures:
            about = {
                "model": answer.get("modelVersion"),
                "reasoning_tokens": counts.get("thoughtsTokenCount"),
            }
            return replace(self.drawn(pictures[-1], usage, **about), text=text)
        if stop == "MAX_TOKENS":
            return make_reply(text, Status.TRUNCATED, usage, model=answer.get("modelVersion"))
        if stop not in _NO_PICTURE:
            raise Fault(Kind.PASSING, f'the server ended a reply that has no image with "{stop}"')
        refused = withheld(EMPTY if stop == "STOP" else stop, usage, text)
        return replace(refused, notes=(IN_WORDS,) if text.strip() else ())


class Imagen(ImageGenerator, Google):
    """Google's SDK has dropped this route, except on Vertex AI."""

    package = "httpx2"
    defaults = ()
    lacks = ("temperature", "max_tokens", "quality", "steps")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._parameters = _take_shape(self.passed)
        self._parameters |= in_camel_case(self.passed)
        if size := self._parameters.pop("imageSize", None):
            self._parameters["sampleImageSize"] = size

    @classmethod
    def serves(cls, settings: Settings) -> bool:
        return bool(IMAGEN.search(settings.name))

    def connect(self, key: str, http: httpx2.Client) -> Poster:
        url, version = split_url(self.settings.endpoint.url)
        name = quote(self.settings.name.removeprefix("models/"), safe="")
        ours = {"x-goog-api-key": key, "Content-Type": "application/json"}
        route = f"{url}/{version or 'v1beta'}/models/{name}:predict"
        return Poster(http, route, ours, self.settings.endpoint.headers)

    def body(self, draft: Draft) -> Json:
        parameters = {"sampleCount": 1, "includeRaiReason": True} | self._parameters  # it would draw four
        return {"instances": [{"prompt": draft.request.transcript()}], "parameters": parameters}

    def send(self, client: Any, body: Json) -> Any:
        return client.post(content=as_json(body)).json()

    def read(self, answer: Any, request: Request) -> Reply:
        predictions = listed(answer, "predictions")
        for each in predictions:
            if data := each.get("bytesBase64Encoded"):
                rewritten = None if each.get("prompt") == request.transcript() else each.get("prompt")
                return self.drawn(data, (None, None), rewritten)
        reasons = filter(None, (each.get("raiFilteredReason") for each in predictions))
        return withheld(next(reasons, EMPTY))


def _take_shape(passed: Json) -> Json:
    """Google takes a ratio and a class of size, such as 2K, and no pixels."""
    shape = {}
    if (size := passed.pop("size", None)) is not None:
        pixels = parse_size(size)
        shape = {"aspectRatio": aspect_ratio(pixels)} if pixels else {"imageSize": str(size).upper()}
    names = ("aspect_ratio", "aspectRatio", "image_size", "imageSize")
    return shape | in_camel_case({name: str(passed.pop(name)) for name in names if name in passed})
