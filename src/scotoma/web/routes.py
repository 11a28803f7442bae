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
from scotoma.features.correct.api import correct, list_corrections
from scotoma.features.grades.api import grade_picture
from scotoma.features.runs.api import Run
from scotoma.features.runs.delete import delete_run
from scotoma.features.runs.sheets import review_sheet
from scotoma.features.selections import api as selections
from scotoma.store.workspace import Workspace, open_workspace
from scotoma.web.focus import Focus, read_focus
from scotoma.web.images import forget_thumbnails
from scotoma.web.outcomes import check_task
from scotoma.web.run_cache import RunCache
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.cards import trial_cards
from scotoma.web.views.causes import causes
from scotoma.web.views.compare import Comparisons
from scotoma.web.views.explore import MOST_CARDS, cards, explore, telling_trials
from scotoma.web.views.figures import Json
from scotoma.web.views.item import item_view
from scotoma.web.views.maps import Maps
from scotoma.web.views.overview import overview
from scotoma.web.views.repairs import repairs
from scotoma.web.views.runs import RunList
from scotoma.web.views.selections import export_archive, selection_list
from scotoma.web.views.tasks import tasks

Text = Annotated[str, Body()]
Maybe = Annotated[str | None, Body()]
Texts = Annotated[list[str], Body()]
Flag = Annotated[bool, Body()]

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
    def get_pulse(run: str | None = None, other: str | None = None) -> Response:
        return JsonAnswer(runs.pulse(run, other))

    @routes.get("/overview")
    def get_overview(run: str) -> Response:
        live = {"status": runs.line(run)}
        return of_run(
            run, lambda opened, now: _overview(opened, now) | live | {"repairs": repairs(opened, run)}
        )

    @routes.get("/causes")
    def get_causes(run: str) -> Response:
        return of_run(run, lambda opened, now: now.remember("causes", lambda: causes(opened, now)))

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

    @routes.get("/differences")
    def get_differences(request: Request, run: Annotated[list[str], Query()]) -> Response:
        return JsonAnswer(comparisons.differences(run, request.query_params))

    @routes.get("/trials")
    def get_trials(
        run: str, item: Annotated[list[str], Query()], trial: Annotated[list[str], Query()]
    ) -> Response:
        pairs = list(zip(item, trial, strict=False))[:MOST_CARDS]
        return of_run(run, lambda workspace, now: {"cards": trial_cards(workspace, now, pairs)})

    @routes.post("/sheet")
    def get_sheet(
        request: Request,
        run: str,
        kind: Literal["csv", "xlsx"],
        items: Texts,
        trials: Annotated[list[str] | None, Body()] = None,
        others: Annotated[list[tuple[str, str]] | None, Body()] = None,
        against: str | None = None,
    ) -> Response:
        """`others` are the item and trial of the run `against`, row for row."""
        now, query = library.snapshot(run), request.query_params
        with open_workspace(library.folder) as workspace:
            if trials is None:
                found = telling_trials(workspace, now, read_focus(now, query), query, items)
                items, trials = list(found), [each["trial"] for each in found.values()]
            sheet = review_sheet(workspace, now.run, now.items, list(zip(items, trials, strict=False)))
            if against and others:
                first = library.snapshot(against)
                sheet = sheet.beside(review_sheet(workspace, first.run, first.items, others), against)
            return Response(sheet.encoded(kind), media_type="application/octet-stream")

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


def change_routes(library: RunCache, trust_code: bool) -> APIRouter:
    routes = APIRouter()

    @routes.post("/selection")
    def save(
        request: Request, run: str, name: Text, origin: Text, items: Texts, replace: Flag = False
    ) -> Response:
        focus = read_focus(library.snapshot(run), request.query_params)
        saved = selections.save_selection(
            name,
            run,
            items,
            probe=focus.trials.name,
            condition=dict(focus.by),
            origin=origin,
            replace=replace,
            workspace=library.folder,
        )
        return JsonAnswer({"name": saved.name})

    @routes.delete("/selection")
    def delete(name: str) -> Response:
        selections.delete_selection(name, library.folder)
        return JsonAnswer({})

    @routes.post("/correction")
    def correct_item(
        run: str,
        item: Maybe = None,
        answer: Maybe = None,
        answered: Maybe = None,
        trial: Maybe = None,
        exclude: Flag = False,
        undo: Flag = False,
    ) -> Response:
        own = Run(run, library.folder)
        made = list_corrections(own)["corrections"] if undo else []
        correct(own, item, answer, exclude, answered=answered, trial=trial, undo=undo, trust_code=trust_code)
        library.forget(run)
        return JsonAnswer({"item": item or made[-1]["item"]})

    @routes.post("/run")
    def change_run(run: str, name: Maybe = None, note: Maybe = None) -> Response:
        own = Run(run, library.folder)
        if name and name != run:
            own.rename(name)
        if note is not None:
            own.set_note(note)
        return JsonAnswer({"run": own.name})

    @routes.delete("/run")
    def remove_run(run: str) -> Response:
        delete_run(run, library.folder)
        library.forget(run)
        forget_thumbnails()
        return JsonAnswer({})

    @routes.post("/grade")
    def grade(run: str, trial: Text, right: Annotated[bool | None, Body(alias="correct")] = None) -> Response:
        grade_picture(library.folder, run, trial, right)
        return JsonAnswer({})

    return routes
