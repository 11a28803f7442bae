"""Yes/no items as a classifier's results: precision, recall, and a lean to one answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from scotoma.core.items import LETTERS, Item, Kind
from scotoma.metrics.base import Contrast, Design, Metric, Scale, side
from scotoma.metrics.display import Line
from scotoma.stats.intervals import ratio

if TYPE_CHECKING:
    from pandas import DataFrame, Series

LINES = (
    Line("Precision", "precision"),
    Line("Recall", "recall"),
    Line("F1", "f1"),
    Line("Yes rate", "yes_rate"),
)
_WEIGHT = 2  # its errors all fall on half of the items


def yes_choice(item: Item) -> str | None:
    """The choice that means yes, if the item is a yes/no question, with options or without."""
    if item.kind is Kind.YES_NO:
        return "yes"
    texts = [option.strip(" .").lower() for option in item.options]
    return (
        LETTERS[texts.index("yes")]
        if sorted(texts) == ["no", "yes"] and isinstance(item.answer, str)
        else None
    )


def columns(trials: DataFrame, items: Mapping[str, Item]) -> dict[str, Any]:
    yes = trials["item"].map({key: yes_choice(item) for key, item in items.items()}).astype(object)
    if yes.isna().all():
        return {}
    said = {
        f"{whose}said_yes": (trials[whose + "choice"] == yes).where(
            yes.notna() & (trials[whose + "status"] == "answered")
        )
        for whose in ("", "parent_")
    }
    found = {"true_yes": (trials.answer == yes).where(yes.notna() & (trials.status != "error")), **said}
    return {name: values.astype(float) for name, values in found.items()}


def metrics(trials: DataFrame) -> Iterator[Metric]:
    """An unread reply has not said yes, so it lowers recall, as it does accuracy."""
    if "true_yes" in trials:
        metric = partial(Metric, applies=lambda some: some.true_yes.notna())
        yield metric(
            "precision", lambda some: some.true_yes[some.said_yes == 1], better="higher", of_read=True
        )
        yield metric("recall", lambda some: some.said_yes.fillna(0)[some.true_yes == 1], better="higher")
        yield metric("f1", _f1_tallies, is_count=False, scale=Scale.SCORE, combine=ratio, better="higher")
        yield metric(
            "balanced_accuracy",
            _class_tallies,
            is_count=False,
            combine=lambda totals: (ratio(totals[..., :2]) + ratio(totals[..., 2:])) / 2,
            better="higher",
        )
        yield metric("yes_rate", lambda some: some.said_yes, of_read=True)


def contrasts(trials: DataFrame) -> Iterator[Contrast]:
    """A model that guesses evenly also misses the share of a lopsided ground truth. So it must err one way,
    too.
    """
    if "true_yes" not in trials:
        return
    read = trials[trials.said_yes.notna()]
    for word, value in (("yes", 1), ("no", 0)):
        says, is_true = read.said_yes == value, read.true_yes == value
        errors, other_errors = says[~is_true], ~says[is_true]
        question = f"Does it lean to {word}?"
        sides = side(read, errors, "item"), side(read, other_errors, "item")
        yield Contrast(
            question,
            partial(_leans, word, errors),
            "yes_rate",
            Design.PAIRED,
            side(read, says & ~is_true, "item"),
            side(read, ~says & is_true, "item"),
            {"lean": word},
            also=Contrast(question, lambda *_: "", "yes_rate", Design.UNPAIRED, *sides),
            weight=_WEIGHT,
            rates=(float(read.said_yes.mean()), float(read.true_yes.mean())) if len(read) else None,
        )


def _leans(word: str, errors: Series, yes_rate: float, true_rate: float) -> str:
    count = f"{int(errors.sum()):,} of the {len(errors):,}"
    opening = (
        f"It leans to yes (hallucination): it says yes to {count} questions whose answer is no."
        if word == "yes"
        else f"It leans to no, and misses what is there: it says no to {count} questions whose answer is yes."
    )
    return f"{opening} Its yes rate is {yes_rate:.0%}, against {true_rate:.0%} in the ground truth."


def _class_tallies(trials: DataFrame) -> DataFrame:
    is_right, yes = trials.said_yes == trials.true_yes, trials.true_yes
    return (is_right * yes).to_frame("yes_hits").assign(yes=yes, no_hits=is_right * (1 - yes), no=1 - yes)


def _f1_tallies(trials: DataFrame) -> DataFrame:
    said = trials.said_yes.fillna(0)
    return (2 * said * trials.true_yes).to_frame("hits").assign(total=said + trials.true_yes)
