"""The steps of a repair by LoRA: make the samples, train, and judge."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.trust import check_items
from scotoma.datasets.native import write_native
from scotoma.features.repair import origin, setup
from scotoma.features.repair.arms import REPAIR, make_arms
from scotoma.features.repair.evaluation import HELD_OUT, Paper, Variant
from scotoma.features.repair.export import OPENAI, TRL, export_samples
from scotoma.features.repair.folder import Folder
from scotoma.features.repair.recipes import Brief, Recipe
from scotoma.features.repair.result import card, verdict_record
from scotoma.features.repair.samples import Wording
from scotoma.features.repair.setup import Setting
from scotoma.features.repair.training.trainer import Tuning, first_and_last, losses_of, train_arms
from scotoma.features.repair.verdict import BEFORE
from scotoma.inference.cached_model import Reporter
from scotoma.models import open_model
from scotoma.models.local.adapter import LocalModel
from scotoma.render.progress import watching
from scotoma.store.runs import RunRecord
from scotoma.tasks.prompt import Prompt

log = logging.getLogger("scotoma")


@dataclass(frozen=True)
class Lora:
    """The flags that only this method takes."""

    selected: int | None
    samples: int | None
    train_on: Sequence[Any]
    export_only: bool
    controls: bool
    seeds: int
    epochs: int | None
    learning_rate: float | None
    rank: int
    batch_size: int


def tune(
    setting: Setting, lora: Lora, model: str | None, given: Mapping[str, Any], trust_code: bool
) -> dict[str, Any]:
    record, folder, judged, seed = setting.record, setting.folder, setting.judged, setting.seed
    spec, options = _model_of(record, model, given, lora.export_only)
    local = _open_local(spec, options, record if model is None else None) if spec else None
    extra = [item for own in setup.load_further(lora.train_on, seed).values() for item in own]
    check_items("the further data", extra, trust_code)
    with folder.held():
        flags = origin.prompt_flags(record, folder.records)
        prompt = Prompt.parse(flags["prompt"], flags["system"], [*setting.items, *extra])
        if prompt.style == "reason":
            log.warning("the samples hold answers and no reasoning, so the tuned model may stop reasoning")
        wording = Wording(prompt, local.seen_size if local else None)
        brief = Brief(
            "",
            setting.training,
            {},
            wording,
            folder.scratch,
            seed,
            lora.samples,
            setting.categories,
            selected=lora.selected,
        )
        aim = setup.make_aim(setting.source, brief, setting.probe, setting.chosen)
        fitting = aim.fitting(extra)
        picked, pool = (setup.clear_of_judged([*own, *fitting], judged) for own in (aim.chosen, aim.pool))
        arms = list(make_arms(aim, picked, pool, lora.seeds, lora.controls))
        made = aim.describe() + (f"; from {setting.chosen.name}" if setting.chosen else "")
        facts: dict[str, Any] = setting.facts(spec or record.model, aim.probe) | {"method": "lora"}
        facts["training"] = {"samples": len(arms[0].samples), "items": arms[0].items, "made": made}
        rate = aim.learning_rate if lora.learning_rate is None else lora.learning_rate
        tuning = Tuning(lora.epochs or aim.epochs, rate, lora.rank, lora.batch_size, aim.validates)
        plan = {
            "samples": arms[0].fingerprint,
            "held-out items": content_key([item.key for item in judged[HELD_OUT]]),
            "model": local and local.identity().facts,
            "training settings": asdict(tuning),
        }
        evaluator = setting.evaluator(folder.claim(plan, setting.fresh))
        write_native(judged[HELD_OUT], folder.path / "held_out.jsonl", folder.path / "images")
        if lora.export_only:
            export_samples(arms[0].samples, folder.path)
            shutil.rmtree(folder.scratch / "made", ignore_errors=True)
            return facts | _export_notes(aim, judged[HELD_OUT], folder)
        from scotoma.models.local.spans import kept_in

        assert local and spec
        papers = {
            data: Paper(own, aim.probes(own), setting.guards(aim.probe, own)) for data, own in judged.items()
        }
        variants = [
            Variant(BEFORE, BEFORE, spec, options),
            *(
                Variant(arm.kind, arm.name, spec, options | {"adapter": str(folder.adapter(arm))})
                for arm in arms
            ),
        ]
        evaluator.rehearse(papers, variants[0])
        with kept_in(folder.scratch / "features"):
            with watching(setting.progress) as display:
                train_arms(local, arms, tuning, folder, Reporter(evaluator.name, display.update).tell)
            losses = dict(
                zip(("first_loss", "last_loss"), first_and_last(losses_of(arms[0], folder)), strict=True)
            )
            facts["training"] |= asdict(tuning) | {"alpha": tuning.alpha, "seeds": lora.seeds} | losses
            write_file(folder.path / "README.md", card(facts))
            rows = evaluator.rows(papers, variants, aim.targets())
        facts |= verdict_record(rows, {arm.kind: arm.label for arm in arms if arm.kind != REPAIR})
        facts["runs"] = {data: evaluator.run_name(data, "").rstrip("/") for data in papers}
        evaluator.keep(facts)
        folder.write("verdict", facts)
        write_file(folder.path / "README.md", card(facts))
        shutil.rmtree(folder.scratch, ignore_errors=True)
    return facts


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


def _export_notes(aim: Recipe, held_out: Sequence[Item], folder: Folder) -> dict[str, Any]:
    probes = " ".join(f"--probe {spec}" for spec in aim.probes(held_out) or ["none"])
    return {
        "notes": [
            f"The set is in {TRL}, with its images in images/, and again in {OPENAI}.",
            "To judge the tuned model, run it and the original on the held-out items, and compare: "
            f"scotoma run {folder.path / 'held_out.jsonl'} --model MODEL {probes}",
        ]
    }
