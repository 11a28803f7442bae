"""The libraries that benchmarks compare scotoma with, installed under build/ and never beside it."""

import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "build" / "peers"


def need_peer(*requirements: str) -> None:
    """Make these packages importable, without their dependencies: name those that scotoma lacks too."""
    for requirement in requirements:
        target = FOLDER / sys.implementation.cache_tag / re.sub(r"[^\w.]+", "-", requirement)
        if not target.is_dir():
            _install(requirement, target)
        # Last on the path, so that a peer never replaces a library that scotoma is measured with.
        sys.path.append(str(target))
    importlib.invalidate_caches()


def _install(requirement: str, target: Path) -> None:
    print(f"installing {requirement} into {target}", file=sys.stderr)
    target.parent.mkdir(parents=True, exist_ok=True)
    has_pip = importlib.util.find_spec("pip") is not None
    pip = (
        [sys.executable, "-m", "pip", "install"]
        if has_pip
        else ["uv", "pip", "install", "-p", sys.executable]
    )
    partial = Path(tempfile.mkdtemp(dir=target.parent, prefix="."))
    try:
        if subprocess.run([*pip, "--quiet", "--no-deps", "--target", str(partial), requirement]).returncode:
            sys.exit(f"cannot install {requirement}")
        partial.rename(target)  # so that an interrupted install is never taken for a whole one
    finally:
        shutil.rmtree(partial, ignore_errors=True)
