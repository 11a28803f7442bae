"""Data is never code: what a data file or a bundle names is imported only with `--trust-code`."""

import re
from collections.abc import Iterable

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.text import shorten

_MOST_NAMED = 3


def is_function(spec: object) -> bool:
    """Whether a grader or a model is python:MODULE:FUNCTION. A plug-in has a plain name."""
    return isinstance(spec, str) and spec.strip().lower().startswith("python:")


def is_dotted(kind: object) -> bool:
    """Whether a corruption is module.function."""
    return isinstance(kind, str) and re.fullmatch(r"\w+(\.\w+)+", kind.strip()) is not None


def grader_code(items: Iterable[Item]) -> set[str]:
    return {item.grader for item in items if item.grader and is_function(item.grader)}


def probe_code(specs: Iterable[str]) -> set[str]:
    settings = (part.partition("=") for spec in specs for part in re.split("[:+]", spec))
    kinds = (kind for key, _, values in settings if key.strip() == "kinds" for kind in values.split(","))
    return {kind.strip() for kind in kinds if is_dotted(kind)}


def refusal(source: str, code: Iterable[str]) -> str:
    names = sorted(code)
    listed = ", ".join(f'"{shorten(name, 80)}"' for name in names[:_MOST_NAMED])
    listed += f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return f"{source} names the code {listed}. If you trust it, pass --trust-code (trust_code=True) to run it"


def require_trust(source: str, code: Iterable[str], trust_code: bool) -> None:
    if not trust_code and (names := set(code)):
        raise InputError(refusal(source, names))


def check_items(source: str, items: Iterable[Item], trust_code: bool, grader: str | None = None) -> None:
    """`grader` is the user's own `--grader`, which the items may name too."""
    require_trust(source, grader_code(items) - {grader or ""}, trust_code)
