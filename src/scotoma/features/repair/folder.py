"""A repair's folder. The adapter lies at its top, where any other JSON file would count as part of it."""

import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from scotoma.core.errors import InputError
from scotoma.core.files import check_place, check_removable, write_file
from scotoma.features.repair.arms import REPAIR, Arm
from scotoma.features.repair.export import OPENAI, TRL

_OWN_FILES = (
    "adapter_config.json",
    "adapter_model.safetensors",
    "fix.json",
    "README.md",
    TRL,
    OPENAI,
    "held_out.jsonl",
)

_WORK = ("repair/**/*.pt", "repair/losses/*", "fix.json")  # what only --fresh may replace


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def records(self) -> Path:
        return self.path / "repair"

    @property
    def scratch(self) -> Path:
        """Checkpoints and image features. It goes when the repair is done."""
        return self.records / "scratch"

    def adapter(self, arm: Arm) -> Path:
        return self.path if arm.name == REPAIR else self.path / "others" / arm.name

    @contextmanager
    def held(self) -> Iterator[None]:
        check_place(self.path)
        try:
            if self.path.exists() and not self.records.is_dir() and any(self.path.iterdir()):
                raise InputError(f"{self.path} holds other files; choose a new or empty folder for --out")
            self.records.mkdir(parents=True, exist_ok=True)
            lock = filelock.FileLock(self.records / "lock")
            lock.acquire(timeout=0)
        except filelock.Timeout as error:
            raise InputError(f"another process is working in {self.path}") from error
        except OSError as error:
            raise InputError(f"cannot use {self.path} for --out: {error.strerror or error}") from error
        try:
            yield
        finally:
            lock.release()

    def claim(self, plan: Mapping[str, Any], fresh: bool) -> str:
        """A token that stays the same while the same repair resumes. One with another plan is refused."""
        stored, plan = self.read("plan"), json.loads(json.dumps(plan))
        changed = [name for name in plan if stored and stored["plan"].get(name) != plan[name]]
        if stored and not fresh and not changed:
            return str(stored["token"])
        if changed and not fresh and any(next(self.path.glob(each), None) for each in _WORK):
            raise InputError(
                f"{self.path} holds a repair with other {' and '.join(changed)}; "
                "choose another --out, or add --fresh to replace it"
            )
        if stored:
            check_removable([*(self.path / name for name in _OWN_FILES), *self.path.glob("images/*")])
        for name in _OWN_FILES if stored else ():
            (self.path / name).unlink(missing_ok=True)
        made = [
            self.path / "others",
            self.path / "images",
            *(self.records / name for name in ("losses", "samples")),
        ]
        for folder in (*made, self.scratch / "checkpoints", self.scratch / "features") if stored else ():
            shutil.rmtree(folder, ignore_errors=True)
        for name in ("verdict", "targets", "cost"):
            (self.records / f"{name}.json").unlink(missing_ok=True)
        self.write("plan", {"token": (token := uuid.uuid4().hex[:6]), "plan": plan})
        return token

    def read(self, name: str) -> Any:
        path = self.records / f"{name}.json"
        try:
            return json.loads(path.read_bytes()) if path.exists() else None
        except ValueError as error:
            raise InputError(f"{path} is damaged; delete it, or choose another --out") from error

    def write(self, name: str, value: Any) -> None:
        write_file(self.records / f"{name}.json", json.dumps(value, indent=2) + "\n")
