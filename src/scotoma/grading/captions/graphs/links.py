"""Decide which of the things named so far a verb or a preposition is said of."""

from dataclasses import dataclass, field

from scotoma.grading.captions.graphs.kinds import ROOMS
from scotoma.grading.captions.graphs.lists import words
from scotoma.grading.captions.graphs.thing import Series, Thing
from scotoma.grading.captions.graphs.verbs import POSTURES, STATIC
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word

_LIMBS = words("arm hand leg foot paw head")
_MOVING = words("into through down up across along past towards")
_BESIDE = words("next_to near beside by in_front_of behind under above")


@dataclass(slots=True)
class Link:
    """A verb, a preposition or both, between two series of things."""

    source: Series
    verb: Word = EDGE
    preposition: str = ""
    settled: bool = True  # false where the target must be seen before the source is known
    target: Series = field(default_factory=list)

    @property
    def is_loose(self) -> bool:
        """Whether it only says that the two go together, which the sentence may go on to spell out."""
        return self.preposition == "with" or (self.verb.verb == "have" and not self.preposition)


def nearest(last: Series) -> Series:
    """What a "who" or a participle after `last` is about. In "the shirt of a man", that is the man."""
    whole = last[-1].whole if last else None
    return [whole] if whole and whole.is_alive and not last[-1].is_alive else last


def find_actor(participle: Word, subject: Series, last: Series, previous: Link) -> Series:
    """Who is "sitting" in "a man with a dog sitting": the subject, or the thing just named."""
    near = nearest(last)
    if not (subject and near and near[-1].name):
        return subject
    if not subject[0].name:
        return near
    if near[-1].is_alive:
        accompanied = previous.preposition == "with" and subject[0].is_alive
        return subject if accompanied or previous.verb.verb == "ride" else near
    if near[-1].is_worn and subject[0].is_alive and participle.verb not in ("hang", "cover", "tie", "wrap"):
        return subject
    if participle.form == "PAST":
        return subject if participle.verb in ("park", "dress", "seat", "surround") else near
    if subject[0].is_alive:
        return (
            near
            if participle.verb in STATIC and (previous.verb is not EDGE or near[-1].is_owned)
            else subject
        )
    placed = participle.verb in POSTURES or previous.verb.verb in POSTURES
    return subject if placed and previous.verb.verb != "have" else near


def attach(link: Link, target: Thing, previous: Link) -> None:
    """Move a bare preposition from the thing before it to that thing's own source, if it fits better."""
    near, earlier, preposition = link.source[-1], previous.source, link.preposition
    if target.is_worn and preposition in ("in", "with") and near.is_alive:
        return
    if target.is_body_part and target.is_owned and preposition != "with":
        return
    if near.is_body_part and previous.is_loose and preposition != "with" and near.head in _LIMBS:
        return  # "with one arm in the air"
    if near.is_worn or near.is_body_part:
        if earlier[0].is_alive and (preposition != "with" or target.is_worn or target.is_alive):
            link.source = earlier
    elif preposition == "with":
        personal = target.is_owned or target.is_alive or previous.verb is EDGE or not previous.preposition
        if earlier[0].is_alive and not near.is_alive and personal:
            link.source, link.verb = earlier, previous.verb if previous.verb.verb != "hold" else EDGE
    elif preposition == "by" and previous.verb.form == "PAST":
        link.source, link.verb = earlier, previous.verb
    elif previous.preposition == "with":
        if earlier[0].head not in ROOMS and len(link.source) == 1:
            link.source = earlier
    elif previous.verb is not EDGE and previous.preposition and preposition not in ("in", "on", "at", "for"):
        link.source, link.verb = earlier, previous.verb
    elif previous.verb.verb in ("do", "perform", "take") and not previous.preposition:
        link.source = earlier  # a trick or a nap is nowhere, but whoever it belongs to is
    elif preposition in _MOVING or (preposition in _BESIDE and previous.preposition in ("on", "in")):
        link.source = earlier
