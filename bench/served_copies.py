"""Plant each serving fault around SmolVLM-256M, and see whether `scotoma why --against` names it.

The faults are written with Pillow alone, and at settings of their own, so that they share no code with the
ones that `why` tries. The questions have no ground truth.
"""

import argparse
import io
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from rivals import MODEL

import scotoma
from scotoma.core.messages import Reply, Request, Turn
from scotoma.core.model import Identity, Ready
from scotoma.core.pictures import Picture
from scotoma.models.local.adapter import LocalModel
from scotoma.models.options import Options

SYSTEM = "You are a careful inspector of dark night-time photographs. When unsure, choose the last option."
QUESTIONS = {
    "Which colour is the commonest?": ("red", "blue", "yellow", "green"),
    "What colour is the main object?": ("orange", "blue", "brown", "purple"),
    "Where is the main object?": ("left", "right", "top", "bottom"),
    "How many separate objects are there?": ("two", "four", "seven", "twelve"),
    "What time of day is it?": ("morning", "noon", "evening", "night"),
    "What is at the edge of the image?": ("a wall", "a plant", "a person", "a window"),
    "What is the smallest thing in view?": ("a cup", "a sign", "a bottle", "a light"),
    "What is the mood of the scene?": ("calm", "busy", "cheerful", "gloomy"),
    "What is most of it made of?": ("wood", "metal", "cloth", "stone"),
    "How old is the photograph?": ("a year", "ten years", "thirty years", "sixty years"),
}
Edit = Callable[[Request], Request]


def _parts(change: Callable[[Sequence[Any]], Sequence[Any]]) -> Edit:
    return lambda request: replace(
        request, turns=tuple(Turn(turn.role, tuple(change(turn.parts))) for turn in request.turns)
    )


def _pixels(change: Callable[[Image.Image], Image.Image]) -> Edit:
    return _parts(
        lambda parts: [
            each if isinstance(each, str) else Picture.from_image(change(each.open())) for each in parts
        ]
    )


def _as_jpeg(image: Image.Image) -> Image.Image:
    image.save(data := io.BytesIO(), "JPEG", quality=7)
    return Image.open(data)


def _reversed(parts: Sequence[Any]) -> list[Any]:
    images = [each for each in parts if not isinstance(each, str)]
    return [each if isinstance(each, str) else images.pop() for each in parts]


# By name: the cause to be named, what is done to a request, and the copy's own model options.
FAULTS: dict[str, tuple[str | None, Edit | None, dict[str, Any]]] = {
    "identical": (None, None, {}),
    "channel_order": ("channel_order", _pixels(lambda each: Image.merge("RGB", each.split()[::-1])), {}),
    "orientation": ("orientation", _pixels(lambda each: each.rotate(90, expand=True)), {}),
    "downscale": ("downscale", _pixels(lambda each: ImageOps.contain(each, (100, 100))), {}),
    "compression": ("compression", _pixels(_as_jpeg), {}),
    "crop": ("crop", _pixels(lambda each: ImageOps.fit(each, (min(each.size),) * 2)), {}),
    "image_dropped": ("image_dropped", _parts(lambda parts: [p for p in parts if isinstance(p, str)]), {}),
    "image_position": (
        "image_position",
        _parts(lambda parts: sorted(parts, key=lambda each: not isinstance(each, str))),
        {},
    ),
    "system_dropped": ("system_dropped", lambda request: replace(request, turns=request.turns[1:]), {}),
    "sampling": ("sampling", None, {"temperature": 1.0}),
    "precision": ("precision", None, {"dtype": "float32"}),
    "other model": ("unknown", None, {}),
    "image_order": ("image_order", _parts(_reversed), {}),
    "tiles": ("tiles", None, {}),
}
OTHER_MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


class Served(LocalModel):
    """The same weights, behind a server that edits each request."""

    def __init__(self, spec: str, options: dict[str, Any], name: str, edit: Edit | None) -> None:
        super().__init__(spec, Options(options))
        self._served_as, self._edit = name, edit or (lambda request: request)

    def identity(self) -> Identity:
        return Identity({"server": self._served_as}, verifiable=True)

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        return super().ask([self._edit(request) for request in requests])


def items_of(photos: Sequence[Picture], each: int) -> list[scotoma.Item]:
    groups = [tuple(photos[start : start + each]) for start in range(0, len(photos), each)]
    start = "Look at the first image. " * (each > 1)
    return [
        scotoma.Item(f"{number}-{place}-{turn}", start + question, group, options[turn:] + options[:turn])
        for number, group in enumerate(groups)
        for place, (question, options) in enumerate(QUESTIONS.items())
        for turn in (0, 2)
    ]


def named_cause(name: str, photos: Sequence[Picture], workspace: str) -> bool:
    expected, edit, own = FAULTS[name]
    # Rounding changes few answers, and a second image or more tiles cost more to encode.
    count = {"precision": 24, "image_order": 12, "tiles": 5}.get(name, 10)
    if name == "tiles":  # a strip has 5 tiles, where a whole photograph has 13 or more
        photos = [Picture.from_image(ImageOps.fit(each.open(), (640, 160))) for each in photos]
    items = items_of(photos[:count], 2 if name == "image_order" else 1)
    options = {"tiles": 1, "dtype": "bfloat16", "max_tokens": 6}
    settings: dict[str, Any] = {"workspace": workspace, "system": SYSTEM, "allow_unread": True}
    theirs = {key: value for key, value in options.items() if key != name}
    reference = scotoma.run(items, MODEL, [], model_options=theirs, **settings)
    spec = OTHER_MODEL if name == "other model" else MODEL
    copy = Ready(name, lambda _: Served(spec, options | own, name, edit))
    found = scotoma.why(scotoma.run(items, copy, [], **settings), against=reference, model=copy).to_dict()
    print(
        f"{name}: {found['differing']} of {found['shared']} answers differ; named {found['cause']} "
        f"({found['detail']}) in {found['requests']} requests",
        flush=True,
    )
    return bool(found["cause"] == expected)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of at least 24 JPEG photographs")
    parser.add_argument("faults", nargs="*", default=list(FAULTS))
    parser.add_argument("--workspace", help="keeps the replies, for another try")
    given = parser.parse_args()
    photographs = [Picture.from_bytes(path.read_bytes()) for path in sorted(given.photos.glob("*.jpg"))[:24]]
    with tempfile.TemporaryDirectory() as folder:
        right = [named_cause(name, photographs, given.workspace or folder) for name in given.faults]
    print(f"Right in {sum(right)} of {len(right)}")
    sys.exit(len(right) - sum(right) > 1)
