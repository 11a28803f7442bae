"""A data set as it was read, for a terminal."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from rich.console import Group, RenderableType
from rich.text import Text

from scotoma.core.items import as_text
from scotoma.core.text import plural, shorten
from scotoma.datasets import Dataset
from scotoma.grading.short_answers import keys_of
from scotoma.render.layout import listing, plain

_ITEMS_SHOWN = 3
_MOST_LISTED = 20


def dataset_view(dataset: Dataset) -> RenderableType:
    parts: list[RenderableType] = [
        plain(f"{dataset.source}: {plural(len(dataset), 'item')}, in the {dataset.layout} layout", "bold"),
        listing((Text(name, "dim"), plain(text)) for name, text in _overview(dataset) if text),
    ]
    for item in dataset[:_ITEMS_SHOWN]:
        fields = {name: value for name, value in item.to_dict().items() if name != "id"}
        rows = ((plain(name, "dim"), plain(shorten(_shown(value), 200))) for name, value in fields.items())
        parts += ["", plain(f"Item {item.id}", "bold"), listing(rows)]
    for skipped, noun, remark in (
        (True, "bad row", " (--skip-bad runs without them)"),
        (False, "warning", ""),
    ):
        problems = [problem for problem in dataset.problems if problem.skipped is skipped]
        if problems:
            mark = Text("!", "red" if skipped else "yellow")
            parts += ["", Text(plural(len(problems), noun) + remark, "bold")]
            parts.append(listing((mark, plain(problem)) for problem in problems[:_MOST_LISTED]))
        if len(problems) > _MOST_LISTED:
            parts.append(Text(f"  and {len(problems) - _MOST_LISTED:,} more; --format json lists all", "dim"))
    return Group(*parts) if dataset.problems else Group(*parts, "", Text("No problems found."))


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        return json.dumps(dict(value), ensure_ascii=False)
    return " | ".join(map(_shown, value)) if isinstance(value, list) else as_text(value) or ""


def _overview(dataset: Dataset) -> Iterator[tuple[str, str]]:
    pictures = [picture for item in dataset for picture in item.pictures]
    pairs = Counter(item.pair for item in dataset if item.pair is not None)
    yield "columns", ", ".join(f"{name} ← {as_text(theirs)}" for name, theirs in dataset.columns.items())
    yield "kinds", _tally(item.kind.value for item in dataset)
    objects = [item.answer for item in dataset if isinstance(item.answer, Mapping)]
    others = (item for item in dataset if not isinstance(item.answer, Mapping))
    # The commonest of its annotators' answers stands for an item.
    answers = (keys_of(item)[:1] if item.grader == "vqa" else item.answer for item in others)
    yield "ground truth", _tally(as_text(answer) or "(none)" for answer in answers)
    yield "graders", _tally(item.grader for item in dataset if item.grader)
    yield "key fields", _tally(name for key in objects for name, value in key.items() if value is not None)
    yield "categories", _tally(item.category for item in dataset if item.category is not None)
    yield "pairs", f"{sum(size > 1 for size in pairs.values()):,}" if pairs else ""
    absent = {name for item in dataset for name in item.absent_images}
    present = f"{len(pictures):,} ({len(set(pictures)):,} distinct)" if pictures else ""
    yield "images", ", ".join(filter(None, (present, f"{len(absent):,} absent" * bool(absent)))) or "none"


def _tally(values: Iterable[str]) -> str:
    counts = Counter(values)
    listed = ", ".join(f"{shorten(value, 30)} {count:,}" for value, count in counts.most_common(_MOST_LISTED))
    return listed + (f", and {len(counts) - _MOST_LISTED:,} more" if len(counts) > _MOST_LISTED else "")
