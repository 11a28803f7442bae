"""The domains and their tasks by name, so that a domain's libraries are needed only when it is chosen."""

import importlib

from scotoma.core.extras import need
from scotoma.suites.notation.domain import Domain

TASKS_OF = {
    "chess": ("fork", "legal", "puzzle", "eval"),
    "chemistry": ("carbon", "hydrogen", "weight", "caption"),
    "music": ("notes", "measures", "forms", "rhythm"),
    "graph": ("path_counting", "path_existence", "shortest_path", "bfs_traversal"),
}
DOMAIN_OF = {task: domain for domain, tasks in TASKS_OF.items() for task in tasks}
_LIBRARIES = {"chess": ("chess", "resvg_py"), "chemistry": ("rdkit",), "music": ("verovio", "resvg_py")}


def load_domain(name: str) -> Domain:
    for library in _LIBRARIES.get(name, ()):
        need(library, "notation")
    domain: Domain = getattr(importlib.import_module(f"{__package__}.{name}"), name.upper())
    return domain
