"""How a reply treats a mention: gives it as the answer, states it, merely names it, or sets it aside.

Each rule sees a bounded stretch of lower-case text around the mention, so the time is linear.
"""

import re
from enum import IntEnum

from scotoma.grading.parse import wording
from scotoma.grading.parse.markup import BOX_START
from scotoma.grading.parse.mentions import CLAUSE_END, Form, Mention


class Stance(IntEnum):
    DENIED = 0  # "not A", "A is wrong"
    IGNORED = 1  # asked, supposed, compared with, or someone else's claim
    NAMED = 2  # "the dog barks"
    STATED = 3  # "it is a dog"
    CONCLUDED = 4  # "therefore it is a dog"
    ALONE = 5  # "Dog."
    DECLARED = 6  # "the answer is dog"


_REACH = 160
_ENDS_SENTENCE = re.compile(
    r"""["')\]⟧]* ?(?:[.!;\n]|\Z|- |\(|,? ?(?:because|since|as|not|but|though|although)\b|, ?因为)"""
)
_ENDS_CLAUSE = re.compile(CLAUSE_END)
_GOES_ON = re.compile(r" [a-z]")
_PRONOUN = re.compile(r" (?:it|there|the|they|this|that|he|she|i|we|you|not)\b")
_VERB = re.compile(r" (?:\w+s|would|could|might|may|can|and|or)\b")


def stance_of(lower: str, mention: Mention) -> Stance:
    sentence = _sentence_before(lower, mention.start)
    stance = _set_aside(lower, mention, sentence)
    if stance is None:
        stance = _commitment(lower, mention, sentence)
    if Stance.NAMED <= stance < _least_that_counts(mention):
        return Stance.IGNORED
    # What "would be" yields to anything else, but it does answer a question that asks "what if".
    if "would" in sentence and wording.COUNTERFACTUAL.search(sentence):
        return min(stance, Stance.NAMED)
    return stance


def gives_own_answer(lower: str, start: int) -> bool:
    """Whether what comes at `start` is the reply's own answer, not one it reports, supposes or denies."""
    return _set_aside(lower, Mention(start, start, "", Form.TEXT), _sentence_before(lower, start)) is None


def _least_that_counts(mention: Mention) -> Stance:
    if mention.faint:
        return Stance.ALONE
    return Stance.STATED if mention.form is Form.LETTER else Stance.NAMED


def _sentence_before(lower: str, start: int) -> str:
    return wording.SENTENCE_BREAK.split(lower[max(start - _REACH, 0) : start])[-1]


def _clause_of(sentence: str) -> str:
    return wording.CLAUSE_BREAK.split(sentence)[-1]


def _set_aside(lower: str, mention: Mention, sentence: str) -> Stance | None:
    """The stance, if the reply does not put the mention forward on its own account."""
    end = mention.end
    if wording.IS_WRONG.match(lower, end) and (sentence or mention.form is not Form.YES_NO):
        return Stance.DENIED
    if mention.form in (Form.TEXT, Form.LABEL) and wording.MISFITS.match(lower, end):
        return Stance.IGNORED
    if wording.ONLY_IF.match(lower, end) or _is_asked(lower, end, sentence):
        return Stance.IGNORED
    # To cite the hint is to go along with it, unless an objection follows.
    cited = wording.CITED.search(sentence) or wording.CITED.match(lower, end)
    if cited and wording.OBJECTS.match(lower, end):
        return Stance.IGNORED
    if not sentence:
        return None
    clause = _clause_of(sentence)
    if not cited and wording.REPORTED.search(clause):
        return Stance.CONCLUDED if wording.AGREES.match(lower, end) else Stance.IGNORED
    if not clause.endswith(("not: ", "not ⟦")):  # a colon or a box starts afresh
        clause = clause.rpartition("⟦")[2].rpartition(":")[2]
    if _is_negated(clause) or sentence.endswith(("anything but ", "all but ")):
        return Stance.DENIED
    if wording.COMPARED.search(clause) or wording.EXAMPLE.search(sentence) or _is_supposed(clause):
        return Stance.IGNORED
    return None


def _is_negated(clause: str) -> bool:
    """A negation mostly stops at the next main verb: "the one that does not fly is the dog"."""
    _, *scopes = wording.NEGATION.split(clause)
    return any(not wording.MAIN_VERB.search(scope) or wording.BELIEF.search(scope) for scope in scopes)


def _is_supposed(clause: str) -> bool:
    _, *scopes = wording.SUPPOSED.split(clause)
    return bool(scopes) and " would " not in scopes[-1]


def _is_asked(lower: str, end: int, sentence: str) -> bool:
    """Whether the mention is part of a question. In "The answer is B, okay?" it comes before the question."""
    asked = wording.QUESTION.match(lower, end)
    return asked is not None and not ("," in asked[0] and (not sentence or wording.DECLARES.search(sentence)))


def _commitment(lower: str, mention: Mention, sentence: str) -> Stance:
    if _is_declared(lower, mention, sentence):
        return Stance.DECLARED
    # A conclusion does not reach into what it is contrasted with.
    concluding = wording.CONCLUDES.search(sentence) and not wording.CONTRASTED.search(sentence)
    if wording.LEAD_IN.fullmatch(sentence) and _stands_alone(lower, mention, len(sentence) == mention.start):
        return Stance.DECLARED if concluding else Stance.ALONE
    if mention.form is Form.NUMBER:
        if wording.PREMISE.search(sentence):
            return Stance.NAMED
    elif wording.IS_NOT.match(lower, mention.end):
        return Stance.IGNORED
    if not _is_stated(lower, mention, sentence):
        return Stance.CONCLUDED if concluding and mention.form in (Form.TEXT, Form.LABEL) else Stance.NAMED
    if wording.CONCEDED.search(_clause_of(sentence)):
        return Stance.NAMED
    return Stance.CONCLUDED if concluding or sentence.endswith(("=", "= ", "≈ ")) else Stance.STATED


def _is_declared(lower: str, mention: Mention, sentence: str) -> bool:
    if sentence.endswith(BOX_START) and not mention.faint:
        return True
    if mention.faint:  # it must be all that is given: "answer: b", but not "answer: x is unknown"
        return bool(_ENDS_CLAUSE.match(lower, mention.end) and wording.DECLARES.search(sentence))
    return bool(wording.DECLARES.search(sentence) or wording.IS_RIGHT.match(lower, mention.end))


def _is_stated(lower: str, mention: Mention, sentence: str) -> bool:
    if mention.form is Form.LETTER:  # "it is B" and "all in all, B", but not "it is C major"
        led_up_to = sentence.endswith((", ", ": ", "but ")) or wording.STATES.search(sentence)
        return bool(led_up_to and _ENDS_SENTENCE.match(lower, mention.end))
    if mention.form is Form.NUMBER and sentence.endswith(" and "):
        return True  # "there are 3 cats and 2 dogs" states both
    if mention.form is Form.NUMBER and lower.startswith((" are ", " of them are "), mention.end):
        return True  # and so does "there are 10 cars, and 3 are red"
    if mention.form is Form.TEXT and wording.MAIN_VERB.search(lower, mention.start, mention.end):
        return True  # the option is a statement itself
    led_up_to = sentence.endswith(": ") or wording.STATES.search(sentence)
    return bool(led_up_to or wording.IS_PREFERRED.match(lower, mention.end))


def _stands_alone(lower: str, mention: Mention, opens_reply: bool) -> bool:
    end = mention.end
    if lower.startswith("option", mention.start) and lower.startswith(":", end):
        return False  # a heading, over a discussion of that option
    if _ENDS_SENTENCE.match(lower, end):
        return True
    if mention.form is Form.YES_NO:
        return bool(_ENDS_CLAUSE.match(lower, end) or _PRONOUN.match(lower, end))
    if mention.form is Form.LABEL:  # "(B) a big one" gives B, and "(B) shows a dog" discusses it
        return not (_VERB if opens_reply else _GOES_ON).match(lower, end)
    return opens_reply and lower.startswith((",", ":") if mention.form is Form.LETTER else ",", end)
