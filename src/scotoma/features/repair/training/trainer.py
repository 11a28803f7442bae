"""Train a LoRA adapter for each arm of a repair."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

import peft
import torch

from scotoma.core.errors import InputError, ModelError
from scotoma.core.text import duration
from scotoma.features.repair.arms import Arm
from scotoma.features.repair.export import write_lines
from scotoma.features.repair.folder import Folder
from scotoma.features.repair.training.targets import uncued_probabilities, with_targets
from scotoma.models.local.adapter import LocalModel
from scotoma.models.local.network import Network

# The query and value projections, as the families name them. Some have all three in one.
_PROJECTIONS = ("q_proj", "v_proj", "query", "value", "q", "v", "qkv_proj", "query_key_value")

Tell = Callable[[str], None]
_SMOOTHED = 10  # steps


@dataclass(frozen=True)
class Tuning:
    epochs: int
    learning_rate: float
    rank: int = 8
    batch_size: int = 8
    validates: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.learning_rate <= 1:
            raise InputError(f"--learning-rate takes a number above 0 and up to 1, not {self.learning_rate}")

    @property
    def alpha(self) -> int:
        return 4 * self.rank


def with_lora(network: Network, tuning: Tuning, seed: int) -> Any:
    """The peft model. Its layers are set into `network.model`, until its `unload`."""
    model = network.model
    language = (
        getattr(model, "language_model", None) or getattr(model, "text_decoder", None) or model.get_decoder()
    )
    path = next(name for name, module in model.named_modules() if module is language)
    linear = {
        name.rpartition(".")[2]
        for name, each in language.named_modules()
        if isinstance(each, torch.nn.Linear)
    }
    if not (path and (found := [name for name in _PROJECTIONS if name in linear])):
        raise ModelError(
            f"the attention layers of {model.config.model_type} models are not known; use --export-only"
        )
    targets = rf"{re.escape(path)}\..*\.({'|'.join(found)})"
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return peft.get_peft_model(
            model, peft.LoraConfig(r=tuning.rank, lora_alpha=tuning.alpha, target_modules=targets)
        )


def train_arms(model: LocalModel, arms: Sequence[Arm], tuning: Tuning, folder: Folder, tell: Tell) -> None:
    """An arm's losses are written last, so they show that its adapter is whole."""
    lacking = [
        arm
        for arm in arms
        if not (losses_of(arm, folder) and (folder.adapter(arm) / "adapter_config.json").exists())
    ]
    if not lacking:
        return
    tell("Loading the model")
    model.load()
    from scotoma.features.repair.training.loop import train
    from scotoma.features.repair.training.losses import losses_for
    from scotoma.models.local.loader import quiet

    try:
        network = model.network()
        measure = losses_for(network)
        if (uncued := folder.read("targets")) is None:
            uncued = uncued_probabilities(model, [each for arm in arms for each in arm.samples], tell)
            folder.write("targets", uncued)
        for arm in lacking:
            samples = with_targets(arm.samples, uncued)
            write_lines(
                folder.records / "samples" / f"{arm.name}.jsonl", (each.to_dict() for each in samples)
            )
            checkpoint = folder.scratch / "checkpoints" / f"{arm.name}.pt"
            on_step = partial(_tell_step, tell, arm.name, [])
            with quiet():
                losses = train(
                    network,
                    measure,
                    samples,
                    tuning,
                    arm.seed,
                    out=folder.adapter(arm),
                    checkpoint=checkpoint,
                    on_step=on_step,
                )
            folder.write(f"losses/{arm.name}", losses)
    finally:
        model.close()


def losses_of(arm: Arm, folder: Folder) -> list[float]:
    return list(folder.read(f"losses/{arm.name}") or ())


def first_and_last(losses: Sequence[float]) -> tuple[float, float]:
    span = max(1, min(_SMOOTHED, len(losses) // 4))
    return fmean(losses[:span]), fmean(losses[-span:])


def _tell_step(tell: Tell, name: str, times: list[float], losses: Sequence[float], steps: int) -> None:
    times.append(time.monotonic())
    if len(times) == 1:
        tell(
            f"Training {name}: "
            + (f"resuming at step {len(losses):,} of {steps:,}" if losses else f"{steps:,} steps")
        )
        return
    left = (times[-1] - times[0]) / (len(times) - 1) * (steps - len(losses))
    loss = fmean(losses[-_SMOOTHED:])
    tell(f"Training {name}: step {len(losses):,} of {steps:,}, loss {loss:.3f}, about {duration(left)} left")
