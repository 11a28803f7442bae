"""The claims of a probe that keeps an item's meaning: it does worse, or with no ground truth its answers
move.

A JSON object's fields are tested one by one, among valid replies, and its validity apart. So one fault
makes one finding. In each function, `setting` opens the sentences, as "Under fog" does.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.trials import Condition
from scotoma.metrics import fields
from scotoma.metrics.agreement import flips
from scotoma.metrics.base import Contrast, Design, parents_side, side
from scotoma.metrics.claims import Scores, against_parents

if TYPE_CHECKING:
    from pandas import DataFrame

_WRITTEN = ("answered", "unparsed")


def declines(
    trials: DataFrame, siblings: Mapping[str, DataFrame], setting: str, by: Condition
) -> Iterator[Contrast]:
    """All that fit these trials. Those with no score are held to the `repeat` among `siblings`, if any."""
    is_json, scored, repeats = (
        fields.is_json(trials),
        trials.parent_score.notna(),
        siblings.get("repeat"),
    )
    for _, alike in trials[scored & ~is_json].groupby("is_caption"):
        yield drop(alike, setting, by)
    if repeats is not None and len(keyless := trials[~scored & ~is_json]):
        yield Contrast(
            f"{setting}, do more answers change than by asking again?",
            partial(_unsettles, setting, "its answers change"),
            "flip_rate",
            Design.PAIRED,
            side(keyless, flips(keyless)),
            side(repeats, flips(repeats)),
            by,
        )
    yield from field_declines(trials, siblings, setting, by)


def drop(trials: DataFrame, setting: str, by: Condition) -> Contrast:
    return against_parents(trials, f"{setting}, does it do worse?", partial(_falls, setting), by)


def field_declines(
    trials: DataFrame, siblings: Mapping[str, DataFrame], setting: str, by: Condition
) -> Iterator[Contrast]:
    """Those of `declines` that are about JSON."""
    trials = trials[fields.is_json(trials)]
    if trials.empty:
        return
    # A refused or cut-off reply is left to the claim about unread ones.
    written = trials[trials.status.isin(_WRITTEN) & trials.parent_status.isin(_WRITTEN)]
    yield Contrast(
        f"{setting}, are fewer of its replies valid JSON?",
        partial(_breaks, setting),
        "valid_rate",
        Design.PAIRED,
        side(written, 1 - fields.validity(written.status)),
        parents_side(written, 1 - fields.validity(written.parent_status)),
        by,
        counts_unread=True,
    )
    keyed = trials[trials.answer.notna()]
    both_valid = (keyed.status == "answered") & (keyed.parent_status == "answered")
    own, clean = (fields.field_marks(keyed, each)[both_valid] for each in (keyed.choice, keyed.parent_choice))
    for name in own:
        yield Contrast(
            f'{setting}, does it get the field "{name}" wrong more often?',
            partial(_loses, setting, name, "" if both_valid.all() else ", where both replies are valid"),
            "field_accuracy",
            Design.PAIRED,
            side(keyed, 1 - own[name]),
            parents_side(keyed, 1 - clean[name]),
            {**by, fields.KEY: name},
        )
    if "repeat" in siblings:
        yield from _field_changes(trials[trials.answer.isna()], siblings["repeat"], setting, by)


def _field_changes(keyless: DataFrame, repeats: DataFrame, setting: str, by: Condition) -> Iterator[Contrast]:
    names, repeats = fields.keyless_fields(keyless), repeats[fields.is_json(repeats)]
    own, noise = fields.field_flips(keyless, names), fields.field_flips(repeats, names)
    for name in names:
        yield Contrast(
            f'{setting}, does the field "{name}" change more than by asking again?',
            partial(_unsettles, setting, f'its values of "{name}" change'),
            "field_flip_rate",
            Design.PAIRED,
            side(keyless, own[name]),
            # A field that two valid replies both lack has not changed.
            side(repeats, noise[name].fillna(0).where(flips(repeats).notna())),
            {**by, fields.KEY: name},
        )


def _falls(setting: str, scores: Scores) -> str:
    return f"{setting}, its {scores.name} falls from {scores.usual} to {scores.own}."


def _unsettles(setting: str, what: str, rate: float, noise: float) -> str:
    return f"{setting}, {rate:.0%} of {what}, against {noise:.0%} for asking again."


def _breaks(setting: str, invalid: float, usual: float) -> str:
    return f"{setting}, its replies that are valid JSON fall from {1 - usual:.0%} to {1 - invalid:.0%}."


def _loses(setting: str, name: str, among: str, errors: float, usual: float) -> str:
    return f'{setting}, its accuracy on "{name}" falls from {1 - usual:.0%} to {1 - errors:.0%}{among}.'
