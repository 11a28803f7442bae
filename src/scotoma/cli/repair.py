"""`scotoma repair`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ReportFormat, TrustCode, assignments
from scotoma.cli.output import resumable, say
from scotoma.cli.report import deliver


def repair(
    run: options.RunName,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder for the fix or adapter, and its records.")],
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="inference needs no training; lora tunes a local model.  [default: lora where it can]",
        ),
    ] = None,
    max_error: Annotated[
        float | None,
        Option(metavar="RATE", help="Abstain, so that at most this share of the answers is wrong."),
    ] = None,
    remedy: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help=(
                "Try only these: contrast, threshold, prior, vote, instruction, system, "
                "exposure, rotation, tiles, or none."
            ),
        ),
    ] = None,
    instruction: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="An instruction of your own to try, or @FILE. Repeatable."),
    ] = None,
    system: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="A system message of your own to try, or @FILE. Repeatable."),
    ] = None,
    probe: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What to fix: mislead, corrupt[:kinds=K], baseline, order (inference) or modality (lora).  "
            "[default: that of the surest finding]",
        ),
    ] = None,
    selection: Annotated[str | None, Option(metavar="NAME", help="Train on a saved selection.")] = None,
    slice: Annotated[int | None, Option(metavar="N", help="Train on a slice of `scotoma slices`.")] = None,
    category: Annotated[str | None, Option(metavar="A,B", help="Train on these categories.")] = None,
    selected: Annotated[
        int | None, Option(metavar="K", help="For corrupt: take the K worst items.  [default: a third]")
    ] = None,
    samples: Annotated[
        int | None,
        Option(metavar="N", help="The training set's size.  [default: 2000; for corrupt, 2 an item]"),
    ] = None,
    holdout: Annotated[float, Option(metavar="X", help="The share, or number, of items to judge by.")] = 0.4,
    train_on: Annotated[list[str] | None, Option(metavar="DATA", help="Train on these items too.")] = None,
    also: Annotated[list[str] | None, Option(metavar="DATA", help="Judge by these items too.")] = None,
    check: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="A probe to watch for harm.  [default: the run's others]"),
    ] = None,
    export_only: Annotated[
        bool, Option("--export-only", help="Write the training set for TRL and OpenAI, and stop.")
    ] = False,
    controls: Annotated[
        bool, Option("--controls", help="Also train on a random set, on unchanged items, and on all items.")
    ] = False,
    seeds: Annotated[int, Option(metavar="N", help="Train each adapter N times.")] = 1,
    seed: options.Seed = 0,
    epochs: Annotated[
        int | None, Option(metavar="N", help="Passes over the set.  [default: 1; for corrupt, 3]")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(metavar="X", help="At its peak.  [default: 3e-4; for corrupt, 1e-4]")
    ] = None,
    rank: Annotated[int, Option(metavar="N", help="LoRA's rank. Its alpha is 4 times that.")] = 8,
    batch_size: Annotated[int, Option(metavar="N", help="Samples a step.")] = 8,
    model: Annotated[
        str | None,
        Option(
            "--model",
            "-m",
            metavar="SPEC",
            help="The run's model, if it has moved; with lora, any local one.",
        ),
    ] = None,
    model_option: options.ModelOptions = None,
    judge: options.Judge = None,
    fresh: Annotated[bool, Option("--fresh", help="Replace the repair that the folder holds.")] = False,
    format: Annotated[
        ReportFormat, Option(case_sensitive=False, help="How to print the verdict.")
    ] = ReportFormat.TABLE,
    trust_code: TrustCode = False,
    workspace: options.Workspace = None,
) -> None:
    """Fix what a run's model failed, and judge the fix on held-out items.

    \b
      scotoma repair RUN --method inference --out fix
      scotoma repair RUN --max-error 0.05 --out careful
      scotoma repair RUN --method lora --probe mislead --out adapter
    """
    with resumable():
        result = scotoma.repair(
            run,
            out,
            method=method,
            max_error=max_error,
            remedy=remedy or (),
            instruction=instruction or (),
            system=system or (),
            probe=probe,
            selection=selection,
            slice=slice,
            category=category or (),
            selected=selected,
            samples=samples,
            holdout=holdout,
            train_on=train_on or (),
            also=also or (),
            check=check or None,
            export_only=export_only,
            controls=controls,
            seeds=seeds,
            seed=seed,
            epochs=epochs,
            learning_rate=learning_rate,
            rank=rank,
            batch_size=batch_size,
            model=model,
            model_options=assignments(model_option, "-M"),
            judge=judge,
            fresh=fresh,
            trust_code=trust_code,
            progress=True,
            workspace=workspace,
        )
    deliver(result, format, None)
    if result.to_dict().get("cost"):
        say(f"\nTo use the fix: -M fix={out}, or in Python scotoma.load_fix({str(out)!r}, MODEL)")
    elif result.to_dict()["method"] == "lora" and result.verdict:
        say(f"\nTo use the adapter: -M adapter={out}")
