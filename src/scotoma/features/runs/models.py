"""A stored run's model, for the commands that ask it more."""

from collections.abc import Mapping
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.model import Model
from scotoma.core.trust import require_trust
from scotoma.engine.server_check import ServerCheck
from scotoma.inference.cached_model import CachedModel, Reporter
from scotoma.models import ModelSource
from scotoma.models.stored import reopen
from scotoma.store.runs import RunRecord, load_items
from scotoma.store.trust import code_to_repeat, is_foreign
from scotoma.store.workspace import Workspace


def model_of(
    workspace: Workspace,
    run: RunRecord,
    source: ModelSource | None,
    options: Mapping[str, Any] | None,
    trust_code: bool,
) -> Model:
    require_trust(
        f'the run "{run.name}"', code_to_repeat(workspace, run, with_model=source is None), trust_code
    )
    if source is None and not run.is_imported and is_foreign(workspace, run) and not trust_code:
        # Its options could send the user's images and key to any address.
        raise InputError(f'the run "{run.name}" came from a bundle; name its model with --model and -M')
    kept = None if source is not None and is_foreign(workspace, run) else run.state.model_options
    model = reopen(run.name, run.model, run.definition, kept, source, options or {})
    then, now = run.state.source_code, model.identity().source_code
    if not callable(source) and then and now and then != now:
        raise InputError(
            f'the code of {run.model} has changed since the run "{run.name}"; run its command again first'
        )
    return model


def check_server(workspace: Workspace, run: RunRecord, model: Model, reporter: Reporter) -> None:
    """A server may have been given another model since, and the two must not be mixed."""
    if model.identity().is_served:
        items = {item.id: item for item in load_items(workspace, run)}
        check = ServerCheck(workspace, run, CachedModel(workspace, run, model, reporter), items)
        if change := check.difference():
            raise InputError(f'{change}, so it is not the model of "{run.name}"; run its command again first')
