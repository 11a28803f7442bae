"""Finds option letters, and tells them from articles, pronouns and the letters of formulas."""

import re
from collections.abc import Iterator

from scotoma.grading.parse.mentions import CLAUSE_END, UNCLEAR, Form, Mention

_LETTER = re.compile(
    r"""(?<![A-Za-z0-9_∠△°^√])(?<![A-Za-z0-9]['.])
        (?P<noun>(?i:option|choice|letter|alternative)s?\ |选项\ ?)?
        (?: [(\[]{1,2}\ ?(?P<bracketed>[A-Za-z])\.?\ ?[)\]]{1,2}
          | (?P<bare>[A-Za-z])(?![A-Za-z0-9_^°=]|['.][A-Za-z]|-[a-z]{2}|\ [=+×<>])(?P<closed>\)|\ ?选?项)?
          | (?P<several>[A-Z]{2,5})(?![A-Za-z0-9])
        )""",
    re.VERBOSE,
)
_ENDS_CLAUSE = re.compile(CLAUSE_END)
_LABEL_END = re.compile(r"[.:]")
# What follows a letter, but neither the article nor the pronoun.
_AFTER_LETTER = re.compile(
    r" (?:is|isn't|and|or|nor|but|with|for|seems|appears|looks|fits|matches|has|does|shows|best"
    r"|The|This|It)\b"
)
_AFTER_A = re.compile(r" (?:was|would|could|might|should|must|can|cannot|may|[B-Z])\b")
_WORD = re.compile(r""" ["']?[A-Za-z0-9]""")
_MID_SENTENCE = re.compile(r"[a-z,] ")


def find_letters(text: str, letters: str) -> Iterator[Mention]:
    """Each lone letter in plain text. Those not among `letters` are unclear, and faint."""
    for match in _LETTER.finditer(text):
        start, end = match.span()
        if several := match["several"]:
            if several in letters or list(several) == sorted(set(several) & set(letters)):
                yield Mention(start, end, UNCLEAR, Form.LETTER, faint=True)  # "Answer: AB"
            continue
        letter = match["bracketed"] or match["bare"]
        marked = bool(match["bracketed"] or match["closed"])
        if not marked and _is_word(text, letter, end, named=bool(match["noun"])):
            continue
        opens_line = start == 0 or text[start - 1] == "\n" or text.endswith("- ", 0, start)
        label = marked or match["noun"] or (opens_line and _LABEL_END.match(text, end))
        known = letter.upper() in letters
        faint = not known or (letter.islower() and not label)
        yield Mention(
            start, end, letter.upper() if known else UNCLEAR, Form.LABEL if label else Form.LETTER, faint
        )


def _is_word(text: str, letter: str, end: int, named: bool) -> bool:
    """Whether a lone letter is the article or the pronoun."""
    if letter not in "AaIi" or not _WORD.match(text, end):
        return False
    if _ENDS_CLAUSE.match(text, end) or (named and letter.isupper()):
        return False
    if letter == "a":
        return not text.startswith((" is ", " or ", " and "), end)
    if _AFTER_LETTER.match(text, end):
        return False
    # The article takes a capital only where a sentence starts.
    return letter != "A" or not (_AFTER_A.match(text, end) or _MID_SENTENCE.match(text, max(end - 3, 0), end))
