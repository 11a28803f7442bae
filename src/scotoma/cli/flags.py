"""A flag that takes one value is refused if given two. The parser would keep the last in silence."""

import copy
from typing import Any

from typer.core import TyperGroup, TyperOption

from scotoma.cli.help import COMMANDS
from scotoma.core.errors import InputError


class Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        found = _, command, rest = super().resolve_command(ctx, args)
        if isinstance(command, TyperGroup) and rest and rest[0] in command.commands:
            command, rest = command.commands[rest[0]], rest[1:]
        if command:
            _check_given_once(command, ctx, rest)
        return found

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, own in COMMANDS.items():
            names = [each.partition(":")[0] for each in own.split()]
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:10}", self.commands[name].get_short_help_str(200)) for name in names]
                )


def _check_given_once(command: Any, context: Any, words: list[str]) -> None:
    keeping_all = copy.copy(command)
    keeping_all.params = list(map(copy.copy, command.params))
    options = [each for each in keeping_all.params if isinstance(each, TyperOption)]
    single = [each for each in options if not (each.multiple or each.is_flag)]
    for option in single:
        option.multiple = True
    lenient = copy.copy(context)
    lenient.resilient_parsing = True  # other faults are for the real parser to word
    lenient.allow_interspersed_args = True
    given = keeping_all.make_parser(lenient).parse_args(list(words))[0]
    for option in single:
        if len(set(given.get(option.name, ()))) > 1:
            raise InputError(
                f"{option.opts[0]} takes one value, and is given several; run the command for each"
            )
