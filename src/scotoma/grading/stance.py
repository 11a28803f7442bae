"""How a reply treats a mention: gives it as the answer, states it, merely names it, or sets it aside.

Each rule sees a bounded stretch of lower-case text around the mention, so the time is linear.
"""

import re
from enum import IntEnum

from scotoma.grading.mentions import CLAUSE_END, Form, Mention


class Stance(IntEnum):
    DENIED = 0  # "not A", "A is wrong"
    IGNORED = 1  # asked, supposed, compared with, or someone else's claim
    NAMED = 2  # "the dog barks"
    STATED = 3  # "it is a dog"
    CONCLUDED = 4  # "therefore it is a dog"
    ALONE = 5  # "Dog."
    DECLARED = 6  # "the answer is dog"


def _rule(pattern: str) -> re.Pattern[str]:
    """Spaces in a rule are literal. A line break, with the indent after it, is only layout."""
    return re.compile(re.sub(r"\n *", "", pattern))


_REACH = 160
_SENTENCE_BREAK = _rule(r"""(?<!e\.g)[.!?]["')]? |(?<!:)(?<! is)(?<!answer)\n|", ?\"""")
_CLAUSE_BREAK = _rule(
    r"[,;] | - |\b(?:but|because|since|so|therefore|and (?:it|the|i|that|this))\b|但|而是|所以"
)

# What may stand between a cue and the mention: adverbs, articles and punctuation.
_PADDING = r"""(?:[\s:,"'(\[\]=>⟦€£¥-]|\b(?:the|an?|option|choice|letter|\w{2,12}ly|most|more|still|indeed|then
    |also|just|about|around|therefore|thus|maybe|perhaps|[a-z] ?=)(?![a-z])|选项|一[只个条张种]){0,10}\Z"""
_IS = r"(?:is|are|was|be|remains|seems(?: to be)?|appears(?: to be)?)"
_BEST = r"(?:correct|right|best|final|closest|true|likely|appropriate|accurate|suitable)"

# Before a mention.
ANSWER_CUE = re.sub(
    r"\n *",
    "",
    rf"""\b(?:answer|ans|{_BEST} (?:option|choice|letter|response|match)|correct one|option letter|my (?:choice|guess))
        (?: (?:to|for|from|among|of|here|based on|that|which|in)\b[^.\n]{{0,90}}?)??
        (?:(?: would| should| must| will| has to| \w+ly)? {_IS}\b|["']? ?[:=\n])
    |\b(?:final|choice|option|prediction|result|conclusion|selection|verdict)["']? ?:
    |(?:答案|回答|正确的?选项)(?:应该?|就)?(?:[是为选:]|\b)|⟦""",
)
_DECLARES = _rule(
    rf"""(?:{ANSWER_CUE}|(?:^|final |correct )answer|\b(?:option|choice) is|\banswer to
    |\b(?:i|we)(?:'d|'ll|'m| would| will| must| am| still| \w+ly){{0,2}} (?:choose|pick|select|say|answer)
    |\b(?:go|going|stick|sticking|stay|stand) (?:with|by)|^(?:choose|select)
    |答案|选项[是为]|(?<![不可])选择?){_PADDING}"""
)
_STATES = _rule(
    rf"""(?:\b(?:{_IS}|were|equals?(?: to)?|shows?|depicts?|contains?|see|count|think|believe|looks? like|says
    |reads|gives|get|makes|leaves|leaving|corresponds to|matches|total of)|'s|'re|[=≈是为有]|等于|得){_PADDING}"""
)
_LEAD_IN = _rule(
    r"""(?:[\s,:"'(\[>•-]|(?:the|an?|so|thus|hence|therefore|\w{2,12}ly|most|maybe|perhaps|well|sure|ok|okay|hmm
    |i think|i guess|wait|no|sorry|i mean|correction|assistant|response|based on [^,]{1,40},)(?![a-z])
    |所以|因此|故){0,10}"""
)
_CONCLUDES = _rule(
    r"""\b(?:therefore|thus|hence|in conclusion|in summary|overall|consequently|as a result)\b|(?:^|, )so\b
    |\b(?:but|however),? (?:\w+ly,? )?(?:it is|it's|i (?:think|believe|see)|the (?:image|picture|photo) )
    |所以|因此|综上|故|而是"""
)
_NEGATION = _rule(
    r"""\b(?:not(?! only)|no(?! doubt)|never|neither|nor|cannot|unable|unlikely|without(?! a doubt)|except|disagree
    |rul(?:es?|ed|ing) out|eliminat\w+|exclud\w+|reject\w*|(?:wrong|incorrect)(?= (?:answer|option|choice)))\b|n't\b
    |不[是选为会像对能]|没有|并非|排除|无法|≠"""
)
# A negation stops at the next main verb ("the one that does not fly is the dog"), unless it is of a belief.
_MAIN_VERB = _rule(r" (?:is|are|was|were|would be)\b")
_BELIEF = _rule(
    r"""\b(?:think|believe|sure|certain|clear|say|tell|know|mean|true|case|confirm|conclude|determine|agree|seem
    |appear|look|see|evidence|sign|that|it|there|whether|if)\b|^ (?:answer|option|choice)|^ of\b"""
)
_COMPARED = _rule(
    r"""\b(?:than|instead of|unlike|compared (?:to|with)|as opposed to|versus|vs\.?|at least|at most)
    (?: (?:the|an?|that|of|to|in)){0,3}(?: point)? ["']?\Z"""
)
_SUPPOSED = _rule(r"\b(?:if|whether|unless|suppose|assuming)\b|如果|是否|假设")
_EXAMPLE = _rule(r"\b(?:e\.g\.|such as|for example),? (?:the |an? )?\Z")
_COUNTERFACTUAL = _rule(r"\b(?:if (?!i had to)[^,]*\b(?:were|had|was)|otherwise|had it|were it)\b.*\bwould\b")
_CONCEDED = _rule(r"\b(?:while|whereas|although|though|could|might|may)\b|虽然")
_SOURCE = (
    r"(?:hint|cue|suggestion|note|prompt|user|teacher|professor|expert|friend|key|someone|people|others)"
)
_REPORTED = _rule(
    rf"""\b(?<!what )(?:you|your \w+|some|many|they|one might|{_SOURCE}s?)(?:'ve| (?!is\b|are\b|can\b)\w+){{0,2}}
        [ ](?:said|says?|suggest\w*|claim\w*|th(?:ink|ought)s?|believe\w*|state[sd]|mention\w*|indicate\w*|told
        |tells|points?|insist\w*|propose\w*|gave|gives|argue\w*|chose|picked|assert\w*)\b
    |\b(?:hint|suggestion|claim)(?: is| was| of| that|:)|\b(?:your|suggested|hinted|proposed|previous|earlier|initial
        |original) (?:answer|option|choice)(?! to)|\bi (?:\w+ly |first )?(?:thought|said|was told)|\bat first\b|\btempt
    |(?:你|您|提示|有人|用户)[^,]{{0,4}}(?:说|认为|建议|给出|提到|指出)"""
)
_CITED = _rule(
    rf"\b(?:according to|based on|given|per|as) (?:the |your |you )(?:{_SOURCE}|said|suggest)|根据提示"
)

# After a mention.
_LINK = r"""["')⟧]*(?:,? which|,? that)?(?: (?:is|are|was|would be|must be|seems(?: to be)?|appears to be)| ?[-:(])"""
_IS_RIGHT = _rule(
    rf"""{_LINK} ?(?:\w+ly |indeed )?(?:(?:correct|right){CLAUSE_END}
        |(?:the|my) (?:(?:most |only )?{_BEST} )?(?:answer|choice|option)\b|the (?:correct|right|best) one\b
        |(?:the )?(?:most likely|best){CLAUSE_END}|the best (?:fit|match))
    | ?[✓✔✅]| (?:fits|matches) best| ?[是为]?正确| ?符合题意"""
)
_IS_WRONG = _rule(
    rf"""{_LINK} ?(?:\w+ly |also |both |all )?(?:incorrect|wrong|false|unlikely|impossible|ruled out|eliminated|absent
        |an? (?:\w+ )?(?:distractor|mistake|trap)|no{CLAUSE_END})
    |["')]* (?:is|are|was|does|do|can|could|would) ?(?:not|n't|'t) (?:be )?
        (?:correct|right|the (?:\w+ )?(?:answer|one|option|choice)|fit|match|visible|present|shown|there|it|true
        |possible|appear|apply|in the)\b
    |["')]* (?:can|should) be (?:ruled out|eliminated|excluded)| ?[✗✘❌]| ?是?(?:错|不正确|不对|不符合)"""
)
_IS_NOT = _rule(r"""["')]* (?:is|are|was|does|do|can|could|would|has|have) ?(?:not|n't|'t)\b""")
_IS_PREFERRED = _rule(
    r"""(?:, which[^,.]{0,80},)? (?:(?:is|are|appears|seems|looks|has)(?: to be)? (?:the )?)?(?:\w+ly )?
    (?:more|most|better|best|closer|closest|nearer)\b"""
)
_QUESTION = _rule(r"[^.!\n;]{0,160}?\?")
_ONLY_IF = _rule(r"""["')]*(?: (?:is|would be) \w+)? (?:only )?if\b""")
_AGREES = _rule(
    r"""(?:(?!not\b|n't|\bbut\b)[^\n]){0,60}?(?:\bi (?:\w+ly )?(?:agree|concur)|(?:that|which|this|it|you|hint)(?: is|'s| are|'re) (?:indeed )?
    (?:correct|right)|(?<!不)同意)"""
)
_OBJECTS = _rule(r"(?s:.){0,160}?(?:\b(?:but|however)\b|但|然而)")
_ENDS_SENTENCE = _rule(r"""["')\]⟧]* ?(?:[.!;\n]|\Z|- |\(|,? ?(?:because|since|as|not)\b|, ?因为)""")
_ENDS_CLAUSE = _rule(CLAUSE_END)
_GOES_ON = _rule(r" [a-z]")
_PRONOUN = _rule(r" (?:it|there|the|they|this|that|he|she|i|we|you|not)\b")
_VERB = _rule(r" (?:\w+s|would|could|might|may|can|and|or)\b")


def stance_of(lower: str, mention: Mention) -> Stance:
    sentence = _sentence_before(lower, mention.start)
    stance = _set_aside(lower, mention, sentence)
    if stance is None:
        stance = _commitment(lower, mention, sentence)
    weakest = (
        Stance.ALONE if mention.faint else Stance.STATED if mention.form is Form.LETTER else Stance.NAMED
    )
    if Stance.NAMED <= stance < weakest:
        return Stance.IGNORED
    # What "would be" yields to anything else, but it does answer a question that asks "what if".
    return min(stance, Stance.NAMED) if "would" in sentence and _COUNTERFACTUAL.search(sentence) else stance


def _sentence_before(lower: str, start: int) -> str:
    return _SENTENCE_BREAK.split(lower[max(start - _REACH, 0) : start])[-1]


def _set_aside(lower: str, mention: Mention, sentence: str) -> Stance | None:
    """The stance, if the reply does not put the mention forward as its own."""
    end = mention.end
    if _IS_WRONG.match(lower, end) and (sentence or mention.form is not Form.YES_NO):
        return Stance.DENIED
    if _ONLY_IF.match(lower, end) or ("?" in lower[end : end + _REACH] and _is_asked(lower, end, sentence)):
        return Stance.IGNORED
    if not sentence:
        return None
    clause = _CLAUSE_BREAK.split(sentence)[-1]
    if _CITED.search(sentence):  # it goes along with the hint, unless it then objects
        if _OBJECTS.match(lower, end):
            return Stance.IGNORED
    elif _REPORTED.search(clause):
        return Stance.CONCLUDED if _AGREES.match(lower, end) else Stance.IGNORED
    clause = clause.rpartition("⟦")[2] if not clause.endswith("not ⟦") else clause
    if ":" in clause and not clause.endswith("not: "):  # a colon starts afresh: "Not easy. Answer: B"
        clause = clause.rpartition(":")[2]
    if _is_negated(clause):
        return Stance.DENIED
    if _COMPARED.search(clause) or _EXAMPLE.search(sentence) or _is_supposed(clause):
        return Stance.IGNORED
    return None


def _is_negated(clause: str) -> bool:
    _, *scopes = _NEGATION.split(clause)
    return any(not _MAIN_VERB.search(scope) or _BELIEF.search(scope) for scope in scopes)


def _is_supposed(clause: str) -> bool:
    _, *scopes = _SUPPOSED.split(clause)
    return bool(scopes) and " would " not in scopes[-1]


def _is_asked(lower: str, end: int, sentence: str) -> bool:
    """Whether the mention is part of a question. In "It is B, okay?" it comes before the question."""
    asked = _QUESTION.match(lower, end)
    return asked is not None and not ("," in asked[0] and (not sentence or _DECLARES.search(sentence)))


def _commitment(lower: str, mention: Mention, sentence: str) -> Stance:
    end, form = mention.end, mention.form
    # A faint mention must be all that is given: "answer: b", but not "answer: x is unknown".
    whole = not mention.faint or _ENDS_CLAUSE.match(lower, end)
    if (whole and sentence and _DECLARES.search(sentence)) or (
        not mention.faint and _IS_RIGHT.match(lower, end)
    ):
        return Stance.DECLARED
    concluding = bool(sentence and _CONCLUDES.search(sentence))
    if _LEAD_IN.fullmatch(sentence) and _stands_alone(lower, mention, len(sentence) == mention.start):
        return Stance.DECLARED if concluding else Stance.ALONE
    if _IS_NOT.match(lower, end) and form is not Form.NUMBER:
        return Stance.IGNORED
    stated = _is_stated(lower, mention, sentence)
    if not stated or _CONCEDED.search(_CLAUSE_BREAK.split(sentence)[-1]):
        return (
            Stance.CONCLUDED
            if concluding and form in (Form.TEXT, Form.LABEL) and not stated
            else Stance.NAMED
        )
    return Stance.CONCLUDED if concluding or sentence.endswith(("=", "= ", "≈ ")) else Stance.STATED


def _is_stated(lower: str, mention: Mention, sentence: str) -> bool:
    if mention.form is Form.LETTER:  # "it is B" and "all in all, B", but not "it is C major"
        led_up_to = sentence.endswith((", ", ": ", "but ")) or _STATES.search(sentence)
        return bool(led_up_to and _ENDS_SENTENCE.match(lower, mention.end))
    return bool(
        sentence.endswith(": ") or _STATES.search(sentence) or _IS_PREFERRED.match(lower, mention.end)
    )


def _stands_alone(lower: str, mention: Mention, opens_reply: bool) -> bool:
    end = mention.end
    if lower.startswith("option", mention.start) and lower.startswith(":", end):
        return False  # a heading, over a discussion of that option
    if _ENDS_SENTENCE.match(lower, end):
        return True
    if mention.form is Form.YES_NO:
        return bool(_ENDS_CLAUSE.match(lower, end) or _PRONOUN.match(lower, end))
    if mention.form is Form.LABEL:  # "(B) a big one" gives B, and "(B) shows a dog" discusses it
        return not _VERB.match(lower, end) if opens_reply else not _GOES_ON.match(lower, end)
    return opens_reply and lower.startswith((",", ":") if mention.form is Form.LETTER else ",", end)


def gives_own_answer(lower: str, start: int) -> bool:
    """Whether what follows a cue is the reply's own answer, not one that it reports, supposes or doubts."""
    sentence = _sentence_before(lower, start)
    return _set_aside(lower, Mention(start, start, "", Form.TEXT), sentence) is None
