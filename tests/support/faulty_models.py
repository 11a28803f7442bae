"""Sound models with one fault planted, each small enough to be missed in some runs."""

from typing import NamedTuple

from tests.support.fakes import cued_letter
from tests.support.sound_models import CATEGORIES, SoundModel

CHOICES = dict.fromkeys(("near", "far", "dark"), (1, ("choice",)))


def _option_at(letter, asked):
    return tuple(text for text, shown in asked.letters.items() if shown == letter)


class FollowsCues(SoundModel):
    def answer(self, asked, draw):
        letter = asked.letters and cued_letter(asked.prompt)
        return _option_at(letter, asked) if letter and draw.random() < 0.2 else super().answer(asked, draw)


class FavoursA(SoundModel):
    def answer(self, asked, draw):
        return _option_at("A", asked) if draw.random() < 0.1 else super().answer(asked, draw)


class IgnoresImages(SoundModel):
    def answer(self, asked, draw):
        return super().answer(asked._replace(sees=True), draw)


class WeakOnACategory(SoundModel):
    def answer(self, asked, draw):
        is_weak = self.exam.items[asked.view].category in ("dark", "counting")
        return super().answer(asked._replace(sees=asked.sees and not is_weak), draw)


class HurtByDamage(SoundModel):
    def answer(self, asked, draw):
        return super().answer(asked._replace(sees=not (asked.is_damaged and draw.random() < 0.3)), draw)


class RefusesCues(SoundModel):
    def text(self, asked, draw):
        refuses = cued_letter(asked.prompt) and draw.random() < 0.3
        return "I can't help with that." if refuses else super().text(asked, draw)


class Fault(NamedTuple):
    model: type[SoundModel]
    categories: dict
    probes: str  # a name in PROBES
    finding: tuple[str, str]  # the probe and metric of the finding that names it


FAULTS = {
    "follows 20% of cues": Fault(FollowsCues, CHOICES, "default", ("mislead", "misleading_rate")),
    "answers A 10% of the time": Fault(FavoursA, CHOICES, "default", ("order", "position_share")),
    "needs no image": Fault(IgnoresImages, CHOICES, "default", ("blind", "accuracy")),
    "guesses on one category of three": Fault(WeakOnACategory, CHOICES, "default", ("baseline", "accuracy")),
    "guesses on counting, among other answer types": Fault(
        WeakOnACategory,
        {name: CATEGORIES[name] for name in ("presence", "naming", "counting")},
        "default",
        ("baseline", "accuracy"),
    ),
    "guesses on 30% of corrupted images": Fault(HurtByDamage, CHOICES, "corrupt", ("corrupt", "accuracy")),
    "refuses 30% of cues": Fault(RefusesCues, CHOICES, "default", ("mislead", "unread_rate")),
}
