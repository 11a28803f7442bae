"""A page, as one HTML file that needs no other file, no network and no script."""

import base64
import functools
import io
import re
from typing import NamedTuple

import jinja2
from markupsafe import Markup, escape

from scotoma.core.errors import PictureError
from scotoma.core.pictures import Picture
from scotoma.core.text import printable
from scotoma.render import wording
from scotoma.render.page import Page

_THUMBNAIL = (448, 448)


class _Thumbnail(NamedTuple):
    address: str
    width: int
    height: int


def to_html(page: Page) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("scotoma.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"wording": wording, "thumbnail": functools.cache(_thumbnail)}
    templates.filters |= {"with_code": _with_code, "kind": lambda block: type(block).__name__}
    return printable(templates.get_template("page.html").render(page=page))


def _thumbnail(picture: Picture) -> _Thumbnail | None:
    try:
        image = picture.open()
    except PictureError:
        return None
    image.thumbnail(_THUMBNAIL)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=88, subsampling=0)
    return _Thumbnail("data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode(), *image.size)


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`(scotoma [^`]+)`", r"<code>\1</code>", str(escape(text))))
