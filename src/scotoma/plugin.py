"""What a plug-in needs. Each of the five kinds is one function under one decorator.

A decorator adds its function to this process, under the function's name. An entry point in the group
`scotoma.models`, `.probes`, `.graders`, `.readers` or `.corruptions` adds it to every process.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Reply, Request, Status
from scotoma.core.model import Identity, Model, Runtime
from scotoma.core.trials import Verdict
from scotoma.datasets.plugins import READERS
from scotoma.grading.graders import GRADERS
from scotoma.grading.plugins import Grade
from scotoma.metrics.base import ACCURACY, FLIP_RATE, Contrast, Design, Metric, Scale, parents_side, side
from scotoma.metrics.display import Curve, Line, Listing, Pivot
from scotoma.models import BACK_ENDS
from scotoma.models.options import Options
from scotoma.models.python import PythonModel
from scotoma.probes.base import Change, Outcome, Probe
from scotoma.probes.degradation import declines
from scotoma.probes.registry import PROBES
from scotoma.tasks.presentation import Presentation
from scotoma.transforms.corruptions import corruption

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = [
    "Contrast", "Curve", "Design", "Grade", "Identity", "Line", "Listing", "Metric", "Model", "Options",
    "Outcome", "Pivot", "Presentation", "Probe", "Reply", "Request", "Runtime", "Scale", "Status",
    "Verdict", "corruption", "grader", "model", "parents_side", "probe", "reader", "side",
]  # fmt: skip

Grading = TypeVar("Grading", bound=Callable[[Item, str], Any])
Reading = TypeVar("Reading", bound=Callable[[str], Iterable[Mapping[str, Any]]])


def model(function: Callable[..., str]) -> Callable[[str, Options], Model]:
    """`function(name, prompt, images) -> str` answers for `--model PREFIX:name`.

    Its further parameters are `-M` options, as for any Python model.
    """

    def back_end(spec: str, options: Options) -> Model:
        return PythonModel(spec, lambda: partial(function, spec.partition(":")[2]), options)

    BACK_ENDS.add(_name_of(function, "model", "name", "prompt", "images"), back_end)
    return back_end


def probe(function: Callable[[Presentation], Presentation | None]) -> type[Probe]:
    """`function(shown)` gives a changed copy of how an item is shown, or None to leave the item out.

    The report has its accuracy and flip rate, and tests whether it does harm. The first line of its
    docstring is its title there.
    """
    name = _name_of(function, "probe", "shown")
    title = (inspect.getdoc(function) or name).splitlines()[0].removesuffix(".")
    members = {"name": name, "title": title, "change": staticmethod(function)}
    made = type(name, (_OneChange,), members | {"__module__": function.__module__})
    PROBES.add(name, made)
    return made


def grader(function: Grading) -> Grading:
    """`function(item, reply)` grades the items that `--grader` or their own `grader` field gives it.

    It returns True or False, a score from 0 to 1, a `Grade`, or None if the reply gives no answer.
    """
    GRADERS.add(_name_of(function, "grader", "item", "reply"), function)
    return function


def reader(function: Reading) -> Reading:
    """`function(location)` yields the fields of each item of NAME:location, or of a file ending in .NAME."""
    READERS.add(_name_of(function, "reader", "location"), function)
    return function


def _name_of(function: Callable[..., Any], kind: str, *parameters: str) -> str:
    name = getattr(function, "__name__", "")
    if not name.isidentifier():
        raise InputError(f"@{kind} goes above a function with a name, not {function!r}")
    try:
        inspect.signature(function).bind_partial(*parameters)
    except TypeError as error:
        raise InputError(f'the {kind} "{name}" must take ({", ".join(parameters)}): {error}') from error
    return name


class _OneChange(Probe):
    metrics = (ACCURACY, FLIP_RATE)
    summary = (Line("Accuracy", "accuracy"), Line("Flip rate", "flip_rate"))

    @staticmethod
    def change(shown: Presentation) -> Presentation | None:
        raise NotImplementedError

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        try:
            changed = self.change(shown)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f'the probe "{self.name}" failed on item {shown.item.id}: {cause}') from error
        if not isinstance(changed, Presentation | None):
            raise InputError(
                f'the probe "{self.name}" must return shown.edit(...), dataclasses.replace(shown, ...) '
                "or None, "
                f"not {type(changed).__name__}"
            )
        if changed:
            yield {self.name: "on"}, changed

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        return declines(trials, siblings, cls.circumstance_of(trials), {})
