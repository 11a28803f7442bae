"""A tune on the staff.

Verovio is given MEI and never ABC: its ABC reader aborts on some endings, and silently drops some notes and
triplets.
"""

import io
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageFont

from scotoma.core.extras import need
from scotoma.suites.notation.music.engraver import engrave
from scotoma.suites.notation.music.tune import QUARTER, VALUES, Bar, Note, Tune, groups

ACCIDENTALS = {"^": "s", "_": "f", "=": "n", "^^": "x", "__": "ff"}
# Lines are kept to whole pixels, or some would be black and others grey. Glyphs need no outline.
STYLE_SHEET = """
g.staff > path, g.stem > path, g.barLine > path, g.ledgerLines > path {shape-rendering: crispEdges}
defs path {stroke-width: 0}"""
DOCUMENT = """<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">
<meiHead><fileDesc><titleStmt><title/></titleStmt><pubStmt/></fileDesc></meiHead>
<music><body><mdiv><score><scoreDef><staffGrp><staffDef n="1" lines="5">
<clef shape="G" line="2"/><keySig sig="{signature}"/><meterSig count="{meter.upper}" unit="{meter.lower}"/>
</staffDef></staffGrp></scoreDef><section>{lines}</section></score></mdiv></body></music></mei>"""


def draw(tune: Tune, style: str | None) -> Image.Image:
    need("verovio", "notation")
    return rasterise(engrave(write_mei(tune)), style)


def rasterise(svg: str, style: str | None) -> Image.Image:
    # Bar numbers are set in Pillow's own font, so that the image is the same on every machine.
    font = ImageFont.load_default(16)
    assert isinstance(font, ImageFont.FreeTypeFont)
    with TemporaryDirectory() as folder:
        file = Path(folder, "font.ttf")
        file.write_bytes(font.font_bytes)
        png = need("resvg_py", "notation").svg_to_bytes(
            svg_string=svg,
            background="white",
            style_sheet=STYLE_SHEET,
            skip_system_fonts=True,
            font_files=[str(file)],
            serif_family=font.getname()[0],
        )
    return Image.open(io.BytesIO(bytes(png))).convert("RGB")


def write_mei(tune: Tune) -> str:
    numbers = count(1)
    lines = ["".join(_measure(tune, bar, next(numbers)) for bar in line) for line in tune.lines]
    signature = f"{abs(tune.sharps)}{'s' if tune.sharps > 0 else 'f'}" if tune.sharps else "0"
    return DOCUMENT.format(signature=signature, meter=tune.meter, lines="<sb/>".join(lines))


def _measure(tune: Tune, bar: Bar, number: int) -> str:
    ending = ' right="end"' if number == sum(map(len, tune.lines)) else ""
    label = f'<mNum><rend fontsize="125%">{number}</rend></mNum>' if tune.numbered else ""
    notes = "".join(map(_group, groups(bar, tune.meter)))
    return f'<measure{ending}>{label}<staff n="1"><layer n="1">{notes}</layer></staff></measure>'


def _group(group: Bar) -> str:
    notes = "".join(map(_note, group))
    if len(group) > 1 and group[0].length < QUARTER:
        notes = f"<beam>{notes}</beam>"
    return f'<tuplet num="3" numbase="2">{notes}</tuplet>' if group[0].triplet else notes


def _note(note: Note) -> str:
    value, dots = VALUES[note.length]
    length = f'dur="{value}"' + ' dots="1"' * dots
    if note.pitch is None:
        return f"<rest {length}/>"
    accidental = f' accid="{ACCIDENTALS[note.accidental]}"' if note.accidental else ""
    return f'<note {length} pname="{"cdefgab"[note.pitch % 7]}" oct="{note.pitch // 7}"{accidental}/>'
