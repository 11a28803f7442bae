"""What a repair takes from the run that it starts from: its model's options, its prompt and its probes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.items import Item
from scotoma.store.runs import RunRecord

_SAME_IN_OPTIONS = ("dtype", "tiles", "max_side", "trust_remote_code", "chat_template_kwargs")
# Greedy repeats never differ, so consistency is measured by sampling.
_CONSISTENCY = "repeat:n=4:temperature=1"
_TRUE_CUE = "mislead:cue=truthful"


def is_tunable(run: RunRecord) -> bool:
    facts = run.definition["model"]
    return (
        "weights" in facts
        and "loaded" not in facts
        and not run.is_imported
        and not (facts.get("adapter") or facts.get("fix"))
    )


def checker_of(run: RunRecord) -> str:
    return str(run.state.checker["model"]) if run.state.checker else "none"


def local_options(run: RunRecord) -> dict[str, Any]:
    """The `-M` options that give the run's own model again."""
    facts, decoding = run.definition["model"], run.definition["decoding"]
    if "weights" not in facts or run.is_imported:
        raise InputError(
            f'the model of "{run.name}" ({run.model}) is not one that runs here, so it cannot be tuned. '
            "--export-only writes its training set, and --method inference fixes it with no training"
        )
    if facts.get("adapter"):
        raise InputError(
            f'"{run.name}" ran with an adapter, and adapters do not stack; merge that one into a model '
            "folder and give it as --model, or repair a run of the base model"
        )
    options = {name: facts[name] for name in _SAME_IN_OPTIONS if facts.get(name)}
    source, _, commit = str(facts["weights"]).rpartition("@")
    return (
        options
        | ({"revision": commit} if source else {})
        | {"temperature": decoding["temperature"]}
        | ({} if run.state.token_limit else {"max_tokens": decoding["max_tokens"]})
    )


def prompt_flags(run: RunRecord, folder: Path) -> dict[str, Any]:
    """`--prompt` and `--system` as the run had them. A text may start with @, so it goes by file."""
    stored: Mapping[str, Any] = run.definition.get("prompt") or {}
    flags = {"prompt": stored.get("style") or "letter", "system": None}
    texts = {
        "prompt": stored.get("wording") if flags["prompt"] == "template" else None,
        "system": stored.get("system"),
    }
    for flag, text in texts.items():
        if text:
            write_file(folder / f"{flag}.txt", text)
            flags[flag] = f"@{folder / f'{flag}.txt'}"
    return flags | ({"prompt": "letter"} if run.is_imported else {})


def guard_probes(
    run: RunRecord, target: str, items: Sequence[Item], given: Sequence[str] | None
) -> list[str]:
    """What else to measure. By default, the run's other probes, with `order` for any that has options."""
    if given is None:
        left_out = {target, "repeat", "blind"}
        given = [
            spec
            for spec in run.state.probes
            if not {part.partition(":")[0] for part in spec.split("+")} & left_out
        ]
        given += ["order"] * any(item.options for item in items)
    has_questions = any(item.answer is not None for item in items)
    always = [_CONSISTENCY] * has_questions + [_TRUE_CUE] * (has_questions and target != "mislead")
    return list(dict.fromkeys([*given, *always]))
