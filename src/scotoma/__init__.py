"""Find where a vision-language model fails, and see why.

    items = scotoma.load("items.jsonl")
    run = scotoma.run(items, "HuggingFaceTB/SmolVLM-256M-Instruct", probes=["mislead"])
    print(run.report())

Only the names here are public. Each is imported on first use, which keeps the command line quick.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from scotoma.core.errors import InputError as InputError
    from scotoma.core.errors import ModelError as ModelError
    from scotoma.core.errors import ScotomaError as ScotomaError
    from scotoma.core.items import Item as Item
    from scotoma.datasets import load as load
    from scotoma.features.align.api import align as align
    from scotoma.features.compare.api import compare as compare
    from scotoma.features.compare.formats import Comparison as Comparison
    from scotoma.features.correct.api import correct as correct
    from scotoma.features.correct.api import list_corrections as list_corrections
    from scotoma.features.corrupt.api import write_corrupted as write_corrupted
    from scotoma.features.cues.api import cues as cues
    from scotoma.features.curate.api import curate as curate
    from scotoma.features.grades.api import export_grades as export_grades
    from scotoma.features.grades.api import import_grades as import_grades
    from scotoma.features.imports.api import import_run as import_run
    from scotoma.features.inspect.api import inspect as inspect
    from scotoma.features.make.api import make as make
    from scotoma.features.regrade.api import regrade as regrade
    from scotoma.features.repair.api import repair as repair
    from scotoma.features.repair.result import Repair as Repair
    from scotoma.features.repair.serving import load_fix as load_fix
    from scotoma.features.report.formats import Report as Report
    from scotoma.features.run.api import run as run
    from scotoma.features.runs.api import Run as Run
    from scotoma.features.runs.api import list_runs as list_runs
    from scotoma.features.runs.api import open_run as open_run
    from scotoma.features.runs.delete import delete_run as delete_run
    from scotoma.features.selections.api import delete_selection as delete_selection
    from scotoma.features.selections.api import export_selection as export_selection
    from scotoma.features.selections.api import list_selections as list_selections
    from scotoma.features.selections.api import open_selection as open_selection
    from scotoma.features.selections.api import save_selection as save_selection
    from scotoma.features.slices.api import search_items as search_items
    from scotoma.features.slices.api import slices as slices
    from scotoma.features.slices.discovery import find_slices as find_slices
    from scotoma.features.why.api import Explanation as Explanation
    from scotoma.features.why.api import why as why
    from scotoma.grading import read_choice as read_choice
    from scotoma.grading.captions.graphs import scene_graph as scene_graph
    from scotoma.grading.captions.scores import caption_scores as caption_scores
    from scotoma.models.local.loaded import local_model as local_model
    from scotoma.transforms.corruptions import corrupt as corrupt

    __version__: str
else:  # hidden from type checkers, which would let any misspelt name pass
    _NAMES = {
        "features.correct.api": "correct list_corrections",
        "models.local.loaded": "local_model",
        "features.repair.serving": "load_fix",
        "features.why.api": "Explanation why",
        "core.errors": "InputError ModelError ScotomaError",
        "core.items": "Item",
        "datasets": "load",
        "features.align.api": "align",
        "features.compare.api": "compare",
        "features.compare.formats": "Comparison",
        "features.corrupt.api": "write_corrupted",
        "features.cues.api": "cues",
        "features.curate.api": "curate",
        "features.grades.api": "export_grades import_grades",
        "features.imports.api": "import_run",
        "features.inspect.api": "inspect",
        "features.make.api": "make",
        "features.regrade.api": "regrade",
        "features.repair.api": "repair",
        "features.repair.result": "Repair",
        "features.report.formats": "Report",
        "features.run.api": "run",
        "features.runs.api": "Run list_runs open_run",
        "features.runs.delete": "delete_run",
        "features.selections.api": (
            "delete_selection export_selection list_selections open_selection save_selection"
        ),
        "features.slices.api": "search_items slices",
        "features.slices.discovery": "find_slices",
        "grading": "read_choice",
        "grading.captions.graphs": "scene_graph",
        "grading.captions.scores": "caption_scores",
        "transforms.corruptions": "corrupt",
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
