"""Writes a JSON value one way, so that its type, case, spacing and punctuation are no difference."""

import calendar
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from scotoma.grading.amounts import is_near, plain_digits, spelled_scales, with_unit
from scotoma.grading.parse.markup import plain
from scotoma.grading.parse.numbers import Quantity, as_quantity, written
from scotoma.grading.parse.words import spelling
from scotoma.grading.specs import Spec

Value = str | list["Value"] | dict[str, "Value"] | None

_NOTHING = frozenset({"", "null", "none", "n/a", "-"})
_TRUTHS = {"true": "yes", "false": "no"}
_LARGEST_EXPONENT = 30
_MONEY = r"(?:[€£¥₹₩]|usd|eur|gbp|jpy|cny|rmb|inr|chf|cad|aud|us|dollars?|euros?|元)"  # `plain` drops $
_PRICED = re.compile(rf"(-?){_MONEY}? ?(-?[\d.][\d.,' ]*?) ?{_MONEY}?")
# As 12/24 and 12e3, a value is more often a date or a code than a number.
_NO_AMOUNT = re.compile(r"\d ?/|\de[-+]?\d")
# Signs are words too in "-5 °F or so", "O-" and "C#".
_WORD = re.compile(r"\d+|[^\s\d!-/:-@\[-`{-~]+|[%&+<=>@]|\A-(?=\d)|(?<=[a-z])[-#]\Z")
_LETTER_GAP = re.compile(r"(?<!\d) | (?!\d)")
_NAME_PART = re.compile(r"[^\W_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: place for place, name in enumerate(_ENGLISH_MONTHS.split(), 1) for end in (3, 4, 9)}
_DATE = re.compile(
    r"(\d{1,4}|[a-z]+)(?:st|nd|rd|th)?(?: of |[-/., 年]+)(\d{1,2}|[a-z]+)(?:st|nd|rd|th)?"
    r"[-/., 月]+(\d{1,4})日?(?:[t ]00:00(?::00)?z?)?\.?"
)


def canonical(value: Any, spec: Spec) -> Value:
    """None for every way to say nothing: null, "", "N/A", and an empty list or object."""
    if isinstance(value, Mapping):
        named = zip(field_names(value), (canonical(each, spec) for each in value.values()), strict=True)
        return dict(sorted(((name, each) for name, each in named if each is not None), key=_name)) or None
    if isinstance(value, list | tuple):
        return [canonical(each, spec) for each in value] or None
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        number = Decimal(str(value))
        is_usual = number.is_finite() and abs(number.adjusted()) < _LARGEST_EXPONENT and len(str(number)) < 60
        return written(Fraction(number)) if is_usual else str(number).lower()
    return None if value is None else _text(str(value), spec.decimal, spec.dates)


def matches(given: Value, key: Value, spec: Spec, field: str = "") -> bool:
    """For canonical values of that field. A list's order counts."""
    if given == key:
        return True
    if isinstance(given, list) and isinstance(key, list):
        return len(given) == len(key) and all(
            matches(*pair, spec, field) for pair in zip(given, key, strict=True)
        )
    if isinstance(given, dict) and isinstance(key, dict):
        return given.keys() == key.keys() and all(matches(given[name], key[name], spec, name) for name in key)
    if not (isinstance(given, str) and isinstance(key, str)):
        return False
    if (amount := _amount(given)) and (wanted := _amount(key)):
        return is_near(amount, wanted, spec.tolerance._replace(has_years=_names_a_time(field)))
    return unspaced(given) == unspaced(key)


def unspaced(words: str) -> str:
    """Spaces stay only between digits, so that "1 23" is not "12 3"."""
    return _LETTER_GAP.sub("", words)


@lru_cache(maxsize=1024)
def field_name(name: str) -> str:
    """One form for "Invoice No", "invoiceNo" and "invoice_no"."""
    return "_".join(_NAME_PART.findall(_CAMEL.sub(" ", name).casefold())) or name


def strict_name(name: str) -> str:
    """Tells "Tax %" from "Tax", which `field_name` does not."""
    return "".join(name.casefold().replace("_", " ").split())


def field_names(names: Iterable[object]) -> list[str]:
    """Those of one object. Two that differ only in their signs stay apart."""
    given = [str(name) for name in names]
    counts = Counter(map(field_name, given))
    return [field_name(name) if counts[field_name(name)] == 1 else strict_name(name) for name in given]


def _names_a_time(field: str) -> bool:
    return not {"year", "years", "yr", "date", "dates"}.isdisjoint(field_name(field).split("_"))


def _name(field: tuple[str, Value]) -> str:
    return field[0]


@lru_cache(maxsize=4096)
def _text(text: str, decimal: str, dates: str | None) -> str | None:
    text = " ".join(plain(text).split())
    lower = text.casefold()
    if lower in _NOTHING:
        return None
    priced = _PRICED.fullmatch(lower) if len(lower) < 80 else None
    if day := _day(lower, dates):
        return day
    figure = priced[1] + priced[2] if priced else spelled_scales(text).casefold()
    if amount := _amount(plain_digits(figure, decimal)):
        return with_unit(amount)
    words = " ".join(map(spelling, _WORD.findall(lower.replace("'", "")))) or lower
    return _TRUTHS.get(words, words)


def _amount(lower: str) -> Quantity | None:
    return None if _NO_AMOUNT.search(lower) else as_quantity(lower)


def _day(lower: str, order: str | None) -> str | None:
    """As YYYY-MM-DD. One such as 03/04/2024 is read only if `order` says how."""
    match = _DATE.fullmatch(lower)
    if not match or not all(part.isdecimal() or part in _MONTHS for part in match.groups()):
        return None
    first, second, third = (_MONTHS.get(part) or int(part) for part in match.groups())
    if match[1].isdecimal() and len(match[1]) == 4:
        readings = {(first, second, third)}
    elif len(match[3]) == 4 or (order and len(match[3]) == 2):
        year = third if len(match[3]) == 4 else 2000 + third
        order = "mdy" if match[1] in _MONTHS else "dmy" if match[2] in _MONTHS else order
        both = {"dmy": (year, second, first), "mdy": (year, first, second)}
        readings = {both[order]} if order else set(both.values())
    else:
        return None
    real = [date(*each) for each in readings if _is_day(*each)]
    return real[0].isoformat() if len(real) == 1 else None


def _is_day(year: int, month: int, day: int) -> bool:
    return year > 0 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
