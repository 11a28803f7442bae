"""Help in groups, with the common commands and flags first."""

from collections.abc import Iterator, Mapping
from typing import Any

from typer.core import TyperCommand

# Each command is the function of its name, in the module of its name or the one after a colon.
COMMANDS = {
    "Find where a model fails": "demo run report view inspect",
    "Explain it, fix it and compare": "why slices repair compare",
    "Review and correct": "correct regrade export grades selections",
    "Manage runs": "runs rename:runs note:runs delete import:imports",
    "Make test data": "make corrupt cues curate align",
}
# A command with many flags lists those that no group names first, as the common ones.
_GROUPS: Mapping[str, Mapping[str, str]] = {
    "run": {
        "Reading your data": (
            "images column question answer-columns split where allow-urls skip-bad trust-code"
        ),
        "Prompts and grading": "prompt system grader rubric judge checker allow-unread preset seed",
        "Time and cost": "max-time max-requests min-effect batch workers ray",
        "Results": "full format track fresh workspace",
    },
    "repair": {
        "Choosing the items": "selection slice category holdout also check seed",
        "For --method inference": "max-error remedy instruction system",
        "For --method lora": (
            "samples selected train-on export-only controls seeds epochs learning-rate rank batch-size"
        ),
        "Other": "model model-option judge fresh format trust-code workspace",
    },
    "compare": {
        "The gate": "gate require max-changed margin tolerance strict",
        "For papers": "table figures weak-under weak-pairs-under",
    },
}


def flag_groups(command: Any, context: Any) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each title, with its flags and their help."""
    groups = _GROUPS.get(command.name, {})
    homes = {f"--{flag}": title for title, flags in groups.items() for flag in flags.split()}
    common = "Common options" if groups else "Options"
    found: dict[str, list[tuple[str, str]]] = {title: [] for title in ("Arguments", common, *groups)}
    for each in command.get_params(context):
        if record := each.get_help_record(context):
            title = next((homes[flag] for flag in each.opts if flag in homes), common)
            if each.param_type_name == "argument":
                title, record = "Arguments", (_metavar(each), each.help or "")
            found[title].append(record)
    return ((title, rows) for title, rows in found.items() if rows)


def _metavar(argument: Any) -> str:
    return str(argument.metavar or argument.name.upper()).strip("[]")


class GroupedCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.get_params(ctx) if each.param_type_name == "argument"]
        return [
            *(_metavar(each) if each.required else f"[{_metavar(each)}]" for each in arguments),
            "[OPTIONS]",
        ]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for title, rows in flag_groups(self, ctx):
            with formatter.section(title):
                formatter.write_dl(rows)
