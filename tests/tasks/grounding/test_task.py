import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import scotoma
from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from tests.support.fakes import metric
from tests.support.in_process import command


def scenes(count, seed=0):
    draw, items = random.Random(seed), []
    for number in range(count):
        width, height = draw.choice([(320, 200), (210, 300), (400, 260)])
        left, top = draw.randrange(30, width - 100), draw.randrange(30, height - 100)
        box = (left, top, left + draw.randint(45, 70), top + draw.randint(45, 70))
        image = Image.new("RGB", (width, height), (40, 90, 130))
        image.paste((255, 20, 20), box)
        items.append(Item(str(number), f"Find marker {number}.", (Picture.from_image(image),), box=box))
    return items


def marker(image):
    """The rows and columns that are redder than the rest, however the image was damaged."""
    pixels = np.asarray(image, float)
    redness = pixels[..., 0] - pixels[..., 2]
    rows, columns = np.nonzero(redness > (np.quantile(redness, 0.99) + np.median(redness)) / 2)
    (left, right), (top, bottom) = (np.quantile(each, [0.01, 0.99]) for each in (columns, rows))
    return [float(each) for each in (left, top, right + 1, bottom + 1)]


def scaled(box, size, to):
    return [at * to / side for at, side in zip(box, size * 2, strict=True)]


def whole(box, size, to, order="0123"):
    return [round(scaled(box, size, to)[int(place)]) for place in order]


def resized(box, size):
    return [round(at * round(side / 28) * 28 / side) for at, side in zip(box, size * 2, strict=True)]


def padded(box, size):
    return [
        round((at + (max(size) - side) / 2) / max(size), 3) for at, side in zip(box, size * 2, strict=True)
    ]


FAMILIES = {
    "qwen2-vl": lambda *at: "<|box_start|>({},{}),({},{})<|box_end|>".format(*whole(*at, 1000)),
    "qwen2.5-vl": lambda *at: f"```json\n{json.dumps([{'bbox_2d': resized(*at), 'label': 'marker 1'}])}\n```",
    "qwen3-vl": lambda *at: json.dumps([{"bbox_2d": whole(*at, 1000)}]),
    "gemini": lambda *at: json.dumps([{"box_2d": whole(*at, 1000, "1032")}]),
    "paligemma": lambda *at: "".join(f"<loc{each:04}>" for each in whole(*at, 1024, "1032")) + " marker",
    "florence-2": lambda *at: "marker" + "".join(f"<loc_{each}>" for each in whole(*at, 1000)),
    "deepseek-vl2": lambda *at: f"<|ref|>marker<|/ref|><|det|>[{whole(*at, 999)}]<|/det|>",
    "internvl": lambda *at: f"marker[{whole(*at, 1000)}]",
    "moondream": lambda *at: json.dumps(
        dict(zip(("x_min", "y_min", "x_max", "y_max"), scaled(*at, 1), strict=True))
    ),
    "molmo": lambda *at: '<point x="{:.1f}" y="{:.1f}" alt="marker">marker</point>'.format(
        *np.reshape(scaled(*at, 100), (2, 2)).mean(axis=0)
    ),
    "llava": lambda *at: str(padded(*at)),
    "granite-docling": lambda *at: "<picture>" + "".join(f"<loc_{each}>" for each in whole(*at, 500)),
    "prose": lambda box, _: "It spans from ({:.0f}, {:.0f}) to ({:.0f}, {:.0f}).".format(*box),
    "x, y, width and height": lambda box, _: str(
        [round(each) for each in (*box[:2], box[2] - box[0], box[3] - box[1])]
    ),
}


def locator(family):
    return lambda prompt, images: FAMILIES[family](marker(images[0]), images[0].size)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_perfect_locator_is_always_right_in_any_convention_and_geometry(family):
    report = scotoma.run(scenes(12), locator(family), ["geometry"]).report().to_dict()
    assert [metric(report, probe, "accuracy")["value"] for probe in ("baseline", "geometry")] == [1, 1]
    assert not report["findings"] and any("is read in the format" in note for note in report["notes"])


def test_boxes_move_with_every_corruption_that_moves_the_image():
    run = scotoma.run(scenes(8), locator("gemini"), ["corrupt:severities=2"])
    assert not run.report().to_dict()["findings"]
    moved = scotoma.run(
        scenes(8), locator("gemini"), ["corrupt:kinds=skew,slight_crop,elastic_transform:severities=3,5"]
    )
    scotoma.regrade(moved)
    assert metric(moved.report().to_dict(), "corrupt", "accuracy")["value"] > 0.9


def test_choosing_a_convention_does_not_lift_a_guesser():
    draw = random.Random(0)

    def guesser(prompt, images):
        return f"({draw.randrange(200)}, {draw.randrange(200)})"

    items = scenes(100)
    inferred = scotoma.run(items, guesser, [], name="inferred")
    before = metric(inferred.report().to_dict(), "baseline", "accuracy")["value"]
    scotoma.regrade(inferred, grader="point:format=pixels")
    assert before == metric(inferred.report().to_dict(), "baseline", "accuracy")["value"] < 0.2


def test_a_bbox_with_two_readings_stops_and_names_both():
    Image.new("RGB", (200, 200)).save("a.png")
    Path("items.jsonl").write_text(
        json.dumps({"image": "a.png", "question": "Find it.", "bbox": [10, 20, 50, 60]})
    )
    with pytest.raises(InputError, match="box_xywh=bbox"):
        scotoma.load("items.jsonl")
    assert scotoma.load("items.jsonl", columns={"box_xywh": "bbox"})[0].boxes == ((10, 20, 60, 80),)


def test_gpt_4os_points_on_screenspot_are_graded_as_a_plain_count_grades_them(reference_data):
    folder = reference_data / "benchmarks/screenspot"
    rows = [json.loads(line) for line in (folder / "re_gpt-4o.jsonl").read_text().splitlines()]
    items = json.loads(command("inspect", folder / "re_gpt-4o.jsonl", "--format", "json", status=None).out)[
        "items"
    ]
    assert len(items) == 1272 and items[0]["box"] == [910, 78, 954, 112]

    joined, hits = [], 0
    for path in folder.glob("gpt4o_*.jsonl"):
        for record in map(json.loads, path.read_text().splitlines()):
            ends = (
                each
                for each in rows
                if record["custom_id"].endswith(f"{each['image']}_{each['instruction'].replace(' ', '_')}")
            )
            if row := next(ends, None):
                reply = record["response"]["body"]["choices"][0]["message"]["content"]
                joined.append(row | {"response": reply})
                left, top, width, height = row["bbox"]
                point = re.findall(r"[(\[]\s*([\d.]+),\s*([\d.]+)\s*[)\]]", reply)
                hits += (
                    bool(point)
                    and 0 <= float(point[0][0]) - left <= width
                    and 0 <= float(point[0][1]) - top <= height
                )
    Path("joined.jsonl").write_text("\n".join(map(json.dumps, joined)))
    row = metric(
        scotoma.import_run("joined.jsonl", data="joined.jsonl", name="gpt-4o").report().to_dict(),
        "baseline",
        "accuracy",
    )
    assert (row["k"], row["n"]) == (hits, len(joined)) and len(joined) > 180
