"""`scotoma run`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import TRUST_HELP, ListFormat, assignments
from scotoma.cli.output import INCOMPLETE, command, resumable, say, show, show_json
from scotoma.core.command import typed_as
from scotoma.core.errors import InputError
from scotoma.core.text import printable

_KEYWORDS = {"data": "items", "probe": "probes", "model_option": "model_options", "column": "columns"}


def _switch(name: str, help: str) -> Any:
    """Its other form overrides a config file."""
    return Option(f"--{name}/--no-{name}", help=help, show_default=False)


# Every default is None, so that what was typed can be told from what was not.
def run(
    context: Context,
    data: Annotated[
        str | None, Argument(metavar="DATA", help="A file of items, a folder, or a hub data set.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            "-m",
            metavar="[LABEL=]SPEC",
            help="A hub id, a folder, python:MODULE:FUNCTION for your own f(prompt, images), or "
            "PROVIDER:NAME for openai, anthropic, google, azure, vertex, bedrock, stability or "
            "diffusers. Repeatable.",
        ),
    ] = None,
    model_option: options.ModelOptions = None,
    probe: Annotated[
        list[str] | None,
        Option(
            metavar="SPEC",
            help="blind, repeat, order, instruction, reword, mislead, modality, style (by default, "
            "those that fit), corrupt, geometry, draw (for an image generator), or none. Repeatable. "
            "Settings follow a colon, as in mislead:form=text, and a+b runs b on top of a.",
        ),
    ] = None,
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="A TOML, JSON or YAML file of these flags. Those typed override it."),
    ] = None,
    preset: Annotated[
        str | None,
        Option(metavar="STUDY", help="A paper's probes, prompt and decoding: mub, seam, amvicc or vismodal."),
    ] = None,
    name: Annotated[
        str | None, Option(metavar="N", help="The run's name. By default, one made from the job.")
    ] = None,
    limit: options.Limit = None,
    where: options.Where = None,
    seed: Annotated[int | None, Option(metavar="S", help="Seeds every random choice.  [default: 0]")] = None,
    prompt: Annotated[
        list[str] | None,
        Option(
            metavar="STYLE",
            help=(
                "letter, reason, bare, or @FILE for a template. Repeat it to compare prompts.  "
                "[default: letter]"
            ),
        ),
    ] = None,
    system: Annotated[str | None, Option(metavar="TEXT|@FILE", help="A system message.")] = None,
    images: options.Images = None,
    column: options.Columns = None,
    question: options.Question = None,
    split: options.Split = None,
    answer_columns: options.AnswerColumns = None,
    allow_urls: Annotated[bool | None, _switch("allow-urls", "Fetch the images that are URLs.")] = None,
    skip_bad: Annotated[bool | None, _switch("skip-bad", "Go on without rows that cannot be read.")] = None,
    fresh: Annotated[bool | None, _switch("fresh", "Ask again, in place of the run's stored trials.")] = None,
    dry_run: Annotated[bool | None, _switch("dry-run", "Print the plan and its cost; ask nothing.")] = None,
    max_requests: Annotated[
        int | None,
        Option(metavar="N", help="Stop when the run has made N requests in all. A larger N carries on."),
    ] = None,
    adaptive: Annotated[
        bool | None, _switch("adaptive", "Stop asking for each claim once it is found or ruled out.")
    ] = None,
    max_time: Annotated[
        str | None, Option(metavar="DURATION", help="Stop after this long, such as 10m, with a fair sample.")
    ] = None,
    min_effect: Annotated[
        float | None, Option(metavar="POINTS", help="The size of an effect that matters.  [default: 10]")
    ] = None,
    track: options.Track = None,
    full: Annotated[bool | None, _switch("full", "Print every metric, and not only the findings.")] = None,
    batch: Annotated[bool | None, _switch("batch", "Use OpenAI's or Anthropic's batch API.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Run N copies of the model, on Ray.")] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
    grader: options.Grader = None,
    rubric: options.Rubric = None,
    judge: options.Judge = None,
    checker: options.Checker = None,
    trust_code: Annotated[bool | None, _switch("trust-code", TRUST_HELP)] = None,
    allow_unread: Annotated[
        bool | None, _switch("allow-unread", "Carry on even if almost no reply can be read.")
    ] = None,
    format: Annotated[
        ListFormat | None, Option(case_sensitive=False, help="How to print the result.  [default: table]")
    ] = None,
    workspace: options.Workspace = None,
) -> None:
    """Test a model on your items. The same command again resumes.

    DATA and --model are needed, here or in a --config file. For example:

    \b
      scotoma run items.csv --model HuggingFaceTB/SmolVLM-256M-Instruct -M tiles=1 --limit 20
      scotoma run items.csv --model openai:gpt-5.4-mini --probe corrupt:kinds=fog --dry-run
    """
    if data and not (model or config) and data.lower().endswith((".toml", ".yaml", ".yml")):
        raise InputError(f"DATA is the items; for a file of flags, write --config {shlex.quote(data)}")
    typed = {
        _KEYWORDS.get(name, name): None if value in ([], ()) else value
        for name, value in context.params.items()
    }
    typed |= {"model_options": assignments(model_option, "-M"), "columns": assignments(column, "--column")}
    typed = {name: list(value) if isinstance(value, tuple) else value for name, value in typed.items()}
    del typed["config"]
    settings: dict[str, Any] = {keyword: value for keyword, value in typed.items() if value is not None}
    if config:
        from scotoma.features.run.api import with_config

        settings = with_config(config, settings)
    as_json = settings.pop("format", "").lower() == ListFormat.JSON
    is_full = settings.pop("full", False)
    with resumable(), typed_as(_to_repeat(sys.argv[1:])):
        results = scotoma.run(**settings, progress=True)
    results = results if isinstance(results, list) else [results]
    if settings.get("dry_run"):
        _show_plans(results, as_json)
        return
    reports = [each.report() for each in results]
    if as_json:
        _show_json(reports)
    else:
        from scotoma.features.report.formats import BriefReport

        for report in reports:
            print()
            show(report if is_full else BriefReport(report))
    _suggest([each.name for each in results], settings, _has_failures(reports[0]))
    is_unread = not settings.get("allow_unread") and not all(report.is_readable for report in reports)
    if is_unread or not all(report.complete for report in reports):
        raise Exit(INCOMPLETE)


def _has_failures(report: Any) -> bool:
    rows = (
        row
        for row in report.to_dict()["metrics"]
        if (row["probe"], row["metric"]) == ("baseline", "accuracy")
    )
    return any(row["k"] < row["n"] for row in rows)


def _to_repeat(words: list[str]) -> list[str]:
    """Without what would start the run again, or give a secret away."""
    from scotoma.models.options import is_secret

    kept = [word for word in words if word != "--fresh"]
    names = [word.removeprefix("--model-option=").removeprefix("-M").partition("=") for word in kept]
    return [
        word.removesuffix(value) + "SECRET" if value and is_secret(name) else word
        for word, (name, _, value) in zip(kept, names, strict=True)
    ]


def _show_json(results: list[Any]) -> None:
    show_json([each.to_dict() for each in results] if len(results) > 1 else results[0].to_dict())


def _show_plans(plans: list[Any], as_json: bool) -> None:
    from scotoma.features.run.page import plan_view
    from scotoma.features.run.presets import PresetDryRun

    if as_json:
        _show_json(plans)
        return
    for plan in plans:
        print()
        if isinstance(plan, PresetDryRun):
            print(printable(f"--preset {plan.preset} comes to: {shlex.join(plan.flags)}"))
        show(plan_view(plan))


def _suggest(names: list[str], settings: dict[str, Any], has_failures: bool) -> None:
    from scotoma.features.compare.presets import TABLES

    place = ["--workspace", str(settings["workspace"])] if settings.get("workspace") else []
    say(f"\nEvery metric: {command('report', names[0], *place)}")
    say(f"With images and replies: {command('report', names[0], *place, '--out', 'report.html')}")
    if has_failures:
        say(f"Why it fails: {command('why', names[0], *place)}")
    say(f"In the dashboard: {command('view', names[0], *place)}")
    if (table := settings.get("preset", "").lower()) in TABLES and "probes" not in settings:
        say(f"The paper's table: {command('compare', *names, *place, '--table', table)}")
    elif len(names) > 1:
        say(f"Side by side: {command('compare', *names, *place)}")
