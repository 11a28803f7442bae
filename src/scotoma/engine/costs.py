"""Money, from the prices that the user gives. Providers change theirs too often for a table of our own."""

import math
from typing import Any, NamedTuple

from scotoma.core.errors import InputError

PRICE_OPTIONS = ("input_price", "output_price")


class Prices(NamedTuple):
    """For a million tokens, in any currency."""

    input: float
    output: float

    def cost(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def take_prices(options: dict[str, Any]) -> Prices | None:
    """Take the prices out of a model's options."""
    given = [options.pop(name, None) for name in PRICE_OPTIONS]
    if given == [None, None]:
        return None
    if None in given:
        raise InputError("give both input_price and output_price, each for a million tokens")
    return Prices(*(_price(name, value) for name, value in zip(PRICE_OPTIONS, given, strict=True)))


def _price(name: str, value: Any) -> float:
    try:
        price = float(value)
    except (TypeError, ValueError):
        price = math.nan
    if not 0 <= price < math.inf:
        raise InputError(f'the model option {name} must be a number from 0 up, not "{value}"')
    return price
