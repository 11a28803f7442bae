"""What the page may ask for, and the little that it may change. The addresses are not a public interface."""

import json
import shutil
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Body, Query, Request
from fastapi.responses import FileResponse, Response
from starlette.background import BackgroundTask

from scotoma.core.model import Embedder
from scotoma.features.grades.api import grade_picture
from scotoma.features.selections import api as selections
from scotoma.store.workspace import Workspace, open_workspace
from scotoma.web.focus import Focus, read_focus
from scotoma.web.outcomes import check_task
from scotoma.web.run_cache import RunCache
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.compare import Comparisons
from scotoma.web.views.explore import cards, explore
from scotoma.web.views.figures import Json
from scotoma.web.views.item import item_view
from scotoma.web.views.maps import Maps
from scotoma.web.views.overview import overview
from scotoma.web.views.repairs import repairs
from scotoma.web.views.runs import RunList
from scotoma.web.views.selections import export_archive, selection_list
from scotoma.web.views.tasks import tasks

Text = Annotated[str, Body()]

_MANY_TRIALS = 20_000


class JsonAnswer(Response):
    """In ASCII, since a reply may hold half a character."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":"), allow_nan=False, default=np.generic.item).encode()


def prepare(workspace: Workspace, snapshot: Snapshot) -> None:
    """The overview, and a large probe's pooled conditions, whose figures the report does not have."""
    _overview(workspace, snapshot)
    for name, trials in snapshot.probes.items():
        if len(trials.table) > _MANY_TRIALS:
            whole = read_focus(snapshot, {"probe": name})
            steps = [{f"at.{whole.along}": str(step)} for step in whole.choices.get(whole.along or "", ())]
            for query in ({}, *steps):
                _tasks(snapshot, read_focus(snapshot, whole.query | query), None)


def _overview(workspace: Workspace, snapshot: Snapshot) -> Json:
    return snapshot.remember("overview", lambda: overview(workspace, snapshot))


def _tasks(snapshot: Snapshot, focus: Focus, by: str | None) -> Json:
    return snapshot.remember(("tasks", focus.key, by), lambda: tasks(snapshot, focus, by))


def read_routes(library: RunCache, embedder: str | Embedder | None, trust_code: bool) -> APIRouter:
    routes = APIRouter()
    runs, maps, comparisons = RunList(library), Maps(library.folder, embedder), Comparisons(library)

    def of_run(name: str, view: Callable[[Workspace, Snapshot], Json]) -> Response:
        snapshot = library.snapshot(name)
        with open_workspace(library.folder) as workspace:
            return JsonAnswer(view(workspace, snapshot) | {"version": snapshot.version})

    @routes.get("/runs")
    def get_runs() -> Response:
        return JsonAnswer(runs.view())

    @routes.get("/pulse")
    def get_pulse(run: str | None = None) -> Response:
        return JsonAnswer(runs.pulse(run))

    @routes.get("/overview")
    def get_overview(run: str) -> Response:
        return of_run(
            run, lambda workspace, now: _overview(workspace, now) | {"repairs": repairs(workspace, run)}
        )

    @routes.get("/tasks")
    def get_tasks(request: Request, run: str, by: str | None = None) -> Response:
        return of_run(run, lambda _, now: _tasks(now, read_focus(now, request.query_params), by))

    @routes.get("/explore")
    def get_explore(request: Request, run: str) -> Response:
        query = request.query_params
        return of_run(run, lambda workspace, now: explore(workspace, now, read_focus(now, query), query))

    @routes.get("/cards")
    def get_cards(request: Request, run: str, item: Annotated[list[str], Query()]) -> Response:
        query = request.query_params
        return of_run(run, lambda workspace, now: cards(workspace, now, read_focus(now, query), query, item))

    @routes.get("/item")
    def get_item(request: Request, run: str, item: str, trial: str | None = None) -> Response:
        def view(workspace: Workspace, now: Snapshot) -> Json:
            query, chosen = request.query_params, trial
            if not chosen and now.probes:
                found = cards(workspace, now, read_focus(now, query), query, [item])["cards"]
                chosen = found[0]["trial"] if found else None
            return item_view(workspace, now, item, chosen)

        return of_run(run, view)

    @routes.get("/map")
    def get_map(
        request: Request, run: str, alpha: Annotated[float, Query(ge=0, le=0.95)] = 0.1, version: str = ""
    ) -> Response:
        now = library.snapshot(run)
        focus = read_focus(now, request.query_params)
        task = check_task(request.query_params.get("task")) if focus.trials.has_captions else None
        return JsonAnswer(maps.map(now, focus, task, alpha, version or now.version))

    @routes.get("/alike")
    def get_alike(run: str, text: Annotated[str, Query(min_length=1, max_length=500)]) -> Response:
        return JsonAnswer(maps.alike(library.snapshot(run), text))

    @routes.get("/compare")
    def get_compare(run: Annotated[list[str], Query()]) -> Response:
        return JsonAnswer(comparisons.view(run))

    @routes.get("/selections")
    def get_selections() -> Response:
        return JsonAnswer(selection_list(library.folder))

    @routes.get("/selection")
    def get_selection(name: str) -> Response:
        return JsonAnswer(selections.open_selection(name, library.folder).to_dict())

    @routes.get("/export")
    def get_export(name: str, layout: Literal["native", "coco"]) -> Response:
        archive = export_archive(library.folder, name, layout, trust_code)
        return FileResponse(archive, background=BackgroundTask(shutil.rmtree, archive.parent))

    return routes


def change_routes(library: RunCache) -> APIRouter:
    routes = APIRouter()

    @routes.post("/selection")
    def save(
        request: Request, run: str, name: Text, origin: Text, items: Annotated[list[str], Body()]
    ) -> Response:
        focus = read_focus(library.snapshot(run), request.query_params)
        saved = selections.save_selection(
            name,
            run,
            items,
            probe=focus.trials.name,
            condition=dict(focus.by),
            origin=origin,
            workspace=library.folder,
        )
        return JsonAnswer({"name": saved.name})

    @routes.delete("/selection")
    def delete(name: str) -> Response:
        selections.delete_selection(name, library.folder)
        return JsonAnswer({})

    @routes.post("/grade")
    def grade(run: str, trial: Text, correct: Annotated[bool | None, Body()] = None) -> Response:
        grade_picture(library.folder, run, trial, correct)
        return JsonAnswer({})

    return routes
