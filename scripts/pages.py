"""Draw pages with a title, a paragraph and a chart in known places, to try locating on.

python scripts/pages.py --out pages
"""

import argparse
import json
from pathlib import Path
from random import Random

import matplotlib
from PIL import Image, ImageDraw, ImageFont

SIZE = (620, 800)
FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")
TITLES = ("Quarterly Report", "Field Survey Notes", "Harbour Traffic", "Annual Rainfall", "Library Loans")
QUESTION = "Convert this page to docling."  # granite-docling's own; it then gives each element with its box


def draw_page(draw: Random) -> tuple[Image.Image, list[float]]:
    """The page, and its title's box. The title comes first in reading order."""
    page = Image.new("RGB", SIZE, "white")
    pen, place = ImageDraw.Draw(page), (draw.randint(40, 220), draw.randint(50, 300))
    title, bold = draw.choice(TITLES), ImageFont.truetype(FONTS / "DejaVuSans-Bold.ttf", draw.randint(22, 32))
    pen.text(place, title, "black", bold)
    plain, top = ImageFont.truetype(FONTS / "DejaVuSerif.ttf", 14), place[1] + draw.randint(70, 120)
    for line in range(5):
        text = (
            f"In week {draw.randint(1, 52)} the count rose to {draw.randint(100, 999)}, as "
            "the chart below shows."
        )
        pen.text((60, top + 20 * line), text, "black", plain)
    for bar in range(6):
        pen.rectangle((120 + 60 * bar, 740 - draw.randint(30, 160), 160 + 60 * bar, 740), "steelblue")
    return page, list(pen.textbbox(place, title, bold))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--count", type=int, default=30)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    with (given.out / "items.jsonl").open("w") as file:
        for number in range(given.count):
            image, box = draw_page(Random(number))
            image.save(given.out / f"{number}.png")
            print(json.dumps({"image": f"{number}.png", "question": QUESTION, "box": box}), file=file)
