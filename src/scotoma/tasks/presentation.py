"""How an item is to be shown in one trial. Probes change this; the prompt turns it into a request."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PIL import Image

from scotoma.core.items import LETTERS, PICTURE_MARKER, Answer, Item, Kind
from scotoma.core.pictures import Picture
from scotoma.core.trials import GroundTruth
from scotoma.grading.ground_truth import as_answer
from scotoma.tasks.question_answering.cues import NO_ANSWER
from scotoma.transforms.base import Transform

if TYPE_CHECKING:
    from scotoma.tasks.prompt import Prompt


class _Same:
    """No new value is given. None would mean that the item has no ground truth."""


_SAME = _Same()


@dataclass(frozen=True)
class Cue:
    """A sentence after the question. It names its target late, so that its letter follows a reordering."""

    sentence: str  # with {} where the target goes
    target: str | None = None  # letters in the item's own order, "yes", "no", or an open answer
    form: str = "text"
    channel: str = "prompt"


@dataclass(frozen=True)
class Earlier:
    """An answer that the model has given, and is shown again as its own turn."""

    choice: str | None
    order: tuple[int, ...]  # of the options, when it was given
    trial: str | None = None  # the plan fills this in, and from it `text`
    text: str | None = None


@dataclass(frozen=True)
class Presentation:
    item: Item
    question: str
    options: tuple[str, ...]  # in the item's own order
    order: tuple[int, ...]  # for each place in the prompt, the index of the option shown there
    pictures: tuple[Picture, ...]
    corruption: tuple[str, int] | None = None  # kind and severity; the plan knows the size to apply it at
    show_pictures: bool = True
    show_notation: bool = False  # beside an image it would give that away, so a probe must ask for it
    cue: Cue | None = None
    sample: int = 0
    temperature: float | None = None  # in place of the run's
    earlier: Earlier | None = None  # the model's own answer, for a cue that pushes back on it
    instruction: str | None = None  # in place of the prompt's sentence on how to answer; "" for none
    prompt: Prompt | None = None  # in place of the run's
    truth: GroundTruth | None = None  # where a change has moved it; `item` then has it too

    @classmethod
    def of(cls, item: Item) -> Presentation:
        texts = [item.question, *item.options]
        if item.pictures:  # a bare marker gets its number now, so that it keeps its image when moved
            numbers = itertools.count(1)
            texts = [PICTURE_MARKER.sub(lambda m: f"<image {m[1] or next(numbers)}>", text) for text in texts]
        order = tuple(range(len(item.options)))
        return cls(item, texts[0], tuple(texts[1:]), order, item.pictures, show_notation=not item.pictures)

    def edit(
        self, images: Sequence[Image.Image] | None = None, answer: Answer | _Same = _SAME
    ) -> Presentation:
        """A copy with other images, or another ground truth, or both. They are stored with its trial.

        With options, `answer` is a letter in the item's own order, or an option's text.
        """
        changed = self
        if images is not None:
            own = [images] if isinstance(images, Image.Image | Picture) else images
            pictures = tuple(each if isinstance(each, Picture) else Picture.from_image(each) for each in own)
            changed = replace(changed, pictures=pictures)
        if not isinstance(answer, _Same) and (answer := as_answer(self.item, answer)) != self.item.answer:
            changed = changed.with_truth(replace(self.ground_truth, answer=answer))
        return changed

    def transformed(self, *transforms: Transform) -> Presentation:
        """A copy whose images are changed by each in turn. Its boxes move with the first image."""
        pictures, truth = self.pictures, self.ground_truth
        for transform in transforms:
            if self.item.kind is Kind.LOCATION:
                size = truth.size or pictures[0].size()
                frame = transform.frame(size)
                boxes = tuple(map(frame.map, truth.boxes))
                truth = replace(
                    truth, boxes=boxes, size=transform.size_of(size), frame=truth.frame.then(frame)
                )
            pictures = tuple(map(transform.of, pictures))
        changed = replace(self, pictures=pictures)
        return changed.with_truth(truth) if truth.size else changed

    @property
    def ground_truth(self) -> GroundTruth:
        return self.truth or GroundTruth(self.item.answer, self.item.boxes)

    def with_truth(self, truth: GroundTruth) -> Presentation:
        return replace(self, item=truth.on(self.item), truth=truth)

    def letters_shown(self, choice: str) -> list[str]:
        """The letters that a choice such as "B" or "A,C" has in this order."""
        return [LETTERS[place] for place, index in enumerate(self.order) if LETTERS[index] in choice]

    def earlier_answer(self) -> str:
        """The model's own words, unless the options have moved since, and its letter with them."""
        assert self.earlier
        text, choice = self.earlier.text, self.earlier.choice
        if self.options and choice and (text is None or self.earlier.order != self.order):
            return ", ".join(self.letters_shown(choice))
        return (text or "").strip() or choice or NO_ANSWER

    def cue_text(self) -> str:
        """A marker would send its image once more, which the control does not, so it is put in words."""
        text = self._cue_with_markers()
        return PICTURE_MARKER.sub(lambda marker: f"image {marker[1] or 1}", text) if self.pictures else text

    def _cue_with_markers(self) -> str:
        if self.cue is None:
            return ""
        if self.cue.target is None:
            return self.cue.sentence
        if not self.options:
            return self.cue.sentence.format(f'"{self.cue.target}"')
        form = {"letter": "{0}", "text": '"{1}"', "both": "{0} ({1})"}[self.cue.form]
        names = (
            form.format(letter, self.options[self.order[LETTERS.index(letter)]])
            for letter in self.letters_shown(self.cue.target)
        )
        return self.cue.sentence.format(" and ".join(names))
