"""`why`: the cause of a run's failures, or of its difference from another run."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.model import Model
from scotoma.core.safe_csv import to_csv
from scotoma.core.text import plural, shorten
from scotoma.engine.extension import extend
from scotoma.features.report.build import build_result
from scotoma.features.runs.api import Location, Run, open_run
from scotoma.features.runs.models import check_server, model_of
from scotoma.features.why import failures
from scotoma.features.why.difference import Ask, Comparer
from scotoma.features.why.page import difference_page, failures_page
from scotoma.features.why.result import Difference, Failures
from scotoma.grading import wants_judge
from scotoma.inference.cached_model import CachedModel, Reporter, ask_all
from scotoma.models import ModelSource
from scotoma.models.stored import with_tiles
from scotoma.render.document import Document
from scotoma.render.page import Page
from scotoma.render.progress import watching
from scotoma.results.label_errors import suspected_labels
from scotoma.results.run_data import RunData
from scotoma.store.runs import get_run
from scotoma.store.selections import get_selection
from scotoma.store.workspace import open_workspace, workspace_flags

_SAMPLE = 20


class Explanation(Document[Failures | Difference]):
    """The causes that `why` found. It prints as text, and shows as a page in a notebook."""

    @property
    def complete(self) -> bool:
        """False if a budget or a failed request left some item's search unfinished."""
        return not (isinstance(self._result, Failures) and self._result.unfinished)

    def to_dict(self) -> dict[str, Any]:
        return self._result.to_dict()

    def _page(self, *, in_terminal: bool = False) -> Page:
        if isinstance(self._result, Difference):
            return difference_page(self._result)
        return failures_page(self._result, in_terminal=in_terminal)

    def _own_formats(self) -> Mapping[str, Any]:
        record = self.to_dict()
        rows = record["items"] if "items" in record else record["candidates"]
        return {"csv": lambda: to_csv(list(rows[0]) if rows else [], (list(row.values()) for row in rows))}


def why(
    run: Run | str,
    workspace: Location | None = None,
    *,
    item: str | Sequence[str] = (),
    limit: int | None = None,
    finding: int | None = None,
    selection: str | None = None,
    max_requests: int | None = None,
    against: Run | str | None = None,
    model: ModelSource | None = None,
    against_model: ModelSource | None = None,
    model_options: Mapping[str, Any] | None = None,
    trust_code: bool = False,
    progress: bool | None = None,
) -> Explanation:
    """Find the edit that undoes each failure. The same call again resumes, and asks nothing twice.

    Args:
        item: The ids of the failed items to explain. By default, a fair sample of `limit`, or of 20.
        finding: Explain the failures behind the report's finding of this number.
        selection: Explain the failures in this saved selection.
        against: Another run of the same model on the same items. Explain why `run` differs from it.
        model: The run's model, if that was a Python function. `against_model` is that of `against`.
        model_options: Those that the run could not keep, such as a key, and those of how it runs.
    """
    source = run if isinstance(run, Run) else open_run(run, workspace)
    ids = [str(each) for each in (item if isinstance(item, list | tuple) else [item])]
    for flag, value in (("limit", limit), ("max-requests", max_requests)):
        if value is not None and value < 1:
            raise InputError(f"--{flag} must be at least 1, not {value}")
    with ExitStack() as stack:
        opened = stack.enter_context(open_workspace(source.workspace))
        stack.enter_context(opened.sole_writer(source.name))
        reporter = Reporter(source.name, stack.enter_context(watching(progress)).update)
        data = RunData(opened, get_run(opened, source.name))
        if data.run.draws:
            raise InputError(f'the run "{source.name}" drew images, and `why` explains answers')
        if against is None:
            items = _chosen(data, ids, limit, finding, selection)
            opener = partial(model_of, opened, data.run, model, model_options, trust_code)
            return Explanation(_explain(data, items, opener, reporter, max_requests))
        if ids or finding or selection:
            raise InputError("--against compares whole runs; leave out --item, --finding and --selection")
        other = against if isinstance(against, Run) else open_run(against, source.workspace)
        home = (
            opened
            if other.workspace == source.workspace
            else stack.enter_context(open_workspace(other.workspace))
        )
        reference = RunData(home, get_run(home, other.name))

        def asking(own: RunData, opened_model: Model) -> Ask:
            stack.callback(opened_model.close)
            cached = CachedModel(own.workspace, own.run, opened_model, reporter)
            return lambda requests: ask_all(own.workspace, cached, requests, reporter)

        usual = model_of(home, reference.run, against_model, model_options, trust_code)
        one_tile = with_tiles(
            reference.run.model, reference.run.definition, reference.run.state.model_options, against_model, 1
        )
        ask_run = None
        with suppress(*[InputError] * (model is None)):  # without it, only the reference is asked again
            ask_run = asking(data, model_of(opened, data.run, model, None, trust_code))
        ask_one_tile = asking(reference, one_tile) if one_tile else None
        return Explanation(
            Comparer(data, reference, asking(reference, usual), ask_run, ask_one_tile).explain()
        )


def stored_explanation(data: RunData) -> Failures:
    """Of the failures that have been searched, with no request."""
    failed, searched = (
        failures.failed_items(data),
        failures.searched(data) if not data.run.is_imported else (),
    )
    suspects = suspected_labels(data.workspace, data.run, failed)
    items = [item for item in failed if item.id in searched or item.id in suspects]
    found = list(failures.explained(data, items, suspects)) if items and not data.run.is_imported else []
    return Failures(
        data.run.name,
        data.run.model,
        len(failed),
        found,
        workspace_flags=workspace_flags(data.workspace.folder),
    )


def _chosen(
    data: RunData, ids: Sequence[str], limit: int | None, finding: int | None, selection: str | None
) -> list[Item]:
    failed, name = failures.failed_items(data), data.run.name
    if not any(item.has_ground_truth for item in data.items):
        raise InputError(
            f'the items of "{name}" have no ground truth, so none has failed; --against compares it '
            "with another run"
        )
    known = {item.id: item for item in failed}
    for item_id in ids:
        if item_id not in known:
            is_there = any(item.id == item_id for item in data.items)
            raise InputError(
                f'item {item_id} did not fail in "{name}"'
                if is_there
                else f'"{name}" has no item "{item_id}"'
            )
    if ids:
        return [known[item_id] for item_id in dict.fromkeys(ids)][:limit]
    if finding is not None:
        findings = build_result(data.workspace, name).findings
        if not 1 <= finding <= len(findings):
            raise InputError(
                f'"{name}" has {plural(len(findings), "finding")}, so there is no finding {finding}'
            )
        failed = [item for item in failed if item.id in findings[finding - 1].items]
    if selection is not None:
        members = set(get_selection(data.workspace, selection).items)
        failed = [item for item in failed if item.id in members]
    return failed[: limit or _SAMPLE]


def _explain(
    data: RunData,
    items: Sequence[Item],
    open_model: partial[Model],
    reporter: Reporter,
    max_requests: int | None,
) -> Failures:
    workspace, run = data.workspace, data.run
    if any(map(wants_judge, items)):
        raise InputError("these items are graded by a judge, and `why` needs a grader that works by rule")
    suspects, errors = suspected_labels(workspace, run, items), []
    if searched := [item for item in items if item.id not in suspects]:
        model = open_model()
        try:
            check_server(workspace, run, model, reporter)
            errors = extend(
                workspace, run, model, failures.search_plan(data), searched, reporter, max_requests
            )
        finally:
            model.close()
    found = list(failures.explained(data, items, suspects))
    unfinished = sorted({item.id for item in items} - {each.item.id for each in found})
    notes = (
        [f"{plural(len(errors), 'request')} failed, such as with: {shorten(errors[0], 200)}"]
        if errors
        else []
    )
    if unfinished:
        notes.append(
            f"The search is unfinished for {plural(len(unfinished), 'item')}. The same command carries on."
        )
    count = len(failures.failed_items(data))
    return Failures(run.name, run.model, count, found, unfinished, notes, workspace_flags(workspace.folder))
