"""A run at one moment: its report's result, and its trials ready to be cut any way."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.features.report.build import Analysis
from scotoma.results.label_errors import Suspect
from scotoma.results.metrics import MetricRow
from scotoma.store.browsing import Stamp
from scotoma.store.runs import RunRecord
from scotoma.web.fields import grouping, numbers
from scotoma.web.trials import ProbeTrials

T = TypeVar("T")

_MOST_REMEMBERED = 128


class Snapshot:
    def __init__(self, analysis: Analysis, run: RunRecord, stamp: Stamp) -> None:
        self.analysis, self.run, self.stamp = analysis, run, stamp
        self.result, self.items = analysis.result, analysis.items
        self.version = content_key(stamp)[:12]
        self.suspects: Mapping[str, Suspect] = {}  # the items whose ground truth other models dispute
        self.seconds = 0.0  # that it took to make
        self.places = {item.id: place for place, item in enumerate(self.items)}
        seed, anytime = run.definition["seed"], bool(run.state.adaptive)
        self.probes = {
            name: ProbeTrials(
                name, table, [row for row in self.result.metrics if row.probe == name], seed, anytime
            )
            for name, table in analysis.tables.items()
        }
        self.listings = {
            name: [] if "+" in name else list(trials.top.listings(trials.table))
            for name, trials in self.probes.items()
        }
        self._rows = {(row.probe, row.metric, frozenset(row.by.items())): row for row in self.result.metrics}
        self._remembered: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def item(self, item_id: str) -> Item:
        if item_id not in self.places:
            raise InputError(f'the run "{self.run.name}" has no item "{item_id}"')
        return self.items[self.places[item_id]]

    def row(self, probe: str, metric: str, by: Mapping[str, str | int]) -> MetricRow | None:
        """The report's own row, where it has one."""
        return self._rows.get((probe, metric, frozenset(by.items())))

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._lock:
            if key in self._remembered:
                self._remembered.move_to_end(key)
                return self._remembered[key]
        found = work()
        with self._lock:
            self._remembered[key] = found
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.popitem(last=False)
        return found

    @cached_property
    def fields(self) -> dict[str, tuple[NDArray[np.intp], list[str]]]:
        """The item fields that group the items: each item's code (-1 for none), and the values in order."""
        names = dict.fromkeys(
            ["category", "notation_kind", *(key for item in self.items for key in item.metadata)]
        )
        groupings = {name: grouping(self.texts_of(name), is_kept=name == "category") for name in names}
        return {name: each for name, each in groupings.items() if each}

    @cached_property
    def columns(self) -> dict[str, str]:
        """Every field that items can be filtered and sorted by, with whether it is a "number" or "text"."""
        names = dict.fromkeys(
            ["id", "question", "category", "pair", *(k for item in self.items for k in item.metadata)]
        )
        texts = {name: self.texts_of(name) for name in names}
        return {
            name: "text" if numbers(own) is None else "number"
            for name, own in texts.items()
            if own.notna().any()
        }

    def texts_of(self, field: str) -> pd.Series:
        return self.remember(
            ("texts", field),
            lambda: pd.Series([item.text_of(field) or None for item in self.items], dtype=object),
        )

    @cached_property
    def item_texts(self) -> list[str]:
        """For each item, all that a search by words looks in."""
        records = (item.to_dict().values() for item in self.items)
        return ["\n".join(map(str, values)).casefold() for values in records]
