"""The `scotoma` command."""

import gc
import re
from importlib import import_module
from typing import Annotated

import typer

import scotoma
from scotoma.cli.flags import Commands
from scotoma.cli.help import COMMANDS, GroupedCommand
from scotoma.cli.output import explaining_faults

app = typer.Typer(
    cls=Commands,
    help="Find where a vision-language model fails, and see why. Start with `scotoma demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for entry in " ".join(COMMANDS.values()).split():
    name, _, home = entry.partition(":")
    module = import_module(f"scotoma.cli.{home or name}")
    if group := getattr(module, "app", None):
        app.add_typer(group)
        continue
    command = getattr(module, "import_" if name == "import" else name)
    # Its whole first sentence, which the list of commands would otherwise cut short.
    app.command(name, cls=GroupedCommand, short_help=re.split(r"(?<=\.)\s", command.__doc__ or "")[0])(
        command
    )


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


def main() -> None:
    gc.set_threshold(50_000)  # a large file's rows would be scanned for cycles again and again
    with explaining_faults():
        app(prog_name="scotoma")
