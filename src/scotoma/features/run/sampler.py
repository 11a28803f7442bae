"""Takes a run's items and says which data they are of, and opens no more images than that needs.

The data is known by all its text and by the first item's images. The other images are checked against the
runs that hold them, so a changed one still makes other data.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from scotoma.core.hashing import content_key
from scotoma.core.items import PICTURE_MARKER, PLAIN_FIELDS, Item
from scotoma.datasets.dataset import Dataset, Problem
from scotoma.datasets.loader import checked, without_absent
from scotoma.engine.sampling import fingerprint, seeded_sample
from scotoma.store.runs import list_runs, stored_items
from scotoma.store.workspace import open_workspace, workspace_exists

_BY_TEXT = "text:"
_OPENED = ("pictures", "image_variants", "question", "options", "history")
_FIELDS = ("answer", "references", "boxes", *(each for each in PLAIN_FIELDS if each != "question"))


class Taken(NamedTuple):
    fingerprint: str
    items: list[Item]  # all the candidates that are not known to be bad; those of `ids` have their images
    ids: list[str]  # of the sample, in its order


@dataclass
class Sampler:
    dataset: Dataset
    seed: int
    limit: int | None
    skip_bad: bool
    workspace: Path
    models: Collection[str]
    bad_rows: list[Problem] = field(default_factory=list)  # found on opening
    _opened: dict[str, Item | None] = field(default_factory=dict)

    def take(self, as_read: Sequence[Item], candidates: Sequence[Item]) -> Taken:
        order = seeded_sample(candidates, self.seed, None)
        sample = self._sample(order)
        name = _BY_TEXT + content_key(
            sorted(map(_text_key, as_read)), sample[0].pictures and _digests(sample[0])
        )
        name = self._known_as(name, as_read)
        shown = {item.pictures for item in order if item.id in self._opened}
        # Other rows on the same images tell which answers are true of them.
        self._open(item for item in candidates if item.pictures in shown)
        items = self._as_known(candidates)
        if not name.startswith(_BY_TEXT):
            sample = seeded_sample(items, self.seed, self.limit, by_content=True)
        return Taken(name, items, [item.id for item in sample])

    def _sample(self, order: Sequence[Item]) -> list[Item]:
        """The place of a bad row goes to the next."""
        while True:
            wanted = seeded_sample(order, self.seed, self.limit)
            if len(sample := self._open(wanted)) == len(wanted):
                return sample
            if not (order := self._as_known(order)):
                checked(
                    replace(self.dataset, items=(), problems=(*self.dataset.problems, *self.bad_rows)), True
                )

    def _known_as(self, name: str, as_read: Sequence[Item]) -> str:
        if not workspace_exists(self.workspace):
            return name
        by_id = {item.id: item for item in as_read}
        with open_workspace(self.workspace) as workspace:
            runs = [run for run in list_runs(workspace) if not run.is_imported]
            known = {run.definition["data"]: run for run in runs}
            some = list(by_id)[:1000]
            may_be_older = any(
                _text_key(item)[0] == _text_key(by_id[item.id])[0]
                for data, run in known.items()
                if not data.startswith(_BY_TEXT)
                for item in (stored_items(workspace, run, some) or stored_items(workspace, run))[:1]
                if item.id in by_id
            )
            same = (run for run in runs if run.definition["data"] == name and run.model in self.models)
            stored = [item for run in same for item in stored_items(workspace, run) if item.id in by_id]
        now = {item.id: _digests(item) for item in self._open(by_id[item.id] for item in stored)}
        has_changed = any(now.get(item.id) != _digests(item) for item in stored)
        if may_be_older or has_changed or any(data.startswith(f"{name}:") for data in known):
            whole = fingerprint(self._open(as_read))
            if whole in known:
                return whole
            if has_changed or f"{name}:{whole}" in known:
                return f"{name}:{whole}"
        return name

    def _open(self, items: Iterable[Item]) -> list[Item]:
        """Without the bad rows, which are an error unless they may be skipped."""
        listed = list(items)
        if self.dataset.opener and (ids := {item.id for item in listed} - self._opened.keys()):
            found = without_absent(self.dataset.opener(ids))
            if not self.skip_bad and len(found) < len(ids):
                checked(replace(found, items=self.dataset.items, source=self.dataset.source), False)
            self.bad_rows += [each for each in found.problems if each.skipped]
            self._opened |= dict.fromkeys(ids) | {item.id: item for item in found}
        return self._as_known(listed)

    def _as_known(self, items: Iterable[Item]) -> list[Item]:
        pairs = ((item, self._opened.get(item.id, item)) for item in items)
        return [
            item if own is item else replace(item, **{name: getattr(own, name) for name in _OPENED})
            for item, own in pairs
            if own is not None
        ]


def _digests(item: Item) -> list[object]:
    variants = sorted((name, each.digest) for name, each in item.image_variants.items())
    return [*(each.digest for each in item.pictures), *variants]


def _text_key(item: Item) -> tuple[str, str]:
    """Its question, and all else. Image markers are left out, since a document's pages multiply them."""
    texts = (item.question, *item.options, *(turn["content"] for turn in item.history))
    question, *others = (PICTURE_MARKER.sub("", text).strip() for text in texts)
    return question, content_key(others, [getattr(item, name) for name in _FIELDS], dict(item.metadata))
