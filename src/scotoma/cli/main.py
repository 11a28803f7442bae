"""The `scotoma` command."""

import re
from importlib import import_module
from typing import Annotated

import typer

import scotoma
from scotoma.cli.flags import Commands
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
# In the order of the help. Each is the function of its name, in the module of its name.
_COMMANDS = (
    "demo run inspect runs delete report why compare view slices repair "
    "export import regrade grades cues curate make corrupt align"
)
for name in _COMMANDS.split():
    module, function = ("imports", "import_") if name == "import" else (name, name)
    command = getattr(import_module(f"scotoma.cli.{module}"), function)
    # Its whole first sentence, which the list of commands would otherwise cut short.
    app.command(name, short_help=re.split(r"(?<=\.)\s", command.__doc__ or "")[0])(command)
app.add_typer(import_module("scotoma.cli.selections").app)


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
    with explaining_faults():
        app(prog_name="scotoma")
