"""An item's options, from a list, a mapping, a series of columns or one marked string."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from scotoma.core.items import LETTERS
from scotoma.core.limits import MAX_OPTIONS
from scotoma.datasets.columns import Columns, pick
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.values import is_list, to_text, unpack

LETTER = re.compile(r"[(\[]?\s?([A-Za-z])\s?[)\]]?[.:]?")

_FIRST_MARKER = re.compile(r"(\(|\[|)([Aa])(\)[.:]?|\]|[.:])")


def read_options(cells: Mapping[str, Any], columns: Columns) -> list[str]:
    """The options by their letters as written. An empty one stays, so that a key keeps its meaning."""
    value = columns.value(cells, "options")
    if value is None:
        positions = range(max(columns.options, default=-1) + 1)
        slots = [to_text(pick(cells, columns.options.get(each, ())), "an option") for each in positions]
    else:
        slots = parse_options(value)
    count = sum(map(bool, slots))
    if count > MAX_OPTIONS or any(slots[MAX_OPTIONS:]):
        raise BadRow(_too_many(len(slots)))
    if count == 1:
        raise BadRow(f"there is only one option, {quote(max(slots))}")
    return slots if count else []


def _too_many(count: int) -> str:
    return f"there are {count} options, over the limit of {MAX_OPTIONS} an item"


def parse_options(value: Any) -> list[str]:
    value = unpack(value, "the list of options")
    if is_list(value) and len(value) and all(isinstance(each, tuple) and len(each) == 2 for each in value):
        value = {str(letter): text for letter, text in value}  # a Parquet map
    if isinstance(value, Mapping):
        return _from_mapping(value)
    if is_list(value):
        return _without_markers([to_text(each, "an option") for each in value])
    text = to_text(value, "the list of options")
    options = split_at_markers(text) or [line.strip() for line in text.splitlines() if line.strip()]
    if len(options) < 2:
        raise BadRow(f'cannot tell the options apart in {quote(text)}: write ["x", "y"] or "(a) x (b) y"')
    return options


def _from_mapping(mapping: Mapping[Any, Any]) -> list[str]:
    if len(mapping) > MAX_OPTIONS:
        raise BadRow(_too_many(len(mapping)))
    by_letter = {}
    for key, text in mapping.items():
        match = LETTER.fullmatch(str(key).strip())
        if not match or match[1].upper() in by_letter:
            raise BadRow(f"the options should be named by different letters, not by {quote(str(key))}")
        by_letter[match[1].upper()] = to_text(text, "an option")
    return [by_letter.get(letter, "") for letter in LETTERS if letter <= max(by_letter, default="")]


def _markers(text: str) -> list[str]:
    """The run of markers that `text` begins: `(a)`, `(b)` and so on. Empty if it begins none."""
    first = _FIRST_MARKER.match(text)
    if not first:
        return []
    letters = LETTERS if first[2].isupper() else LETTERS.lower()
    return [first[1] + letter + first[3] for letter in letters]


def _without_markers(options: list[str]) -> list[str]:
    """Takes the letters off `["A. cat", "B. dog"]`: the prompt adds its own, and `order` moves them."""
    markers = _markers(options[0]) if options else []
    pairs = list(zip(options, markers, strict=False))
    if len(pairs) == len(options) and all(option.startswith(marker + " ") for option, marker in pairs):
        return [option.removeprefix(marker).strip() for option, marker in pairs]
    return options


def split_at_markers(text: str) -> list[str]:
    """Splits at each next marker only, so that any other marker stays part of its option."""
    markers = _markers(text)
    if not markers:
        return []
    one_a_line = re.search(rf"\n[ \t]*+{re.escape(markers[1])}", text) is not None
    before = r"\n[ \t]*+" if one_a_line else r"(?<=[\s,;|])"
    # Where "A. " has a space, so has each marker, and "300 B.C." is none.
    after = r"(?!\S)" if text.startswith(("A. ", "a. ")) else ""
    # Of "same as (b) (b) other", the second is the marker.
    patterns = [
        re.compile(rf"{before}{each}{after}(?![ \t]*+{each}{after})") for each in map(re.escape, markers)
    ]
    options, start = [], len(markers[0])
    for pattern in patterns[1:]:
        found = pattern.search(text, start)
        option = text[start : found.start()].strip() if found else ""
        if not found or (found.end() == len(text) and option and not one_a_line):
            break
        options.append(option)
        start = found.end()
    for separator in ",;|":
        if options and all(option.endswith(separator) for option in options):
            options = [option[:-1].strip() for option in options]
    options.append(text[start:].strip())
    after_z = markers[0].replace("a", "aa").replace("A", "AA")
    if len(options) == MAX_OPTIONS and re.search(rf"[\s,;|]{re.escape(after_z)}", options[-1]):
        raise BadRow(f"the options go on to {after_z}, over the limit of {MAX_OPTIONS} an item")
    for marker, pattern, option in list(zip(markers, patterns, options, strict=False))[1:]:
        if (again := pattern.search(option)) and again.end() < len(option):
            raise BadRow(f"the options have the marker {marker} twice, so they are ambiguous: write a list")
    return options if len(options) > 1 else []
