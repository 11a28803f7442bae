"""Reads a short open answer.

A key is never looked for inside a reply. The reply is cut down, step by step, to whole phrases that could be
its answer, and the key must equal one of them. So "dark red", "not red" and "red or blue" are not "red".
"""

import re
from collections.abc import Iterator

from scotoma.grading.decision import REVISION
from scotoma.grading.numbers import as_quantity
from scotoma.grading.refusals import last_abstention
from scotoma.grading.stance import ANSWER_CUE, gives_own_answer
from scotoma.grading.words import ARTICLES, spelling, stem, words_of

MAX_WORDS = 12  # anything longer is a description, and two of those are never equal

_CUE = re.compile(rf"(?:{ANSWER_CUE})[\s:,\"⟦]*")
_SENTENCE_END = re.compile(r"""(?<!\b[a-z])(?<!\b(?:mr|dr|st|mt))(?<!\bmrs)[.!]["']?(?:\s|\Z)|[\n⟧]|", ?\"""")
_CONCLUSION = re.compile(r"(?:^|[.\n] ?)(?:so|therefore|thus|hence|in conclusion|所以|因此)(?![a-z]),? ?")
_PREAMBLE = re.compile(
    r"(?:(?:(?:based on|in|from|looking at|according to) (?:the|this) [^,]{1,40}|well|sure|okay|no|wait|sorry)[,:] "
    r"|i (?:think|believe|would say)(?: that)? |[,:] ?|(?:probably|clearly|definitely|most likely|likely) )*"
)
_ASIDE = re.compile(
    r"[,;] (?:not|which|with|as|so|but|while|it|the|\w+ing|\w+ed by)\b|; | - | \(| (?:because|since)\b"
    r"| and (?:it|is|has|there|not)\b|, ?因为"
)
_HEDGE = re.compile(r"\bor\b|\b(?:but|,) (?:maybe|perhaps|possibly|it (?:could|might|may))\b|或|还是")
_VERB = re.compile(
    r"(?:\b(?:is|are|was|were|(?:appears?|seems?) to be|looks? like|shows?|depicts?|says|reads|i (?:can )?see)"
    r"|\b(?:it|that|there|he|she)'s|\bthey're)(?![a-z']):? |(?<!不)[是为]"
)
_BEFORE_ANSWER = re.compile(
    r"(?:(?:clearly|probably|likely|most likely|definitely|actually|called|named|painted|colou?red|made (?:of|from)"
    r"|located|an? (?:picture|photo|image) of|[a-z]{3,}ing(?= (?:an?|the|on|in) )|on|in|at) )*(?:一[只个条辆张种本把])?"
)
_AFTER_ANSWER = re.compile(
    r" (?:in|on|at|with|near|next to|that|which|[a-z]{3,}ing (?:on|in|at|an?|the)) |的\Z"
)
_NEVER_TRIMMED = frozenset({"not", "no", "never", "without", "and", "or", "than", "不", "没"})
_SCENE = frozenset({"in", "the", "this", "image", "picture", "photo", "shown", "visible", "here"})


def normalise(lower: str) -> str:
    """One form for the ways to write a phrase: no article, punctuation or spelled-out numbers."""
    if quantity := as_quantity(lower):
        return quantity.value
    words = [spelling(word) for word in words_of(lower.replace("'", "")) if word not in ".!"]
    return re.sub(r"(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])", "", " ".join(words))


def read_open(lower: str, accepted: frozenset[str], question: str = "", cut_off: bool = False) -> str | None:
    """The normalised answer in plain lower-case text: one of `accepted` if the reply gives it."""
    if not cut_off and (whole := normalise(lower)) in accepted:
        return whole  # even if it looks like a doubt, a hedge or several sentences
    statement = _statement(lower, cut_off)
    if statement is None:
        return None
    if (whole := normalise(statement)) in accepted:
        return whole
    if _HEDGE.search(statement) or "?" in statement or last_abstention(statement) >= 0:
        return None
    phrases = list(_phrases(_ASIDE.split(statement)[0], question))
    for phrase, _ in phrases:
        if phrase in accepted:
            return phrase
    answer = next((phrase for phrase, usual in reversed(phrases) if phrase and usual), "")
    short = len(words_of(answer)) <= MAX_WORDS and any(map(str.isalnum, answer))
    return answer if short else None


def _statement(lower: str, cut_off: bool) -> str | None:
    """The words that hold the answer: the last declared, revised or concluded, or else the first sentence."""
    declared = [cue.end() for cue in _CUE.finditer(lower) if gives_own_answer(lower, cue.end())]
    revised = [revision.end() for revision in REVISION.finditer(lower)]
    concluded = [] if cut_off else [conclusion.end() for conclusion in _CONCLUSION.finditer(lower)]
    start = max(declared + revised or concluded, default=0)
    if not start and (echo := re.match(r"[^.\n]*\?\s+", lower)):
        start = echo.end()
    if preamble := _PREAMBLE.match(lower, start):
        start = preamble.end()
    end = _SENTENCE_END.search(lower, start)
    if cut_off and (end is None or not (declared or end.start() - start < 40)):
        return None
    return lower[start : end.start() if end else None]


def _phrases(clause: str, question: str) -> Iterator[tuple[str, bool]]:
    """Ever shorter phrases that the clause may mean, and whether each is fit to report when none is the key."""
    asked = set() if " or " in question else {stem(word) for word in words_of(question)} - _NEVER_TRIMMED
    yield normalise(clause), True
    verb = _VERB.search(clause)
    if verb:
        subject, clause = clause[: verb.start()], clause[verb.end() :]
        if asked and subject and all(stem(word) in asked or word in _SCENE for word in words_of(clause)):
            clause = subject  # "A dog is on the sofa" only repeats the question after its verb
        yield normalise(clause), True
    if lead := _BEFORE_ANSWER.match(clause):
        clause = clause[lead.end() :]
    yield normalise(clause), bool(verb)
    for phrase in (clause, _AFTER_ANSWER.split(clause)[0]):
        yield normalise(phrase), bool(verb)
        for trimmed in _trimmed(words_of(phrase), asked):
            yield normalise(" ".join(trimmed)), bool(verb)


def _trimmed(words: list[str], asked: set[str]) -> Iterator[list[str]]:
    """Drops the question's own words from either end: "a red car", asked about a car, is "red"."""
    if len(words) > 2 * MAX_WORDS:
        return
    while len(words) > 1 and (stem(words[0]) in asked or words[0] in ARTICLES):
        words = words[1:]
        yield words
    while len(words) > 1 and stem(words[-1]) in asked:
        words = words[:-1]
        yield words
