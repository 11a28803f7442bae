"""The `scotoma` command."""

import logging
import sys
from typing import Annotated

import typer

import scotoma
from scotoma.cli import align, corrupt, demo, export, importing, inspect, make, regrade, report, run, runs
from scotoma.cli.output import BAD_INPUT, INCOMPLETE, say
from scotoma.core.errors import ScotomaError, StoppedError

app = typer.Typer(
    help="Find where a vision-language model fails, and see why. Start with `scotoma demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    *(demo.demo, run.run, inspect.inspect, runs.runs, report.report, export.export),
    *(regrade.regrade, importing.import_, make.make, corrupt.corrupt, align.align),
):
    app.command(command.__name__.rstrip("_"))(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"scotoma {scotoma.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Warning: {record.getMessage()}")


def main() -> None:
    log = logging.getLogger("scotoma")
    log.handlers, log.propagate = [_Warnings()], False
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a narrow encoding must not cost a report
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="scotoma")
    except StoppedError as error:
        say(f"Error: {error}\nThe replies so far are stored; the same command carries on, without --fresh.")
        sys.exit(INCOMPLETE)
    except ScotomaError as error:
        say(f"Error: {error}")
        sys.exit(BAD_INPUT)
