"""Fingerprints of the user's own code, so that an edit is noticed. Libraries and state play no part."""

from __future__ import annotations

import ast
import dis
import functools
import importlib
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from scotoma.core.hashing import content_key

_NOT_THE_USERS = (Path(ast.__file__).parent, Path(__file__).parents[1])
_imported_from: dict[str, tuple[Path, bytes]] = {}  # by module, its file as it was when last imported


def module_fingerprint(name: str) -> str | None:
    """Of a module and of the user's modules that it imports, without running any. None if it is not found."""
    files = _own_files(name)
    return content_key({module: _meaning(path) for module, path in files.items()}) if files else None


def function_fingerprint(function: Any) -> str:
    """Of a function and of the user's code that it refers to. The rest of its script may change freely."""
    walk = _Walk()
    walk.visit(function)
    return content_key(walk.parts)


def forget_edited(name: str) -> None:
    """Before a module is imported: Python would go on running an earlier version of it, or of its imports."""
    files = {module: (path, path.read_bytes()) for module, path in _own_files(name).items()}
    is_edited = any(_imported_from.get(module, now) != now for module, now in files.items())
    _imported_from.update(files)
    for module, (path, _) in files.items():
        if is_edited:
            sys.modules.pop(module, None)
        # Cached bytecode is known by its source's size and whole seconds, which a quick edit may keep.
        with suppress(OSError):
            cached = Path(importlib.util.cache_from_source(str(path)))
            if module not in sys.modules and cached.stat().st_mtime < path.stat().st_mtime + 2:
                cached.unlink()


def imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    """Whatever the code's imports could name a module by."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            yield from (text for text in _texts(node) if not text.startswith("."))


def _own_files(name: str) -> dict[str, Path]:
    name = name.removesuffix(".py").replace("/", ".")
    PathFinder.invalidate_caches()
    folders = [*([] if str(Path.cwd()) in sys.path else [str(Path.cwd())]), *sys.path]
    files: dict[str, Path] = {}
    waiting, seen = [name], {"", "__main__"}
    while waiting:
        if (module := waiting.pop()) in seen:
            continue
        seen.add(module)
        waiting.append(module.rpartition(".")[0])
        top = module.partition(".")[0]
        spec = None if top in sys.stdlib_module_names and top != name else _find(module, folders)
        if not (spec and spec.origin and spec.origin.endswith(".py")):
            continue
        # The named module's own package is the user's, even where it is installed.
        if not (_is_own(spec.origin) or top == name.partition(".")[0] != "scotoma"):
            continue
        files[module] = path = Path(spec.origin)
        if tree := _parsed(path):
            package = module if spec.submodule_search_locations else module.rpartition(".")[0]
            waiting += imported_names(tree, package)
            folders += _added_folders(tree, path.parent)
    return files


def _find(module: str, folders: Sequence[str]) -> ModuleSpec | None:
    """`importlib.util.find_spec` would import the packages above it."""
    top, *rest = module.split(".")
    try:
        spec = PathFinder.find_spec(top, folders) or importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return None
    for part in rest:
        inside = spec and spec.submodule_search_locations
        # A namespace package's own list of folders would be sought again from the top.
        spec = PathFinder.find_spec(part, list(getattr(inside, "_path", inside))) if inside else None
    return spec


def _added_folders(tree: ast.Module, home: Path) -> list[str]:
    """Where a module that extends `sys.path` may find its imports."""
    lines = [each for each in tree.body if isinstance(each, ast.Expr) and "sys.path." in ast.unparse(each)]
    names = [name for line in lines for name in ("", *_texts(line))]
    return [str(base / name) for name in names for base in (home, home.parent, Path.cwd())]


def _texts(node: ast.AST) -> list[str]:
    return [
        each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and type(each.value) is str
    ]


def _is_own(file: str) -> bool:
    path = Path(file)
    is_installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not (is_installed or file.startswith("<frozen") or any(map(path.is_relative_to, _NOT_THE_USERS)))


def _parsed(path: Path) -> ast.Module | None:
    try:
        return _parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None  # importing it meets the same fault, and says where it is


@functools.lru_cache(maxsize=64)
def _parse(source: bytes) -> ast.Module:
    return ast.parse(source)


def _meaning(path: Path) -> list[str]:
    """Without comments and layout, or what runs only in a script."""
    tree = _parsed(path)
    lines = map(ast.unparse, tree.body) if tree else ["unreadable"]
    return [line for line in lines if not line.startswith("if __name__ == '__main__':")]


class _Walk:
    """It reads the code that is loaded, since in a notebook that is what will run, whatever the files say."""

    def __init__(self) -> None:
        self.parts: list[Any] = []
        self._seen: dict[int, object] = {}  # kept alive, so that no id is used twice
        self._marks: set[tuple[int, str]] = set()  # the names followed, by their module

    def visit(self, thing: Any) -> None:
        if id(thing) in self._seen:
            return
        self._seen[id(thing)] = thing
        kind = type(thing)  # `isinstance` would wake a library's lazy proxy
        if issubclass(kind, functools.partial):
            self._settings(thing.func, *thing.args, *thing.keywords.values())
        elif kind is MethodType:
            self._settings(thing.__func__, thing.__self__)
        elif kind in (staticmethod, classmethod, property, functools.cached_property):
            self.visit(
                next(filter(None, (getattr(thing, n, None) for n in ("__func__", "fget", "func"))), None)
            )
        elif kind is FunctionType and _is_own(thing.__code__.co_filename):
            self._function(thing)
        elif issubclass(kind, type):
            self._class(thing)
        else:  # an object's attributes are its state, but for the function that a decorator keeps there
            self.visit(kind)
            with suppress(AttributeError, KeyError):
                self.visit(object.__getattribute__(thing, "__dict__")["__wrapped__"])

    def _settings(self, *values: Any) -> None:
        for value in values:
            if _is_constant(value):
                self.parts.append(repr(value))
            else:
                self.visit(value)

    def _class(self, kind: type) -> None:
        module = sys.modules.get(kind.__module__)
        file = getattr(module, "__file__", None)
        if _is_own(file) if file else kind.__module__ not in sys.stdlib_module_names:
            for name, member in list(vars(kind).items()):
                if name.isupper() or (type(member) is str and not name.startswith("__")):
                    self._settings(member)
                else:
                    self.visit(member)
            self._settings(*kind.__bases__)

    def _function(self, function: FunctionType) -> None:
        code, scope = function.__code__, function.__globals__
        steps = [step for each in _nested(code) for step in dis.get_instructions(each)]
        self.parts.append(code_key(code))
        self._settings(*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        assigned = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # an empty cell
                # Flags and counters are how an enclosing scope keeps state.
                if name not in assigned and not isinstance(cell.cell_contents, int):
                    self._settings(cell.cell_contents)
        names = list(dict.fromkeys(name for each in _nested(code) for name in each.co_names))
        for name in dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL"):
            if name in scope and name not in assigned:
                self._global(scope, name, names)
        for name in (step.argval for step in steps if step.opname == "IMPORT_NAME"):
            spec = _find(name.partition(".")[0], sys.path) if name else None
            if spec and _is_own(spec.origin or "."):
                self.parts.append(module_fingerprint(name))

    def _global(self, scope: dict[str, Any], name: str, attributes: Sequence[str]) -> None:
        """A variable counts as its file sets it, and not as it stands. A notebook has only the latter."""
        value = scope[name]
        if type(value) is ModuleType:
            inner, file = vars(value), vars(value).get("__file__")
            if _is_own(file) if file else "__path__" in inner:
                for attribute in attributes:
                    if attribute in inner and (mark := (id(value), attribute)) not in self._marks:
                        self._marks.add(mark)
                        self._global(inner, attribute, attributes)
        elif tree := _parsed(Path(scope.get("__file__") or "")):
            self._statements(tree, name)
            self.visit(value)
        else:
            self._settings(value)

    def _statements(self, tree: ast.Module, name: str) -> None:
        """Those that set a name or import it from the user's modules, and those that they rest on."""
        if (mark := (id(tree), name)) in self._marks:
            return
        self._marks.add(mark)
        self._seen[id(tree)] = tree
        for line in tree.body:
            if isinstance(line, ast.Assign | ast.AnnAssign):
                names = [each for each in ast.walk(line) if isinstance(each, ast.Name)]
                if any(each.id == name and isinstance(each.ctx, ast.Store) for each in names):
                    self.parts.append(ast.unparse(line))
                    for each in names:
                        self._statements(tree, each.id)
            elif isinstance(line, ast.ImportFrom):
                file = getattr(sys.modules.get(line.module or ""), "__file__", None)
                for alias in line.names:
                    is_named = alias.name == "*" or name == (alias.asname or alias.name)
                    if is_named and file and _is_own(file) and (other := _parsed(Path(file))):
                        self._statements(other, name if alias.name == "*" else alias.name)


def code_key(code: CodeType) -> str:
    constants = [
        code_key(each)
        if isinstance(each, CodeType)
        else sorted(map(repr, each))
        if isinstance(each, frozenset)
        else repr(each)
        for each in code.co_consts
    ]
    return content_key(code.co_code.hex(), code.co_names, code.co_freevars, constants)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _nested(each)


def _is_constant(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or type(value) in (str, bytes, int, float, bool)
