"""Open several runs at once, each given as a `Run`, a name, a group's name or a bundle."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.features.runs.api import Location, Run
from scotoma.store.bundles import is_bundle, open_bundle
from scotoma.store.runs import RunRecord, find_run, get_run, list_runs
from scotoma.store.workspace import Workspace, open_workspace, workspace_exists, workspace_folder

Source = Run | Location


class _Opened(NamedTuple):
    workspace: Workspace
    run: RunRecord
    origin: str  # the bundle's file, or another workspace's folder


@contextmanager
def open_runs(
    runs: Source | Sequence[Source], workspace: Location | None
) -> Iterator[dict[str, tuple[Workspace, RunRecord]]]:
    """By names that tell them apart, each in one unchanging view. NAME stands for every NAME/LABEL."""
    sources = [runs] if isinstance(runs, Run | str | os.PathLike) else list(runs)
    with ExitStack() as stack:
        opened = [each for source in sources for each in _open(source, workspace_folder(workspace), stack)]
        yield {name: (each.workspace, each.run) for name, each in zip(_names(opened), opened, strict=True)}


def _open(source: Source, folder: Path, stack: ExitStack) -> Iterator[_Opened]:
    if not isinstance(source, Run | str | os.PathLike):
        raise InputError(f"a run is a Run, a name or a bundle's path, not {type(source).__name__}")
    name, home = (source.name, source.workspace) if isinstance(source, Run) else (os.fspath(source), folder)
    if is_bundle(source):
        yield _Opened(*stack.enter_context(open_bundle(name)), Path(name).name)
        return
    is_file = not isinstance(source, Run) and os.path.isfile(name)  # noqa: PTH113 (too long for Path, perhaps)
    if workspace_exists(home) or not is_file:
        workspace = stack.enter_context(open_workspace(home))
        stack.enter_context(workspace.transaction(write=False))
        exact = find_run(workspace, name)
        members = [run for run in list_runs(workspace) if run.name.startswith(f"{name.rstrip('/')}/")]
        if exact or members or not is_file:
            for run in [exact] if exact else members or [get_run(workspace, name)]:
                yield _Opened(workspace, run, "" if home == folder else str(home))
            return
    raise InputError(f"{name} is a file, but no bundle; `scotoma export RUN --bundle --out FILE` writes one")


def _names(opened: Sequence[_Opened]) -> list[str]:
    """Runs of one name, such as a bundle and its successor, are told apart by where they are from."""
    own = [each.run.name for each in opened]
    names: list[str] = []
    for each in opened:
        stem = each.run.name + (f" ({each.origin})" if each.origin and own.count(each.run.name) > 1 else "")
        name, number = stem, 1
        while name in names:
            number += 1
            name = f"{stem} ({number})"
        names.append(name)
    return names
