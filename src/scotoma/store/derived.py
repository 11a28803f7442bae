"""Results that are slow to work out and safe to delete, as JSON files under the workspace's cache/."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.store.workspace import Workspace

_MOST_BYTES = 200_000_000


class Derived:
    """`about` must name everything that its values depend on, besides their own keys."""

    def __init__(self, workspace: Workspace, *about: object) -> None:
        self._folder = workspace.folder / "cache" / "derived"
        self._about = about

    def find(self, key: object) -> Any:
        try:
            return json.loads((self._folder / content_key(self._about, key)).read_bytes())
        except (OSError, ValueError):
            return None

    def get(self, key: object, work_out: Callable[[], Any]) -> Any:
        if (value := self.find(key)) is None:
            value = work_out()
            with suppress(InputError, OSError):  # a full or read-only disk costs only time
                write_file(self._folder / content_key(self._about, key), json.dumps(value), is_output=False)
                self._drop_oldest()
        return value

    def _drop_oldest(self) -> None:
        files = {path: path.stat() for path in self._folder.glob("[!.]*")}
        total = 0
        for path in sorted(files, key=lambda each: -files[each].st_mtime):
            total += files[path].st_size
            if total > _MOST_BYTES:
                path.unlink(missing_ok=True)
