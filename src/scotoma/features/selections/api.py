"""Selections: sets of a run's items, saved under a name and exported as data."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.core.text import plural, shorten
from scotoma.core.trials import BASELINE
from scotoma.features.runs.api import Location, Run
from scotoma.features.slices.api import opened_run, reporting
from scotoma.features.slices.result import Report
from scotoma.store import selections
from scotoma.store.outcomes import conditions_by_probe
from scotoma.store.runs import load_items
from scotoma.store.selections import Selection
from scotoma.store.workspace import open_workspace, workspace_exists, workspace_folder

_LONGEST_NAME = 100


def save_selection(
    name: str,
    run: Run | str,
    items: Iterable[str | int],
    *,
    probe: str | None = None,
    condition: Mapping[str, str | int] | None = None,
    origin: str = "ids",
    replace: bool = False,
    workspace: Location | None = None,
) -> Selection:
    """Save some of a run's items under a name.

    Args:
        items: Their ids, such as a slice's `members`.
        probe: With `condition`, the trials that they were chosen by, as for `slices`. It decides which
            corrupted images an export has. By default the baseline.
        origin: How they were chosen, in words.
    """
    from scotoma.features.slices.item_errors import Scopes, parse

    if not (name and name == name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise InputError(
            f"a selection's name is one line of 1 to {_LONGEST_NAME} characters, with no space at its ends"
        )
    wanted = dict.fromkeys(map(str, [items] if isinstance(items, str | int) else items))
    if not wanted:
        raise InputError("a selection needs at least one item")
    probe, given = parse(probe, condition)
    with opened_run(run, workspace) as (opened, record):
        ids = dict.fromkeys(item.id for item in load_items(opened, record) if item.id in wanted)
        if unknown := [each for each in wanted if each not in ids]:
            others = f", nor {plural(len(unknown) - 1, 'other')} of these" if len(unknown) > 1 else ""
            raise InputError(f'the run "{record.name}" has no item "{shorten(unknown[0], 60)}"{others}')
        scopes = Scopes(record.name, conditions_by_probe(opened, record))
        if probe is None:
            probe = (
                BASELINE if BASELINE in scopes.conditions and not given else scopes.likely_probes(given)[0]
            )
        now = datetime.now(UTC).isoformat(timespec="seconds")
        selection = Selection(
            name, record.name, tuple(ids), probe, scopes.narrow(probe, given)[0], origin, now
        )
        selections.save_selection(opened, selection, replace=replace)
    return selection


def list_selections(workspace: Location | None = None) -> list[Selection]:
    """A workspace's selections, oldest first."""
    if not workspace_exists(folder := workspace_folder(workspace)):
        return []
    with open_workspace(folder) as opened:
        return selections.list_selections(opened)


def open_selection(name: str, workspace: Location | None = None) -> Selection:
    """A saved selection, by name."""
    with open_workspace(workspace_folder(workspace)) as opened:
        return selections.get_selection(opened, name)


def delete_selection(name: str, workspace: Location | None = None) -> None:
    """Forget a selection. Its run stays as it is."""
    with open_workspace(workspace_folder(workspace)) as opened:
        selections.delete_selection(opened, name)


def export_selection(
    name: str,
    out: Location,
    *,
    format: str = "native",
    workspace: Location | None = None,
    progress: Report | bool | None = None,
    trust_code: bool = False,
) -> Path:
    """Write a selection into a new folder, with its images and a manifest.

    Args:
        format: "native" for items.jsonl, or "coco" for annotations.json.
        trust_code: Let a corruption that a bundle names be imported, to make the images.

    Returns:
        That file.
    """
    from scotoma.features.selections.export import export

    selection = open_selection(name, workspace)
    with opened_run(selection.run, workspace) as (opened, record), reporting(progress) as report:
        opened.trust_code = trust_code
        return export(opened, record, selection, Path(out).expanduser(), format, report)
