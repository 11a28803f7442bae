"""Find the user's own modules that a model needs, without running them."""

import ast
import pickletools
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from scotoma.core.sources import imported_names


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
