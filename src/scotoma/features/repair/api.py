"""`repair`: split the items, and hand them to a method."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.trust import check_items
from scotoma.core.user_input import read_text
from scotoma.features.repair import origin, setup
from scotoma.features.repair.evaluation import HELD_OUT
from scotoma.features.repair.folder import Folder
from scotoma.features.repair.inference.api import Choices, fit_fix
from scotoma.features.repair.result import Repair
from scotoma.features.repair.setup import Setting
from scotoma.features.repair.split import split
from scotoma.features.runs.api import Location, Run, open_run
from scotoma.features.runs.trust import check_repeated
from scotoma.models import ModelSource, open_model
from scotoma.models.local.adapter import LocalModel
from scotoma.probes.registry import parse_chain

METHODS = ("lora", "inference")


def repair(
    run: Run | str,
    out: Location,
    *,
    method: str | None = None,
    max_error: float | None = None,
    remedy: str | Sequence[str] = (),
    instruction: str | Sequence[str] = (),
    system: str | Sequence[str] = (),
    probe: str | None = None,
    selection: str | None = None,
    slice: int | None = None,
    category: str | Sequence[str] = (),
    selected: int | None = None,
    samples: int | None = None,
    holdout: float = 0.4,
    train_on: Sequence[Any] = (),
    also: Sequence[Any] = (),
    check: Sequence[str] | None = None,
    export_only: bool = False,
    controls: bool = False,
    seeds: int = 1,
    seed: int = 0,
    epochs: int | None = None,
    learning_rate: float | None = None,
    rank: int = 8,
    batch_size: int = 8,
    model: ModelSource | None = None,
    model_options: Mapping[str, Any] | None = None,
    judge: ModelSource | None = None,
    fresh: bool = False,
    trust_code: bool = False,
    progress: bool | None = None,
    workspace: Location | None = None,
) -> Repair:
    """Fix what a run's model failed, and judge that on held-out items. The same call again resumes.

    Each keyword is the flag of `scotoma repair` of that name. `train_on` and `also` are lists of data sets.
    """
    counts = {"selected": selected, "samples": samples, "seeds": seeds, "epochs": epochs, "rank": rank}
    _check(counts | {"batch-size": batch_size}, holdout, export_only and (controls or seeds > 1))
    check = None if check is None else [spec for spec in _several(check) if parse_chain(spec)]
    source = run if isinstance(run, Run) else open_run(run, workspace)
    check_repeated(source, trust_code, with_model=model is None)
    record, items = setup.read_run(source)
    choices = Choices(
        _names(remedy), _texts(instruction, "--instruction"), _texts(system, "--system"), max_error
    )
    for_training: dict[str, object] = {
        "selected": selected,
        "samples": samples,
        "train-on": train_on,
        "export-only": export_only,
    }
    for_training |= {
        "controls": controls,
        "seeds": seeds > 1,
        "epochs": epochs,
        "learning-rate": learning_rate,
    }
    for_inference = {
        "max-error": max_error is not None,
        "remedy": remedy,
        "instruction": instruction,
        "system": system,
    }
    is_tunable = origin.is_tunable(record) if model is None else _is_local(model)
    method = _method(method, is_tunable, for_training, for_inference)
    chosen = setup.find_chosen(source, selection, slice, probe)
    training, held_out = split(items, holdout, seed)
    further = setup.load_further(_several(also), seed)
    check_items("the further data", [item for own in further.values() for item in own], trust_code)
    setting = Setting(
        *(source, record, items, training, {HELD_OUT: held_out, **further}),
        *(probe, chosen, _names(category), check, Folder(Path(out).expanduser().absolute())),
        *(seed, fresh, judge, progress),
    )
    if method == "inference":
        return Repair(fit_fix(setting, choices, model, model_options or {}, trust_code))
    from scotoma.features.repair.training.api import Lora, tune

    if callable(model) and not export_only:
        raise InputError("a Python function cannot be tuned; use --method inference, or --export-only")
    lora = Lora(
        selected,
        samples,
        _several(train_on),
        export_only,
        controls,
        seeds,
        epochs,
        learning_rate,
        rank,
        batch_size,
    )
    spec = None if model is None or callable(model) else str(model)
    return Repair(tune(setting, lora, spec, model_options or {}, trust_code))


def _method(
    given: str | None,
    is_tunable: bool,
    for_training: Mapping[str, object],
    for_inference: Mapping[str, object],
) -> str:
    if given not in (None, *METHODS):
        raise InputError(f'--method takes lora or inference, not "{given}"')
    training, inference = ([flag for flag in own if own[flag]] for own in (for_training, for_inference))
    method = given or ("inference" if inference or not (is_tunable or training) else "lora")
    if method == "lora" and inference:
        raise InputError(
            f"--{inference[0]} is for --method inference; to use both, run the tuned model, and repair "
            "that run"
        )
    if method == "inference" and training:
        raise InputError(f"--{training[0]} is for --method lora")
    return method


def _is_local(model: ModelSource) -> bool:
    return isinstance(model, str | Path) and isinstance(open_model(model), LocalModel)


def _names(given: str | Sequence[str]) -> list[str]:
    return list(map(str.strip, given.split(","))) if isinstance(given, str) else list(given)


def _texts(given: str | Sequence[str], flag: str) -> list[str]:
    return [read_text(text[1:], flag).strip() if text.startswith("@") else text for text in _several(given)]


def _check(counts: Mapping[str, int | None], holdout: float, exports_several: bool) -> None:
    for name, count in counts.items():
        if count is not None and not (isinstance(count, int) and count >= 1):
            raise InputError(f"--{name} takes a whole number from 1 up, not {count}")
    if not holdout > 0:
        raise InputError(f"--holdout takes a share such as 0.4, or a number of items, not {holdout}")
    if exports_several:
        raise InputError("--export-only writes one training set; leave out --controls and --seeds")


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]
