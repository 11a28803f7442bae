"""The dashboard as a web application: its page, its data and its images."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from scotoma.core.errors import PictureError, ScotomaError
from scotoma.core.model import Embedder
from scotoma.web import images
from scotoma.web.jobs import PendingError
from scotoma.web.routes import JsonAnswer, change_routes, prepare, read_routes
from scotoma.web.run_cache import RunCache
from scotoma.web.server import Guard

STATIC = Path(__file__).parent / "static"
VIEWS = ("", "overview", "tasks", "explore", "item", "selections", "compare", "differences", "causes")

# Windows may have another type on record, and a browser refuses a module that is sent as that.
mimetypes.add_type("text/javascript", ".js")


def create_app(
    folder: Path,
    embedder: str | Embedder | None = None,
    token: str | None = None,
    *,
    trust_code: bool = False,
) -> ASGIApp:
    """With a `token`, it answers only those who have it."""
    app = FastAPI(openapi_url=None)
    library = RunCache(folder, prepare)
    app.include_router(read_routes(library, embedder, trust_code), prefix="/api")
    app.include_router(change_routes(library, trust_code), prefix="/api")
    app.mount("/static", StaticFiles(directory=STATIC))
    for view in VIEWS:
        app.get(f"/{view}")(lambda: FileResponse(STATIC / "index.html"))

    @app.get("/pictures/{key}")
    @app.get("/pictures/{key}/{place}")
    def picture(key: str, place: int | None = None, size: str = "small") -> Response:
        try:
            data, kind = images.encode(folder, key, place, size, trust_code)
        except PictureError as error:
            return JsonAnswer({"error": str(error)}, 404)
        return Response(
            data, media_type=kind, headers={"Cache-Control": "private, max-age=31536000, immutable"}
        )

    app.add_exception_handler(ScotomaError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_exception_handler(PendingError, _ask_again)
    return Guard(app, token)


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return JsonAnswer(
            {"error": "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())}, 400
        )
    return JsonAnswer({"error": str(error)}, 400)


def _ask_again(request: Request, error: Exception) -> Response:
    assert isinstance(error, PendingError)
    return JSONResponse(error.progress, 202)
