"""Splits plain text into words, so that phrases compare whatever their spacing and punctuation."""

import re
from collections.abc import Iterator

from scotoma.grading.parse.numbers import NUMBER_WORDS

ARTICLES = frozenset({"a", "an", "the"})

# A number is one word, so 2.5 is not found in 12.5. Chinese has no spaces, so each character is a word.
_WORD = re.compile(
    r"""(?:(?<![\w)])-)?\d+(?:[.,:]\d+)*
      | [\u3400-\u9fff]
      | [^\W\d_\u3400-\u9fff]+(?:'[a-z]+)?
      | [^\w\s,;:"'()\[\]⟦⟧^×-]""",
    re.VERBOSE,
)
_SAME = {word: str(value) for word, value in NUMBER_WORDS.items()}
_SAME |= {"grey": "gray", "colour": "color", "centre": "center", "&": "and"}


def find_words(lower: str) -> Iterator[re.Match[str]]:
    """Words and signs. Full stops are among them, so that no phrase is found across two sentences."""
    return _WORD.finditer(lower)


def words_of(lower: str) -> list[str]:
    """The words of a phrase, without the article before it or the stop after it."""
    words = _WORD.findall(lower.rstrip(".!? ")) or _WORD.findall(lower)
    return words[1:] if len(words) > 1 and words[0] in ARTICLES and words[1] not in ("is", "and") else words


def spelling(word: str) -> str:
    """One spelling for "three" and "3", and for "grey" and "gray"."""
    return _SAME.get(word, word)


def stem(word: str) -> str:
    """One form for a word, its possessive and its plain plural."""
    word = _SAME.get(word, word).removesuffix("'s")
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word
