"""The item: one question, captioning job or concept."""

from __future__ import annotations

import re
import string
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Any

from scotoma.core.boxes import Box, boxes_of
from scotoma.core.hashing import content_key
from scotoma.core.pictures import Picture

LETTERS = string.ascii_uppercase

# `<image 2>` places the item's second image; a bare `<image>` places the next one.
PICTURE_MARKER = re.compile(r"<image[ _]?(\d{1,4})?>", re.IGNORECASE)

# A choice item's key is a letter, and a yes/no item's is "yes" or "no".
# An open item's is a text, a tuple of accepted texts, or a JSON object.
# The grader `set` has a sorted tuple of letters, and `vqa` every annotator's answer.
Answer = str | tuple[str, ...] | Mapping[str, Any] | None


class Kind(StrEnum):
    CHOICE = "choice"
    YES_NO = "yes/no"
    OPEN = "open"
    CAPTION = "caption"
    LOCATION = "location"


@dataclass(frozen=True)
class Item:
    id: str
    question: str = ""
    pictures: tuple[Picture, ...] = ()
    options: tuple[str, ...] = ()
    answer: Answer = None
    category: str | None = None
    pair: str | None = None
    notation: str | None = None
    notation_kind: str | None = None
    references: tuple[str, ...] = ()
    prompt_implicit: str | None = None
    prompt_explicit: str | None = None
    cues_misleading: tuple[str, ...] = ()
    cues_helping: tuple[str, ...] = ()
    system: str | None = None
    grader: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)  # JSON values
    # Its one image drawn in other styles, by the style's name.
    image_variants: Mapping[str, Picture] = field(default_factory=dict, hash=False)
    # The names of its images, where they are not at hand. It then has no `pictures`, and cannot be asked.
    absent_images: tuple[str, ...] = ()
    # The rule of its benchmark or its kind of answer. `grader` repeats it until `--grader` names another.
    default_grader: str | None = None
    # Earlier turns, each a `role` and a `content`. With these, `<image N>` places every image.
    history: tuple[Mapping[str, str], ...] = field(default=(), hash=False)

    # Where the target is, as `[x1, y1, x2, y2]` in its first image's pixels, or a list of such.
    box: Sequence[Any] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        # A column named `box` is metadata too, where graders and stored runs have it.
        if self.box is None and self.metadata.get("box") is not None:
            with suppress(ValueError):
                boxes = boxes_of(self.metadata["box"])
                object.__setattr__(self, "box", (boxes[0] if len(boxes) == 1 else boxes) or None)

    @cached_property
    def boxes(self) -> tuple[Box, ...]:
        """`box`, always as a list of boxes."""
        return () if self.box is None else boxes_of(self.box)

    @property
    def has_ground_truth(self) -> bool:
        return self.answer is not None or self.kind in (Kind.CAPTION, Kind.LOCATION)

    @property
    def image_names(self) -> tuple[str, ...]:
        """As the data writes them, whether or not the images are at hand. An embedded one has none."""
        return self.absent_images or tuple(picture.name for picture in self.pictures if picture.name)

    @property
    def own_grader(self) -> str | None:
        """The grader that its row names, which `--grader` leaves alone."""
        return None if self.grader == self.default_grader else self.grader

    @property
    def kind(self) -> Kind:
        if self.options:
            return Kind.CHOICE
        if self.box is not None:
            grader = (self.grader or "").partition(":")[0]
            if grader in ("box", "point") or (not grader and self.answer is None and not self.references):
                return Kind.LOCATION
        if self.references and not self.question:
            return Kind.CAPTION
        return Kind.YES_NO if self.answer in ("yes", "no") else Kind.OPEN

    @cached_property
    def key(self) -> str:
        """What is asked and what is right. Ids and grouping are no part of it, nor a present image's name."""
        return content_key(self._content, self.absent_images) if self.absent_images else self._content

    @property
    def fingerprint(self) -> str:
        """Changes with anything that the item says, but not with its images' names. Runs store it."""
        return content_key(
            self._content,
            [getattr(self, name) for name in PLAIN_FIELDS],
            dict(self.metadata),
            *sorted((style, picture.digest) for style, picture in self.image_variants.items()),
            *(() if "box" in self.metadata else self.boxes),
        )

    @cached_property
    def _content(self) -> str:
        digests = [picture.digest for picture in self.pictures]
        if not (digests or self.question or self.notation or self.references):  # it is only to be drawn
            return content_key(self.prompt_implicit, self.prompt_explicit)
        asked = (self.question, self.options, self.answer, self.notation, self.references, self.system)
        return content_key(digests, *asked, *((turn["role"], turn["content"]) for turn in self.history))

    def to_dict(self) -> dict[str, Any]:
        """The native fields that are set, then the metadata. Images are given by name."""
        record: dict[str, Any] = {"id": self.id}
        names = [picture.label for picture in self.pictures] or list(self.absent_images)
        if names:
            record |= {"image": names[0]} if len(names) == 1 else {"images": names}
        if self.image_variants:
            record["image_variants"] = {name: each.label for name, each in self.image_variants.items()}
        for name in (*PLAIN_FIELDS, "history", "box"):
            value = getattr(self, name)
            if value not in (None, "", ()):
                record[name] = list(value) if isinstance(value, tuple) else value
        return record | {name: value for name, value in self.metadata.items() if name not in record}

    def text_of(self, name: str) -> str | None:
        """A native or metadata field as text, as `--by`, `--where` and prompt templates see it."""
        if name in PLAIN_FIELDS:
            return as_text(getattr(self, name))
        if name in self.metadata:
            return as_text(self.metadata[name])
        if (folded := name.casefold()) in PLAIN_FIELDS:  # a header's letter case does not matter
            return as_text(getattr(self, folded))
        return as_text(next((each for key, each in self.metadata.items() if key.casefold() == folded), None))


def as_text(value: Any) -> str | None:
    if value is None or (isinstance(value, tuple) and not value):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return ", ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


# The fields that are plain JSON.
STORED_FIELDS = tuple(
    each.name for each in fields(Item) if each.name not in ("pictures", "metadata", "image_variants")
)
# Those that a column gives as they are. Every stored fingerprint lists them, so none may be added or moved.
PLAIN_FIELDS = (
    *("id", "question", "options", "answer", "category", "pair", "notation", "notation_kind", "references"),
    *("prompt_implicit", "prompt_explicit", "cues_misleading", "cues_helping", "system", "grader"),
)
