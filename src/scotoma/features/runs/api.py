"""Stored runs."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scotoma.core.errors import InputError
from scotoma.features.runs.status import status_of
from scotoma.store import runs
from scotoma.store.replies import storable
from scotoma.store.tables import count_statuses, root_score
from scotoma.store.workspace import Workspace, inputs_file, open_workspace, workspace_exists, workspace_folder

if TYPE_CHECKING:
    import pandas as pd

    from scotoma.features.report.formats import Report

Location = str | os.PathLike[str]
_LONGEST_NAME = 200


class Run:
    """One model's trials on one set of items. It holds no open file, and reads its workspace each time."""

    def __init__(self, name: str, workspace: Path) -> None:
        self.name = name
        self.workspace = workspace

    @property
    def complete(self) -> bool:
        """Whether the run reached its end with no errors."""
        return bool(self.describe()["complete"])

    def describe(self) -> dict[str, Any]:
        """The run's line in `scotoma runs`."""
        with open_workspace(self.workspace) as workspace, workspace.transaction(write=False):
            record = runs.get_run(workspace, self.name)
            counts, items = count_statuses(workspace, record), runs.count_items(workspace, record)
            status, headline = status_of(workspace, record, counts["error"]), root_score(workspace, record)
        return {
            "run": record.name,
            "model": record.model,
            "data": record.state.source,
            "complete": record.is_complete(counts),
            "items": items,
            "probes": record.state.probes,
            "counts": counts,
            "updated": record.updated,
            "note": record.state.note,
            "headline": headline,
            **status,
        }

    def set_note(self, note: str | None) -> None:
        """A few words of your own, which `runs` and the dashboard show. Nothing, or "", removes them."""
        with open_workspace(self.workspace) as workspace:
            runs.save_note(
                workspace, runs.get_run(workspace, self.name), storable((note or "").strip()) or None
            )

    def rename(self, name: str) -> None:
        """Its selections follow it. The command that made it then needs this as `--name`."""
        check_run_name(name)
        with open_workspace(self.workspace) as workspace, workspace.sole_writer(self.name):
            if runs.find_run(workspace, name):
                raise InputError(f'there is a run "{name}" already; choose another name, or delete that one')
            with workspace.sole_writer(name), workspace.transaction():
                runs.rename_run(workspace, self.name, name)
                for each in runs.list_runs(workspace):
                    _follow_rename(workspace, each, self.name, name)
                if (inputs := inputs_file(self.workspace, self.name)).exists():
                    inputs.replace(inputs_file(self.workspace, name))
        self.name = name

    def report(self, by: str | Sequence[str] = (), *, trust_code: bool = False) -> Report:
        """The run's figures and findings. `by` names item fields to break the figures down by.

        With `trust_code`, the images that it shows may be made by a corruption that a bundle names.
        """
        from scotoma.features.report.build import build_result
        from scotoma.features.report.formats import Report

        with open_workspace(self.workspace, trust_code=trust_code) as workspace:
            return Report(build_result(workspace, self.name, [by] if isinstance(by, str) else by))

    def trials(self) -> pd.DataFrame:
        """A row per trial, with its prompt, reply and verdict."""
        from scotoma.features.runs.export import trial_table

        with open_workspace(self.workspace) as workspace:
            return trial_table(workspace, self.name)

    def export(
        self,
        out: Location,
        *,
        bundle: bool = False,
        pictures: bool = False,
        failures: bool = False,
        corrected: bool = False,
    ) -> None:
        """Write `trials()` to a .jsonl, .csv or .parquet file.

        With `bundle`, write the whole run as one portable file instead, which `import_run` and `compare`
        read. `pictures` puts the run's images in it too. With `failures`, write the items that it gets wrong
        as a .csv or .xlsx sheet for review. With `corrected`, write its items as a data file, as corrected.
        """
        if bundle + failures + corrected > 1:
            raise InputError("give one of --bundle, --failures and --corrected")
        if failures or corrected:
            from scotoma.features.runs.sheets import write_corrected, write_failures

            with open_workspace(self.workspace) as workspace:
                write = write_failures if failures else write_corrected
                write(workspace, runs.get_run(workspace, self.name), Path(out).expanduser())
        elif bundle:
            from scotoma.features.runs.bundles import export_bundle

            export_bundle(self.workspace, self.name, Path(out).expanduser(), pictures=pictures)
        elif pictures:
            raise InputError("--pictures is for a bundle; pass --bundle too")
        else:
            from scotoma.features.runs.export import write_trials

            write_trials(self.trials(), Path(out).expanduser())

    def __repr__(self) -> str:
        return f"<Run {self.name!r} in {self.workspace}>"

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def check_run_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise InputError(f"a run's name is 1 to {_LONGEST_NAME} printable characters")


def _follow_rename(workspace: Workspace, run: runs.RunRecord, old: str, new: str) -> None:
    state = run.state
    if run.name == new and state.command:
        words = shlex.split(state.command)
        kept = [
            word
            for before, word in zip(["", *words], words, strict=False)
            if before != "--name" and word.partition("=")[0] != "--name"
        ]
        state.command = shlex.join([*kept, "--name", new])
    elif state.repair and state.repair["run"] == old:
        state.repair["run"] = new
    else:
        return
    runs.save_run(workspace, run)


def open_run(name: str, workspace: Location | None = None) -> Run:
    """A stored run, by name."""
    folder = workspace_folder(workspace)
    with open_workspace(folder) as opened:
        return Run(runs.get_run(opened, name).name, folder)


def list_runs(workspace: Location | None = None) -> list[Run]:
    """A workspace's runs, oldest first."""
    folder = workspace_folder(workspace)
    if not workspace_exists(folder):
        return []
    with open_workspace(folder) as opened:
        return [Run(record.name, folder) for record in runs.list_runs(opened)]
