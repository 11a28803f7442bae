"""All that a worker needs to open the driver's model, on a machine that may not have its files."""

from __future__ import annotations

import ast
import functools
import logging
import os
import pickle
import pickletools
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError, ModelError
from scotoma.core.fingerprints import imported_names
from scotoma.core.hashing import content_key
from scotoma.core.model import Model
from scotoma.models import ModelSource, open_model
from scotoma.models.diffusion.adapter import DiffusersModel
from scotoma.models.local.adapter import LocalModel
from scotoma.models.local.weights import REPLY_SHAPING, TRAINING_STATE
from scotoma.models.options import is_secret
from scotoma.models.python import PythonModel

log = logging.getLogger("scotoma")

MOST_FOLDER_BYTES = 2**30


def own_modules(main: str, others: Iterable[str] = ()) -> dict[str, bytes]:
    """The source of these modules and of all that they import, by relative path. Libraries are left out.

    They are sought in the working directory, and in the folder on the path that holds `main`.
    """
    roots = _roots(main)
    files: dict[str, bytes] = {}
    seen: set[str] = set()
    waiting = [main, *others]
    while waiting:
        name = waiting.pop()
        if name in seen or name.partition(".")[0] in ("scotoma", "__main__", ""):
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        if found := _find(name, roots):
            root, path = found
            files[path.as_posix()] = (root / path).read_bytes()
            waiting += _imports(files[path.as_posix()], package=".".join(path.parent.parts))
    return files


def names_in_pickle(pickled: bytes) -> set[str]:
    """Whatever in it could name a module: those that it refers to, and those that its code imports."""
    texts = (argument for _, argument, _ in pickletools.genops(pickled) if isinstance(argument, str))
    return {text for text in texts if len(text) < 200 and all(map(str.isidentifier, text.split(".")))}


def _roots(main: str) -> list[Path]:
    folders = [Path(entry).absolute() for entry in sys.path]
    own = [each for each in folders if not {"site-packages", "dist-packages"} & set(each.parts)]
    own = [each for each in own if not each.is_relative_to(Path(ast.__file__).parent)]
    if main == "__main__":
        return [Path.cwd(), *(each for each in folders[:1] if each in own)]
    found = _find(main, [Path.cwd(), *own])
    return [Path.cwd(), *(found[:1] if found else ())]


def _find(name: str, roots: Sequence[Path]) -> tuple[Path, Path] | None:
    stem = Path(*name.split("."))
    paths = (stem / "__init__.py", stem.with_suffix(".py"))
    return next(((root, path) for root in roots for path in paths if (root / path).is_file()), None)


def _imports(source: bytes, package: str) -> Iterable[str]:
    try:
        return imported_names(ast.parse(source), package)
    except (SyntaxError, ValueError):
        return ()  # the worker meets the same fault, and says where it is


@dataclass(frozen=True, repr=False)  # its options may be secret
class Payload:
    pickled: bytes  # the source and options, which can be read only once the user's modules are in place
    identity: str | None  # what the worker's model must be, where weights can differ between machines
    advice: str  # for when the model does not open on a worker
    home: tuple[Path, list[str]] | None = None  # the working directory and path, for workers on this machine
    # The files of "code", and of the "model" and "adapter" folders, by their relative paths.
    folders: Mapping[str, Mapping[str, bytes]] = field(default_factory=dict)

    def open(self, scratch: Path) -> tuple[Model, list[str]]:
        """On a worker: its model, and the values that no message may show."""
        if self.home:
            os.chdir(self.home[0])
            sys.path[:] = self.home[1]
        else:
            self._unpack(scratch)
        source, options = pickle.loads(self.pickled)
        if "model" in self.folders:
            source = str(scratch / "model")
        if "adapter" in self.folders:
            options["adapter"] = str(scratch / "adapter")
        model = open_model(source, options)
        if self.identity and content_key(model.identity().facts) != self.identity:
            raise ModelError(f"{model.spec} or its adapter has other weights there than on the driver")
        return model, [str(value) for name, value in options.items() if value and is_secret(name)]

    def _unpack(self, scratch: Path) -> None:
        scratch.mkdir(mode=0o700, exist_ok=True)
        for folder, files in self.folders.items():
            for name, content in files.items():
                (scratch / folder / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / folder / name).write_bytes(content)
        # First, so that an older copy on this machine is never run in its place.
        sys.path.insert(0, str(scratch / "code"))
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))


def pack(model: Model, source: ModelSource, options: Mapping[str, Any], same_machine: bool) -> Payload:
    identity = None if isinstance(model, PythonModel) else content_key(model.identity().facts)
    if same_machine:
        return Payload(_pickle(model, source, options), identity, "", (Path.cwd(), list(sys.path)))
    if secrets := [name for name in options if is_secret(name)]:
        log.warning("%s goes to the workers, unencrypted unless the cluster uses TLS", " and ".join(secrets))
    if isinstance(model, LocalModel):
        return _pack_weights(model, dict(options), identity)
    if isinstance(model, DiffusersModel):
        return _pack_pipeline(model, dict(options), identity)
    pickled, advice = _pickle(model, source, options), "Each node needs the libraries that the model imports."
    if not isinstance(model, PythonModel):
        return Payload(pickled, identity, advice)
    if callable(source):
        named = source.func if isinstance(source, functools.partial) else source
        code = own_modules(getattr(named, "__module__", None) or "__main__", names_in_pickle(pickled))
    else:
        code = own_modules(model.spec.split(":")[1].removesuffix(".py").replace("/", "."))
    return Payload(
        pickled, None, f"{advice} Its Python source is sent, but no data file.", folders={"code": code}
    )


def _pack_weights(model: LocalModel, options: dict[str, Any], identity: str | None) -> Payload:
    names = {"model": model.spec, "adapter": model.settings.adapter}
    folders, advice = {}, []
    for role, name in names.items():
        if name and (folder := Path(name).expanduser().absolute()).is_dir():
            names[role] = str(folder)
            files = [each for each in folder.iterdir() if _is_model_file(each)]
            if sum(each.stat().st_size for each in files) <= MOST_FOLDER_BYTES:
                folders[role] = {each.name: each.read_bytes() for each in files}
            else:
                advice.append(f"{folder} is too large to send, so each node needs a copy at that path.")
        elif role == "model":  # a branch may have moved since the driver looked
            options["revision"] = model.identity().facts["weights"].rpartition("@")[2]
    pickled = _pickle(model, str(names["model"]), options | {"adapter": names["adapter"]})
    return Payload(pickled, identity, " ".join(advice), folders=folders)


def _pack_pipeline(model: DiffusersModel, options: dict[str, Any], identity: str | None) -> Payload:
    """Pipelines are too large to send."""
    weights, adapter = model.weights, model.adapter
    paths = {
        role: str(Path(each.source).absolute())
        for role, each in (("model", weights), ("adapter", adapter))
        if each and not each.commit
    }
    options |= {"revision": weights.commit, "adapter": paths.get("adapter", options.get("adapter"))}
    advice = ["Each node needs diffusers", *(f"a copy of {path} at that path" for path in paths.values())]
    pickled = _pickle(model, f"diffusers:{paths.get('model', weights.source)}", options)
    return Payload(pickled, identity, ", and ".join(advice) + ".")


def _is_model_file(path: Path) -> bool:
    return path.is_file() and path.suffix in REPLY_SHAPING and path.name not in TRAINING_STATE


def _pickle(model: Model, source: ModelSource, options: Mapping[str, Any]) -> bytes:
    from ray import cloudpickle

    try:
        return bytes(cloudpickle.dumps((source, dict(options))))
    except Exception as error:  # whatever an object's own pickling raises
        raise InputError(
            f"{model.spec} cannot be sent to workers ({error}); "
            "put it in a module, and name it as python:MODULE:FUNCTION"
        ) from error
