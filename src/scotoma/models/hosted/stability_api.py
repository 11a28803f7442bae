"""Stability AI's Stable Image service. It has no SDK that is kept up."""

import base64
import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx2

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Request
from scotoma.models.hosted.errors import Fault, Kind
from scotoma.models.hosted.image_generation import EMPTY, ImageGenerator, Poster, aspect_ratio, withheld
from scotoma.models.hosted.provider import Draft, Json
from scotoma.models.hosted.settings import Home, Settings
from scotoma.models.options import parse_size

_LAST_SEED = 2**32 - 2


class Stability(ImageGenerator):
    home = Home("https://api.stability.ai", "STABILITY_BASE_URL", ("STABILITY_API_KEY",))
    package = "httpx2"
    defaults = ("seed",)
    lacks = ("temperature", "max_tokens", "quality", "steps")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        name = settings.name.removeprefix("stable-image-")
        # Each Stable Diffusion 3 is a model of one service; core and ultra are services of their own.
        self._service = "sd3" if name.startswith("sd3") else name
        self._fields: Json = {"output_format": "png"} | ({} if name == self._service else {"model": name})
        if (size := self.passed.pop("size", None)) is not None:
            if not (pixels := parse_size(size)):
                raise InputError(f'the model option size must be WIDTHxHEIGHT, not "{size}"')
            self._fields["aspect_ratio"] = aspect_ratio(pixels)
        if "guidance_scale" in self.passed:
            self._fields["cfg_scale"] = self.passed.pop("guidance_scale")

    def connect(self, key: str, http: httpx2.Client) -> Poster:
        endpoint = self.settings.endpoint
        url = re.sub(r"/v2beta(/stable-image(/generate)?)?$", "", endpoint.url)
        route = f"{url}/v2beta/stable-image/generate/{quote(self._service, safe='')}"
        ours = {"Authorization": f"Bearer {key}", "Accept": "application/json"}
        return Poster(http, route, ours, endpoint.headers)

    def body(self, draft: Draft) -> Json:
        body: Json = {"prompt": draft.request.transcript()}
        if "seed" in draft.defaults:
            body["seed"] = (draft.request.decoding.seed or 0) % _LAST_SEED + 1  # 0 asks for a random one
        return body | self._fields | self.passed

    def send(self, client: Any, body: Json) -> Any:
        texts = {name: each if isinstance(each, str) else json.dumps(each) for name, each in body.items()}
        fields = {name: (None, text.encode(errors="replace")) for name, text in texts.items()}
        response = client.post(files=fields)
        said = {"finish_reason": response.headers.get("finish-reason")}
        if response.headers.get("content-type", "").startswith("image/"):  # a gateway may ignore Accept
            return said | {"image": base64.b64encode(response.content).decode()}
        return {name: value for name, value in said.items() if value} | response.json()

    def read(self, answer: Any, request: Request) -> Reply:
        stop = answer.get("finish_reason") or "SUCCESS"
        if stop == "CONTENT_FILTERED":  # it comes with a blurred image
            return withheld(stop)
        if stop != "SUCCESS":
            raise Fault(Kind.PASSING, f'the server ended the reply with "{stop}"')
        if answer and not {"image", "finish_reason"} & answer.keys():
            raise KeyError("image")
        if not answer.get("image"):
            return withheld(EMPTY)
        reply, seed = self.drawn(answer["image"], (None, None)), answer.get("seed")
        return replace(reply, details={"seed": seed} if isinstance(seed, int) else None)
