"""Which of an item's options can change places, and which say the same."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from scotoma.core.items import LETTERS, PICTURE_MARKER, Item

# English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian, Turkish, Indonesian,
# Vietnamese, Arabic, Hindi, Chinese, Japanese and Korean.
_QUANTIFIER = (
    r"\b(?:all|none|both|neither|any|either|each|more than one|two|alle[s]?|kein\w*|nichts|beide[s]?"
    r"|tou[ts]\w*|aucune?|tod[oa]s?|ningun\w*|amb[oa]s|nenhuma?|tutt[eio]|nessun\w*|entramb[ei]|geen"
    r"|wszystk\w+|żadn\w+|все|всё|ни|ничего|оба)\b"
)
_EARLIER = re.compile(
    r"\b(?:all|none|both|neither|any|either|each|one|two|some|same)(?: (?:of|as))?(?: the| those| these)?"
    r"(?: (?:options?|answers?|choices?|statements?|ones))?(?: (?:listed|mentioned|given))?"
    r" (?:above|previous|preceding|foregoing|aforementioned)(?:-mentioned| mentioned| listed)?"
    r"(?: (?:options?|answers?|choices?|statements?|ones|\w+s))?(?:$|[,;(]| (?:is|are|can|apply|applies)\b)"
    r"|\b(?:all|none|both|neither|any|either|each) of (?:the )?above\b(?!-)"
    rf"|{_QUANTIFIER}.*(?:\boben|obige|genannt|vorherig|ci-dessus|précéd|anterior|acima|preced|sopra"
    r"|bovenstaand|powyższ|выше|перечисленн)"
    r"|yukarıdaki|(?:semua|tidak ada).* di atas|(?:tất cả|không có|cả).* trên\b|ما سبق|उपरोक्त|उपर्युक्त"
    r"|(?:^|[^\d\W])(?:以上|上述)(?:选项|選項|答案|说法|說法|各项|\w者)?(?:都|均|皆|全|所有)"
    r"|^(?:以上|上述|上記)|^위의? ?(?:모|보기|항목)"
)
_COLLECTIVE = re.compile(
    r"(?:(?:all|none|both|neither|any|either) of (?:these|them|those|the (?:\w+ )?(?:option|answer|choice)s)"
    r"(?: options| answers| choices)?|both|neither|all(?: the)? (?:options|answers|choices))"
    r"(?: (?:is|are) (?:in)?(?:correct|true|false|wrong|right))?"
    r"|(?:all|none) (?:is|are) (?:in)?(?:correct|true|false|wrong|right)"
    r"|beides?|keine?s? davon|les deux|amb[oa]s|entramb[ei]|(?:两者)?都(?:不)?(?:是|对|正确)"
)
_PLACE = re.compile(
    r"\b(?:first|second|third|fourth|last|previous|next|preceding|following)(?: two| three)? "
    r"(?:options?|answers?|choices?)\b|\b(?:options?|answers|choices?) \(?\d\b"
    r"|^(?:all|none|both|neither|any) of the (?:below|following)|^以下(?:选项)?(?:都|均|皆)"
    r"|^(?:both of |only )?the (?:first|last) (?:two|three)$"
)
_JOINING = re.compile(
    r"\b(?:both|only|just|either|neither|nor|not|but|and|or|all|of|except|same|as|options?|choices?|answers?"
    r"|is|are|correct|true|right|nur|und|oder|sowohl|als|auch|weder|noch|seulement|et|ou|ni|s[oó]lo|y"
    r"|apenas|только|и|или)\b|只有|仅|选项|正确|[和与或及都对是と]|のみ|[\W_]"
)
_CAPITAL = re.compile(r"(?<![A-Za-z\dÀ-ɏА-я°'’-])[A-ZА-Д](?![A-Za-z\dÀ-ɏА-я'’-])")
_CYRILLIC = str.maketrans("АБВГД", "ABCDE")
_NUMBER = re.compile(r"-?\d{1,20}(?:\.\d{1,20}|/\d{1,20})?")


class Freedom(NamedTuple):
    """How an item's options may be reordered with its meaning kept."""

    moving: int  # this many, from the first, may change places; those after them must stay
    reason: str | None = None  # why none may


def freedom_of(item: Item) -> Freedom:
    options = [_plain(option) for option in item.options]
    lower = [option.casefold() for option in options]
    moving = len(options)
    while moving and (_EARLIER.search(lower[moving - 1]) or _COLLECTIVE.fullmatch(lower[moving - 1])):
        moving -= 1
    if any(len(twins_of(item, letter)) > 1 for letter in LETTERS[: len(options)]):
        return Freedom(0, "an option is listed twice")
    if _names_letters(options) or any(map(_PLACE.search, lower)) or any(map(_EARLIER.search, lower[:moving])):
        return Freedom(0, "an option refers to letters or to other options' places")
    if _are_lettered_in(_plain(item.question).casefold(), lower):
        return Freedom(0, "the question itself gives the options' letters")
    return Freedom(moving) if moving > 1 else Freedom(0, "no options to reorder")


def rotations(item: Item) -> list[tuple[dict[str, str | int], tuple[int, ...]]]:
    """Each other rotation that keeps the item's meaning: its condition, and the options' indices in order."""
    moving, places = freedom_of(item).moving, tuple(range(len(item.options)))
    fixed: dict[str, str | int] = {"fixed": len(places) - moving} if moving < len(places) else {}
    return [
        ({"rotation": turn, **fixed}, places[turn:moving] + places[:turn] + places[moving:])
        for turn in range(1, moving)
    ]


def twins_of(item: Item, letter: str) -> set[str]:
    """The letters of the options that say what this one says, its own among them."""
    own = item.options[LETTERS.index(letter)]
    if "" in PICTURE_MARKER.findall(own):  # each bare marker is another image
        return {letter}
    said = _said(own)
    return {other for other, text in zip(LETTERS, item.options, strict=False) if _said(text) == said}


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()).rstrip(".。")


def _said(option: str) -> str | Fraction:
    text = " ".join(option.split()).rstrip(".。")
    if _NUMBER.fullmatch(text):
        with suppress(ZeroDivisionError):
            return Fraction(text)
    # Case is no difference in a word, but is in "Aa" and "CO".
    return text.casefold() if len(text) > 2 else text


def _names_letters(options: Sequence[str]) -> bool:
    """Such as "Both A and B" in any language, or "A" for a label in the image."""
    letters = set(LETTERS[: len(options)])
    named = [{each.translate(_CYRILLIC) for each in _CAPITAL.findall(text)} & letters for text in options]
    for text, own in zip(options, named, strict=True):
        rest = _JOINING.sub(" ", text.casefold()).upper().split()
        if rest and set(rest) <= letters:
            return True
        # Where every option speaks of letters, as of points in a figure, none of them means another option.
        if len(own) > 1 and not all(named):
            return True
    return False


def _are_lettered_in(question: str, options: Sequence[str]) -> bool:
    """Whether the first two options stand behind their letters, in the question or in their own texts."""
    return len(options) > 1 and all(
        re.search(rf"(?<!\w){letter}[.):] ?{re.escape(text)}", question)
        or re.match(rf"\(?{letter}[.)] ", text)
        for letter, text in zip("ab", options, strict=False)
    )
