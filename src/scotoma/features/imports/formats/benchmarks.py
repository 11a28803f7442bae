"""The files that benchmarks' own scripts write. A new one is an entry in `LAYOUTS`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scotoma.datasets.names import normalise
from scotoma.datasets.table import Record
from scotoma.datasets.values import without_decimals
from scotoma.features.imports import rules
from scotoma.features.imports.entries import Entry, Format, Sheet
from scotoma.features.imports.formats import replies

_NAMES = replies.FORMAT.names
_NOT_TEXT = tuple(name for name in _NAMES["reply"] if name != "text")


@dataclass(frozen=True)
class Layout:
    name: str
    marks: Sequence[str]  # the columns by which it is known
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # where they differ from any replies'
    rule: str | None = None
    codes: Mapping[str, str] = field(default_factory=dict)  # what a reply that is only a code stands for
    # Its `answer` is the reply. A file of questions has that column too, so this takes --data.
    is_answers: bool = False

    def fits(self, sheet: Sheet) -> bool:
        if "reply" in sheet.given.columns or not sheet.table.has(*self.marks):
            return False
        if self.is_answers:
            return sheet.given.has_data and not any(map(sheet.table.has, _NAMES["reply"]))
        return bool(sheet.column("reply"))

    def read(self, sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
        for entry in replies.FORMAT.read(sheet, record, number):
            text = self.codes.get(without_decimals(entry.text), entry.text)
            clues = replace(entry.clues, may_be_truth=self.is_answers)
            yield replace(entry, text=text, rule=self.rule, clues=clues)

    def needless(self, sheet: Sheet) -> str | None:
        is_doubtful = self.is_answers and {"question", "image"} & set(map(normalise, sheet.table.columns))
        return "its answers may be the ground truth; name the file to import it" if is_doubtful else None

    @property
    def format(self) -> Format:
        return Format(self.name, {**_NAMES, **self.names}, self.fits, self.read, self.needless, self.marks)


_ANSWERS = {"reply": ("answer",), "truth": tuple(name for name in _NAMES["truth"] if name != "answer")}

LAYOUTS = (
    # Its question_id counts within a figure, so a row is known by its place, question and image.
    Layout(
        "HallusionBench results",
        ("set_id", "figure_id", "question_id", "gt_answer"),
        {"id": ("id",), "reply": ("model_prediction", *_NOT_TEXT)},
        codes={"0": "No", "1": "Yes", "2": "Uncertain"},
    ),
    Layout(
        "OCRBench results",
        ("dataset_name", "question", "answers", "type"),
        {"reply": ("predict", *_NOT_TEXT)},
        rules.rule_of("OCRBench"),
    ),
    Layout("ChartQA results", ("imgname", "query"), rule=rules.CHARTQA),
    Layout(
        "MathVista results", ("question", "question_type", "answer_type", "precision"), rule=rules.MATHVISTA
    ),
    # The questions' own file, with a reply added to each row.
    Layout(
        "POPE results",
        ("image", "text", "label"),
        {"question": ("question", "text"), "reply": (*_NOT_TEXT, "answer"), "truth": ("label",)},
    ),
    Layout("VQA results", ("answer",), _ANSWERS, is_answers=True),
)
FORMATS = tuple(layout.format for layout in LAYOUTS)
