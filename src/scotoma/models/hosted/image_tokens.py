"""How far a model's provider shrinks an image, and how many tokens it makes of it.

The figures are the providers' published rules. A model that is not listed has no known size.
"""

import math
import re
from dataclasses import dataclass

from scotoma.core.pictures import Size


@dataclass(frozen=True)
class Sight:
    """An image costs `base` tokens, and `each` for every square of `square` pixels that it covers."""

    square: int
    each: float = 1
    base: int = 0
    longest: float = math.inf
    shortest: float = math.inf
    most_squares: float = math.inf
    known: bool = True  # False if it is only a guess, good for an estimate

    def fit(self, size: Size) -> Size:
        scale = min(self.longest / max(size), self.shortest / min(size))
        scale = min(scale, math.sqrt(self.most_squares / (size[0] * size[1])) * self.square)
        side = round(max(size) * min(scale, 1))
        while self._squares(within(size, side)) > self.most_squares:
            side -= 1
        return within(size, side)

    def tokens(self, size: Size) -> int:
        return self.base + math.ceil(self.each * self._squares(self.fit(size)))

    def _squares(self, size: Size) -> int:
        return math.ceil(size[0] / self.square) * math.ceil(size[1] / self.square)


def within(size: Size, side: int | None) -> Size:
    if side is None or max(size) <= side:
        return size
    return max(1, round(size[0] * side / max(size))), max(1, round(size[1] * side / max(size)))


_TILED = {  # tokens for the image, and for each tile
    r"gpt-4o-mini": (2833, 5667),
    r"(chat)?gpt-4o|gpt-4-turbo|gpt-4\.1(?!-mini|-nano)": (85, 170),
    r"gpt-5(\.1)?(-chat|-\d|$)": (70, 140),
    r"o[13](-pro|-\d|$)": (75, 150),
}
_PATCHED = {r"gpt-(4\.1|5)-mini": 1.62, r"gpt-(4\.1|5)-nano": 2.46, r"o4-mini": 1.72}  # tokens a patch


def openai_sight(name: str, detail: str | None) -> Sight:
    for pattern, (base, each) in _TILED.items():
        if re.match(pattern, name):
            if detail == "low":
                return Sight(512, 0, base, longest=512)
            return Sight(512, each, base, longest=2048, shortest=768)
    for pattern, multiplier in _PATCHED.items():
        if re.match(pattern, name):
            return Sight(32, multiplier, longest=2048, most_squares=1536)
    if not re.match(r"gpt-[5-9]", name):
        return Sight(28, most_squares=16384, known=False)  # a served model: Qwen-VL's rule is the commonest
    if detail == "low":
        return Sight(32, 1.2, longest=512, known=False)
    if detail == "high":
        return Sight(32, 1.2, longest=2048, most_squares=2500, known=bool(re.match(r"gpt-5\.[45]", name)))
    return Sight(32, 1.2, longest=6000, most_squares=10000, known=False)


def anthropic_sight(name: str) -> Sight:
    if re.match(r"claude-(3|[a-z]+-4(-[0-6](-|$)|-\d{8}|$))", name):
        return Sight(28, longest=1568, most_squares=1568)
    return Sight(28, longest=2576, most_squares=4784, known=bool(re.match(r"claude-[a-z]+-[45]", name)))


def google_sight(name: str, resolution: str) -> Sight:
    """Google publishes token counts, but no size."""
    if re.search(r"gemini-[12]\b", name):
        return Sight(768, 258, longest=3072, known=False)
    tokens = {"low": 280, "medium": 560}.get(resolution.lower().rpartition("_")[2], 1120)
    return Sight(768, 0, tokens, known=False)


def text_tokens(text: str) -> int:
    """About four ASCII characters make a token, and any other character one."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 4) + len(text) - plain
