"""`scotoma view`."""

import html
import os
import secrets
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from typer import Argument, Option

from scotoma.cli import options
from scotoma.cli.options import TrustCode
from scotoma.cli.output import say


def view(
    run: Annotated[str | None, Argument(metavar="[RUN]", help="The run to open first.")] = None,
    port: Annotated[
        int | None,
        Option(metavar="P", min=0, max=65535, help="The port.  [default: 7878, or the next free]"),
    ] = None,
    embedder: Annotated[
        str | None, Option(metavar="SPEC", help="The SigLIP or CLIP that lays out the map, or `words`.")
    ] = None,
    browser: Annotated[bool, Option(help="Open a browser, if this is a desktop's terminal.")] = True,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Open the dashboard, to review failures and correct labels.

    \b
      scotoma view
      scotoma view latest
    """
    import scotoma
    from scotoma.store.workspace import workspace_folder
    from scotoma.web import server
    from scotoma.web.app import create_app

    folder = workspace_folder(workspace)
    server.check_workspace(folder)
    token = secrets.token_hex(24)
    query = ({"run": scotoma.open_run(run, folder).name} if run else {}) | {"token": token}
    page = f"{'overview' if run else ''}?{urlencode(query)}"
    with server.listen(port) as listener, ExitStack() as stack, suppress(KeyboardInterrupt):
        address = f"http://{server.HOST}:{listener.getsockname()[1]}/{page}"
        app = create_app(folder, embedder, token, trust_code=trust_code)
        print(address, flush=True)
        say(f"The dashboard for {folder} is at that address, whose token is its password. Ctrl-C stops it.")
        if browser and _is_desktop():
            _open_browser(address, Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scotoma-"))))
        server.serve(app, listener)


def _open_browser(address: str, private: Path) -> None:
    """By way of a file, since every user of the machine can read a browser's command line."""
    import webbrowser

    page = private / "open.html"
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(address)}">')
    webbrowser.open(page.as_uri())


def _is_desktop() -> bool:
    """Elsewhere, a text browser would take over the terminal."""
    has_screen = sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    return bool(has_screen) and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ
