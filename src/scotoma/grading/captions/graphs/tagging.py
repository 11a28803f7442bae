"""Give each word of a sentence its part of speech, from the word lists and its neighbours."""

from dataclasses import dataclass

from scotoma.grading.captions.graphs.grammar import SINGULAR_DETERMINERS, Tag
from scotoma.grading.captions.graphs.kinds import CREATURES, ING_NOUNS, PEOPLE
from scotoma.grading.captions.graphs.lemmas import Form
from scotoma.grading.captions.graphs.lists import words
from scotoma.grading.captions.graphs.qualities import COLOURS, NOUN_ADJECTIVES
from scotoma.grading.captions.graphs.verbs import LEADING, PLAIN_VERBS, POSTURES, UNCHANGED_PAST
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word, look_up, retagged

_BEFORE_A_NOUN = frozenset({Tag.DETERMINER, Tag.POSSESSIVE, Tag.GENITIVE, Tag.NUMBER, Tag.OF})
_STARTS_AN_OBJECT = frozenset({Tag.DETERMINER, Tag.POSSESSIVE, Tag.NUMBER, Tag.PRONOUN})
_ENDS_A_SUBJECT = frozenset({Tag.NOUN, Tag.PRONOUN, Tag.RELATIVE})
_JOINS = frozenset({Tag.AND, Tag.COMMA})
_BEFORE_A_VERB = _JOINS | {Tag.NOUN, Tag.WHILE}
_BEFORE_A_PARTICIPLE = words("up down around outside after by from")
_THINGS_DO_THESE = words("covering lining surrounding crossing landing")


def tag_words(sentence: list[str]) -> list[Word]:
    row = [word for text in sentence if (word := look_up(text))]
    row += [EDGE, EDGE]
    tagged: list[Word] = [EDGE, EDGE]
    one_thing = has_verb = False  # whether the noun phrase began with "a", and the clause has its finite verb
    for at in range(len(row) - 2):
        word, before, after = row[at], tagged[-1], row[at + 1]
        if word.tag is Tag.OPEN:
            tag = _open_tag(word, _Context(tagged[-2], before, after, row[at + 2], one_thing, has_verb))
        else:
            tag = _closed_tag(word, before, after, row[at + 2])
        if tag is Tag.BE or (tag is Tag.VERB and word.form in (Form.PLAIN, Form.THIRD_PERSON)):
            has_verb = True
        elif tag in (Tag.WHILE, Tag.RELATIVE):
            has_verb = False
        if tag not in (Tag.NOUN, Tag.ADJECTIVE) and not (tag in _JOINS and before.tag is Tag.ADJECTIVE):
            one_thing = word.text in SINGULAR_DETERMINERS
        tagged.append(word if tag is word.tag else retagged(word.text, tag))
    return tagged[2:]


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
    if word.tag is not Tag.OPEN:
        return False
    if word.form in (Form.ING, Form.PAST) and word.lemma not in ING_NOUNS:
        return after.tag is Tag.OPEN and word.verb not in ("wear", "hold", "have")
    return word.verb != "have"


def _closed_tag(word: Word, before: Word, after: Word, later: Word) -> Tag:
    text = word.text
    if text == "to" and after.form is Form.PLAIN:
        led = before.verb in LEADING or before.text == "ready"
        if after.verb in PLAIN_VERBS or later.tag in _STARTS_AN_OBJECT or (led and before.verb != "go"):
            return Tag.MODAL
    elif text == "that" and before.tag in (Tag.EDGE, Tag.PREPOSITION, Tag.OF):
        return Tag.DETERMINER if after.tag is Tag.OPEN else Tag.PRONOUN
    elif text in ("her", "this", "these", "those", "another", "other", "one", "some"):
        if after.tag not in (Tag.OPEN, Tag.NUMBER, Tag.DETERMINER, Tag.OF) or after.verb == "have":
            return Tag.PRONOUN
        if after.form is Form.THIRD_PERSON and after.verb in PLAIN_VERBS:
            return Tag.PRONOUN
        if after.form is Form.ING and not _may_be_in_a_noun_phrase(after, later):
            return Tag.PRONOUN
    elif text == "can" and (
        before.tag in _BEFORE_A_NOUN or before.tag is Tag.ADJECTIVE or after.tag is Tag.OF
    ):
        return Tag.NOUN
    elif text == "can" and before.tag is Tag.NOUN and after.form is not Form.PLAIN:
        return Tag.MODAL if after.tag in (Tag.BE, Tag.NOT) else Tag.NOUN
    elif word.tag is Tag.PREPOSITION and before.tag is Tag.DETERMINER and " " not in text:
        return Tag.ADJECTIVE if after.tag is Tag.OPEN else Tag.PRONOUN  # "an outside table", "the inside"
    return word.tag


def _open_tag(word: Word, around: _Context) -> Tag:
    if word.form is Form.ING:
        return _ing_tag(word, around)
    if word.form is Form.PAST:
        return _past_tag(word, around)
    if word.form and _is_finite_verb(word, around):
        return Tag.VERB
    placed = around.before.tag in (Tag.NOUN, Tag.BE) and around.after.tag in (Tag.PREPOSITION, Tag.PARTICLE)
    if placed and word.text in UNCHANGED_PAST and around.before.lemma not in ("tv", "train"):
        return Tag.VERB  # "a table set for dinner"
    if not word.adjective:
        return Tag.NOUN
    if word.text in NOUN_ADJECTIVES and not around.noun_follows:
        listed = around.after.tag in _JOINS and around.later.adjective and around.before.tag is not Tag.NOUN
        in_a_list = around.before.tag in _JOINS and around.earlier.tag is Tag.ADJECTIVE
        if not (listed or in_a_list or around.before.tag is Tag.BE):
            return Tag.NOUN
    return Tag.ADJECTIVE


def _ing_tag(word: Word, around: _Context) -> Tag:
    before, after = around.before, around.after
    if word.lemma in ING_NOUNS:
        acting = before.tag is Tag.BE and around.earlier.text != "there"
        acting |= before.tag is Tag.NOUN and before.lemma in CREATURES
        acting |= before.tag is Tag.NOUN and word.text in _THINGS_DO_THESE
        takes_object = after.tag in _STARTS_AN_OBJECT and before.tag in _BEFORE_A_VERB
        return Tag.VERB if (acting or takes_object) and word.text != "building" else Tag.NOUN
    if before.tag in _BEFORE_A_NOUN:
        if after.tag is Tag.OPEN:
            return Tag.ADJECTIVE
        return Tag.VERB if before.tag is Tag.NUMBER else Tag.NOUN
    if not around.noun_follows or word.verb in ("wear", "hold"):
        return Tag.VERB
    if before.tag is Tag.ADJECTIVE:
        bare = around.earlier.text in ("in", "is", "are") or around.earlier.tag is Tag.NOUN
        return Tag.VERB if bare else Tag.ADJECTIVE
    if before.tag is Tag.VERB:
        return Tag.VERB if before.verb in POSTURES else Tag.ADJECTIVE
    if before.tag is Tag.PREPOSITION and before.text not in _BEFORE_A_PARTICIPLE:
        return Tag.ADJECTIVE
    return Tag.ADJECTIVE if before.tag is Tag.EDGE else Tag.VERB


def _past_tag(word: Word, around: _Context) -> Tag:
    before = around.before
    if before.tag in _BEFORE_A_NOUN:
        return Tag.ADJECTIVE
    if around.noun_follows:
        return Tag.VERB if before.tag in (Tag.PRONOUN, Tag.RELATIVE) or word.verb == "have" else Tag.ADJECTIVE
    if around.after.tag in _JOINS and around.later.adjective and before.tag is not Tag.NOUN:
        return Tag.ADJECTIVE
    return Tag.ADJECTIVE if word.adjective and around.after.tag is not Tag.PREPOSITION else Tag.VERB


def _is_finite_verb(word: Word, around: _Context) -> bool:
    before, after = around.before, around.after
    if word.verb == "have" or (before.tag in (Tag.MODAL, Tag.NOT) and not word.adjective):
        return True
    plain = word.verb in PLAIN_VERBS
    if before.tag in _JOINS:
        return (plain and after.tag not in (Tag.EDGE, Tag.AND, Tag.COMMA)) or (
            around.has_verb and after.tag in _STARTS_AN_OBJECT
        )
    if before.tag is Tag.ADJECTIVE and before.text in COLOURS and around.earlier.text == "in":
        return plain or after.tag in _STARTS_AN_OBJECT
    if before.tag not in _ENDS_A_SUBJECT or after.tag in (Tag.BE, Tag.OF, Tag.GENITIVE):
        return word.verb == "consist"
    if before.tag is not Tag.NOUN:
        return not word.adjective and (before.tag is Tag.PRONOUN or after.form is not Form.ING)
    if word.adjective:
        return after.tag in _STARTS_AN_OBJECT
    if after.tag in _STARTS_AN_OBJECT and not around.has_verb:
        return plain or before.plural == (word.form is Form.PLAIN) or word.form is Form.THIRD_PERSON
    if word.form is Form.PLAIN:
        joint = before.lemma in CREATURES
        if around.has_verb or after.tag is Tag.EDGE:
            return before.plural and plain
        placed = word.verb in ("go", "come", "sit", "lie") and after.tag is Tag.PREPOSITION
        return before.plural or placed or (joint and (plain or word.verb == "stand"))
    if plain or word.verb == "stand":
        return True
    if around.has_verb or before.plural:
        return False
    return around.one_thing or (before.lemma in PEOPLE and after.tag is not Tag.EDGE)
