"""The report as one page that needs no other file, no network and no script."""

import base64
import functools
import io
import re
from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import Markup, escape

from scotoma.core.errors import PictureError
from scotoma.core.pictures import Picture
from scotoma.core.text import printable
from scotoma.core.trials import Authority
from scotoma.features.report import summary
from scotoma.features.report.curves import charts
from scotoma.features.report.examples import Case, Exchange
from scotoma.features.report.grids import listing_grid, pivot_grids
from scotoma.features.report.result import Result
from scotoma.features.report.summary import Entry
from scotoma.render import wording
from scotoma.tasks.image_generation.questions import criterion

_THUMBNAIL = (448, 448)
_MOST_TEXT = 1500
_MOST_LINES = 40
_MOST_ROWS = 5000


def to_html(result: Result) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("scotoma.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "summary": summary,
        "wording": wording,
        "thumbnail": functools.cache(_thumbnail),
        "prompt_lines": _prompt_lines,
        "clip": _clip,
        "most_rows": _MOST_ROWS,
        "listing_grid": listing_grid,
        "criterion": criterion,
        "graders": {"Judge": Authority.JUDGE, "Person": Authority.PERSON},
    }
    templates.filters["with_code"] = _with_code
    entries = [entry for section in summary.probe_sections(result) for entry in section.entries]
    page = templates.get_template("report.html").render(
        result=result,
        charts=charts(result),
        pivots=pivot_grids(result),
        grid=_category_grid(result, entries),
        provenance=flatten(result.provenance),
    )
    return printable(page)


def _category_grid(result: Result, entries: list[Entry]) -> list[tuple[Entry, dict[str, Entry]]]:
    """For each main figure, its entry in each category."""
    columns = [
        (entry, {each.label: each for each in summary.breakdown(result, entry, "category")})
        for entry in entries
        if entry.has_bar and not entry.is_control and not summary.has_category_pivot(entry.row.probe)
    ]
    columns = [(entry, cells) for entry, cells in columns if cells]
    return columns if len(columns) > 1 else []  # a lone column is in the chart already


def _thumbnail(picture: Picture) -> str | None:
    try:
        image = picture.open()
    except PictureError:
        return None
    image.thumbnail(_THUMBNAIL)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=88, subsampling=0)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def _prompt_lines(case: Case, exchange: Exchange) -> list[tuple[str, bool]]:
    """The prompt's lines, each with whether it differs from the parent's."""
    first, own = (each.request.transcript() if each.request else "" for each in (case.exchanges[0], exchange))
    known = {
        *first.splitlines(),
        *(f"User: {line}" for line in first.splitlines()),
    }  # now the first of its turns
    lines = own.splitlines()
    if len(lines) > _MOST_LINES:  # the last turn is what the model replied to
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["[…]"]
    return [(_clip(line), line not in known) for line in lines]


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`(scotoma [^`]+)`", r"<code>\1</code>", str(escape(text))))


def _clip(text: str | None) -> str:
    """Long text loses its middle, since the answer is often at the end."""
    text = text or ""
    return text if len(text) <= _MOST_TEXT else f"{text[: _MOST_TEXT // 2]} […] {text[-_MOST_TEXT // 2 :]}"


def flatten(value: Any, name: str = "") -> list[tuple[str, str]]:
    if isinstance(value, Mapping):
        return [row for key, each in value.items() for row in flatten(each, f"{name} {key}".strip())]
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        numbers = [f"set-up {number}" if len(value) > 1 else "" for number in range(1, len(value) + 1)]
        return [row for number, each in zip(numbers, value, strict=True) for row in flatten(each, number)]
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return [(name.replace("_", " "), _clip(text))] if value is not None and text else []
