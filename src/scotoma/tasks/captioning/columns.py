"""Give a run's caption trials the columns that `metrics` lists, from their texts and the stored vectors."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from scotoma.core.items import Item
from scotoma.grading import caption_text
from scotoma.grading.captions.checking import phrase
from scotoma.grading.captions.claims import Tuples, claims_of
from scotoma.grading.captions.scores import COLUMNS, Corpus
from scotoma.grading.captions.tuples import TASKS, reference_tuples, tasks_of
from scotoma.store.embeddings import Embeddings
from scotoma.store.runs import RunRecord
from scotoma.store.tables import caption_replies
from scotoma.store.workspace import Workspace

# Whether the item's clean image shows the tuple, or None if that was not checked.
Check = Callable[[Item, tuple[str, ...]], bool | None]

_COUNTS = ("said", "unmatched", "wrong", "known", "covered")
_AT_A_TIME = 20_000


class _Caption(NamedTuple):
    said: Tuples
    unmatched: Tuples
    wrong: Tuples
    known: Tuples
    covered: Tuples


def add_caption_columns(
    tables: dict[str, pd.DataFrame], items: Sequence[Item], replies: Mapping[str, str], check: Check | None
) -> bool:
    """`replies` has the text by trial id; a trial with none said nothing. Returns whether all was checked."""
    by_id = {item.id: item for item in items}
    numbers: dict[tuple[str, str], int] = {}  # many trials have the very same caption
    number_of: dict[str, int] = {}
    for trials in tables.values():
        own = trials[trials.is_caption & (trials.status != "error")]
        for trial, item in zip(own.trial.tolist(), own["item"].tolist(), strict=True):
            number_of[trial] = numbers.setdefault((item, replies.get(trial, "")), len(numbers))
    read = _read(by_id, list(numbers), check) if check else None
    checked = read is not None
    captions = read or _read(by_id, list(numbers), lambda item, claim: False) or []

    corpus = Corpus({item: by_id[item].references for item, _ in numbers}) if numbers else None
    texts = [(item, caption_text(reply)) for item, reply in numbers]
    tallies = [corpus.table(texts[at : at + _AT_A_TIME]) for at in range(0, len(texts), _AT_A_TIME) if corpus]
    counts = [[count for tuples in caption for count in _count(tuples)] for caption in captions]
    names = [f"{task}_{count}" for count in _COUNTS for task in TASKS]
    figures = pd.concat(
        [
            pd.DataFrame(np.concatenate(tallies) if tallies else None, columns=COLUMNS).add_prefix(
                "caption_"
            ),
            pd.DataFrame(counts, columns=names),
        ],
        axis=1,
    ).astype(float)
    for name, trials in tables.items():
        own, parents = ([number_of.get(each, -1) for each in ids] for ids in (trials.trial, trials.parent))
        columns = [
            figures.reindex(own),
            figures[names].reindex(parents).add_prefix("parent_"),
            _changes(captions, own, parents),
        ]
        joined = pd.concat([trials, *(each.set_axis(trials.index) for each in columns)], axis=1)
        tables[name] = joined.copy().assign(checked=checked)
    return checked


def _read(
    items: Mapping[str, Item], replies: Sequence[tuple[str, str]], check: Check
) -> list[_Caption] | None:
    """None unless every unmatched tuple was checked: a part-way check would favour some captions."""
    captions = []
    for item_id, reply in replies:
        item = items[item_id]
        said, unmatched, covered = claims_of(reply, item.references)
        seen = {claim: check(item, claim) for claim in unmatched}
        if None in seen.values():
            return None
        wrong = frozenset(claim for claim in unmatched if not seen[claim])
        captions.append(_Caption(said, unmatched, wrong, reference_tuples(item.references), covered))
    return captions


@lru_cache(maxsize=16_384)
def _count(tuples: Tuples) -> tuple[int, ...]:
    tasks = [task for each in tuples for task in tasks_of(each)]
    return tuple(map(tasks.count, TASKS))


def _changes(captions: Sequence[_Caption], own: Sequence[int], parents: Sequence[int]) -> pd.DataFrame:
    def compare(number: int, parent: int) -> tuple[object, ...]:
        if min(number, parent) < 0:
            return (None, None, *[np.nan] * len(TASKS))
        now, before = captions[number], captions[parent]
        return (
            tuple(before.covered - now.covered),
            tuple(now.wrong - before.said),
            *_count(now.said & before.said),
        )

    columns = ["lost", "invented", *(f"{task}_shared" for task in TASKS)]
    return pd.DataFrame(list(map(compare, own, parents)), columns=columns)


def read_captions(
    workspace: Workspace, run: RunRecord, tables: dict[str, pd.DataFrame], items: Sequence[Item]
) -> bool | None:
    """Add the caption columns. Returns whether they were checked, or None if that is not called for."""
    if not any(trials.is_caption.any() for trials in tables.values()):
        return None
    replies = {trial: text for _, trial, text in caption_replies(workspace, run)}
    checked = add_caption_columns(tables, items, replies, stored_check(workspace, run))
    return checked if checked or "corrupt" in tables else None


def stored_check(workspace: Workspace, run: RunRecord) -> Check | None:
    if not (checker := run.state.checker):
        return None
    find = cache(Embeddings(workspace, checker["key"]).find)

    def check(item: Item, claim: tuple[str, ...]) -> bool | None:
        text, pictures = find("text", phrase(claim)), [find("picture", each.digest) for each in item.pictures]
        cosines = [float(text @ picture) for picture in pictures if text is not None and picture is not None]
        return bool(max(cosines) >= checker["thresholds"][str(len(claim))]) if cosines else None

    return check
