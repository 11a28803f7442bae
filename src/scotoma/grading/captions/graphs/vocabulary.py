"""What a word can be, before its neighbours are looked at."""

from dataclasses import dataclass
from functools import lru_cache

from scotoma.grading.captions.graphs.grammar import CLOSED, FILLERS, NUMBERS, Tag
from scotoma.grading.captions.graphs.lemmas import Form, is_plural, singular, verb_form
from scotoma.grading.captions.graphs.lists import words
from scotoma.grading.captions.graphs.qualities import ADJECTIVES
from scotoma.grading.captions.graphs.sentences import PLACE_PHRASES

_NOUNS_IN_LY = words("""
    family belly jelly lily butterfly dragonfly fly assembly supply trolly rally holly dolly doily italy
""")
_NOT_VERBS = words("""
    bed shed sled bobsled hundred red wing ring king string spring thing sling flatbed riverbed fries
""")
_ADJECTIVE_ENDINGS = ("ful", "less", "ous", "ical", "shaped", "colored", "like", "style", "looking", "sized")


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    text: str
    tag: Tag
    lemma: str = ""  # as a noun, or a preposition's usual wording
    verb: str = ""  # as a verb, if it can be one
    form: Form | None = None
    plural: bool = False
    adjective: bool = False


EDGE = Word("", "EDGE")


@lru_cache(maxsize=65_536)
def look_up(text: str) -> Word | None:
    """What a word can be. Adverbs say nothing that a graph holds, and give None."""
    if text in PLACE_PHRASES:
        return Word(text, "PREPOSITION", PLACE_PHRASES[text])
    if text in CLOSED:
        return Word(text, CLOSED[text], text, plural=text in ("we", "they", "i", "you"))
    if text in NUMBERS or text[0].isdigit():
        return Word(text, "NUMBER", NUMBERS.get(text, text))
    if text in FILLERS or (text.endswith("ly") and text not in ADJECTIVES and text not in _NOUNS_IN_LY):
        return None
    first, space, last = text.rpartition(" ")
    lemma = first + space + singular(last)
    verb, form = (not space and "-" not in text and text not in _NOT_VERBS and verb_form(text)) or ("", None)
    adjective = (
        text in ADJECTIVES
        or _is_superlative(text)
        or (text.endswith(_ADJECTIVE_ENDINGS) and text not in ("handful", "couscous"))
        or ("-" in text and text.endswith(("ed", "ing")))
    )
    return Word(text, "OPEN", lemma, verb, form, is_plural(last), adjective)


@lru_cache(maxsize=65_536)
def retagged(text: str, tag: Tag) -> Word:
    word = look_up(text) or EDGE
    return Word(text, tag, word.lemma, word.verb, word.form, word.plural, word.adjective)


def _is_superlative(text: str) -> bool:
    stems = (text[:-2], text[:-3], text[:-4])  # large-st, tall-est, big-gest
    return len(text) > 6 and text.endswith("est") and not ADJECTIVES.isdisjoint(stems)
