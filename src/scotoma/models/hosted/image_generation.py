"""What the providers' image generators have in common."""

import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import httpx2

from scotoma.core.errors import InputError
from scotoma.core.messages import Reply, Status
from scotoma.core.pictures import Size
from scotoma.core.text import shorten
from scotoma.models.drawn import from_base64, refusal
from scotoma.models.hosted.errors import from_status
from scotoma.models.hosted.image_tokens import Sight
from scotoma.models.hosted.images import Limits
from scotoma.models.hosted.provider import Json, Provider, make_reply
from scotoma.models.hosted.settings import Settings
from scotoma.models.options import report_unused

log = logging.getLogger("scotoma")

EMPTY = "a success with no image"
_NO_SEED = "The provider takes no seed, so its images cannot be drawn again."
_REWRITTEN = "The provider rewrote some prompts before it drew them; an export's details have its words."
_COUNTS = ("n", "sample_count", "sampleCount", "number_of_images", "candidate_count", "candidateCount")


class ImageGenerator(Provider):
    draws = True
    limits = Limits(picture_bytes=0, request_bytes=0)  # no image is sent
    lacks: ClassVar[tuple[str, ...]] = ()  # options that other models take, and that would do nothing here

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.passed = dict(settings.passed)
        for name in self.passed:
            if name in _COUNTS and self.passed[name] != 1:
                raise InputError(f'leave out the option "{name}"; --probe draw:samples=N draws several')
            if name in ("seed", "prompt"):
                advice = "; each image's seed derives from --seed" if name == "seed" else ""
                raise InputError(f'a generator cannot take the option "{name}", which scotoma sets{advice}')
        ours = ("schema", "max_side", "max_tokens", "temperature")
        given = [*self.passed, *(name for name in ours if getattr(settings, name) is not None)]
        unused = [name for name in given if name in (*self.lacks, "schema", "max_side")]
        report_unused(unused, settings.spec)
        self.passed = {name: value for name, value in self.passed.items() if name not in (*unused, *_COUNTS)}

    def sight(self) -> Sight:
        return Sight(1, known=False)

    def reasoning_limit(self) -> int | None:
        return None

    def drawn(self, data: str, usage: tuple[Any, Any], rewritten: Any = None, **about: Any) -> Reply:
        """The reply for an image in base64. `about` is as for `make_reply`."""
        reply = make_reply("", Status.ANSWERED, usage, **{"model": None} | about)
        notes = [] if "seed" in self.defaults else [_NO_SEED]
        if rewritten and isinstance(rewritten, str):
            reply = replace(reply, details={**(reply.details or {}), "revised_prompt": rewritten})
            notes.append(_REWRITTEN)
        return replace(reply, picture=from_base64(data), notes=tuple(notes))


def withheld(reason: Any, usage: tuple[Any, Any] = (None, None), text: str = "") -> Reply:
    counted = make_reply(text, Status.REFUSED, usage, model=None)
    return replace(counted, details=refusal(shorten(str(reason), 600)).details)


def listed(answer: Json, field: str, *beside: str) -> list[Json]:
    """The images of a success. A refusal is cached, so only an answer of the right shape may have none."""
    if error := answer.get("error"):  # gateways send these with HTTP 200
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) and code >= 400 else 400 if isinstance(code, str) else 500
        raise from_status(status, error)
    if answer and not any(name in answer for name in (field, *beside)):
        raise KeyError(field)
    return list(answer.get(field) or ())


def aspect_ratio(size: Size) -> str:
    common = math.gcd(*size)
    ratio = f"{size[0] // common}:{size[1] // common}"
    return {"7:3": "21:9", "3:7": "9:21"}.get(ratio, ratio)


class Poster:
    """A client for a route that no SDK serves."""

    def __init__(self, http: httpx2.Client, url: str, *headers: Mapping[str, str]) -> None:
        self._http, self._url, self._headers = http, url, httpx2.Headers()
        for each in headers:
            self._headers.update(each)

    def post(self, **content: Any) -> httpx2.Response:
        return self._http.post(self._url, headers=self._headers, **content).raise_for_status()
