"""A ground truth that is given in code or typed, in the form that an item holds it."""

from collections.abc import Mapping
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import LETTERS, Answer, Item, Kind, as_text

_YES_NO = {
    "yes": "yes",
    "y": "yes",
    "true": "yes",
    "1": "yes",
    "no": "no",
    "n": "no",
    "false": "no",
    "0": "no",
}


def as_answer(item: Item, given: Any) -> Answer:
    if given is None or isinstance(given, Mapping):
        return given
    if isinstance(given, list | tuple | set):
        texts = [as_text(each) or "" for each in given]
        return tuple(sorted({_letter(item, each) for each in texts}) if item.options else texts)
    text = (as_text(given) or "").strip()
    if item.options:
        is_set = isinstance(item.answer, tuple) and text not in item.options
        return as_answer(item, text.split(",")) if is_set else _letter(item, text)
    if item.kind is Kind.YES_NO or text.lower() in ("yes", "no"):
        return _YES_NO.get(text.lower(), text)
    return text


def _letter(item: Item, text: str) -> str:
    letters, text = LETTERS[: len(item.options)], text.strip()
    if len(bare := text.strip("().").upper()) == 1 and bare in letters:
        return bare
    for letter, option in zip(letters, item.options, strict=True):
        if option.strip().casefold() == text.casefold():
            return letter
    raise InputError(
        f'item {item.id}: "{text}" is neither a letter from A to {letters[-1]} nor one of its options, '
        f"which are {', '.join(item.options)}"
    )
