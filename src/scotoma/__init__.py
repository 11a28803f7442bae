"""Find where a vision-language model fails, and see why.

    items = scotoma.load("items.jsonl")
    run = scotoma.run(items, "HuggingFaceTB/SmolVLM-256M-Instruct", probes=["mislead"])
    print(run.report())

Only the names here are public. Each is imported on first use, which keeps the command line quick.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from scotoma.api.aligning import align as align
    from scotoma.api.comparing import compare as compare
    from scotoma.api.corrupting import write_corrupted as write_corrupted
    from scotoma.api.curating import curate as curate
    from scotoma.api.deleting import delete_run as delete_run
    from scotoma.api.grades import export_grades as export_grades
    from scotoma.api.grades import import_grades as import_grades
    from scotoma.api.importing import import_run as import_run
    from scotoma.api.inspection import inspect as inspect
    from scotoma.api.making import make as make
    from scotoma.api.profile import run as run
    from scotoma.api.regrading import regrade as regrade
    from scotoma.api.repairing import repair as repair
    from scotoma.api.runs import Run as Run
    from scotoma.api.runs import list_runs as list_runs
    from scotoma.api.runs import open_run as open_run
    from scotoma.api.selections import delete_selection as delete_selection
    from scotoma.api.selections import export_selection as export_selection
    from scotoma.api.selections import list_selections as list_selections
    from scotoma.api.selections import open_selection as open_selection
    from scotoma.api.selections import save_selection as save_selection
    from scotoma.api.slicing import search_items as search_items
    from scotoma.api.slicing import slices as slices
    from scotoma.api.writing import cues as cues
    from scotoma.core.errors import InputError as InputError
    from scotoma.core.errors import ModelError as ModelError
    from scotoma.core.errors import ScotomaError as ScotomaError
    from scotoma.core.items import Item as Item
    from scotoma.corruptions import corrupt as corrupt
    from scotoma.datasets import load as load
    from scotoma.grading import read_choice as read_choice
    from scotoma.grading.captions.graphs import scene_graph as scene_graph
    from scotoma.grading.captions.scores import caption_scores as caption_scores
    from scotoma.report.comparing.formats import Comparison as Comparison
    from scotoma.report.formats import Report as Report
    from scotoma.report.repairs import Repair as Repair
    from scotoma.slicing.discovery import find_slices as find_slices

    __version__: str
else:  # hidden from type checkers, which would let any misspelt name pass
    _NAMES = {
        "api.aligning": "align",
        "api.comparing": "compare",
        "api.corrupting": "write_corrupted",
        "api.curating": "curate",
        "api.deleting": "delete_run",
        "api.grades": "export_grades import_grades",
        "api.importing": "import_run",
        "api.inspection": "inspect",
        "api.making": "make",
        "api.profile": "run",
        "api.regrading": "regrade",
        "api.repairing": "repair",
        "api.runs": "Run list_runs open_run",
        "api.selections": "delete_selection export_selection list_selections open_selection save_selection",
        "api.slicing": "search_items slices",
        "api.writing": "cues",
        "core.errors": "InputError ModelError ScotomaError",
        "core.items": "Item",
        "corruptions": "corrupt",
        "datasets": "load",
        "grading": "read_choice",
        "grading.captions.graphs": "scene_graph",
        "grading.captions.scores": "caption_scores",
        "report.comparing.formats": "Comparison",
        "report.formats": "Report",
        "report.repairs": "Repair",
        "slicing.discovery": "find_slices",
    }
    _HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return _import_module("importlib.metadata").version("scotoma")
        if name not in _HOMES:
            raise AttributeError(f"module 'scotoma' has no attribute {name!r}")
        return getattr(_import_module(f"scotoma.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
