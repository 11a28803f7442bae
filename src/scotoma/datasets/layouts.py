"""Published layouts: how each is recognised, and what its files leave unsaid.

A new layout is one more entry in `LAYOUTS`. One whose records need reshaping also has a file in `published`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scotoma.core.items import Item, Kind
from scotoma.datasets.columns import Columns
from scotoma.datasets.names import normalise
from scotoma.datasets.table import Table
from scotoma.datasets.values import without_decimals

# A repeat of item 81 has the id 81-2.
_NUMBERED_ID = re.compile(r"0*([1-9][0-9]{0,17})(-[0-9]+)?")


@dataclass(frozen=True)
class Layout:
    name: str
    signature: tuple[str, ...] = ()  # a table with all these columns has the layout
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)  # field -> its column for it
    rule: Callable[[Item], str | None] = lambda item: None  # its benchmark's own grader
    is_yes_no: bool = False  # its keys 1 and 0 mean yes and no, however the question is worded
    has_annotators: bool = False  # a list of answers holds each annotator's, and not synonyms
    joins_figures: bool = False  # all the figures that a question marks are in its one image
    fits: Callable[[Table, Columns], bool] = lambda table, columns: False  # unless translated from it
    pair_of: Callable[[str], str | None] = lambda item_id: None
    picture_stem_of: Callable[[str], str] = lambda item_id: item_id
    picture_folders: tuple[str, ...] = ()  # beside the file, or in `--images`
    needs_pictures: bool = False  # whether its items are of no use without them
    pictures_hint: str = ""  # completes "the folder of ..."
    # Its images are a download of their own: the file names them, but they may lie anywhere, or be absent.
    pictures_apart: bool = False
    box_form: str | None = None  # of its `bbox` in pixels, as `--column` would name it
    location_rule: str | None = None  # its own grader of items with a box
    spare_column: str | None = None  # a last column that is never filled, except by a shifted field

    @property
    def no_pictures(self) -> str:
        advice = f"pass --images DIR, the folder of {self.pictures_hint}"
        return f"no images were found for these {self.name} items: {advice}"


def _consecutive_pair(item_id: str) -> str | None:
    """Pair k is ids 2k-1 and 2k."""
    match = _NUMBERED_ID.fullmatch(item_id)
    return f"{(int(match[1]) + 1) // 2}{match[2] or ''}" if match else None


def _number(item_id: str) -> str:
    match = _NUMBERED_ID.fullmatch(item_id)
    return match[1] if match else item_id


def _name_of(native: str, columns: Columns) -> str | None:
    return normalise(columns.fields[native][0]) if native in columns.fields else None


def _is_amvicc(table: Table, columns: Columns) -> bool:
    return (
        "id" in columns.fields
        and _name_of("prompt_implicit", columns) in ("prompt_im", "implicit_prompt")
        and (_name_of("options", columns) == "answer_choices" or "pair" in columns.fields)
    )


def _is_mmvp(table: Table, columns: Columns) -> bool:
    if _name_of("id", columns) == "lndex":
        return True
    if _name_of("id", columns) != "index" or _name_of("options", columns) != "options":
        return False
    # Other files have these names too, so the rows must look like MMVP's.
    questions: dict[str, list[str]] = {}
    marked = 0
    for record in table.records:
        options = columns.text(record.cells, "options")
        pair = _consecutive_pair(without_decimals(columns.text(record.cells, "id")))
        if pair and options.startswith("(a)") and "(c)" not in options:
            marked += 1
            questions.setdefault(pair, []).append(columns.text(record.cells, "question"))
    if marked * 2 <= len(table.records):
        return False
    alike = sum(len(both) == 2 and both[0] == both[1] for both in questions.values())
    return _name_of("answer", columns) == "correct_answer" or alike * 2 > len(questions)


def _ocrbench_rule(item: Item) -> str:
    return "exact:match=formula" if item.text_of("dataset_name") == "HME100k" else "exact:match=contains"


def _mathvista_rule(item: Item) -> str | None:
    return "number:precision=key" if item.text_of("answer_type") in ("integer", "float") else None


def _chartqa_rule(item: Item) -> str | None:
    return "exact:relaxed=chartqa" if item.kind is Kind.OPEN else None


_AS_MMVP: dict[str, Any] = {
    "pair_of": _consecutive_pair,
    "picture_stem_of": _number,
    "picture_folders": ("MMVP Images", "images"),
    "pictures_hint": "1.jpg, 2.jpg, ...",
}
_PHOTOGRAPHS = "the photographs that the file names"

LAYOUTS = (
    Layout("COCO", needs_pictures=True, pictures_hint=_PHOTOGRAPHS, pictures_apart=True),
    Layout("Karpathy", needs_pictures=True, pictures_hint=_PHOTOGRAPHS, pictures_apart=True),
    Layout(
        "MUB", needs_pictures=True, pictures_hint="0.jpg, 1.jpg, ... (extract_img_all)", pictures_apart=True
    ),
    *map(Layout, ("SEAM", "VLMEvalKit", "MMMU", "BLINK", "AI2D", "RealWorldQA", "Inspect")),
    Layout("chat"),
    Layout("Label Studio"),
    Layout("COCO instances"),
    Layout(
        "ScreenSpot-Pro",
        ("bbox", "instruction", "img_size"),
        {"question": "instruction", "image": "img_filename", "category": "ui_type"},
        box_form="box",
        location_rule="point",
        picture_folders=("images",),
    ),
    Layout(
        "ScreenSpot",
        ("bbox", "instruction", "data_type"),
        {"question": "instruction", "image": "img_filename", "category": "data_type"},
        box_form="box_xywh",
        location_rule="point",
        picture_folders=("screenspot_imgs", "screenspotv2_image", "images"),
    ),
    Layout("RefCOCO", box_form="box_xywh"),
    Layout("referring expressions", ("bbox", "sent"), {"question": "sent"}, box_form="box"),
    Layout("MME"),
    Layout("VQA", has_annotators=True, picture_folders=("images", "train_images", "val2014", "train2014")),
    Layout(
        "POPE", ("question_id", "image", "text", "label"), {"answer": "label"}, picture_folders=("val2014",)
    ),
    Layout("LLaVA", ("question_id", "image", "text")),
    Layout(
        "HallusionBench",
        ("question", "gt_answer", "visual_input", "set_id", "figure_id"),
        {"image": "filename"},
        is_yes_no=True,
        picture_folders=("hallusion_bench",),
    ),
    Layout(
        "OCRBench",
        ("dataset_name", "image_path", "question", "answers", "type"),
        {"category": "type"},
        _ocrbench_rule,
        picture_folders=("OCRBench_Images",),
    ),
    Layout("MM-Vet", ("imagename", "question", "capability"), picture_folders=("images",)),
    Layout(
        "MATH-V",
        ("question", "options", "answer", "solution", "level", "subject"),
        {"category": "subject", "image": "decoded_image"},
        joins_figures=True,
    ),
    Layout(
        "MathVista",
        ("pid", "question", "choices", "precision", "answer_type"),
        {"id": "pid", "image": "decoded_image"},
        _mathvista_rule,
    ),
    Layout("ChartQA", ("imgname", "query"), {"answer": "label"}, _chartqa_rule, picture_folders=("png",)),
    # Its prompts serve an image generator, which needs no images.
    Layout("AMVICC", fits=_is_amvicc, spare_column="expected", **_AS_MMVP),
    Layout("MMVP", fits=_is_mmvp, needs_pictures=True, **_AS_MMVP),
    Layout("native", fits=lambda table, columns: True),
)


def by_signature(table: Table) -> Layout | None:
    """The layout that a table is known by before its columns are matched to fields."""
    signed = (layout for layout in LAYOUTS if layout.signature and table.has(*layout.signature))
    return None if table.layout else next(signed, None)


def recognise(table: Table, columns: Columns) -> Layout:
    return next(layout for layout in LAYOUTS if layout.name == table.layout or layout.fits(table, columns))
