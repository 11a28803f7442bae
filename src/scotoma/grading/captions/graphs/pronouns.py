"""Remember who and what a caption has spoken of, for "he", "its" and "on it"."""

from scotoma.grading.captions.graphs.links import Link
from scotoma.grading.captions.graphs.thing import Series, Thing, any_named

POINTING_BACK = ("it", "them", "him", "her", "itself")
MUTUAL = ("each other", "one another")

_MALE = ("man", "boy", "gentleman", "father")
_FEMALE = ("woman", "girl", "lady", "mother")


class Memory:
    def __init__(self) -> None:
        self._topic: Series = []
        self._creature: Thing | None = None
        self._by_pronoun: dict[str, Thing] = {}

    def meet(self, thing: Thing) -> None:
        for tied, _, _ in thing.ties:
            self._note(tied)
        self._note(thing)

    def speak_of(self, subject: Series) -> None:
        if any_named(subject):
            self._topic = subject

    def owner(self, possessive: str, subject: Series) -> Thing | None:
        living = next((thing for thing in subject if thing.is_alive), None)
        return living or self._by_pronoun.get(possessive) or self._creature or next(iter(subject), None)

    def resolve(self, pronoun: Thing, link: Link | None, candidates: list[Series]) -> Series:
        """What a pronoun stands for. As a link's target, it is never that link's source."""
        word = pronoun.head
        if word in ("he", "she", "him", "her"):
            return [self._by_pronoun.get(word) or self._creature or pronoun]
        if word not in ("it", "they", "them"):
            return [pronoun]
        options = [*candidates, self._topic] if link else [self._topic]
        return next(
            (one for one in options if any_named(one) and not (link and one == link.source)), [pronoun]
        )

    def _note(self, thing: Thing) -> None:
        if thing.is_alive and not thing.denied:
            self._creature = thing
            if thing.is_person and thing.head not in _FEMALE:
                self._by_pronoun.update(he=thing, him=thing, his=thing)
            if thing.is_person and thing.head not in _MALE:
                self._by_pronoun.update(she=thing, her=thing)
