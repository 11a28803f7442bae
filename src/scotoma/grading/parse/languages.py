"""Tells a reply whose wording the rules cannot follow, so that a denial in it is never read as a choice."""

import re

_ENGLISH = re.compile(
    r"\b(?:the|it|it's|of|and|to|that|this|are|not|but|with|be|or|answer|because|than|there|has|i|you"
    r"|correct|wrong|incorrect|then|wait|actually|so|therefore|maybe|\w+ly)\b|n't\b|[\u3400-\u9fff]"
)
_MAYBE_ENGLISH = re.compile(r"\b(?:is|no|yes|have|we|can|for|on|my|at|from|\w{3,}ing)\b")
# Greek is left out, as formulas use it.
_OTHER_SCRIPT = re.compile(r"[\u0400-\u052f\u0590-\u06ff\u0900-\u0e7f\u3040-\u30ff\uac00-\ud7af]{2}")
_DENIAL = re.compile(
    r"""\b(?:nicht|kein\w{0,2}|nein|falsch\w{0,2}|sondern|statt|pas|faux|fausse|mauvaise?|plutôt|non(?!-)|não|sino
        |no\ (?:es|son|está|hay|la|el)|incorrect[aoe]|incorret[ao]|fals[ao]|errad[ao]|sbagliat[ao]
        |errat[ao]|niet|geen
        |fout|onjuist|inte|ikke|nie|není|değil|yanlış|bukan|tidak|salah|không|не|нет|неверн\w*|неправильн\w*|όχι|δεν
        |ليس|وليس|لا|לא)\b
    |नहीं|ではな|じゃな|ではありません|違|誤り|아니|아닙|틀|ไม่""",
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d_]{2,}")


def denies_in_another_language(lower: str) -> bool:
    return _DENIAL.search(lower) is not None and _has_no_english(lower)


def is_another_language(lower: str) -> bool:
    """Whether plain lower-case text has words, and no sign that they are English or Chinese."""
    return _has_no_english(lower) and (bool(_OTHER_SCRIPT.search(lower)) or not _MAYBE_ENGLISH.search(lower))


def _has_no_english(lower: str) -> bool:
    return bool(_OTHER_SCRIPT.search(lower) or (_WORD.search(lower) and not _ENGLISH.search(lower)))
