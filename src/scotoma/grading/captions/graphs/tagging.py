"""Give each word of a sentence its part of speech, from the word lists and its neighbours."""

from dataclasses import dataclass
from functools import lru_cache

from scotoma.grading.captions.graphs.grammar import SINGULAR_DETERMINERS, Tag
from scotoma.grading.captions.graphs.kinds import CREATURES, ING_NOUNS, PEOPLE
from scotoma.grading.captions.graphs.lists import words
from scotoma.grading.captions.graphs.qualities import COLOURS, NOUN_ADJECTIVES
from scotoma.grading.captions.graphs.verbs import LEADING, PLAIN_VERBS, POSTURES, UNCHANGED_PAST
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word, look_up, retagged

_BEFORE_A_NOUN = frozenset({"DETERMINER", "POSSESSIVE", "GENITIVE", "NUMBER", "OF"})
_STARTS_AN_OBJECT = frozenset({"DETERMINER", "POSSESSIVE", "NUMBER", "PRONOUN"})
_ENDS_A_SUBJECT = frozenset({"NOUN", "PRONOUN", "RELATIVE"})
_JOINS = frozenset({"AND", "COMMA"})
_BEFORE_A_VERB = _JOINS | {"NOUN", "WHILE"}
_BEFORE_A_PARTICIPLE = words("up down around outside after by from")
_MAY_STAND_ALONE = words("her this these those another other one some")
_AMBIGUOUS = _MAY_STAND_ALONE | {"to", "that", "can"}
_THINGS_DO_THESE = words("covering lining surrounding crossing landing")


def tag_words(sentence: list[str]) -> list[Word]:
    row = [*filter(None, map(look_up, sentence)), EDGE, EDGE]
    tagged: list[Word] = []
    earlier = before = EDGE
    one_thing = has_verb = False  # whether the noun phrase began with "a", and the clause has its finite verb
    for at, word in enumerate(row[:-2]):
        if settled := _settled(word, before.tag):
            word = settled
        elif word.tag == "OPEN":
            around = _Context(earlier, before, row[at + 1], row[at + 2], one_thing, has_verb)
            word = retagged(word.text, _open_tag(word, around))
        else:
            word = retagged(word.text, _closed_tag(word, before, row[at + 1], row[at + 2]))
        tag = word.tag
        if tag not in ("NOUN", "ADJECTIVE"):
            if tag == "BE" or (tag == "VERB" and word.form in ("PLAIN", "THIRD_PERSON")):
                has_verb = True
            elif tag in ("WHILE", "RELATIVE"):
                has_verb = False
            if not (tag in _JOINS and before.tag == "ADJECTIVE"):
                one_thing = word.text in SINGULAR_DETERMINERS
        tagged.append(word)
        earlier, before = before, word
    return tagged


@lru_cache(maxsize=65_536)
def _settled(word: Word, before: Tag) -> Word | None:
    """The word with its tag, where the tag before it is enough to tell. Most words then need no rule."""
    if word.tag != "OPEN":
        describes = word.tag == "PREPOSITION" and before == "DETERMINER"
        return None if describes or word.text in _AMBIGUOUS else word
    if word.form in ("ING", "PAST") or word.verb in ("have", "consist") or word.text in UNCHANGED_PAST:
        return None
    if word.form and before not in _BEFORE_A_NOUN and before != "PREPOSITION":
        return None
    if word.adjective and word.text in NOUN_ADJECTIVES:
        return None
    return retagged(word.text, "ADJECTIVE" if word.adjective else "NOUN")


@dataclass(slots=True)
class _Context:
    earlier: Word
    before: Word
    after: Word
    later: Word
    one_thing: bool
    has_verb: bool

    @property
    def noun_follows(self) -> bool:
        return _may_be_in_a_noun_phrase(self.after, self.later)


def _may_be_in_a_noun_phrase(word: Word, after: Word) -> bool:
    if word.tag != "OPEN":
        return False
    if word.form in ("ING", "PAST") and word.lemma not in ING_NOUNS:
        return after.tag == "OPEN" and word.verb not in ("wear", "hold", "have")
    return word.verb != "have"


def _closed_tag(word: Word, before: Word, after: Word, later: Word) -> Tag:
    text = word.text
    if text == "to" and after.form == "PLAIN":
        led = before.verb in LEADING or before.text == "ready"
        if after.verb in PLAIN_VERBS or later.tag in _STARTS_AN_OBJECT or (led and before.verb != "go"):
            return "MODAL"
    elif text == "that" and before.tag in ("EDGE", "PREPOSITION", "OF"):
        return "DETERMINER" if after.tag == "OPEN" else "PRONOUN"
    elif text in _MAY_STAND_ALONE:
        if after.tag not in ("OPEN", "NUMBER", "DETERMINER", "OF") or after.verb == "have":
            return "PRONOUN"
        if after.form == "THIRD_PERSON" and after.verb in PLAIN_VERBS:
            return "PRONOUN"
        if after.form == "ING" and not _may_be_in_a_noun_phrase(after, later):
            return "PRONOUN"
    elif text == "can" and (before.tag in _BEFORE_A_NOUN or before.tag == "ADJECTIVE" or after.tag == "OF"):
        return "NOUN"
    elif text == "can" and before.tag == "NOUN" and after.form != "PLAIN":
        return "MODAL" if after.tag in ("BE", "NOT") else "NOUN"
    elif word.tag == "PREPOSITION" and before.tag == "DETERMINER" and " " not in text:
        return "ADJECTIVE" if after.tag == "OPEN" else "PRONOUN"  # "an outside table", "the inside"
    return word.tag


def _open_tag(word: Word, around: _Context) -> Tag:
    if word.form == "ING":
        return _ing_tag(word, around)
    if word.form == "PAST":
        return _past_tag(word, around)
    if word.form and _is_finite_verb(word, around):
        return "VERB"
    placed = around.before.tag in ("NOUN", "BE") and around.after.tag in ("PREPOSITION", "PARTICLE")
    if placed and word.text in UNCHANGED_PAST and around.before.lemma not in ("tv", "train"):
        return "VERB"  # "a table set for dinner"
    if not word.adjective:
        return "NOUN"
    if word.text in NOUN_ADJECTIVES and not around.noun_follows:
        listed = around.after.tag in _JOINS and around.later.adjective and around.before.tag != "NOUN"
        in_a_list = around.before.tag in _JOINS and around.earlier.tag == "ADJECTIVE"
        if not (listed or in_a_list or around.before.tag == "BE"):
            return "NOUN"
    return "ADJECTIVE"


def _ing_tag(word: Word, around: _Context) -> Tag:
    before, after = around.before, around.after
    if word.lemma in ING_NOUNS:
        acting = before.tag == "BE" and around.earlier.text != "there"
        acting |= before.tag == "NOUN" and before.lemma in CREATURES
        acting |= before.tag == "NOUN" and word.text in _THINGS_DO_THESE
        takes_object = after.tag in _STARTS_AN_OBJECT and before.tag in _BEFORE_A_VERB
        return "VERB" if (acting or takes_object) and word.text != "building" else "NOUN"
    if before.tag in _BEFORE_A_NOUN:
        if after.tag == "OPEN":
            return "ADJECTIVE"
        return "VERB" if before.tag == "NUMBER" else "NOUN"
    if not around.noun_follows or word.verb in ("wear", "hold"):
        return "VERB"
    if before.tag == "ADJECTIVE":
        bare = around.earlier.text in ("in", "is", "are") or around.earlier.tag == "NOUN"
        return "VERB" if bare else "ADJECTIVE"
    if before.tag == "VERB":
        return "VERB" if before.verb in POSTURES else "ADJECTIVE"
    if before.tag == "PREPOSITION" and before.text not in _BEFORE_A_PARTICIPLE:
        return "ADJECTIVE"
    return "ADJECTIVE" if before.tag == "EDGE" else "VERB"


def _past_tag(word: Word, around: _Context) -> Tag:
    before = around.before
    if before.tag in _BEFORE_A_NOUN:
        return "ADJECTIVE"
    if around.noun_follows:
        return "VERB" if before.tag in ("PRONOUN", "RELATIVE") or word.verb == "have" else "ADJECTIVE"
    if around.after.tag in _JOINS and around.later.adjective and before.tag != "NOUN":
        return "ADJECTIVE"
    return "ADJECTIVE" if word.adjective and around.after.tag != "PREPOSITION" else "VERB"


def _is_finite_verb(word: Word, around: _Context) -> bool:
    before, after = around.before, around.after
    if word.verb == "have" or (before.tag in ("MODAL", "NOT") and not word.adjective):
        return True
    plain = word.verb in PLAIN_VERBS
    if before.tag in _JOINS:
        return (plain and after.tag not in ("EDGE", "AND", "COMMA")) or (
            around.has_verb and after.tag in _STARTS_AN_OBJECT
        )
    if before.tag == "ADJECTIVE" and before.text in COLOURS and around.earlier.text == "in":
        return plain or after.tag in _STARTS_AN_OBJECT
    if before.tag not in _ENDS_A_SUBJECT or after.tag in ("BE", "OF", "GENITIVE"):
        return word.verb == "consist"
    if before.tag != "NOUN":
        return not word.adjective and (before.tag == "PRONOUN" or after.form != "ING")
    if word.adjective:
        return after.tag in _STARTS_AN_OBJECT
    if after.tag in _STARTS_AN_OBJECT and not around.has_verb:
        return plain or before.plural == (word.form == "PLAIN") or word.form == "THIRD_PERSON"
    if word.form == "PLAIN":
        joint = before.lemma in CREATURES
        if around.has_verb or after.tag == "EDGE":
            return before.plural and plain
        placed = word.verb in ("go", "come", "sit", "lie") and after.tag == "PREPOSITION"
        return before.plural or placed or (joint and (plain or word.verb == "stand"))
    if plain or word.verb == "stand":
        return True
    if around.has_verb or before.plural:
        return False
    return around.one_thing or (before.lemma in PEOPLE and after.tag != "EDGE")
