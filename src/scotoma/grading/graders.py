"""The graders: which items each suits, and the verdict that it gives."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.core.limits import MAX_OPTIONS
from scotoma.core.messages import Reply, Status
from scotoma.core.registry import Registry
from scotoma.core.trials import Verdict
from scotoma.core.user_input import import_function
from scotoma.grading import anls, answer_sets, json_fields, locations, rubric, text_matching, vqa
from scotoma.grading import short_answers as short
from scotoma.grading.captions.replies import caption_score, read_caption
from scotoma.grading.parse import readers
from scotoma.grading.parse.readers import Reading
from scotoma.grading.plugins import Function, check_grader, plugged_verdict
from scotoma.grading.specs import PYTHON, name_of, parse_spec, spec_of


class Grader(NamedTuple):
    needs: str  # completes "needs ...", for an item that it does not suit
    suits: Callable[[Item], bool]
    # Takes the item, the reply's text, whether that was cut off, and the order shown.
    read: Callable[[Item, str, bool, Sequence[int]], Reading] = lambda *_: Reading(Status.UNPARSED)
    # Takes the item, the reply's text and the answer read. Gives a score, and whether that answer is right.
    mark: Callable[[Item, str, str], tuple[float, bool | None]] = lambda item, reply, choice: (0.0, False)
    needs_key: bool = True  # to give a score


def read_choice(reply: str, options: Sequence[str]) -> str | None:
    """The capital letter of the option that `reply` chooses, or None if it makes no clear choice.

    With no options: "yes", "no", or the reply's short answer in normalised form.
    """
    if isinstance(options, str | Mapping):
        raise InputError("options must be a list of the options' texts")
    if len(options) > MAX_OPTIONS:
        raise InputError(f"{len(options)} options are over the limit of {MAX_OPTIONS}")
    if len(options) == 0:
        return readers.read(reply, readers.anything).answer
    return readers.read_letter(reply, [str(option) for option in options]).answer


def grade(item: Item, reply: Reply, order: Sequence[int] = ()) -> Verdict:
    """What `reply` answers, and whether that is right.

    `order[i]` is the index in `item.options` of the option shown in place i. The reply's letters refer to
    the order shown, and the verdict's to the item's own.
    """
    name, grader = _grader_for(item)
    if reply.status is Status.ERROR:
        return Verdict(name, Status.ERROR)
    if name_of(name) in locations.NAMES:
        return locations.grade_location(item, reply)
    if not isinstance(grader, Grader):
        return plugged_verdict(name, grader, item, reply, tuple(order))
    if reply.status is Status.REFUSED:
        status, choice = Reading(Status.REFUSED)
    else:
        status, choice = grader.read(item, reply.text, reply.status is Status.TRUNCATED, order)
    if item.answer is None and grader.needs_key:
        return Verdict(name, status, choice)
    if choice is None:
        return Verdict(name, status, None, 0.0, None if item.answer is None or name == "caption" else False)
    return Verdict(name, status, choice, *grader.mark(item, reply.text, choice))


def ungradable(item: Item) -> str | None:
    """Why no grader fits `item`, or None if one does."""
    try:
        _grader_for(item)
    except _Unfit as error:
        return error.reason
    return None


def find_grader(name: str) -> Grader | Function:
    if name.startswith(PYTHON):
        grader: Grader | Function = imported_grader(name)
    elif name in GRADERS:
        grader = GRADERS[name]
    else:
        raise InputError(_unknown(name))
    if not isinstance(grader, Grader):
        check_grader(name, grader)
    return grader


def describe_rule(label: str) -> str | None:
    """For a report: what a verdict's grader does, where that is not a plain match with the ground truth."""
    if label.startswith(PYTHON) or name_of(label) not in _OWN:
        return f"the grader {label}"
    spec = parse_spec(label)
    setting = next((part for part in label.split(":") if part in _RULES and "=" in part), None)
    words = _RULES.get(setting or spec.name)
    return f"{words} ({label})" if words else f"the grader {label}" if ":" in label else None


class _Unfit(InputError):
    def __init__(self, item: Item, reason: str) -> None:
        super().__init__(f"item {item.id} cannot be graded: {reason}")
        self.reason = reason


def _unknown(name: str) -> str:
    return (
        f"there is no grader named {name!r}; the graders are {', '.join(GRADERS)} and {PYTHON}MODULE:FUNCTION"
    )


@cache
def imported_grader(name: str) -> Function:
    _, module, function = name.split(":")
    return import_function(module, function)


def _grader_for(item: Item) -> tuple[str, Grader | Function]:
    """Its name, as a verdict records it, and itself."""
    if not item.grader:
        name = next((name for name in _candidates(item) if _OWN[name].suits(item)), None)
        if name is None:
            fault = "not the letter of an option" if item.options else "empty"
            raise _Unfit(item, f"its answer {item.answer!r} is {fault}")
        return name, _OWN[name]
    if name_of(item.grader) not in GRADERS and not item.grader.startswith(PYTHON):
        raise _Unfit(item, _unknown(name_of(item.grader)))
    try:
        spec = spec_of(item)
    except InputError as error:
        raise _Unfit(item, str(error)) from None
    grader = find_grader(spec.name)
    if isinstance(grader, Grader) and not grader.suits(item):
        raise _Unfit(item, f"the grader {spec.name!r} needs {grader.needs}")
    return spec.label, grader


def _candidates(item: Item) -> tuple[str, ...]:
    if item.kind is Kind.CAPTION:
        return ("caption",)
    if item.kind is Kind.LOCATION:
        return (locations.BOX,)
    if isinstance(item.answer, Mapping):
        return (json_fields.NAME,)
    if item.options and isinstance(item.answer, tuple):
        return (answer_sets.NAME,)
    return ("number", "exact") if item.kind is Kind.OPEN and item.answer is not None else ("choice", "exact")


_RULES = {
    "vqa": "VQA's soft accuracy",
    "anls": "ANLS",
    "box": "an IoU of at least 0.5",
    "point": "a point inside the box",
    "set": "an exact match of the set of options",
    "precision=key": "MathVista's rounding",
    "relaxed=chartqa": "ChartQA's relaxed accuracy",
    "match=contains": "OCRBench's rule, that the reply contains the ground truth",
    "match=formula": "OCRBench's rule for formulas",
}
_OWN = {
    "choice": Grader(
        "options and a letter as the answer, or yes or no",
        short.suits_choice,
        short.read_choice,
        short.mark_choice,
    ),
    "exact": Grader(
        "an open question with a text as the answer",
        short.suits_exact,
        text_matching.read_exact,
        text_matching.mark_exact,
    ),
    "number": Grader(
        "an open question with a number as the answer",
        short.suits_number,
        short.read_number,
        short.mark_number,
    ),
    "anls": Grader("an open question with a text as the answer", short.suits_exact, anls.read, anls.mark),
    "vqa": Grader("an open question with its annotators' answers", vqa.suits, vqa.read, vqa.mark),
    "set": Grader(
        "options, and the letters of the right ones as the answer",
        answer_sets.suits,
        answer_sets.read,
        answer_sets.mark,
    ),
    "json": Grader(
        "a JSON object with the fields to grade as the answer (see --answer-columns), or no answer",
        json_fields.suits,
        json_fields.read,
        json_fields.mark,
    ),
    **dict.fromkeys(locations.NAMES, Grader("a `box`, and no options", locations.suits)),
    "judge": Grader("an answer to judge by, or a --rubric", rubric.suits, rubric.read, needs_key=False),
    "caption": Grader(
        "reference captions",
        lambda item: bool(item.references),
        lambda item, reply, cut_off, order: read_caption(reply, cut_off),
        lambda item, reply, choice: (caption_score(item, reply), None),
        needs_key=False,
    ),
}
GRADERS: Registry[Grader | Function] = Registry("scotoma.graders", _OWN)
