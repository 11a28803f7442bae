"""`load_fix`: a fixed model in the user's own program."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError, ModelError
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Status
from scotoma.core.pictures import Picture
from scotoma.engine.plan import Plan
from scotoma.grading import asks_yes_no, grade
from scotoma.inference.token_limit import limit_for, with_limit
from scotoma.models import ModelSource, open_model
from scotoma.models.fixed.adapter import FixedModel
from scotoma.models.fixed.answers import ABSTAINED, CONFIDENCE
from scotoma.tasks.prompt import Prompt

ImageLike = Image.Image | str | os.PathLike[str] | bytes | Picture


@dataclass(frozen=True)
class FixedAnswer:
    text: str
    choice: str | None  # an option's letter, "yes", "no" or a short answer; None if there is no answer
    abstained: bool
    confidence: float | None = None  # where the fix has a rule for abstaining


class LoadedFix:
    """A model behind its fix. It words a question as the run did, so it gives the same answers."""

    def __init__(self, model: FixedModel) -> None:
        self._model = model
        model.load()

    def ask(
        self,
        question: str,
        images: ImageLike | Sequence[ImageLike] = (),
        options: Sequence[str] | None = None,
        *,
        system: str | None = None,
    ) -> FixedAnswer:
        if isinstance(options, str | Mapping):
            raise InputError("options must be a list of the options' texts")
        fix, model = self._model.fix, self._model
        pictures = tuple(map(_picture, images if isinstance(images, list | tuple) else [images]))
        item = Item("", question, pictures, tuple(map(str, options or ())), system=system)
        is_yes_no = fix.without_options == "yes/no" or (fix.without_options == "both" and asks_yes_no(item))
        # An item's kind follows from its answer, so it gets one. No prompt shows it.
        item = replace(item, answer="A" if item.options else "yes" if is_yes_no else None)
        decoding = Decoding(model.max_tokens or fix.max_tokens, model.temperature)
        plan = Plan([], Prompt.stored(fix.prompt, [item]), decoding, seed=0)
        for limit in limit_for(model, decoding, decoding.max_tokens, None).steps:
            ((_, reply),) = model.ask([with_limit(plan.request(plan.root(item)), limit)])
            if (verdict := grade(item, reply)).status is not Status.TRUNCATED:
                break
        if reply.status is Status.ERROR:
            raise ModelError(f"{model.spec} failed: {reply.error}")
        details = reply.details or {}
        return FixedAnswer(reply.text, verdict.choice, bool(details.get(ABSTAINED)), details.get(CONFIDENCE))

    def close(self) -> None:
        self._model.close()


def load_fix(
    folder: str | os.PathLike[str], model: ModelSource, model_options: Mapping[str, Any] | None = None
) -> LoadedFix:
    """The model behind the fix that `repair` wrote to `folder`. A fix made for another model is refused."""
    fixed = open_model(model, {**(model_options or {}), "fix": os.fspath(folder)})
    assert isinstance(fixed, FixedModel)
    return LoadedFix(fixed)


def _picture(image: Any) -> Picture:
    if isinstance(image, Picture):
        return image
    if isinstance(image, Image.Image):
        return Picture.from_image(image)
    if isinstance(image, bytes):
        return Picture.from_bytes(image)
    if isinstance(image, str | os.PathLike):
        return Picture.from_path(Path(image).expanduser())
    raise InputError(f"an image is a PIL image, a path or a file's bytes, not {type(image).__name__}")
