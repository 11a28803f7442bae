"""Compares numbers across units, thousands separators and a tolerance."""

import re
from collections.abc import Sequence
from fractions import Fraction

from scotoma.grading.parse import readers
from scotoma.grading.parse.numbers import Quantity, as_quantity, written
from scotoma.grading.specs import Spec, Tolerance

# Each family's units, in its first. A month or a year has no one length, and a degree may be an angle.
_FAMILIES = (
    {"mm": "1", "cm": "10", "m": "1000", "km": "1e6", "inches": "25.4", "ft": "304.8", "miles": "1609344"},
    {"cm^2": "1", "m^2": "1e4"},
    {"ml": "1", "cm^3": "1", "l": "1000", "m^3": "1e6"},
    {"mg": "1", "g": "1000", "kg": "1e6", "lb": "453592.37"},
    {"s": "1", "min": "60", "h": "3600", "days": "86400", "weeks": "604800"},
    {"km/h": "1", "m/s": "3.6", "mph": "1.609344"},
    {"cents": "1", "dollars": "100"},
)
_WHOLE = r"(?<![\w.,':/])(?:{})(?![\w']*\d|[.,:/]\d)"
_WITH_POINT = r"[1-9]\d{0,2}(?:[ ']\d{3})+(?:\.\d+)?|[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?"  # 1 234.5, 1,23,456
_WITH_COMMA = r"[1-9]\d{0,2}(?:[ '.]\d{3})+,\d+|[1-9]\d{0,2}(?:\.\d{3}){2,}|\d+,\d\d?"  # 1.234,5 and 12,50
_POINT_FORMS = re.compile(_WHOLE.format(_WITH_POINT))
_COMMA_FORMS = {
    "point": re.compile(_WHOLE.format(_WITH_COMMA)),  # only what cannot be read with a decimal point
    "comma": re.compile(_WHOLE.format(rf"{_WITH_COMMA}|[1-9]\d{{0,2}}\.\d{{3}}|\d+,\d+")),
}
_SEPARATOR = re.compile(r"[ ',]")
# With no decimals, "4K" and "3B" are more often names.
_SHORT_SCALE = re.compile(r"(?:(?<=\d)(?:M|k|bn)|(?:(?<=\.\d)|(?<=\.\d\d))[KB])(?![\w/^])")
_SCALE_WORDS = {"k": " thousand", "m": " million", "b": " billion"}


def spelled_scales(text: str) -> str:
    """Writes "1.5M" as "1.5 million", while its case still tells it from metres."""
    return _SHORT_SCALE.sub(lambda match: _SCALE_WORDS[match[0][0].lower()], text)


def plain_digits(text: str, decimal: str = "point") -> str:
    """`text` with its numbers in the English way. `decimal` settles "1.234" and "1,234"."""
    text = _COMMA_FORMS[decimal].sub(lambda match: re.sub(r"[ '.]", "", match[0]).replace(",", "."), text)
    return _POINT_FORMS.sub(lambda match: _SEPARATOR.sub("", match[0]), text)


def read_amount(text: str, cut_off: bool, question: str, keys: Sequence[Quantity], spec: Spec) -> str | None:
    """The number answered. It keeps its unit where there is no key, or where that is not the key's."""
    text = plain_digits(text, spec.decimal)
    is_length = any(key.unit in _FAMILIES[0] for key in keys)
    found = readers.quantity(text if is_length else spelled_scales(text), cut_off, question)
    if found is None:
        return None
    tolerance = spec.tolerance.about(question)
    for key in keys:
        if (value := _in_unit_of(found, key)) is not None and tolerance.allows(value, _value(key)):
            return written(value)
    is_plain = any(found._replace(value=key.value).fits(key) for key in keys)
    return found.value if is_plain else with_unit(found)


def with_unit(quantity: Quantity) -> str:
    return f"{quantity.value} {quantity.unit}" if quantity.unit else quantity.value


def is_near(given: Quantity, key: Quantity, tolerance: Tolerance) -> bool:
    value = _in_unit_of(given, key)
    return value is not None and tolerance.allows(value, _value(key))


def rounds_to(given: Quantity, key: Quantity, decimals: int) -> bool:
    """MathVista's rule: round to the ground truth's decimals, or drop them all if it has none."""
    value = _in_unit_of(given, key)
    if value is None or value == _value(key):
        return value is not None
    if not decimals:
        return int(value) == _value(key)
    return round(float(value), decimals) == float(_value(key))


def same_amount(one: str, other: str, tolerance: Tolerance) -> bool:
    """Whether both are numbers, and either would do if the other were the key."""
    first, second = as_quantity(one), as_quantity(other)
    if first is None or second is None:
        return False
    tolerance = tolerance._replace(has_years=True)
    return is_near(first, second, tolerance) or is_near(second, first, tolerance)


def _value(quantity: Quantity) -> Fraction:
    return Fraction(quantity.value)


def _in_unit_of(given: Quantity, key: Quantity) -> Fraction | None:
    if given._replace(value=key.value).fits(key):
        return _value(given)
    for sizes in _FAMILIES:
        if given.unit in sizes and key.unit in sizes:
            return _value(given) * Fraction(sizes[given.unit]) / Fraction(sizes[key.unit])
    return None
