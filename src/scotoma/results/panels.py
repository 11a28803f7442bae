"""Which models chose a benchmark's strata, and the warning for one that is then scored on them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.store.runs import RunRecord

_WHICH_MODEL = ("weights", "adapter", "spec", "code", "revision")  # its other facts only say how it is run


def panel_entry(model: str, facts: Mapping[str, Any]) -> dict[str, Any]:
    """How a benchmark records one of the models that chose it. An imported one is known by name alone."""
    which = {name: facts[name] for name in _WHICH_MODEL if facts.get(name)}
    return {"model": _short(model)} | ({"key": content_key(which)[:16]} if which else {})


def panel_warning(run: RunRecord, items: Sequence[Item]) -> str | None:
    return chosen_by(run.model, run.definition["model"], items)


def chosen_by(model: str, facts: Mapping[str, Any], items: Sequence[Item]) -> str | None:
    """A sentence for a model that is scored on strata which it helped to choose."""
    own = panel_entry(model, facts)
    panels = (panel for item in items if isinstance(panel := item.metadata.get("panel"), list))
    if not (count := sum(any(_is_same(own, entry) for entry in panel) for panel in panels)):
        return None
    return (
        f"{own['model']} was in the panel that chose the strata of {plural(count, 'item')} here. They were "
        "picked for misleading it, so its rates are inflated beside those of a model outside the panel."
    )


def _is_same(own: Mapping[str, Any], entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    if "key" in own and "key" in entry:
        return bool(own["key"] == entry["key"])
    return bool(own["model"].casefold() == str(entry.get("model")).casefold())


def _short(model: str) -> str:
    """Without its provider, owner or folder, which other tools write differently, and which is private."""
    name = model.rpartition(":")[2] if model.startswith("python:") else model.split(":", 1)[-1]
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1]
