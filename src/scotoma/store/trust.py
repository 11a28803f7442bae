"""The code that a stored run names, and whether its user chose that code."""

import json
from collections.abc import Iterable
from typing import NoReturn

from scotoma.core.errors import PictureError
from scotoma.core.items import Item
from scotoma.core.trust import grader_code, is_dotted, is_function, probe_code, refusal
from scotoma.store.runs import RunRecord, list_runs, stored_items
from scotoma.store.workspace import Workspace
from scotoma.transforms.corruptions.recipe import Corrupted

FROM_BUNDLE = "bundle-"  # starts the token of a run that came from one


def is_foreign(workspace: Workspace, run: RunRecord) -> bool:
    """Whether it came from a bundle or from imported replies, and not from a command of the user's."""
    if run.token.startswith(FROM_BUNDLE) or run.is_imported:
        return True
    # In a workspace of format 3, only its replies tell.
    query = "SELECT 1 FROM trials t JOIN replies r ON r.id = t.reply WHERE t.run = ? AND r.model_key = ?"
    return bool(workspace.connection.execute(query, (run.id, f"imported {run.token}")).fetchone())


def code_to_grade(workspace: Workspace, run: RunRecord, items: Iterable[Item] | None = None) -> set[str]:
    """What grading the run again would import, less what its own command named."""
    code = grader_code(stored_items(workspace, run) if items is None else items)
    corruptions = set() if run.is_imported else probe_code(run.state.probes)
    if (code or corruptions) and is_foreign(workspace, run):
        return code | corruptions
    return code - {run.definition.get("grader", "")}


def code_to_repeat(workspace: Workspace, run: RunRecord, *, with_model: bool) -> set[str]:
    """What a new run with the same items and probes, and perhaps the same model, would import."""
    code = code_to_grade(workspace, run)
    if is_foreign(workspace, run):
        conditions = workspace.connection.execute(
            "SELECT DISTINCT condition FROM trials WHERE run = ?", (run.id,)
        )
        kinds = (json.loads(text).get("corruption") for (text,) in conditions)
        code |= {*filter(is_dotted, kinds), *probe_code(run.state.probes)}
        if with_model and (is_function(run.model) or run.definition["model"].get("trust_remote_code")):
            code.add(run.model)
    return code


def vetted(workspace: Workspace, recipe: Corrupted) -> Corrupted:
    """Requests are shared between runs, so a corruption is the user's if any run of theirs names it."""
    if workspace.trust_code or not is_dotted(recipe.kind):
        return recipe
    if recipe.kind not in workspace.own_corruptions:
        naming = (run for run in list_runs(workspace) if recipe.kind in probe_code(run.state.probes))
        workspace.own_corruptions[recipe.kind] = not all(is_foreign(workspace, run) for run in naming)
    return recipe if workspace.own_corruptions[recipe.kind] else _Withheld(**vars(recipe))


class _Withheld(Corrupted):
    def render(self) -> NoReturn:
        raise PictureError(refusal("a bundle", [self.kind]))

    def portable(self) -> NoReturn:
        self.render()
