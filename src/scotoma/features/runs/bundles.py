"""A run to a bundle, and back."""

import logging
import os
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.core.inputs import note_input
from scotoma.store import bundles, runs
from scotoma.store.rows import put_rows, take_rows
from scotoma.store.tables import caption_replies
from scotoma.store.trust import code_to_repeat
from scotoma.store.workspace import Workspace, open_workspace

log = logging.getLogger("scotoma")


def export_bundle(folder: Path, name: str, out: Path, *, pictures: bool) -> None:
    with open_workspace(folder) as workspace:
        with workspace.transaction(write=False):
            run = runs.get_run(workspace, name)
            rows = take_rows(workspace, run, checked_phrases(workspace, run))
        bundles.write_bundle(workspace, rows, out, pictures=pictures)


def restore_bundle(path: str | os.PathLike[str], folder: Path, name: str | None, *, fresh: bool) -> str:
    """Returns the run's name, which by default is the one that it had."""
    note_input(Path(path).expanduser())
    with bundles.open_bundle(path) as (source, run):
        name, rows = name or run.name, take_rows(source, run)
        code = code_to_repeat(source, run, with_model=False)
        with open_workspace(folder, create=True) as workspace, workspace.sole_writer(name):
            if (old := runs.find_run(workspace, name)) and not fresh:
                raise InputError(
                    f'there is a run "{name}" already. Choose another --name, or replace it with --fresh'
                )
            for picture in bundles.held_pictures(source, rows):
                workspace.keep_picture(picture)
            with workspace.transaction():
                if old:
                    runs.delete_run(workspace, old)
                put_rows(workspace, rows, name)
    for each in sorted(code):
        log.warning("it names the code %s, which only a command with --trust-code will import", each)
    return name


def checked_phrases(workspace: Workspace, run: runs.RunRecord) -> set[str]:
    """The checker's vectors are shared between runs, so only this run's are to leave with it."""
    if not run.state.checker:
        return set()
    from scotoma.grading.captions.checking import phrase
    from scotoma.grading.captions.claims import claims_of

    references = {item.id: item.references for item in runs.load_items(workspace, run)}
    captions = {(item, text) for item, _, text in caption_replies(workspace, run)}
    return {phrase(claim) for item, text in captions for claim in claims_of(text, references[item]).unmatched}
