"""Money, from the prices that the user gives. Providers change theirs too often for a table of our own."""

import math
from typing import Any, NamedTuple

from scotoma.core.errors import InputError

PRICE_OPTIONS = ("input_price", "output_price")
_CACHE_WRITE = 1.25  # times the input price, at both providers that count such tokens


class Prices(NamedTuple):
    """For a million tokens, and for one drawn image, in any currency."""

    input: float
    output: float
    picture: float = 0.0
    cached: float | None = (
        None  # for input that was read from the provider's cache; by default, as other input
    )

    def cache_adjustment(self, read_tokens: float, written_tokens: float) -> float:
        """What those input tokens cost beyond the usual price."""
        saving = 0 if self.cached is None else self.input - self.cached
        return (written_tokens * self.input * (_CACHE_WRITE - 1) - read_tokens * saving) / 1e6

    def cost(self, input_tokens: float, output_tokens: float, pictures: int = 0) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6 + pictures * self.picture


def take_prices(options: dict[str, Any]) -> Prices | None:
    """Take the prices out of a model's options."""
    given = [options.pop(name, None) for name in PRICE_OPTIONS]
    by_picture, cached = options.pop("picture_price", None), options.pop("cached_input_price", None)
    picture = 0.0 if by_picture is None else _price("picture_price", by_picture)
    if given == [None, None] and cached is None:
        return None if by_picture is None else Prices(0, 0, picture)
    if None in given:
        raise InputError("give both input_price and output_price, each for a million tokens")
    first, second = (_price(name, value) for name, value in zip(PRICE_OPTIONS, given, strict=True))
    return Prices(first, second, picture, None if cached is None else _price("cached_input_price", cached))


def _price(name: str, value: Any) -> float:
    try:
        price = float(value)
    except (TypeError, ValueError):
        price = math.nan
    if not 0 <= price < math.inf:
        raise InputError(f'the model option {name} must be a number from 0 up, not "{value}"')
    return price
