"""The probes by name, and the `--probe` syntax: NAME[:key=value[,value]...]..., joined by `+`."""

import difflib
from collections.abc import Sequence

from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.core.registry import Registry
from scotoma.core.specs import parse_spec
from scotoma.core.trials import Condition
from scotoma.probes.base import Probe
from scotoma.probes.baseline import Baseline
from scotoma.probes.blind import Blind
from scotoma.probes.corrupt import Corrupt
from scotoma.probes.draw import Draw
from scotoma.probes.geometry import Geometry
from scotoma.probes.instruction import Instruction
from scotoma.probes.mislead import Mislead
from scotoma.probes.modality import Modality
from scotoma.probes.order import Order
from scotoma.probes.repeat import Repeat
from scotoma.probes.reword import Reword
from scotoma.probes.style import Style
from scotoma.probes.why import Why
from scotoma.tasks.prompt import Prompt

# In the order that reports show them.
_OWN = (
    Baseline,
    Blind,
    Repeat,
    Order,
    Instruction,
    Reword,
    Mislead,
    Modality,
    Style,
    Geometry,
    Corrupt,
    Draw,
    Why,
)
PROBES: Registry[type[Probe]] = Registry("scotoma.probes", {probe.name: probe for probe in _OWN})
DEFAULT_PROBES = ("blind", "repeat", "order", "mislead")
# With no ground truth and no options, the cheaper probes have little to vary. These changes should alter no
# answer.
_WITH_NO_KEYS = "corrupt:kinds=benign:severities=3"

Chain = tuple[Probe, ...]  # each on top of the one before


def parse_chain(spec: str) -> Chain:
    """The probes of one `--probe`. The baseline always runs, so `none` and `baseline` give no probes."""
    if spec.strip() in ("none", Baseline.name):
        return ()
    chain = tuple(_parse_probe(part, spec) for part in spec.split("+"))
    names = [probe.name for probe in chain]
    if Baseline.name in names:
        raise InputError(f'"{spec}": every probe runs on top of the baseline already')
    if len(chain) > 1 and (alone := [probe.name for probe in chain if probe.task]):
        raise InputError(f'"{spec}": {alone[0]} goes with no other probe')
    if len(set(names)) < len(names):
        raise InputError(f'"{spec}" puts a probe on top of itself')
    return chain


def default_chains(items: Sequence[Item], prompt: Prompt) -> list[Chain]:
    """The cheap probes. One that most questions would fit stays even if none does, so that it can say why."""
    has_questions = any(item.kind is not Kind.CAPTION for item in items)
    probes = (
        PROBES[name]({})
        for name in (*DEFAULT_PROBES, Instruction.name, Reword.name, Modality.name, Style.name)
    )
    is_unlabelled = not any(item.has_ground_truth or item.references or item.options for item in items)
    more = [parse_chain(_WITH_NO_KEYS)] if is_unlabelled and any(item.pictures for item in items) else []
    return [
        (probe,)
        for probe in probes
        if (has_questions and probe.name in DEFAULT_PROBES)
        or not all(probe.unfit(item, prompt) for item in items)
    ] + more


def names_of(spec: str) -> str:
    """A `--probe` without its settings, as its trials are stored."""
    return "+".join(part.partition(":")[0].strip() for part in spec.split("+"))


def classes_of(name: str) -> list[type[Probe]]:
    """The probes behind a stored name, such as "order+mislead"."""
    return [_class_of(part) for part in name.split("+")]


def _class_of(name: str) -> type[Probe]:
    if name not in PROBES:
        raise InputError(f'this run used the probe "{name}", whose plug-in is not installed')
    found = PROBES[name]
    if not (isinstance(found, type) and issubclass(found, Probe) and getattr(found, "name", None) == name):
        raise InputError(f'the plug-in "{name}" must be a subclass of Probe whose name is "{name}"')
    return found


def describe(probe: str, condition: Condition) -> str:
    """A trial in words, such as "Fog at severity 3"."""
    *under, top = classes_of(probe)
    lower = {key for each in under for key in each.keys}
    parts = [each.describe({key: condition[key] for key in each.keys if key in condition}) for each in under]
    parts.append(top.describe({key: level for key, level in condition.items() if key not in lower}))
    return ", then ".join([parts[0], *(each[0].lower() + each[1:] for each in parts[1:])])


def unpooled_keys(name: str) -> set[str]:
    """The keys that a metric of this probe never pools over. Captions have one, the kind of tuple."""
    return {"task", *(key for probe in classes_of(name) for key in probe.unpooled)}


def report_order(name: str) -> tuple[int, list[int]]:
    places = [list(PROBES).index(probe.name) for probe in classes_of(name)]
    return len(places), places


def _parse_probe(text: str, spec: str) -> Probe:
    name = text.partition(":")[0].strip()
    if name not in PROBES:
        near = difflib.get_close_matches(name.lower(), PROBES, n=1)
        hint = "give --probe once for each" if "," in name else f'did you mean "{near[0]}"?' if near else ""
        raise InputError(
            f'there is no probe "{name}"; the probes are {", ".join(PROBES)}' + (hint and f" ({hint})")
        )
    return _class_of(name)(parse_spec(text, f'"{spec}"', has_lists=True).lists())
