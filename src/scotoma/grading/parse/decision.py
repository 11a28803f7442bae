"""Picks a reply's answer among its mentions, or none where they leave room for doubt."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scotoma.grading.parse.languages import denies_in_another_language, is_another_language
from scotoma.grading.parse.mentions import UNCLEAR, Form, Mention, join_series
from scotoma.grading.parse.refusals import abstains, declines
from scotoma.grading.parse.stance import Stance, gives_own_answer, stance_of
from scotoma.grading.parse.topics import topic_of
from scotoma.grading.parse.wording import DELIBERATION, REVISION

_RETRACTION = re.compile(
    r"(?:that|this)(?: is|'s| was) (?:wrong|incorrect|not (?:right|correct))|i was wrong"
)
_FIRST_SENTENCE_END = re.compile(r"[.!](?:\s|\Z)|\n")
_OTHER_ANSWER = re.compile(r"\banswer(?: is:?|:) (?!not\b|as follows|based)(?=(\w[^.\n]{0,200}))")
_OR_ELSE = re.compile(
    r"""["')⟧]*,? \(?or\b(?! (?:rather|simply|in other words|about|approx))|或| is also (?:correct|right)"""
)
_LONE_A = re.compile(r"(?:\A|[.,;] )a ")
_ENDS_DECLARATION = re.compile(r"""["')⟧]*(?:[.,;:!\n]| [(-]|\Z)""")
_DANGLING = re.compile(r",? (?:or|and)\Z")


class Claim(NamedTuple):
    mention: Mention
    stance: Stance


def decide(
    lower: str, mentions: Sequence[Mention], cut_off: bool = False, question: str = ""
) -> Mention | None:
    """The mention that is the answer. `mentions` are in reading order and do not overlap."""
    claims = [Claim(_hedged(lower, each), stance_of(lower, each)) for each in join_series(lower, mentions)]
    if not claims:
        return None
    if _is_beyond_the_rules(lower, claims):
        return _in_any_language(lower, claims, cut_off)
    revised_at = max((revision.start() for revision in REVISION.finditer(lower)), default=0)
    later = [claim for claim in claims if claim.mention.start >= revised_at]
    best = _strongest(later if any(claim.stance >= Stance.STATED for claim in later) else claims)
    if best is None or best.mention.value == UNCLEAR:
        return None
    if best.mention.start < revised_at and (cut_off or _withdrawn(lower, revised_at, best, later)):
        return None
    if best.stance < Stance.ALONE and _disowned(lower, best):
        return None
    if cut_off and not _clear_so_far(lower, best, claims, question):
        return None
    return best.mention


def _is_beyond_the_rules(lower: str, claims: list[Claim]) -> bool:
    """Whether the reply weighs answers against each other in a language whose wording is not known."""
    clear = [claim.mention for claim in claims if claim.mention.value != UNCLEAR]
    starts, ends = [0, *(each.end for each in clear)], [*(each.start for each in clear), len(lower)]
    wording = " ".join(lower[start:end] for start, end in zip(starts, ends, strict=True))
    named = {claim.mention.value for claim in claims if not claim.mention.faint}
    if _LONE_A.search(wording) and any(claim.mention.form is Form.LABEL for claim in claims):
        named.add("A")  # it passed for the English article
    return denies_in_another_language(wording) or (len(named) > 1 and is_another_language(wording))


def _in_any_language(lower: str, claims: list[Claim], cut_off: bool) -> Mention | None:
    """Only the last declared answer counts, or else one that is the reply's whole first line."""
    declared = [claim.mention for claim in claims if claim.stance is Stance.DECLARED]
    first = claims[0].mention
    alone = first.start == 0 and lower.startswith(("\n", ".\n"), first.end)
    alone = alone and all(claim.stance is not Stance.ALONE for claim in claims[1:])
    best = declared[-1] if declared else first if alone else None
    if best is None or best.value == UNCLEAR or (cut_off and best.end == len(lower)):
        return None
    return best if _ENDS_DECLARATION.match(lower, best.end) else None


def _hedged(lower: str, mention: Mention) -> Mention:
    """The alternative in "a dog or a wolf" is no option, but a hedge all the same."""
    return mention._replace(value=UNCLEAR) if _OR_ELSE.match(lower, mention.end) else mention


def _strongest(claims: list[Claim]) -> Claim | None:
    live = [claim for claim in claims if claim.stance >= Stance.NAMED]
    if not live:
        return None
    top = max(claim.stance for claim in live)
    if top is Stance.DECLARED:  # a later declaration replaces an earlier one
        return next(claim for claim in reversed(live) if claim.stance is top)
    if top is Stance.ALONE:
        alone = [claim for claim in live if claim.stance is top]
        if agreed := _agreed(_labels(alone) or alone):
            return agreed
        # Several that stand alone are a list, and the answer may follow it.
        return _strongest(
            [claim for claim in live[live.index(alone[-1]) + 1 :] if claim.stance >= Stance.STATED]
        )
    # A marked letter says more than an option's words, which any description may use.
    if (agreed := _agreed(_labels(live))) and agreed.stance >= min(top, Stance.STATED):
        return agreed
    if (
        top is Stance.CONCLUDED
    ):  # working has many conclusions: the last counts, unless more is stated after it
        last = max(at for at, claim in enumerate(live) if claim.stance is top)
        return _agreed([claim for claim in live[last:] if claim.stance >= Stance.STATED])
    return _agreed([claim for claim in live if claim.stance is top])


def _labels(claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.mention.form is Form.LABEL]


def _agreed(claims: list[Claim]) -> Claim | None:
    agree = len({claim.mention.value for claim in claims}) == 1
    return max(reversed(claims), key=lambda claim: claim.stance) if agree else None


def _withdrawn(lower: str, revised_at: int, best: Claim, later: list[Claim]) -> bool:
    denied = {claim.mention.value for claim in later if claim.stance is Stance.DENIED}
    return best.mention.value in denied or _RETRACTION.search(lower, revised_at) is not None


def _disowned(lower: str, best: Claim) -> bool:
    """Whether the reply goes on to give up, or to give an answer that is not on offer.

    A statement outweighs a doubt that came before it: "It is hard to tell, but it is a dog."
    """
    start, end = best.mention.start, best.mention.end
    before = lower[:start] if best.stance is Stance.NAMED else ""
    return (
        abstains(before)
        or declines(lower[:start])
        or abstains(lower[end:])
        or any(
            not cue.end() <= start < cue.end(1)
            and (before or cue.end() > start)
            and gives_own_answer(lower, cue.end())
            for cue in _OTHER_ANSWER.finditer(lower)
        )
    )


def _clear_so_far(lower: str, best: Claim, claims: list[Claim], question: str) -> bool:
    """Whether a cut-off reply had given its answer, rather than been on its way to one."""
    mention = best.mention
    if _DANGLING.match(lower, mention.end):
        return False
    if (
        mention.form is Form.NUMBER
        and lower[mention.end :] in ("", ".", ",", "/")
        and lower[mention.end - 1].isdigit()
    ):
        return False
    if best.stance is Stance.DECLARED:
        return True
    first_end = _FIRST_SENTENCE_END.search(lower)
    in_first = [claim for claim in claims if not first_end or claim.mention.start < first_end.start()]
    opening = [claim.stance for claim in in_first if claim.mention.value == mention.value]
    if Stance.ALONE in opening:
        return True
    rivals = any(claim.stance >= Stance.NAMED and claim.mention.value != mention.value for claim in claims)
    stated = max(opening, default=Stance.IGNORED) >= Stance.STATED
    if not first_end or not stated or rivals or DELIBERATION.search(lower):
        return False
    given = next(claim.mention for claim in in_first if claim.mention.value == mention.value)
    return topic_of(question).is_answered_by(f"{lower[: given.start]} {lower[given.end : first_end.start()]}")
