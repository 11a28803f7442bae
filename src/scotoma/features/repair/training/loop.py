"""Train one adapter. A stop loses a minute at most, and a resumed training ends as an unbroken one would."""

import io
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from scotoma.core.errors import InputError, ModelError
from scotoma.core.files import write_file
from scotoma.core.hashing import seeded_random
from scotoma.features.repair.samples import Sample
from scotoma.features.repair.training.losses import Losses
from scotoma.features.repair.training.trainer import Tuning, with_lora
from scotoma.models.local.devices import is_out_of_memory
from scotoma.models.local.network import Network

_SECONDS_BETWEEN_CHECKPOINTS = 60
_WARM_UP = 0.05
_CHECKS, _PATIENCE = 8, 3  # validations in all, and those with no gain after which training stops
_LEAST_VALIDATED, _VALIDATED = 15, 120  # images, and samples
_SHARING = 4  # the most samples of one image that stay together in a batch


def train(
    network: Network,
    losses_of: Losses,
    samples: Sequence[Sample],
    tuning: Tuning,
    seed: int,
    *,
    out: Path,
    checkpoint: Path,
    on_step: Callable[[Sequence[float], int], None],
) -> list[float]:
    """Save the adapter in `out`, and return each step's loss. `on_step` gets them so far, and the total."""
    samples, validation = _split(samples, seed) if tuning.validates else (samples, [])
    batches = [batch for epoch in range(tuning.epochs) for batch in _batches(samples, tuning, seed, epoch)]
    tuned = with_lora(network, tuning, seed)
    try:
        state = _State(tuned, network, checkpoint)
        saved = time.monotonic()
        on_step(state.losses, len(batches))
        for step in range(len(state.losses), len(batches)):
            if state.has_stalled:
                break
            state.step(batches[step], losses_of, tuning.learning_rate * _pace(step, len(batches)))
            if validation and (step + 1) * _CHECKS // len(batches) > step * _CHECKS // len(batches):
                state.validate(validation, losses_of)
            is_last = step == len(batches) - 1 or state.has_stalled
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS or is_last:
                state.save()
                saved = time.monotonic()
            on_step(state.losses, len(batches))
        state.return_to_best()
        _save_adapter(tuned, out)
        return state.losses
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise ModelError(
                "training ran out of memory; try -M tiles=1, or a smaller --batch-size"
            ) from error
        raise
    finally:
        tuned.unload()
        vars(network.model).pop("peft_config", None)
        network.model.requires_grad_(False)


def _save_adapter(tuned: Any, out: Path) -> None:
    try:
        tuned.save_pretrained(out, save_embedding_layers=False)
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot write the adapter into {out}: {error}") from error


class _State:
    def __init__(self, tuned: Any, network: Network, checkpoint: Path) -> None:
        self._weights = [each for each in tuned.parameters() if each.requires_grad]
        self._optimiser = torch.optim.AdamW(self._weights, weight_decay=0)
        self._scaler = torch.amp.GradScaler(network.device.type, enabled=network.dtype is torch.float16)
        self._checkpoint = checkpoint
        self.losses: list[float] = []
        self._validated: list[float] = []
        self._best: list[torch.Tensor] = []
        if checkpoint.exists():
            weights, optimiser, scaler, *progress = torch.load(checkpoint, "cpu", weights_only=True)
            self.losses, self._validated, self._best = progress
            self._optimiser.load_state_dict(optimiser)
            self._scaler.load_state_dict(scaler)
            for own, stored in zip(self._weights, weights, strict=True):
                own.data.copy_(stored)

    def step(self, batch: Sequence[Sample], losses_of: Losses, rate: float) -> None:
        total = 0.0
        for loss in losses_of(batch):
            self._scaler.scale(loss / len(batch)).backward()
            total += loss.item() / len(batch)
        if not math.isfinite(total):
            raise ModelError(
                "the loss is no longer a number; try a lower --learning-rate, or -M dtype=float32"
            )
        self._scaler.unscale_(self._optimiser)
        torch.nn.utils.clip_grad_norm_(self._weights, 1)
        self._optimiser.param_groups[0]["lr"] = rate
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        self.losses.append(total)

    @torch.no_grad()
    def validate(self, samples: Sequence[Sample], losses_of: Losses) -> None:
        self._validated.append(sum(loss.item() for loss in losses_of(samples)) / len(samples))
        if self._validated[-1] == min(self._validated):
            self._best = [each.detach().cpu().clone() for each in self._weights]

    @property
    def has_stalled(self) -> bool:
        losses = self._validated
        return len(losses) > _PATIENCE and min(losses[-_PATIENCE:]) > min(losses)

    def return_to_best(self) -> None:
        for own, best in zip(self._weights, self._best, strict=False):
            own.data.copy_(best)

    def save(self) -> None:
        weights, buffer = [each.detach().cpu() for each in self._weights], io.BytesIO()
        progress = self.losses, self._validated, self._best
        torch.save((weights, self._optimiser.state_dict(), self._scaler.state_dict(), *progress), buffer)
        write_file(self._checkpoint, buffer.getvalue())


def _split(samples: Sequence[Sample], seed: int) -> tuple[Sequence[Sample], Sequence[Sample]]:
    """The samples to train on, and some of a tenth of the images to validate on. Too few tell nothing."""
    groups = list(dict.fromkeys(each.request.pictures or each.item for each in samples))
    held = seeded_random(seed, "validation").sample(groups, len(groups) // 10)
    if len(held) < _LEAST_VALIDATED:
        return samples, []
    by_group: dict[object, list[Sample]] = {group: [] for group in held}
    training: list[Sample] = []
    for each in samples:
        by_group.get(each.request.pictures or each.item, training).append(each)
    return training, [each for own in by_group.values() for each in own[: math.ceil(_VALIDATED / len(held))]]


def _batches(samples: Sequence[Sample], tuning: Tuning, seed: int, epoch: int) -> Iterator[list[Sample]]:
    draw, size = seeded_random(seed, epoch), max(1, min(_SHARING, tuning.batch_size // 2))
    by_pictures: dict[object, list[Sample]] = {}
    for number, sample in enumerate(draw.sample(samples, len(samples))):
        by_pictures.setdefault(sample.request.pictures or number, []).append(sample)
    groups = [own[start : start + size] for own in by_pictures.values() for start in range(0, len(own), size)]
    ordered = [sample for group in draw.sample(groups, len(groups)) for sample in group]
    return (ordered[start : start + tuning.batch_size] for start in range(0, len(ordered), tuning.batch_size))


def _pace(step: int, steps: int) -> float:
    """The rate rises over the first steps, and then falls in a line towards 0."""
    rising = math.ceil(steps * _WARM_UP)
    return min((step + 1) / rising, (steps - step) / max(1, steps - rising))
