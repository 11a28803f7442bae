"""Formulas in plain lower-case text. They are compared as written: nothing is simplified or worked out."""

import re
from collections.abc import Iterator

from scotoma.grading.parse.mentions import Form, Mention
from scotoma.grading.parse.numbers import UNIT, Quantity, as_quantity, leading_quantity

_NUMBER = r"\d{1,30}(?:\.\d{1,30})?"
_ROOT = rf"√ ?(?:{_NUMBER}|\([^()\n]{{1,60}}\)|[a-z](?![a-z]))"
_TERM = (
    rf"\({{0,3}}(?:{_NUMBER}(?:[a-z](?= ?[-+×/^)]))?|π|{_ROOT}|[a-z](?![a-z']))(?: ?(?:π"
    rf"|{_ROOT})){{0,4}}\){{0,3}}"
)
_EXPRESSION = re.compile(rf"(?<![a-z0-9_.])-?{_TERM}(?: ?[-+×/^] ?-?{_TERM}){{0,20}}")
_NO_PLAIN_NUMBER = re.compile(r"[√π+×^]")
_IS_WORKED_OUT = re.compile(r"°? ?[=≈<>≤≥+×(]")
_FORMULA = re.compile(r"[=^√π∑∫≤≥]|[\w)] ?\+ ?[\w(]|\) ?/|/ ?\(|\A\d*[a-z] ?- ?\d*[a-z]?\Z")
_UNIT_AFTER = re.compile(rf"(?<=[\dπ) ])(?:{UNIT})\Z")
_LEAD = re.compile(r"(?:(?:approximately|about|around|roughly|exactly|only) |[~€£¥] ?)*")
_MORE_MATHS = re.compile(r" ?(?:[-+×/^√π:!]|[a-z]\b(?! [a-z])|\(?-?\d|(?:,|,? (?:and|or|to|by)) -?\d)|\(")


def is_formula(lower: str) -> bool:
    return _FORMULA.search(lower) is not None


def formula(lower: str) -> str:
    """One form for the ways to space a formula. Brackets, signs and powers are kept."""
    return re.sub(r"""[\s_"⟦⟧,;]""", "", lower.rstrip(". ")).replace("[", "(").replace("]", ")")


def same_formula(one: str, other: str) -> bool:
    """A unit may be left out on one side."""
    bare = [_UNIT_AFTER.sub("", each.rstrip(". ")) for each in (one, other)]
    first, second = formula(one), formula(other)
    return bool(first) and (second in (first, formula(bare[0])) or first == formula(bare[1]))


def result_of(lower: str) -> str:
    """The right-hand side of "3 + 4 = 7"."""
    return re.split("[=≈]", lower)[-1].strip()


def value_of(lower: str) -> Quantity | None:
    """The number that a marked answer is: "7 ticks in row 2" is 7, but "7√2" and "7 or 8" are no number."""
    result = result_of(lower) if not re.match(r"-?[\d.]+ [a-z]{3}", lower) else lower
    result = result[lead.end() :] if (lead := _LEAD.match(result)) else result
    found = leading_quantity(result)
    return None if found is None or _MORE_MATHS.match(result, found.end) else found


def find_expressions(lower: str) -> Iterator[Mention]:
    """Values such as "15√3" or "a + b" that are left as they are. The numbers in them are no answers."""
    for match in _EXPRESSION.finditer(lower) if _NO_PLAIN_NUMBER.search(lower) else ():
        start, end = match.span()
        spare = match[0].count("(") - match[0].count(")")
        start += min(max(spare, 0), len(match[0]) - len(match[0].lstrip("(")))
        end -= min(max(-spare, 0), len(match[0]) - len(match[0].rstrip(")")))
        text = lower[start:end]
        if _NO_PLAIN_NUMBER.search(text) and not as_quantity(text) and not _IS_WORKED_OUT.match(lower, end):
            yield Mention(start, end, "", Form.NUMBER)
