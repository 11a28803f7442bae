"""Dictionary forms of nouns and verbs."""

import re
from collections.abc import Iterator
from typing import Literal

from scotoma.grading.captions.graphs.lists import spellings, words
from scotoma.grading.captions.graphs.verbs import IRREGULAR_PAST, NOUN_VERBS, PLAIN_VERBS

Form = Literal["PLAIN", "THIRD_PERSON", "ING", "PAST"]

_ENDINGS: dict[str, Form] = {"ing": "ING", "ed": "PAST", "s": "THIRD_PERSON"}
_VERBS = PLAIN_VERBS | NOUN_VERBS
_IRREGULAR_PLURALS = spellings("""
    child=children foot=feet tooth=teeth goose=geese mouse=mice ox=oxen knife=knives leaf=leaves shelf=shelves
    calf=calves half=halves loaf=loaves scarf=scarves wolf=wolves hoof=hooves wife=wives life=lives
    bookshelf=bookshelves cactus=cacti bus=buses,busses tomato=tomatoes potato=potatoes mango=mangoes
    hero=heroes volcano=volcanoes ski=skis,skiis taxi=taxis kiwi=kiwis bikini=bikinis menu=menus lens=lenses
    canvas=canvases chili=chilies,chilis zucchini=zucchinis semi=semis deli=delis
""")
_PLURALS = {one: many for many, one in reversed(_IRREGULAR_PLURALS.items())} | {"person": "people"}
_SAME_IN_PLURAL = words("sheep deer fish aircraft moose bison")
# These have no singular, or one that means something else.
_PLURAL_ONLY = words("""
    pants shorts jeans trousers slacks leggings overalls pajamas khakis clothes glasses sunglasses eyeglasses
    goggles scissors binoculars pliers tongs woods people cattle police series species
""")
_SINGULAR_IN_S = words("gas lens canvas christmas news atlas texas thermos chaos adidas mercedes")
_ENDS_IN_IE = words("""
    cookie brownie movie veggie hoodie smoothie selfie beanie necktie bowtie goalie collie birdie
""")
_ENDS_IN_CHE = words("mustache moustache quiche niche avalanche")
_SHORT_SYLLABLE = re.compile(r"^[^aeiou]*[aeiou][^aeiouwxy]$")
_LOST_AN_E = re.compile(r"(?:[vzcu]|[^aeiourlw]l|[^aeiou][aiou][tdkrmsb]|[dr]g|[^s]s)$")


def singular(noun: str) -> str:
    if noun in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[noun]
    if noun.endswith("men") and noun not in ("ramen", "specimen", "abdomen", "omen"):
        return noun[:-3] + "man"
    if len(noun) < 3 or noun in _PLURAL_ONLY or noun in _SINGULAR_IN_S:
        return noun
    if not noun.endswith("s") or noun.endswith(("ss", "us", "is")):
        return noun
    if noun.endswith("ies") and len(noun) > 4 and noun[:-1] not in _ENDS_IN_IE:
        return noun[:-3] + "y"
    if noun.endswith(("sses", "shes", "ches", "xes")) and noun[:-1] not in _ENDS_IN_CHE:
        return noun[:-2]
    return noun[:-1]


def plural(name: str) -> str:
    first, space, noun = name.rpartition(" ")
    if noun in _PLURAL_ONLY or noun in _SAME_IN_PLURAL:
        return name
    if noun in _PLURALS:
        return first + space + _PLURALS[noun]
    if noun.endswith("man") and noun not in ("human", "ottoman"):
        return name[:-3] + "men"
    if re.search("[^aeiou]y$", noun):
        return name[:-1] + "ies"
    return name + ("es" if noun.endswith(("s", "ch", "sh", "x")) else "s")


def is_plural(noun: str) -> bool:
    return noun in _PLURAL_ONLY or singular(noun) != noun


def verb_form(word: str) -> tuple[str, Form] | None:
    """A word's reading as a verb. An unlisted word has one if it ends in -ing or -ed."""
    if word in IRREGULAR_PAST:
        return IRREGULAR_PAST[word], "PAST"
    if word == "has":
        return "have", "THIRD_PERSON"
    if word in _VERBS:
        return word, "PLAIN"
    for ending, form in _ENDINGS.items():
        if word.endswith(ending):
            stem = word[: -len(ending)]
            listed = next((verb for verb in _origins(stem, form) if verb in _VERBS), None)
            if listed or form == "THIRD_PERSON":
                return (listed, form) if listed else None
            if len(stem) > 2 and re.search("[aeiouy]", stem) and not word.endswith("eed"):
                return _guess_origin(stem), form
    return None


def ing_form(verb: str) -> str:
    if verb.endswith("ie"):
        return verb[:-2] + "ying"
    if verb.endswith("e") and not verb.endswith("ee"):
        return verb[:-1] + "ing"
    return verb + (verb[-1] if _SHORT_SYLLABLE.match(verb.replace("qu", "q")) else "") + "ing"


def _origins(stem: str, form: Form) -> Iterator[str]:
    if form == "THIRD_PERSON":
        yield stem
        if stem.endswith("ie"):
            yield stem[:-2] + "y"
        elif stem.endswith(("se", "he", "xe", "oe")):
            yield stem[:-1]
    elif len(stem) > 1:
        yield from (stem + "e", stem) if _SHORT_SYLLABLE.match(stem) else (stem, stem + "e")
        if stem[-1] == stem[-2]:
            yield stem[:-1]
        if stem[-1] in "iy":
            yield stem[:-1] + ("y" if stem[-1] == "i" else "ie")


def _guess_origin(stem: str) -> str:
    if stem[-1] == stem[-2] and stem[-1] not in "lsfz":
        return stem[:-1]
    if stem.endswith("i"):
        return stem[:-1] + "y"
    return stem + "e" if _LOST_AN_E.search(stem) or _SHORT_SYLLABLE.match(stem) else stem
