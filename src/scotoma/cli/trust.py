"""`--trust-code`, for each command that could import what a data file or a bundle names."""

from typing import Annotated

from typer import Option

TRUST_HELP = "Run the Python code that the data or a bundle names."
TrustCode = Annotated[bool, Option("--trust-code", help=TRUST_HELP)]
