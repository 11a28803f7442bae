"""Saved selections. An export is a download, so that the page never names a path on the server."""

import shutil
import tempfile
from pathlib import Path

from scotoma.features.selections import api as selections
from scotoma.store.browsing import cover_pictures
from scotoma.store.runs import find_run
from scotoma.store.selections import Selection
from scotoma.store.workspace import Workspace, open_workspace, workspace_exists
from scotoma.web.images import address
from scotoma.web.views.figures import Json

_COVERS = 6


def selection_list(folder: Path) -> Json:
    if not workspace_exists(folder):
        return {"selections": []}
    with open_workspace(folder) as workspace:
        return {
            "selections": [_line(workspace, each) for each in reversed(selections.list_selections(folder))]
        }


def export_archive(folder: Path, name: str, layout: str, trust_code: bool) -> Path:
    """A zip file in a temporary folder of its own, which the caller removes."""
    scratch = Path(tempfile.mkdtemp(prefix="scotoma-"))
    try:
        selections.export_selection(
            name, scratch / "selection", format=layout, workspace=folder, trust_code=trust_code
        )
        return Path(shutil.make_archive(str(scratch / "archive"), "zip", scratch / "selection"))
    except BaseException:
        shutil.rmtree(scratch)
        raise


def _line(workspace: Workspace, selection: Selection) -> Json:
    run = find_run(workspace, selection.run)
    covers = cover_pictures(workspace, run, _COVERS, selection.items[: 10 * _COVERS]) if run else []
    record = selection.to_dict()
    return record | {
        "items": len(selection.items),
        "has_run": run is not None,
        "covers": [address(workspace.picture(digest)) for digest in covers],
    }
