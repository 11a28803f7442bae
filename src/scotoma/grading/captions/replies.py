"""From a raw reply to its caption."""

import re

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.grading.parse.markup import BOX_TOKEN, plain
from scotoma.grading.parse.readers import Reading
from scotoma.grading.parse.reasoning import visible_text as visible_text
from scotoma.grading.parse.reasoning import without_reasoning
from scotoma.grading.parse.refusals import refuses

_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u2027]+")
# "I can't identify people, but this is a man in a hat" declines a part of the task, and does the rest.
_GOES_ON = re.compile(r"\b(?:but|however)\b,? (?!i\b|as an?\b|unfortunately\b|if\b|feel\b|you\b|please\b)")
_QUOTED = re.compile(r'"[^"\n]*"')
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)")
_APOLOGY = re.compile(r"\b(?:sorry|apolog\w+|unfortunately|as an ai|thanks?)\b")


def caption_text(reply_text: str) -> str:
    """The caption as the model wrote it, without reasoning blocks and the model's own tokens."""
    return " ".join(BOX_TOKEN.sub(" ", visible_text(reply_text)).split())


def why_unread(reply: str, cut_off: bool) -> Status:
    if refuses(plain(visible_text(reply))):
        return Status.REFUSED
    return Status.TRUNCATED if cut_off or without_reasoning(reply) is None else Status.UNPARSED


def read_caption(reply: str, cut_off: bool) -> Reading:
    """The caption's words in lower case, so that case and punctuation alone are no change."""
    lower = plain(caption_text(reply)).lower()
    words = " ".join(_WORD.findall(lower))
    if not words:
        return Reading(why_unread(reply, cut_off))
    if _declines(lower):
        return Reading(Status.REFUSED)
    return Reading(Status.TRUNCATED if cut_off else Status.ANSWERED, words)


def caption_score(item: Item, reply: str) -> float:
    from scotoma.grading.captions.tuples import tuple_f1

    return tuple_f1(caption_text(reply), item.references)


def _declines(lower: str) -> bool:
    """Whether it opens with a refusal. One that follows a description, or is quoted from a sign, is none."""
    for sentence in _SENTENCE_END.split(_QUOTED.sub("", lower), maxsplit=3):
        if refuses(sentence):
            return not _GOES_ON.search(lower)
        if not _APOLOGY.search(sentence):
            break
    return False
