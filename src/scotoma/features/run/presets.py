"""`--preset`: the probes, prompt and decoding of a published study."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item, Kind
from scotoma.core.messages import Decoding
from scotoma.core.model import Model, is_generator
from scotoma.engine.dry_run import DryRun
from scotoma.engine.plan import Plan
from scotoma.inference.token_limit import is_ours
from scotoma.probes.registry import Chain, parse_chain

log = logging.getLogger("scotoma")
Needs = Mapping[str, Callable[[Item], Any]]  # by what an item must have, in words

_PICTURE: Needs = {"an image": lambda item: item.pictures}
_QUESTION: Needs = {"a question": lambda item: item.kind is not Kind.CAPTION}
_KEY: Needs = {"an answer": lambda item: item.answer is not None}


@dataclass(frozen=True)
class Preset:
    """Each setting gives way to the user's own. They are for models that answer; a generator only draws."""

    name: str
    probes: Sequence[str]
    prompt: str | None = None
    system: str | None = None
    temperature: float = 0.0
    max_tokens: int | None = None
    draws: bool = False
    needs: Needs = field(default_factory=dict)  # without these, there is nothing to ask
    wants: Needs = field(default_factory=dict)  # without these, some of the study's figures are missing
    advice: str = ""

    def chains(self, model: Model) -> list[Chain]:
        if is_generator(model) and not self.draws:
            raise InputError(f"--preset {self.name} asks questions, and {model.spec} only draws images")
        return list(map(parse_chain, ["draw"] if is_generator(model) else self.probes))

    def check(self, items: Sequence[Item], plan: Plan) -> None:
        """Refuse items that none of the study's questions can be asked of."""
        misfit = f"--preset {self.name} does not fit these items"
        for what, has in self.needs.items():
            if not any(map(has, items)):
                raise InputError(f"{misfit}: none has {what}. {self.advice}")
        for probe in plan.probes[:1]:  # the others are its controls
            if all(reasons := [probe.unfit(item, plan.prompt) for item in items]):
                raise InputError(f"{misfit}: {probe.name} would skip them all ({reasons[0]}). {self.advice}")
        if lacking := [what for what, has in self.wants.items() if not any(map(has, items))]:
            words = "--preset %s: no item has %s, so some of the study's figures will be missing"
            log.warning(words, self.name, " or ".join(lacking))

    def set_decoding(self, plan: Plan, model: Model, options: Mapping[str, Any]) -> None:
        """A model that reasons first, or a prompt that asks for more words, keeps its larger limit."""
        most = model.max_tokens or max(self.max_tokens or 0, plan.decoding.max_tokens)
        temperature = self.temperature if options.get("temperature") is None else model.temperature
        plan.decoding = Decoding(most, temperature)
        is_studys = self.max_tokens is not None and model.max_tokens is None
        plan.keeps_limit = is_studys or not is_ours(model)


_PRESETS = (
    Preset(
        "mub",
        ["mislead:cue=explicit,implicit,neutral:form=key", "repeat:n=4"],
        prompt="letter",
        temperature=0.4,
        max_tokens=256,
        needs=_QUESTION,
        wants=_KEY,
        advice="It is for questions with options, or with yes or no as the answer.",
    ),
    Preset(
        "seam",
        ["modality", "repeat"],
        prompt="reason",
        system="You are a helpful assistant.",
        max_tokens=2048,
        wants=_KEY,
        advice="It needs each object as an image and as a notation, as `scotoma make notation` writes them.",
    ),
    Preset(
        "amvicc",
        ["none"],
        prompt="bare",
        temperature=0.2,
        max_tokens=1024,
        draws=True,
        needs={**_QUESTION, **_PICTURE, **_KEY},
        wants={"a pair": lambda item: item.pair, "a category": lambda item: item.category},
        advice="It is for pairs of images with one question; `scotoma make patterns` draws such items.",
    ),
    Preset(
        "vismodal",
        ["corrupt"],
        needs=_PICTURE,
        wants={"reference captions": lambda item: item.kind is Kind.CAPTION},
        advice="It is for images with reference captions, such as COCO's.",
    ),
)
PRESETS = {preset.name: preset for preset in _PRESETS}


def find_preset(name: str) -> Preset:
    if not isinstance(name, str) or name.lower() not in PRESETS:
        raise InputError(f'there is no preset "{name}"; the presets are {", ".join(PRESETS)}')
    return PRESETS[name.lower()]


@dataclass(frozen=True)
class PresetDryRun(DryRun):
    """A dry run's plan, with the flags that would make the same run without the preset."""

    preset: str
    flags: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"preset": {"name": self.preset, "flags": list(self.flags)}}


def spell_out(plan: Plan, prompt: str, system: str | None) -> list[str]:
    """What a preset and the user's own flags came to."""
    flags = [word for spec in plan.specs or ["none"] for word in ("--probe", spec)]
    if plan.draws:
        return flags
    flags += ["--prompt", prompt, *(["--system", system] if system else [])]
    flags += ["-M", f"temperature={plan.decoding.temperature:g}"] * bool(plan.decoding.temperature)
    return flags + ["-M", f"max_tokens={plan.decoding.max_tokens}"] * plan.keeps_limit
