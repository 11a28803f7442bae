"""Finds yes and no, in their several spellings and in sentences that restate the question."""

import re
from collections.abc import Iterator

from scotoma.grading.parse.mentions import CLAUSE_END, Form, Mention
from scotoma.grading.parse.words import ARTICLES, stem, words_of

_YES = "yes|yeah|yep|true|correct|是的|是|对的|对|正确|有的|有|可以|能|会"
_NO = "probably not|absolutely not|definitely not|certainly not|not true|not correct|"
_NO += "nope|no|false|incorrect|wrong|不是的|不是|不对|不正确|错误|错|否|没有|不可以|不能|不会|不"
POLARITY = dict.fromkeys(_YES.split("|"), "yes") | dict.fromkeys(_NO.split("|"), "no")

# Only "yes" is safe anywhere. "No dog", "the correct answer" and 这是狗 answer nothing.
_POLAR = re.compile(
    rf"(?<![a-z0-9'-])(?:yes\b|(?:{_YES}|{_NO})(?:{CLAUSE_END}|(?= ?/| (?:or|and) |或|还是))"
    r"|no(?= (?:it|there|the|they|this|that|he|she|i|we|you|not)\b)|(?:true|false)(?= that\b))"
)
_INSIDE_CHINESE = re.compile(r"(?<!答案|回答|说法|陈述)(?<![是为选或])(?<=[\u3400-\u9fff])")
_OF_THE_CLAIM = re.compile(r"(?:statement|claim|sentence|assertion|\bit|\bthis|\")(?: is|'s) (?:\w+ly )?\Z")
_NUMBER_SIGN = re.compile(r"no\. ?\d")

_ASKING = re.compile(r"(?:is|are|was|were|do|does|did|can|has|have)\b")
_POLAR_QUESTION = re.compile(
    r"(?:\A|[.!:\n] ?|, )(?:is|are|was|were|do|does|did|can|could|has|have|will|would|should)(?:n't)? "
    r"(?!you (?:please |briefly )?(?!see\b))(?:(?! or )[^.?\n])*(?: or not)?(?:\?|\Z)|是否|吗"
)
_ASKS_FOR_YES_NO = re.compile(r"""\b(?:yes["']?(?: or |/)["']?no|true(?: or |/)false)\b""")
_ASKS_FOR_MORE = re.compile(
    r"(?:\A|[.!?:,\n] ?|\band )(?:what|which|how|who|where|when|why|describe|name|list)\b"
)
_NEGATION = frozenset({"no", "not", "cannot"})
_FILLER = ARTICLES | {
    "is", "are", "was", "were", "do", "does", "did", "can", "has", "have", "there", "any", "some", "this",
    "that", "in", "on", "of", "i", "you", "we", "see", "visible", "present", "shown", "image", "picture",
    "photo", "based", "indeed",
}  # fmt: skip


def find_yes_no(lower: str) -> Iterator[Mention]:
    for match in _POLAR.finditer(lower):
        word, start = match[0], match.start()
        if not word.isascii() and _INSIDE_CHINESE.match(lower, start):
            continue
        # "You are correct" and "the hint is wrong" judge something other than the question.
        sure = word in ("yes", "no") or _OF_THE_CLAIM.search(lower, max(start - 30, 0), start)
        faint = not sure or _NUMBER_SIGN.match(lower, start) is not None
        yield Mention(start, match.end(), POLARITY[word], Form.YES_NO, faint)


def is_polar(question: str) -> bool:
    """Whether lower-case text asks for yes or no. "Is it red or blue?" and "Can you name it?" do not."""
    if _ASKS_FOR_YES_NO.search(question):
        return True
    return bool(_POLAR_QUESTION.search(question[-1000:])) and not _ASKS_FOR_MORE.search(question)


def restated(lower: str, question: str) -> str | None:
    """Reads "There is no dog." as no to "Is there a dog?".

    The first sentence must have the question's words in the question's order, and no others.
    """
    asked = question.partition("?")[0]
    sentence = lower.partition("\n")[0].partition(". ")[0]
    if not _ASKING.match(asked) or _ASKING.match(sentence) or "?" in sentence or " or " in asked:
        return None
    asked_words, asked_negations = _content(asked)
    words, negations = _content(sentence)
    if not words or words != asked_words or asked_negations or negations > 1:
        return None
    return "no" if negations else "yes"


def _content(sentence: str) -> tuple[list[str], int]:
    words = words_of(sentence.replace("can't", "can not").replace("n't", " not").replace("there's", "there"))
    kept = [stem(word) for word in words if word not in _FILLER and word not in _NEGATION]
    return kept, sum(word in _NEGATION for word in words)
