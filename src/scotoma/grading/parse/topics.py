"""How closely a sentence restates the question, which tells the answer from the remarks around it."""

import re
from functools import lru_cache
from typing import NamedTuple

from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.words import stem

_WORD = re.compile(r"[^\W\d_]+")
_ASKING = re.compile(r"\b(?:what|which|who|where|when|how)\b")
_ASKED = re.compile(r"(?:[^.?\n]|\.(?=\S))*")
_ASIDE = re.compile(r"\([^()]*\)")
_FUNCTION_WORDS = frozenset(
    [
        "a",
        "an",
        "the",
        "this",
        "that",
        "these",
        "those",
        "it",
        "its",
        "they",
        "their",
        "there",
        "here",
        "what",
        "which",
        "who",
        "where",
        "when",
        "how",
        "many",
        "much",
        "is",
        "are",
        "was",
        "were",
        "be",
        "been",
        "do",
        "does",
        "did",
        "has",
        "have",
        "had",
        "can",
        "could",
        "you",
        "we",
        "i",
        "of",
        "in",
        "on",
        "at",
        "to",
        "for",
        "from",
        "by",
        "with",
        "as",
        "and",
        "or",
        "between",
        "across",
        "all",
        "any",
        "s",
        "please",
        "shown",
        "visible",
        "see",
        "seen",
        "image",
        "picture",
        "photo",
    ]
)
_NEUTRAL = frozenset(
    [
        "appear",
        "seem",
        "look",
        "like",
        "think",
        "believe",
        "based",
        "clearly",
        "definitely",
        "probably",
        "likely",
        "most",
        "total",
        "exactly",
    ]
)
_LONGEST = 1000  # characters of a question or a sentence that are looked at
_ENOUGH = 3  # words in common, however long the question


class Topic(NamedTuple):
    head: str  # the first word of what is asked for: "difference" in "What is the difference between ...?"
    words: frozenset[str]  # from the head to the question mark
    context: frozenset[str]  # all of the question, numbers too, but not the instructions after it
    is_count: bool

    def share(self, lower: str) -> float:
        """The share of the question's words that plain lower-case text repeats."""
        return len(self.words & set(content_words(lower))) / len(self.words) if self.words else 0.0

    def is_restated(self, lower: str) -> bool:
        found = self.words & set(content_words(lower))
        return self.head in found and (2 * len(found) > len(self.words) or len(found) >= _ENOUGH)

    def is_answered_by(self, rest: str) -> bool:
        """Whether `rest`, a sentence without its value, says what was asked and nothing else.

        Asked how many dogs there are, "there are _ dogs" does, and "there are _ dogs on the left" does not.
        """
        words = set(content_words(rest)) - _NEUTRAL
        return not words or (words <= self.context and self.share(rest) >= 0.5)


def content_words(lower: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(lower[-_LONGEST:]) if word not in _FUNCTION_WORDS]


@lru_cache(maxsize=1024)
def topic_of(question: str) -> Topic:
    """What a question asks for, without the setting before it or the instructions after it."""
    lower = plain(question).lower()
    lower = lower[: lower.find("?") + 1][-_LONGEST:] or lower.partition("\n")[0][:_LONGEST]
    sentence = re.split(r"[.\n] |\n", lower.rstrip(". "))[-1] if lower.endswith("?") else lower
    asking = _ASKING.search(sentence)
    asked = _ASKED.match(_ASIDE.sub("", sentence[asking.start() if asking else 0 :]))
    words = content_words(asked[0] if asked else "")
    context = frozenset(map(stem, re.findall(r"\w+", lower)))
    return Topic(words[0] if words else "", frozenset(words), context, "how many" in sentence)
