"""Reads a short open answer.

A key is never looked for inside a reply. The reply is cut down, step by step, to whole phrases that could be
its answer, and the key must equal one of them. So "dark red", "not red" and "red or blue" are not "red".
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from scotoma.grading.parse.formulas import formula, is_formula, result_of
from scotoma.grading.parse.mentions import boxes_in
from scotoma.grading.parse.numbers import as_quantity
from scotoma.grading.parse.refusals import abstains, declines
from scotoma.grading.parse.stance import gives_own_answer
from scotoma.grading.parse.topics import content_words, topic_of
from scotoma.grading.parse.wording import ANSWER_CUE, DELIBERATION, HEADING, REVISION, rule
from scotoma.grading.parse.words import ARTICLES, spelling, stem, words_of

MAX_WORDS = 12  # anything longer is a description, and two of those are never equal
_MAX_STATEMENTS = 20

_CUE = re.compile(rf"(?:{ANSWER_CUE.pattern})[\s:,\"⟦]*")
# The stop after an initial or a title ends nothing.
_STATEMENT_END = rule(
    r"""(?<!\b[a-z])(?<!\b(?:mr|dr|st|mt))(?<!\bmrs)(?<!\bvs)[.!]["']?(?:\s|\Z)|\?(?:\s|\Z)|\.\Z
    |(?<!:)\n|⟧|", ?"
    |,? but (?=it is|it's|the|i see)|[,;] (?=it is|it's)"""
)
_CONCLUSION = re.compile(r"(?:^|[.\n] ?)(?:so|therefore|thus|hence|in conclusion|所以|因此)(?![a-z]),? ?")
_HEDGE = re.compile(r"\bor\b|(?:\bbut|,) (?:maybe|perhaps|possibly|it (?:could|might|may))\b|或|还是")

# The parts of "Based on the image, | the cat | is | clearly on | the sofa | in the corner |, not the bed".
_PREAMBLE = rule(
    r"""(?:(?:(?:based on|in|from|for|on|among|looking at|according to) (?:the|this|subplot|panel|figure)
        [ ](?:(?! is | are )[^,.\n]){1,80}(?:, column \d+)?|well|sure|okay|yes|no|wait
        |sorry)[,:][ ]
    |i (?:think|believe|would say)(?: that)? |[,:] ?|(?:probably|clearly|definitely|most likely|likely) )*"""
)
_VERB = rule(
    r"""(?:\b(?<!\w that )(?<!which )(?<!who )
        (?:is|are|was|were|has|contains?|(?:appears?|seems?)(?: to be)?|looks? like|shows?|depicts?|says|reads
            |i (?:can )?see)
        |\b(?:it|that|there|he|she)'s|\bthey're)(?![a-z']):?\s
    |(?<!不)[是为]"""
)
# A list, since "a tall building" and "a swimming pool" have the same ending.
_DOING = (
    "(?:sitting|standing|lying|laying|sleeping|resting|walking|running|flying|playing|eating|holding|wearing"
    "|riding|carrying|using|parked)"
)
_BEFORE_ANSWER = rule(
    rf"""(?:(?:clearly|probably|likely|most likely|definitely|actually|called|named|painted|colou?red|located
        |made (?:of|from)|\w+(?:ed|en) by|an? (?:picture|photo|image) of|{_DOING}|on|in|at) )*
    (?:一[只个条辆张种本把])?"""
)
_AFTER_ANSWER = re.compile(rf" (?:in|on|at|with|near|next to|that|which|{_DOING}) |的\Z")
_ASIDE = rule(
    r"""[,;] (?:not|which|with|as|so|but|it|the|i|specifically|\w+ing|\w+ed by)\b|; | (?:-[ ]
    |\()(?=[a-z]{3}|an? |it |in |on |as |i\.e|e\.g)|, ?因为
    |,? (?:because|since|while)\b| and (?:it|is|has|there|not)\b"""
)

_ASIDE_IN_SUBJECT = re.compile(r" \([^()]{1,80}\)(?=[^,()]{0,120}? (?:is|are|was|were)\b)")
_RULED_OUT = re.compile(r"(?:\(|, )(?:not|rather than) [^(),]{1,80}")
_PLACE = re.compile(r"\A(?:on|in|at) (?=the |an? )")
_SUBJECT = re.compile(r"(?:the|it|it's|they|there|this)\b")
NOT_APPLICABLE = re.compile(r"(?:not applicable|n/a)\.?")

_NEVER_TRIMMED = frozenset({"not", "no", "never", "without", "and", "or", "than", "不", "没"})
_SCENE = frozenset({"in", "the", "this", "image", "picture", "photo", "shown", "visible", "here"})
_EMPTY = _SCENE | ARTICLES | {"is", "are", "of", "on", "what", "which"}
_PRONOUNS = frozenset({"it", "it's", "they", "they're", "he", "she", "this", "that", "that's"})
_CHATTER = re.compile(
    r"let(?:'s| me| us)\b|i(?:'m| am) sorry|i apologi[sz]e|to (?:answer|find|determine)\b|as an ai|hmm"
)
_DENIAL = re.compile(r"\b(?:not|cannot|never)\b|n't\b|不是")


class _Asked(NamedTuple):
    words: frozenset[str]  # the question's own
    offered: frozenset[str]  # those on either side of an "or"


@lru_cache(maxsize=256)  # the steps of cutting down often give the same phrase
def normalise(lower: str) -> str:
    """One form for the ways to write a phrase: no article, punctuation or spelled-out numbers."""
    lower = lower.replace("⟦", "").replace("⟧", "")
    if quantity := as_quantity(lower):
        return quantity.value
    if is_formula(lower):
        return formula(lower)
    words = [spelling(word) for word in words_of(lower.replace("'", "")) if word not in ".!"]
    return re.sub(r"(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])", "", " ".join(words))


def read_open(lower: str, accepted: frozenset[str], question: str = "", cut_off: bool = False) -> str | None:
    """The normalised answer in plain lower-case text: one of `accepted` if the reply gives it.

    Which statement holds the answer is settled without `accepted`.
    """
    keys = {singular(key): key for key in sorted(accepted)}
    if keys and not cut_off and (key := keys.get(singular(normalise(lower)))):
        return key  # even if it looks like a doubt, a hedge or several sentences
    asked = _asked(question)
    if boxed := boxed_answer(lower):
        return _boxed(boxed, keys, asked)
    statement = _answering(lower, question, asked, cut_off)
    if statement is None:
        return None
    return keys.get(singular(normalise(statement))) or _answer_in(statement, keys, asked)


def boxed_answer(lower: str) -> str | None:
    """What the last box holds, unless the reply hedges it, disowns it or goes on to another answer."""
    for start, end in boxes_in(lower)[-1:]:
        hedged = lower.endswith(("⟧ or ⟦", "⟧, or ⟦"), 0, start) or lower.startswith(("⟧ or ", "⟧, or "), end)
        later = REVISION.search(lower, end) or _CUE.search(lower, end)
        if not (hedged or later) and gives_own_answer(lower, start):
            return lower[start:end].strip()
    return None


def _boxed(boxed: str, keys: dict[str, str], asked: _Asked) -> str | None:
    """The model has said where its answer ends, so only the question's own words may be dropped."""
    if is_formula(boxed):
        forms = [normalise(result_of(boxed)), normalise(boxed)]
    else:
        bare = _PLACE.sub("", boxed)
        forms = [normalise(each) for each in (boxed, bare, *map(" ".join, _trimmed(words_of(bare), asked)))]
    if key := next((keys[each] for each in map(singular, forms) if each in keys), None):
        return key
    if _VERB.search(boxed) and _SUBJECT.match(boxed):
        return _answer_in(boxed, keys, asked)
    if abstains(boxed) or _HEDGE.search(boxed):
        return None
    return (forms[-1] if len(boxed.split()) <= 3 else normalise(boxed)) or None


def _asked(question: str) -> _Asked:
    """Instructions after the question are left out, since they may hold examples of answers."""
    question = question[: question.find("?") + 1] or question
    words = [stem(word) for word in words_of(question) if word not in ARTICLES]
    offered = {
        each for at, word in enumerate(words) if word == "or" for each in words[max(at - 1, 0) : at + 2]
    }
    return _Asked(frozenset(words) - _NEVER_TRIMMED, frozenset(offered) - {"or"})


def _answering(lower: str, question: str, asked: _Asked, cut_off: bool) -> str | None:
    """The statement that holds the answer."""
    statements = list(_statements(lower, cut_off))
    if statements and statements[0][1]:
        return statements[0][0]
    topic = topic_of(question)
    found = [statement for statement, _ in statements]
    found = [statement for statement in found if not HEADING.fullmatch(statement)] or found
    if declines(lower) or (cut_off and DELIBERATION.search(lower)):
        return None
    off_topic: str | None = None
    for statement in found:
        answer = _answer_in(statement, {}, asked)
        on_topic = _on_topic(statement, asked.words)
        if _is_hedged(statement) and not any(map(topic.is_restated, found)):
            return statement
        if cut_off:  # it must be the first, and say nothing else
            rest = set(content_words(statement)) - set(content_words(answer or ""))
            brief = answer and len(answer.split()) <= 3 and not re.search(_DOING, statement)
            return statement if brief and topic.is_answered_by(" ".join(rest)) else None
        if on_topic and (answer or (_is_hedged(statement) and topic.is_restated(statement))):
            return statement
        off_topic = off_topic or (answer and statement)
    return off_topic or next(iter(found), None)


def _is_hedged(statement: str) -> bool:
    return _HEDGE.search(_RULED_OUT.sub("", statement)) is not None


def singular(phrase: str) -> str:
    return phrase if is_formula(phrase) else " ".join(map(stem, phrase.split()))


def _statements(lower: str, cut_off: bool) -> Iterator[tuple[str, bool]]:
    """The statements that may hold the answer, likeliest first, and whether each is declared to."""
    revised = max((revision.end() for revision in REVISION.finditer(lower)), default=0)
    declared = [cue.end() for cue in _CUE.finditer(lower, revised) if gives_own_answer(lower, cue.end())]
    concluded = [conclusion.end() for conclusion in _CONCLUSION.finditer(lower, revised)]
    following = [end.end() for end in _STATEMENT_END.finditer(lower, revised)]
    starts = declared[-1:] or [*concluded[-1:], revised, *following[:_MAX_STATEMENTS]]
    if revised and not declared and not cut_off:  # "Wait, let me check" need not bring another answer
        starts += [cue.end() for cue in _CUE.finditer(lower, 0, revised)][-1:]
    for start in starts:
        if preamble := _PREAMBLE.match(lower, start):
            start = preamble.end()
        end = _STATEMENT_END.search(lower, start)
        if end or not cut_off:
            mark = "?" if end and "?" in end[0] else ""
            yield lower[start : end.start() if end else None] + mark, bool(declared)


def _on_topic(statement: str, asked: frozenset[str]) -> bool:
    """Whether a statement is about what was asked, or so short that it can be about nothing else."""
    words = words_of(statement)
    brief = len(words) <= 3 and not _VERB.search(statement)
    return brief or words[0] in _PRONOUNS or any(stem(word) in asked and word not in _EMPTY for word in words)


def _answer_in(statement: str, keys: dict[str, str], asked: _Asked) -> str | None:
    if NOT_APPLICABLE.fullmatch(statement):
        return normalise(statement)
    if _is_hedged(statement):
        return None
    statement = _ASIDE_IN_SUBJECT.sub("", statement, count=1)
    clause = _ASIDE.split(statement)[0]
    verb = _VERB.search(clause)
    if "?" in statement or _CHATTER.match(clause) or (verb and not gives_own_answer(clause, verb.end())):
        return None
    # An aside may be part of the answer, as in "Time (s)".
    if key := keys.get(singular(normalise(statement[verb.end() if verb else 0 :]))):
        return key
    if not verb and statement.count(", ") > 1 and not _DENIAL.search(statement) and not abstains(statement):
        return normalise(statement)  # a list, however long
    phrases = list(_phrases(clause, verb, asked))
    for phrase, _ in phrases:
        if key := keys.get(singular(phrase)):
            return key
    answer = next((phrase for phrase, usual in reversed(phrases) if phrase and usual), "")
    words = words_of(answer)
    if _DENIAL.search(clause) or abstains(clause) or len(words) > MAX_WORDS:
        return None
    # In a sentence, the question's own words are no news: "The image shows a car."
    return (
        answer
        if any(
            word[-1].isalnum() and not (verb and stem(word) in asked.words - asked.offered) for word in words
        )
        else None
    )


def _phrases(clause: str, verb: re.Match[str] | None, asked: _Asked) -> Iterator[tuple[str, bool]]:
    """Ever shorter phrases that the clause may mean, and whether each is fit to report if none is the key."""
    yield normalise(clause), True
    if verb:
        subject, clause = clause[: verb.start()], clause[verb.end() :]
        if (
            asked.words
            and not asked.offered
            and subject
            and _answers_in_subject(subject, clause, asked.words)
        ):
            clause = subject
        yield normalise(clause), True
    if is_formula(clause):
        yield normalise(result_of(clause)), False
        return
    if asked.offered:  # "above" or "in" may be the answer itself
        yield from ((normalise(" ".join(each)), bool(verb)) for each in _trimmed(words_of(clause), asked))
        if stem(clause.partition(" ")[0]) in asked.offered:
            return
    if lead := _BEFORE_ANSWER.match(clause):
        clause = clause[lead.end() :]
    yield normalise(clause), bool(verb)
    for phrase in (clause, _AFTER_ANSWER.split(clause)[0]):
        yield normalise(phrase), bool(verb)
        for trimmed in _trimmed(words_of(phrase), asked):
            yield normalise(" ".join(trimmed)), bool(verb)


def _answers_in_subject(subject: str, predicate: str, asked: frozenset[str]) -> bool:
    """So it does in "A dog is on the sofa", which then repeats the question, and in "A red bus is parked"."""
    if subject.startswith(("a ", "an ")) and re.match(_DOING, predicate):
        return True
    return all(stem(word) in asked or word in _SCENE for word in words_of(predicate))


def _trimmed(words: list[str], asked: _Asked) -> Iterator[list[str]]:
    """Drops the question's own words from either end: "a red car", asked about a car, is "red"."""
    if len(words) > 2 * MAX_WORDS or words[:1] == ["no"]:
        return
    spare = asked.words - asked.offered
    while len(words) > 1 and ((stem(words[0]) in spare and not asked.offered) or words[0] in ARTICLES):
        words = words[1:]
        yield words
    whole = len(words)
    while len(words) > 1 and (stem(words[-1]) in spare or (len(words) < whole and words[-1] in _EMPTY)):
        words = words[:-1]
        yield words
    # Asked "nuts or bolts?", "hex bolts" chooses bolts.
    others = set(map(stem, words[:-1]))
    if (
        words
        and stem(words[-1]) in asked.offered
        and others.isdisjoint(asked.words | _NEVER_TRIMMED | {"non"})
    ):
        yield words[-1:]
