"""A grader's name with its settings, written as a probe's is: NAME[:key=value[,value]...]..."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from scotoma.core import specs
from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.grading.box_formats import FAMILIES, FORMATS

PYTHON = "python:"
RUBRIC = ":rubric="  # free text, so it comes last and takes the rest

_YEARS = range(1000, 2201)
_ASKS_YEAR = re.compile(
    r"\b(?:(?:which|what)(?: (?:is|was) the)?(?: \w+){0,2} (?:years?|date)\b)|^when\b|哪一?年"
)
_ASKS_AMOUNT = re.compile(
    r"\b(?:how (?:many|much|long|far|tall|high|heavy|large|big)|(?<!x-)(?<!x )(?<!axis )value|number of"
    r"|(?:sub)?total|sum|average|mean|median|difference|product|amount|count|quantity|price|cost|tax|revenue"
    r"|population|area|volume|length|height|weight|distance)\b|多少"
)


class Tolerance(NamedTuple):
    amount: Fraction = Fraction(0)
    is_share: bool = False
    has_years: bool = False  # a reference such as 2012 is a year, of which 5% would be a century

    def about(self, subject: str) -> "Tolerance":
        """For the numbers that answer a question, or fill a field of that name."""
        lower = subject.lower().replace("_", " ")
        is_amount = _ASKS_AMOUNT.search(lower) and not _ASKS_YEAR.search(lower)
        return self._replace(has_years=not is_amount)

    def allows(self, value: Fraction, reference: Fraction) -> bool:
        if self.is_share and self.has_years and reference.denominator == 1 and int(reference) in _YEARS:
            return value == reference
        return abs(value - reference) <= self.amount * (abs(reference) if self.is_share else 1)


class Spec(NamedTuple):
    name: str = ""
    label: str = ""  # what a verdict records: all but the rubric
    tolerance: Tolerance = Tolerance()
    decimal: str = "point"
    precision: str | None = None
    relaxed: str | None = None
    match: str | None = None
    dates: str | None = None
    format: str | None = None
    fields: tuple[str, ...] = ()
    threshold: float | None = None
    picture: str = "no"
    rubric: str = ""


def _tolerance(text: str) -> Tolerance:
    is_share = text.endswith("%")
    if not 0 <= float(text.removesuffix("%")) < 1e30:
        raise ValueError
    return Tolerance(Fraction(str(float(text.removesuffix("%")))) / (100 if is_share else 1), is_share)


def _threshold(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise ValueError
    return float(text)


def _names(text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.strip() for name in text.split(",")))
    if not all(names):
        raise ValueError
    return names


def _one_of(*allowed: str) -> tuple[str, Callable[[str], str]]:
    return " or ".join(allowed), lambda text: allowed[allowed.index(text)]


# What each setting takes, and its reader, which raises ValueError for anything else.
_SETTINGS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "tolerance": ("an amount such as 0.01, or a share such as 5%", _tolerance),
    "decimal": _one_of("point", "comma"),
    "precision": _one_of("key"),
    "relaxed": _one_of("chartqa"),
    "match": _one_of("contains", "formula"),
    "format": _one_of(*FORMATS, *FAMILIES),
    "dates": _one_of("dmy", "mdy"),
    "fields": ("names with commas between them", _names),
    "threshold": ("a number above 0 and up to 1", _threshold),
    "picture": _one_of("yes", "no"),
}
_WHOLE_RULES = ("tolerance", "precision", "relaxed", "match")
_TAKEN_BY = {
    "exact": ("tolerance", "decimal", "precision", "relaxed", "match"),
    "number": ("tolerance", "decimal", "precision"),
    "box": ("format",),
    "point": ("format",),
    "anls": ("threshold",),
    "json": ("fields", "tolerance", "decimal", "dates"),
    "judge": ("threshold", "picture", "rubric"),
}


@lru_cache(maxsize=256)
def parse_spec(text: str) -> Spec:
    text = text.strip()
    if text.startswith(PYTHON):
        if text.count(":") != 2 or not all(text.split(":")):
            raise InputError(f'the grader "{text}" should have the form python:MODULE:FUNCTION')
        return Spec(text, text)
    label, has_rubric, rubric = text.partition(RUBRIC)
    name, given = specs.parse_spec(label, f'the grader "{label}"')
    if has_rubric and not rubric.strip():
        raise InputError(f'"rubric=" in the grader "{label}" should have the form key=value')
    known = _TAKEN_BY.get(name, ())
    settings: dict[str, Any] = {}
    for key, value in (given | ({"rubric": rubric.strip()} if has_rubric else {})).items():
        if key not in known:
            hint = f"; its settings are {', '.join(known)}" if known else ""
            raise InputError(f'the grader {name} has no setting "{key}"{hint}')
        takes, read = _SETTINGS.get(key, ("", str))
        try:
            settings[key] = read(value)
        except ValueError:
            raise InputError(f'{name}:{key} takes {takes}, not "{value}"') from None
    if len(rules := [key for key in settings if key in _WHOLE_RULES]) > 1:
        raise InputError(
            f'the grader "{label}" sets {" and ".join(rules)}, which are different rules; choose one'
        )
    return Spec(name, ":".join(map(str.strip, label.split(":"))), **settings)


def spec_of(item: Item) -> Spec:
    """Of the grader that the item names. With none named, every setting is at its default."""
    return parse_spec(item.grader or "")


def name_of(grader: str | None) -> str:
    """Without settings, which are not checked."""
    return (grader or "").partition(":")[0].strip()
