"""Finds numbers in digits, English or Chinese, and writes equal values alike. Nothing is rounded."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}

_SPELLINGS = (
    "°|degrees|degree|deg|度", "°c|degrees celsius", "°f|degrees fahrenheit", "%|percent|per cent",
    "mm|millimeters|millimetres|毫米", "cm|centimeters|centimetres|centimeter|厘米",
    "m|meters|metres|meter|metre|米", "km|kilometers|kilometres|千米|公里", "inches|inch", "ft|feet|foot",
    "miles|mile", "cm^2|cm2|square centimeters|平方厘米", "m^2|m2|square meters|平方米", "cm^3|cm3", "m^3|m3",
    "mg", "g|grams|gram|克", "kg|kilograms|千克|公斤", "lb|lbs|pounds", "ml|milliliters|毫升",
    "l|liters|litres|升",
    "s|seconds|second|sec|秒", "min|minutes|minute|分钟", "h|hours|hour|小时", "days|day|天", "weeks|week",
    "months|month", "years|year", "m/s", "km/h", "mph", "dollars|dollar|美元", "cents|cent",
)  # fmt: skip
_UNITS = {spelling: names.split("|")[0] for names in _SPELLINGS for spelling in names.split("|")}

_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
_SCALE = "hundred|thousand|million|billion"
UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_NUMBER = re.compile(
    rf"""(?: (?<![a-z0-9_∠△#第])(?<!\d[.,:])(?P<sign>(?<![)%°])(?<![\d)]\ )-|minus\ |negative\ |负)?
            (?: (?:(?P<whole>\d{{1,9}})\ )?(?P<top>\d{{1,15}})\ ?/\ ?(?P<bottom>[1-9]\d{{0,14}})
              | 10\ ?\^\ ?(?P<power>[-+]?\d{{1,2}})
              | (?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,9}}|\d{{1,30}})(?:\.\d{{1,30}})?|\.\d{{1,30}})
                (?:(?:e|\ ?[×x]\ ?10\ ?\^\ ?)(?P<exponent>[-+]?\d{{1,2}}))?(?:\ ?(?P<scale>{_SCALE}|万|亿))?
              | (?P<words>(?:{_WORD})
                  (?:(?:\ (?:{_SCALE}))+(?:(?:\ and)?\ (?:{_WORD}))?|(?<=ty)[ -](?:{_WORD})){{0,6}})\b
            )(?![.,:]?\d)
          | (?<![第之统唯同])(?P<han>[零一二两三四五六七八九十][零一二两三四五六七八九十百千万]{{0,11}})
            (?=[个只条张位辆本人种次根朵匹头块颗件座把度米厘]|[.,!\n⟧]|\Z)
        )(?:\ ?(?P<unit>{UNIT})(?![a-z0-9/^]))?(?![a-z])""",
    re.VERBOSE,
)
_OPERAND_BEFORE = re.compile(r"(?:[+×/^√±<>≤≥]|[\d)°] ?-|\d x|\b(?:sin|cos|tan|log)) ?\(?\Z")
_OPERAND_AFTER = re.compile(r"\)? ?(?:[+×/^√π=]|- ?[\d(∠]|x \d)|\(")
_NAME_BEFORE = re.compile(r"\b(?:step|figure|fig\.|image|picture|table|question|option|choice|row|column) \Z")
_PRONOUN_BEFORE = re.compile(r"\b(?:the|this|that|which|no|each|any|every|other|an? \w+|the \w+(?<!is)) \Z")
_PRONOUN_AFTER = re.compile(r" (?:of|another|can|could|might|would|must|should)\b")
_LIST_MARKER = re.compile(r"^\d{1,2}(?=[.)] \S)", re.MULTILINE)
_STEP = re.compile(
    r"1[.)] (?!there\b|it\b|only\b)(?:[^\n.]{0,60}:|(?:first|look|identify|count|find|let|start|\w+[sz]e)\b)"
)
_NONE = re.compile(r"\bnone(?=[.!\n]|\Z)|(?<=there are )no\b(?! (?:option|choice|image|picture|number))")
_SINGLE = re.compile(r"(?<!not )\ba single\b")
_HOW_MANY = re.compile(r"how many (?!of\b|are\b)([a-z]+?)(?:e?s)?\b")
_COUNTS_A_THING = re.compile(r" (?!is\b|are\b|or\b|to\b|in\b|on\b|more\b|because\b|of them\b)[a-z]")
_EXACT = Context(prec=60, traps=[Inexact])


class Quantity(NamedTuple):
    start: int
    end: int
    value: str  # as "3", "2.5" or "1/3"
    unit: str | None

    def fits(self, other: "Quantity") -> bool:
        """The same value, and no clash of units. A unit that is left out is taken as meant."""
        units = {self.unit, other.unit} - {None}
        return self.value == other.value and (len(units) < 2 or units in ({"°", "°c"}, {"°", "°f"}))


def leading_quantity(lower: str) -> Quantity | None:
    """The quantity that plain lower-case text starts with."""
    match = _NUMBER.match(lower, 1 if lower.startswith(("€", "£", "¥", "+")) else 0)
    return _quantity(match) if match else None


def as_quantity(lower: str) -> Quantity | None:
    """The quantity that plain lower-case text is, with nothing more. "007" is a code, and no quantity."""
    quantity = leading_quantity(lower)
    padded = lower[:1] == "0" and lower[1:2].isdigit()
    return quantity if quantity and lower[quantity.end :] in ("", ".") and not padded else None


def find_quantities(lower: str, question: str = "") -> list[Quantity]:
    """The numbers that might be an answer. Asked "how many dogs", a count of dogs displaces one of cats."""
    found = list(_stated_quantities(lower))
    if asked := _HOW_MANY.search(question.lower()):
        noun = asked[1]
        counts = [each for each in found if lower.startswith(noun, each.end + 1)]
        if not counts and (at := lower.find(f" no {noun}")) >= 0:
            counts = [Quantity(at + 1, at + 3, "0", None)]
        if not counts and (single := _SINGLE.search(lower)) and lower.startswith(noun, single.end() + 1):
            counts = [Quantity(*single.span(), "1", None)]
        if counts:
            return sorted({*counts, *(each for each in found if not _COUNTS_A_THING.match(lower, each.end))})
    if not found and (none := _NONE.search(lower)):
        return [Quantity(*none.span(), "0", None)]
    return found


def _stated_quantities(lower: str) -> Iterator[Quantity]:
    """Leaves out operands, list markers, names such as "step 2", and the pronoun "one"."""
    markers = {marker.start() for marker in _LIST_MARKER.finditer(lower)}
    for match in _NUMBER.finditer(lower):
        start, end = match.span()
        before = lower[max(start - 20, 0) : start]
        if start in markers and (len(markers) > 1 or _STEP.match(lower, start)):
            continue
        if _OPERAND_BEFORE.search(before) or _OPERAND_AFTER.match(lower, end) or _NAME_BEFORE.search(before):
            continue
        if match[0] == "one" and (_PRONOUN_BEFORE.search(before) or _PRONOUN_AFTER.match(lower, end)):
            continue
        yield _quantity(match)


def _quantity(match: re.Match[str]) -> Quantity:
    if match["top"]:
        value = int(match["whole"] or 0) + Fraction(int(match["top"]), int(match["bottom"]))
    elif match["power"]:
        value = Fraction(10) ** int(match["power"])
    elif match["digits"]:
        digits = match["digits"].replace(",", "")
        value = Fraction(Decimal(f"{digits}e{match['exponent'] or 0}")) * _SCALES.get(match["scale"], 1)
    else:
        words = match["han"] or match["words"].replace("-", " ").replace(" and ", " ").split()
        value = Fraction(_spelled(list(words)))
    return Quantity(*match.span(), written(-value if match["sign"] else value), _UNITS.get(match["unit"]))


def _spelled(words: list[str]) -> int:
    """The largest scale word splits a number: so many of it, and the rest."""
    scales = [word for word in words if word in _SCALES]
    if not scales:
        return sum(NUMBER_WORDS.get(word) or _HAN_DIGITS.get(word, 0) for word in words)
    largest = max(scales, key=_SCALES.__getitem__)
    at = words.index(largest)
    return (_spelled(words[:at]) or 1) * _SCALES[largest] + _spelled(words[at + 1 :])


def written(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value.numerator)
    try:
        return f"{_EXACT.divide(Decimal(value.numerator), Decimal(value.denominator)):f}"
    except Inexact:
        return str(value)
