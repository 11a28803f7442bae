"""Write a training set for a model that is tuned elsewhere."""

import base64
import io
import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image

from scotoma.core.files import write_file
from scotoma.core.pictures import Picture
from scotoma.features.repair.samples import Sample

TRL, OPENAI = "train.trl.jsonl", "train.openai.jsonl"


def export_samples(samples: Sequence[Sample], out: Path) -> None:
    """TRL's file names its images from `out`. OpenAI's holds them."""

    @cache
    def saved(picture: Picture) -> Path:
        data, suffix = _as_seen(picture)
        write_file(path := out / "images" / f"{picture.digest[:16]}.{suffix}", data)
        return path

    def inline(picture: Picture) -> dict[str, Any]:
        path = saved(picture)
        kind = "jpeg" if path.suffix == ".jpg" else "png"
        url = f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
        return {"type": "image_url", "image_url": {"url": url}}

    def for_trl(sample: Sample) -> dict[str, Any]:
        names = [saved(each).relative_to(out).as_posix() for each in sample.request.pictures]
        *prompt, answer = _messages(sample, lambda picture: {"type": "image"})
        return {
            "prompt": prompt,
            "completion": [answer],
            "images": names,
        }  # with `messages`, TRL trains on all

    def for_openai(sample: Sample) -> dict[str, Any]:
        messages = _messages(sample, inline)
        for message in messages:
            if message["role"] != "user":
                message["content"] = "".join(part["text"] for part in message["content"])
        return {"messages": messages}

    write_lines(out / TRL, map(for_trl, samples))
    write_lines(out / OPENAI, map(for_openai, samples))


def write_lines(path: Path, records: Iterable[Any]) -> None:
    """A line at a time, since with an image in each the whole may not fit in memory."""
    write_file(path, (json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def _messages(sample: Sample, picture_part: Callable[[Picture], dict[str, Any]]) -> list[dict[str, Any]]:
    turns = [*((turn.role, turn.parts) for turn in sample.request.turns), ("assistant", (sample.answer,))]
    return [
        {
            "role": role,
            "content": [
                {"type": "text", "text": p} if isinstance(p, str) else picture_part(p) for p in parts
            ],
        }
        for role, parts in turns
    ]


def _as_seen(picture: Picture) -> tuple[bytes, str]:
    """Another trainer may not turn an image upright or flatten it, so only a plain JPEG goes as it is."""
    if not picture.recipe and picture.media_type() == "image/jpeg":
        stored = Image.open(io.BytesIO(data := picture.read()))
        if stored.mode == "RGB" and stored.getexif().get(0x0112, 1) == 1:
            return data, "jpg"
    buffer = io.BytesIO()
    picture.open().save(buffer, "PNG")
    return buffer.getvalue(), "png"
