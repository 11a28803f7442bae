"""The steps of a repair: split, choose, train, and judge."""

import logging
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.trust import check_items
from scotoma.datasets.native import write_native
from scotoma.features.repair import origin, setup
from scotoma.features.repair.arms import REPAIR, Arm, make_arms
from scotoma.features.repair.evaluation import Evaluator, Paper
from scotoma.features.repair.export import OPENAI, TRL, export_samples, write_lines
from scotoma.features.repair.folder import Folder
from scotoma.features.repair.recipes import Brief, Recipe
from scotoma.features.repair.result import Repair, card, verdict_record
from scotoma.features.repair.samples import Wording
from scotoma.features.repair.setup import HELD_OUT
from scotoma.features.repair.split import split
from scotoma.features.repair.training.trainer import Tuning, first_and_last, losses_of, train_arms
from scotoma.features.runs.api import Location, Run, open_run
from scotoma.features.runs.trust import check_repeated
from scotoma.inference.cached_model import Reporter
from scotoma.models import ModelSource, open_model
from scotoma.models.local.adapter import LocalModel
from scotoma.probes.registry import parse_chain
from scotoma.render.progress import watching
from scotoma.store.runs import RunRecord
from scotoma.tasks.prompt import Prompt

log = logging.getLogger("scotoma")


def repair(
    run: Run | str,
    out: Location,
    *,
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
    model: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    judge: ModelSource | None = None,
    fresh: bool = False,
    trust_code: bool = False,
    progress: bool | None = None,
    workspace: Location | None = None,
) -> Repair:
    """Tune a run's model on what it failed, and judge that on held-out items. The same call again resumes.

    Each keyword is the flag of `scotoma repair` of that name. `train_on` and `also` are lists of data sets.
    """
    counts = {"selected": selected, "samples": samples, "seeds": seeds, "epochs": epochs, "rank": rank}
    _check(counts | {"batch-size": batch_size}, holdout, export_only and (controls or seeds > 1))
    check = None if check is None else [spec for spec in _several(check) if parse_chain(spec)]
    source = run if isinstance(run, Run) else open_run(run, workspace)
    check_repeated(source, trust_code, with_model=model is None)
    record, items = setup.read_run(source)
    spec, options = _model_of(record, model, model_options or {}, export_only)
    local = _open_local(spec, options, record if model is None else None) if spec else None
    chosen = setup.find_chosen(source, selection, slice, probe)
    training, held_out = split(items, holdout, seed)
    judged = {HELD_OUT: held_out, **setup.load_further(_several(also), seed)}
    extra = [item for own in setup.load_further(_several(train_on), seed).values() for item in own]
    further = [item for name, own in judged.items() if name != HELD_OUT for item in own]
    check_items("the further data", [*further, *extra], trust_code)

    folder = Folder(Path(out).expanduser().absolute())
    with folder.held():
        flags = origin.prompt_flags(record, folder.records)
        prompt = Prompt.parse(flags["prompt"], flags["system"], [*items, *extra])
        if prompt.style == "reason":
            log.warning("the samples hold answers and no reasoning, so the tuned model may stop reasoning")
        categories = list(map(str.strip, category.split(",")) if isinstance(category, str) else category)
        wording = Wording(prompt, local.seen_size if local else None)
        brief = Brief("", training, {}, wording, folder.scratch, seed, samples, categories, selected=selected)
        aim = setup.make_aim(source, brief, probe, chosen)
        fitting = aim.fitting(extra)
        picked, pool = (setup.clear_of_judged([*own, *fitting], judged) for own in (aim.chosen, aim.pool))
        arms = list(make_arms(aim, picked, pool, seeds, controls))
        facts = _facts(record, spec, folder, aim, arms[0], chosen, len(training), len(held_out))
        tuning = Tuning(
            epochs or aim.epochs,
            aim.learning_rate if learning_rate is None else learning_rate,
            rank,
            batch_size,
        )
        plan = {
            "samples": arms[0].fingerprint,
            "held-out items": content_key([item.key for item in held_out]),
            "model": local and local.identity().facts,
            "training settings": asdict(tuning),
        }
        token = folder.claim(plan, fresh)
        write_native(held_out, folder.path / "held_out.jsonl", folder.path / "images")
        if export_only:
            export_samples(arms[0].samples, folder.path)
            shutil.rmtree(folder.scratch / "made", ignore_errors=True)
            return Repair(facts | _export_notes(aim, held_out, folder))

        from scotoma.models.local.spans import kept_in

        assert local and spec
        name = f"repair-{re.sub(r'[^A-Za-z0-9_.-]+', '-', folder.path.name).strip('-')}-{token}"
        flags |= {"seed": seed, "progress": progress, "judge": judge, "checker": origin.checker_of(record)}
        flags["trust_code"] = True  # what the items and probes name has been checked above
        examiner = Evaluator(name, source.workspace, spec, options, flags, folder)
        papers = {
            data: Paper(own, aim.probes(own), origin.guard_probes(record, aim.probe, own, check))
            for data, own in judged.items()
        }
        examiner.rehearse(papers)
        for arm in arms:
            write_lines(
                folder.records / "samples" / f"{arm.name}.jsonl", (each.to_dict() for each in arm.samples)
            )
        with kept_in(folder.scratch / "features"):
            with watching(progress) as display:
                train_arms(local, arms, tuning, folder, Reporter(name, display.update).tell)
            losses = dict(
                zip(("first_loss", "last_loss"), first_and_last(losses_of(arms[0], folder)), strict=True)
            )
            facts["training"] |= asdict(tuning) | {"alpha": tuning.alpha, "seeds": seeds} | losses
            write_file(folder.path / "README.md", card(facts))
            rows = examiner.rows(papers, arms, aim.targets())
        facts |= verdict_record(rows, {arm.kind: arm.label for arm in arms if arm.kind != REPAIR})
        facts["runs"] = {data: examiner.run_name(data, "").rstrip("/") for data in papers}
        examiner.keep(facts)
        folder.write("verdict", facts)
        write_file(folder.path / "README.md", card(facts))
        shutil.rmtree(folder.scratch, ignore_errors=True)
    return Repair(facts)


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


def _model_of(
    record: RunRecord, model: str | None, given: Mapping[str, Any], export_only: bool
) -> tuple[str | None, dict[str, Any]]:
    """The model to tune, with its options. For an export there may be none."""
    if "adapter" in given:
        raise InputError("adapters do not stack, so repair takes no -M adapter")
    if model is not None:
        return str(model), dict(given)
    if export_only and not origin.is_tunable(record):
        return None, {}
    return record.model, origin.local_options(record) | dict(given)


def _open_local(spec: str, options: Mapping[str, Any], record: RunRecord | None) -> LocalModel:
    model = open_model(spec, {key: value for key, value in options.items() if "." not in key})
    if not isinstance(model, LocalModel):
        raise InputError(
            f"{spec} does not run here, so it cannot be tuned; --export-only writes its training set"
        )
    if record and model.identity().facts["weights"] != record.definition["model"]["weights"]:
        raise InputError(
            f'{spec} has changed since the run "{record.name}"; give --model to tune it as it is now'
        )
    return model


def _facts(
    record: RunRecord,
    spec: str | None,
    folder: Folder,
    aim: Recipe,
    arm: Arm,
    chosen: setup.Chosen | None,
    *sizes: int,
) -> dict[str, Any]:
    made = aim.describe() + (f"; from {chosen.name}" if chosen else "")
    return {
        "format": 1,
        **{"run": record.name, "model": spec or record.model, "probe": aim.probe, "seed": aim.brief.seed},
        "out": str(folder.path),
        "split": dict(zip(("training", "held_out"), sizes, strict=True)),
        "training": {"samples": len(arm.samples), "items": arm.items, "made": made},
        **{"verdict": None, "sentences": [], "rows": [], "controls": {}, "notes": []},
    }


def _export_notes(aim: Recipe, held_out: Sequence[Item], folder: Folder) -> dict[str, Any]:
    probes = " ".join(f"--probe {spec}" for spec in aim.probes(held_out) or ["none"])
    return {
        "notes": [
            f"The set is in {TRL}, with its images in images/, and again in {OPENAI}.",
            "To judge the tuned model, run it and the original on the held-out items, and compare: "
            f"scotoma run {folder.path / 'held_out.jsonl'} --model MODEL {probes}",
        ]
    }
