"""Cells as text, lists and JSON values. Text is never taken for a number or for a missing value."""

from __future__ import annotations

import ast
import datetime
import decimal
import json
import math
import re
import warnings
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
from PIL import Image

from scotoma.core.limits import MAX_JSON_DEPTH, MAX_TEXT_BYTES
from scotoma.datasets.dataset import BadRow

TOO_DEEP = f"the JSON is nested over the limit of {MAX_JSON_DEPTH} levels"
SHEET_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")

_SURROGATE = re.compile("[\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"(?!-?[1-9]\d{0,2}[.,]000\Z)(-?\d+)[.,]0+")  # 1,000 may be a thousand
_SCIENTIFIC = re.compile(r"\d(?:\.|(?=[eE]))(\d{0,15})[eE]\+(\d\d)")
_ESCAPE = re.compile(r"""\\[\\"']|(\\)""")
_HEX = "[0-9a-fA-F]"
# No program writes these, so someone typed the backslash as itself: \frac, \alpha, photos\1.png.
_TYPED_BACKSLASH = re.compile(
    rf"\\(?![nrt/]|[bf](?![A-Za-z])|x{_HEX}{{2}}|u{_HEX}{{4}}|U{_HEX}{{8}})"
    r"|\\(?:times|theta|text|tan|tau|rho|rightarrow|neq)\b"
)


class WrittenFloat(float):
    """A JSON number that remembers its spelling, so that the option 2.50 is shown as 2.50."""

    text: str

    def __new__(cls, text: str) -> WrittenFloat:
        number = super().__new__(cls, text)
        number.text = text
        return number


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    # By name, since pandas need not be loaded.
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def is_set(flag: object) -> bool:
    """For a flag that may have been saved as text, where "0" would be true."""
    return str(flag).strip().lower() in ("1", "1.0", "true")


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def looks_like_object(value: object) -> bool:
    return isinstance(value, Mapping) or (isinstance(value, str) and value.lstrip().startswith("{"))


def clean(text: str) -> str:
    """Text that can be stored: a lone surrogate has no UTF-8 form."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def scalar_text(value: object) -> str | None:
    """A single value as trimmed text, empty if it is blank. None for a list, object, image or bytes."""
    if is_blank(value):
        return ""
    if isinstance(value, str):
        return clean(value.strip())
    if isinstance(value, WrittenFloat):
        return value.text
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")  # a column of integers with a gap arrives as floats
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, Mapping | bytes | bytearray | set | Image.Image) or is_list(value):
        return None
    return clean(str(value))


def to_text(value: object, what: str) -> str:
    text = scalar_text(value)
    if text is None:
        raise BadRow(f"{what} should be text, not {_kind(value)}")
    return _within_limit(text, what)


def to_texts(value: object, what: str) -> tuple[str, ...]:
    """A list of texts, from a list, a list written in a cell, or one text."""
    value = unpack(value, what)
    texts = (to_text(each, what) for each in (value if is_list(value) else [value]))
    return tuple(text for text in texts if text)


def without_decimals(text: str) -> str:
    """Undoes a spreadsheet's `1.0` or `1.00E+00` for `1`, unless digits were lost or it may be 1,000."""
    if (match := _SCIENTIFIC.fullmatch(text)) and len(match[1]) >= int(match[2]):
        number = decimal.Decimal(text)
        return str(int(number)) if number == int(number) else text
    match = _WHOLE_NUMBER.fullmatch(text)
    return match[1] if match else text


def unpack(value: Any, what: str) -> Any:
    """The list or object that a text spells in JSON or Python. Any other value comes back as it is."""
    return parse_literal(_within_limit(value, what)) if isinstance(value, str) else value


def parse_literal(value: str) -> Any:
    text = value.strip()
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return value
    if "\\" in text and _TYPED_BACKSLASH.search(_ESCAPE.sub(lambda escape: escape[1] or "_", text)):
        text = _ESCAPE.sub(lambda escape: escape[0] + (escape[1] or ""), text)
    try:
        literal = json.loads(text, parse_float=WrittenFloat, strict=False)
    except RecursionError:
        raise BadRow(TOO_DEEP) from None
    except ValueError:
        literal = _python_literal(text)
    if is_too_deep(literal):
        raise BadRow(TOO_DEEP)
    return literal if isinstance(literal, list | dict) else value


def _python_literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes such as \d
            return ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError) as error:
        if "too many nested" in str(error):
            raise BadRow(TOO_DEEP) from None
        return None


def is_too_deep(value: object) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_JSON_DEPTH):
        members = (each for one in level for each in (one.values() if isinstance(one, dict) else one))
        if not (level := [each for each in members if isinstance(each, list | dict)]):
            return False
    return True


def to_json(value: Any, what: str, depth: int = 1) -> Any:
    """A plain JSON value. What JSON cannot hold (NaN, bytes, images) becomes None."""
    if isinstance(value, str):
        return _within_limit(clean(str(value)), what)
    if isinstance(value, Mapping | set | frozenset) or is_list(value):
        if depth >= MAX_JSON_DEPTH:
            raise BadRow(TOO_DEEP)
        if isinstance(value, Mapping):
            return {clean(str(name)): to_json(each, what, depth + 1) for name, each in value.items()}
        members = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [to_json(each, what, depth + 1) for each in members]
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | np.floating | decimal.Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta | PurePath):
        return scalar_text(value) or None
    return None


def _within_limit(text: str, what: str) -> str:
    # A character is at most four bytes, so most texts need no encoding to be measured.
    if len(text) * 4 > MAX_TEXT_BYTES and (
        len(text) > MAX_TEXT_BYTES or len(text.encode(errors="replace")) > MAX_TEXT_BYTES
    ):
        raise BadRow(f"{what} is over the limit of {MAX_TEXT_BYTES >> 20} MB of text in one field")
    return text


def _kind(value: object) -> str:
    if isinstance(value, Mapping):
        return "an object"
    if isinstance(value, Image.Image):
        return "an image"
    return "bytes" if isinstance(value, bytes | bytearray) else "a list"
