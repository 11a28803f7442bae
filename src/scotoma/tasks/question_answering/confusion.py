"""Which label is taken for which, where items share a set of labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from scotoma.core.items import LETTERS, Item, Kind
from scotoma.metrics.display import Listing

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_LABELS = 20
_LEAST_EACH = 3  # items for each label, on average
_TRUTH, _OTHER, _NONE = "ground truth", "(other)", "(no answer)"


def columns(trials: DataFrame, items: Mapping[str, Item]) -> dict[str, Any]:
    """Of the commonest set of labels: options that many items share, yes and no, or open answers."""
    sets = {key: _label_set(item) for key, item in items.items() if isinstance(item.answer, str)}
    for labels, count in Counter(sets.values()).most_common(3):
        own = {key: items[key] for key, each in sets.items() if each == labels}
        truths = {key: _label(item, str(item.answer)) for key, item in own.items()}
        if 1 < (size := len(labels or {*truths.values()})) <= _MOST_LABELS and count >= _LEAST_EACH * size:
            said = [
                truths.get(key)
                if right == 1
                else _label(own[key], choice)
                if key in own and isinstance(choice, str)
                else None
                for key, choice, right in zip(trials["item"], trials.choice, trials.correct, strict=True)
            ]
            return {"true_label": trials["item"].map(truths), "said_label": said}
    return {}


def listings(trials: DataFrame) -> Iterator[Listing]:
    if "true_label" not in trials:
        return
    own = trials[trials.true_label.notna() & (trials.status != "error")]
    labels = sorted(
        set(own.true_label), key=lambda label: (not label.isdecimal(), len(label) * label.isdecimal(), label)
    )
    said = own.said_label.where(own.said_label.isin(labels), _OTHER).mask(own.said_label.isna(), _NONE)
    counts = Counter(zip(own.true_label, said, strict=True))
    headings = [*labels, *(each for each in (_OTHER, _NONE) if each in set(said))]
    rows = [{_TRUTH: truth, **{each: counts[truth, each] for each in headings}} for truth in labels]
    yield Listing("confusion", "Confusion matrix: its answers, by the ground truth", rows)


def _label_set(item: Item) -> frozenset[str]:
    return frozenset(("yes", "no") if item.kind is Kind.YES_NO else item.options)


def _label(item: Item, choice: str) -> str:
    is_letter = choice in tuple(LETTERS[: len(item.options)])
    return item.options[LETTERS.index(choice)] if is_letter else choice.lower()
