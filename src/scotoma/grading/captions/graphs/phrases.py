"""Read one noun phrase: its name, its attributes and its owner."""

from collections.abc import Sequence
from functools import lru_cache

from scotoma.grading.captions.graphs import kinds
from scotoma.grading.captions.graphs.grammar import DENYING_DETERMINERS
from scotoma.grading.captions.graphs.lists import words
from scotoma.grading.captions.graphs.qualities import COLOURS, DESCRIBING_NOUNS, MATERIALS, SHADES
from scotoma.grading.captions.graphs.thing import Thing
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word

_RENAMED = {"guy": "person", "guys": "people"}
_COVERINGS = {"covered": "cover", "capped": "cover", "lined": "line"}
_DRINKS = words("wine beer champagne water shot drinking empty")
_COLOUR_WORDS = words("color colour colored coloured")
_NO_HEADS = DESCRIBING_NOUNS | kinds.SPORTS | _COLOUR_WORDS
_SECOND_HALVES = words("""
    colored shaped sleeved sleeve haired skinned legged fashioned sized size story themed
""")


def read_phrase(phrase: list[Word]) -> Thing | None:
    """None for adjectives that stand alone."""
    # Phrases recur, but each sentence needs its own thing to change. The few with ties are read afresh.
    known = _read_once(*phrase)
    return known.untied() if known and not known.ties else _read_with_owners(*phrase)


def _read_with_owners(*phrase: Word) -> Thing | None:
    owner: Thing | None = None
    start = 0
    for at, word in enumerate([*phrase, EDGE]):
        if word.tag == "GENITIVE" or (word is EDGE and at > start):
            thing = _read_simple_phrase(phrase[start:at])
            if owner and not (thing and thing.name):
                thing = None  # "the train's side" is about the train
            if thing and owner:
                thing.ties += [*owner.ties, (owner, "have", thing)]
                thing.determiner = "'s"
            owner, start = thing or owner, at + 1
    return owner


_read_once = lru_cache(maxsize=16_384)(_read_with_owners)


def read_qualities(modifiers: Sequence[Word]) -> list[str]:
    found: list[str] = []
    before = EDGE
    for word in modifiers:
        if word.tag == "NUMBER":
            if word.lemma != "1" and word.lemma.isdecimal():
                found.append(word.lemma)
        elif word.tag in ("ADJECTIVE", "NOUN"):
            if word.text in _COLOUR_WORDS and before.text in COLOURS:
                continue
            if found and _is_one_quality(before, word):
                found[-1] += f" {word.text}"
            elif word.text not in ("color", "colour", "looking"):
                found.append("wooden" if word.text == "wood" else word.text)
        before = word
    return found


def _is_one_quality(first: Word, second: Word) -> bool:
    """As "light blue", "heart shaped" and "sun dried" are."""
    if second.text in COLOURS:
        return first.text in SHADES
    if second.text in _SECOND_HALVES:
        return first.tag in ("ADJECTIVE", "NOUN") or (first.tag == "NUMBER" and first.lemma != "1")
    return second.form == "PAST" and first.tag == "NOUN" and first.text not in MATERIALS


def _read_simple_phrase(phrase: Sequence[Word]) -> Thing | None:
    nouns = [at for at, word in enumerate(phrase) if word.tag == "NOUN"]
    if not nouns:
        if phrase[0].tag == "ADJECTIVE":
            return None
        return Thing(
            "", phrase[-1].text, read_qualities(phrase)
        )  # "two of the", or a phrase that was cut off
    for last in nouns:
        if phrase[last].lemma in ("word", "number", "letter"):
            break  # what follows is what is written
    if phrase[last].lemma in kinds.ABSTRACT and last - 1 in nouns and phrase[last - 1].text not in _NO_HEADS:
        last -= 1  # "a street scene" is about the street
    noun, modifiers = phrase[last], list(phrase[:last])
    name = _RENAMED.get(noun.text, noun.lemma)
    thing = Thing(name, name.rpartition(" ")[2], plural=noun.plural)
    if modifiers and modifiers[-1].tag == "NOUN" and _absorb_noun(thing, modifiers[-1]):
        modifiers.pop()
    for at in range(1, len(modifiers)):
        if modifiers[at].text in _COVERINGS and modifiers[at - 1].tag == "NOUN":
            cover = modifiers[at - 1].lemma
            thing.ties.append((Thing(cover, cover), _COVERINGS[modifiers[at].text], thing))
            del modifiers[at - 1 : at + 1]
            break
    if qualities := read_qualities(modifiers):
        thing.attributes = [quality for quality in qualities if quality != noun.text]
    if name == "glasses" and any(word.tag == "NUMBER" or word.text in _DRINKS for word in modifiers):
        thing.name = thing.head = "glass"
    if phrase[0].tag in ("DETERMINER", "POSSESSIVE", "NUMBER"):
        thing.determiner = phrase[0].text
    thing.denied = thing.determiner in DENYING_DETERMINERS
    if _names_nothing(thing):
        thing.name = ""
    return thing


def _names_nothing(thing: Thing) -> bool:
    if thing.name == "top":
        return COLOURS.isdisjoint(thing.attributes)  # a red top is worn
    if thing.name == "back":
        return thing.determiner == "the"  # his back is no place
    if thing.name in ("object", "item"):
        return (
            thing.plural and not thing.attributes
        )  # "some objects" is what a model says when it cannot tell
    return thing.name in kinds.ABSTRACT


def _absorb_noun(thing: Thing, modifier: Word) -> bool:
    """Take the noun before the head as its owner or as part of its name. If neither, it is an attribute."""
    noun = modifier.lemma
    if noun == thing.name:
        return True
    alive = noun in kinds.CREATURES
    if (
        (alive and (thing.is_body_part or modifier.plural))
        or (noun in kinds.PEOPLE and thing.is_worn and noun not in ("cowboy", "baby", "chef"))
        or (noun in kinds.WHOLES and thing.head in kinds.PARTS)
    ):
        thing.ties.append((Thing(noun, noun), "have", thing))
        return True
    if (
        modifier.text in DESCRIBING_NOUNS
        or noun in _COLOUR_WORDS
        or noun in _SECOND_HALVES
        or " " in thing.name
    ):
        return False
    if (thing.name in kinds.INCOMPLETE or noun in kinds.SPORTS) and thing.name not in kinds.ABSTRACT:
        thing.name = f"{modifier.text} {thing.name}"
        return True
    return noun in kinds.SETTINGS
