"""Turns Markdown, LaTeX, model tokens and wide characters into plain text, in replies and options alike."""

import re
import unicodedata
from typing import NamedTuple

# These stand around whatever the model boxed as its answer.
BOX_START, BOX_END = "⟦", "⟧"

# Applied before NFKC, which would turn 3² into 32 and 1½ into 11/2.
_CHARACTERS = str.maketrans(
    {"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3", "º": "°"}
    | {
        "。": ". ",
        "、": ", ",
        "，": ", ",
        "【": "[",
        "】": "]",
        "−": "-",
        "–": "-",
        "—": " - ",
        "‐": "-",
        "‑": "-",
    }
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”「」『』", '"')
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\ufe0f", "")
)
_SYMBOLS = {
    "circ": "°", "degree": "°", "sqrt": "√", "pi": "π", "times": "×", "cdot": "×", "div": "/",
    "infty": "∞", "sum": "∑", "int": "∫", "prime": "'", "approx": "≈",
    "angle": "∠", "triangle": "△", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥",
    "ne": "≠", "neq": "≠", "pm": "±", "quad": " ", "left": "", "right": "", "displaystyle": "", "boxed": "",
}  # fmt: skip
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma "
    "sigma tau "
    "upsilon phi chi psi omega"
)
for _name, _letter in zip(_GREEK.split(), map(chr, range(ord("α"), ord("ω") + 1)), strict=True):
    _SYMBOLS |= {_name: _letter, f"var{_name}": _letter, _name.title(): _letter.upper()}
_SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹⁺⁻ⁿⁱᵃᵇᶜᵈᵉᵏᵐᵖᵗˣʸ]{1,30}")

# NFKC sorts a run of combining marks in quadratic time, so it is given a stretch at a time.
_STRETCH = re.compile(r"[\0-\x7f]?[^\0-\x7f]{1,500}")
BOX_TOKEN = re.compile(r"<\|?(?:begin|end)_of_box\|?>")
_BOX_PART = re.compile(rf"(?P<command>\\(?:boxed|fbox|framebox) ?\{{)|{BOX_TOKEN.pattern}|\\[{{}}]|[{{}}]")
_MODEL_TOKEN = re.compile(r"<\|\w{1,30}\|>|</?(?:s|b|i|p|em|strong|pad|eos|br ?/?)>|<end_of_\w{1,20}>")
_STYLE = re.compile(r"\\(?:text[a-z]{0,4}|math[a-z]{2,4}|mbox|bm|boldsymbol|underline) ?\{([^{}]*)\}")
_SCRIPT = re.compile(r"(\\sqrt|[_^]) ?\{ ?([^{}]{0,80}?) ?\}")
_BARE_ARGUMENTS = re.compile(r"(\\[dt]?frac) ?(\d|\{[^{}]{0,80}\}) ?(\d|\{[^{}]{0,80}\})")
_SINGLE = re.compile(r"-?(?:[\d.,]+|[^\W\d_]|\\[A-Za-z]+(?: [\d.]+)?)(?: ?[_^] ?\w+)?|[A-Za-z]{3,}|[A-Z]{2}")
_FRACTION = re.compile(r"(\d ?)?\\[dt]?frac ?\{([^{}]*)\} ?\{([^{}]*)\}")
_COMMAND = re.compile(r"\\([A-Za-z]+|[ ,;:!()\[\]\\]|)")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")  # some tokenizers' own marks
_TIGHT_COMMA = re.compile(",(?=[\u4e00-\u9fff])|(?<=[\u4e00-\u9fff]),")  # Chinese puts no space after it
_STRESSED_LETTER = re.compile(r"(?:\*\*|<)([A-Z])(?:\*\*|>)")
_PRODUCT = re.compile(r"(?<=[\d)]) ?\* ?(?=[\d(])")
_DECORATION = re.compile(r"[*`${}]+|(?<![^\W_])_+|_(?![^\W_])|^#+", re.MULTILINE)
_SPACES = re.compile(r"[^\S\n]+")
_LINE_BREAKS = re.compile(r" ?\n\s*")
_EMPTY_BOX = re.compile(r"\s*+(?:(?:your |final )?answer|\.\.\.)?\s*+", re.IGNORECASE)  # as a prompt shows it
_NESTING = 3  # how deep LaTeX groups are undone; deeper ones merely lose their braces


class Box(NamedTuple):
    start: int
    inner_start: int
    inner_end: int
    end: int


def find_boxes(text: str) -> list[Box]:
    """The closed, outermost boxes that hold something: LaTeX's, and those between a model's box tokens."""
    boxes: list[Box] = []
    groups: list[re.Match[str]] = []
    token: re.Match[str] | None = None
    for part in _BOX_PART.finditer(text) if "box" in text else ():
        opening = None
        if part["command"] or part[0] == "{":
            groups.append(part)
        elif part[0] == "}":
            opening = groups.pop() if groups else None
        elif "begin" in part[0]:
            token = part
        elif "end" in part[0]:
            opening, token = token, None
        if opening and opening[0] != "{" and not _EMPTY_BOX.fullmatch(text, opening.end(), part.start()):
            while boxes and boxes[-1].end > opening.start():
                boxes.pop()
            boxes.append(Box(opening.start(), opening.end(), part.start(), part.end()))
    return boxes


def plain(text: str) -> str:
    """`text` without decoration, with single spaces and no empty lines. Case is kept."""
    if "box" in text:
        text = _with_boxes(text)
    if not text.isascii():
        text = _SUPERSCRIPT.sub(r"^\g<0>", text).translate(_CHARACTERS)
        text = _STRETCH.sub(lambda each: unicodedata.normalize("NFKC", each[0]), text).replace("−", "-")
        text = _TIGHT_COMMA.sub(", ", _PRIVATE_USE.sub("", text.replace("İ", "I")))
    if "<" in text:
        text = _MODEL_TOKEN.sub(" ", text)
    if "\\" in text or _SCRIPT.search(text):
        text = _without_latex(_SPACES.sub(" ", text))
    if "*" in text or "<" in text:
        # Brackets keep what the stress said: that this A is a label, and no article.
        text = _PRODUCT.sub("×", _STRESSED_LETTER.sub(r"(\1)", text))
    text = _SPACES.sub(" ", _DECORATION.sub("", text))
    return _LINE_BREAKS.sub("\n", text).strip()


def _with_boxes(text: str) -> str:
    parts, position = [], 0
    for box in find_boxes(text):
        parts += [
            text[position : box.start],
            BOX_START,
            text[box.inner_start : box.inner_end].strip(),
            BOX_END,
        ]
        position = box.end
    return BOX_TOKEN.sub(" ", "".join([*parts, text[position:]]))


def _without_latex(text: str) -> str:
    text = text.replace("{,}", ",").replace("\\!", "").replace("{~", "{ ")
    for _ in range(_NESTING):
        text = _SCRIPT.sub(_script, _STYLE.sub(r"\1", text))
        text = _FRACTION.sub(_fraction, _BARE_ARGUMENTS.sub(_braced, text))
    text = _COMMAND.sub(_command, text)
    return text.replace("^ °", "°").replace("^°", "°").replace("^ ", "^").replace("_ ", "_")


def _script(match: re.Match[str]) -> str:
    sign, group = match.groups()
    return f"{sign} {group if sign == '_' else _grouped(group)}"


def _braced(match: re.Match[str]) -> str:
    return match[1] + "".join(f"{{{part.strip('{}')}}}" for part in match.groups()[1:])


def _fraction(match: re.Match[str]) -> str:
    whole, top, bottom = (part.strip() for part in match.groups(""))
    bottom = bottom if _SINGLE.fullmatch(bottom) else f"({bottom})"
    return f"{whole and whole + ' '}{_grouped(top)}/{bottom}"


def _grouped(part: str) -> str:
    """Brackets keep what the braces said: that all of a sum is meant."""
    return f"({part})" if "+" in part[1:-1] or "-" in part[1:-1] else part


def _command(match: re.Match[str]) -> str:
    name = match[1]
    return _SYMBOLS.get(name, f" {name}") if name.isalpha() else " " * len(name)
