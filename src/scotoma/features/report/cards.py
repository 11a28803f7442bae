"""An example trial, as a card with its images and as one sentence."""

from collections.abc import Iterable, Iterator

from scotoma.core.errors import PictureError
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.text import shorten
from scotoma.core.trials import Authority
from scotoma.features.report.examples import Case, Reading
from scotoma.metrics.statuses import UNREAD
from scotoma.probes.registry import describe
from scotoma.render.page import Card, Cell, Exchange, Grid, Mark, Shot, Tone
from scotoma.render.wording import one_line
from scotoma.tasks.base import Located
from scotoma.tasks.image_generation.questions import criterion
from scotoma.tasks.registry import task_of

_MOST_IMAGES, _MOST_TEXT, _MOST_LINES, _MOST_FIELDS = 4, 1500, 40, 40
_GRADERS = {"Judge": Authority.JUDGE, "Person": Authority.PERSON}


def card(case: Case) -> Card:
    item, last = case.item, case.exchanges[-1]
    if last.drawing:
        return _drawing_card(case)
    task = task_of(item)
    shown = (picture for each in case.exchanges if each.request for picture in each.request.pictures)
    changed = [each for each in dict.fromkeys(shown) if each not in item.pictures][:_MOST_IMAGES]
    located = task.boxes(item, case.exchanges[0 if changed else -1].choice)
    shots = [
        Shot(each, "Original" if changed else "", () if place else marks(each, located))
        for place, each in enumerate(item.pictures[:_MOST_IMAGES])
    ]
    if last.truth and last.truth.boxes:
        moved = [each._replace(box=last.truth.frame.map(each.box)) for each in task.boxes(item, last.choice)]
        shots += [
            Shot(each, "As shown", () if place else marks(each, moved)) for place, each in enumerate(changed)
        ]
    else:
        shots += [Shot(each, "As shown") for each in changed]
    exchanges = [
        Exchange(
            describe(each.probe, each.condition),
            prompt_lines(case, each),
            clip(each.reply),
            [tag(item, each)],
        )
        for each in case.exchanges
    ]
    fields = _fields(item, last.choice)
    truth = "" if item.answer is None or fields else clip(task.spell(item, item.answer))
    remark = f"Reference: {clip(item.references[0])}" if item.references else ""
    if last.truth and last.truth.answer != item.answer:
        remark = f"The change makes the ground truth {task.spell(item, last.truth.answer)}."
    return Card(f"Item {item.id}", truth, shots, exchanges, remark, fields)


def sentence(case: Case) -> str:
    """What was asked and answered, for a terminal."""
    item, first, last = case.item, case.exchanges[0], case.exchanges[-1]
    question = shorten(" ".join(item.question.split()), 60)
    opening = f"Example: item {item.id}" + (f', "{question}"' if question else ".")
    if last.drawing:
        return opening
    if last is first:
        truth = "" if item.answer is None else f'; the ground truth is "{_short(item, item.answer)}"'
        return f"{opening} It {_said(item, last)}{truth}."
    change = describe(last.probe, last.condition)
    added = [line for line, is_new in prompt_lines(case, last) if is_new]
    if len(added) == 1:
        change += f" (“{shorten(added[0], 70)}”)"
    return f"{opening} It {_said(item, first)}. {change}, it {_said(item, last)}."


def marks(picture: Picture, located: Iterable[Located]) -> list[Mark]:
    found = list(located)
    try:
        size = picture.size() if found else (1, 1)
    except PictureError:
        return []
    tones: dict[bool | None, Tone] = {None: "", True: "right", False: "wrong"}
    return [
        Mark(
            [min(1, max(0, at / side)) for at, side in zip(each.box, size * 2, strict=True)],
            each.label,
            tones[each.is_right],
        )
        for each in found
    ]


def tag(item: Item, reading: Reading) -> tuple[str, Tone]:
    if reading.choice is None:
        return UNREAD.get(reading.status, "request failed"), "wrong"
    score, chose = reading.score, f"chose {clip(task_of(item).spell(item, reading.choice))}"
    if reading.correct is None:
        if item.references and score is not None:
            return f"tuple F1 {score:.2f}", ""
        return chose + ("" if score is None else f", score {score:.2f}"), ""
    chose = "the fields below" if task_of(item).fields(item, reading.choice) else chose
    text = f"{'✓' if reading.correct else '✗'} {chose}" + (
        f", score {score:.2f}" if score and score < 1 else ""
    )
    return text, "right" if reading.correct else "wrong"


def prompt_lines(case: Case, reading: Reading) -> list[tuple[str, bool]]:
    """The prompt's lines, each with whether it differs from the parent's."""
    first, own = (each.request.transcript() if each.request else "" for each in (case.exchanges[0], reading))
    # Under pushback, the parent's prompt is the first of several turns.
    known = {*first.splitlines(), *(f"User: {line}" for line in first.splitlines())}
    lines = own.splitlines()
    if len(lines) > _MOST_LINES:  # the last turn is what the model replied to
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["[…]"]
    return [(clip(line), line not in known) for line in lines]


def clip(text: str | None) -> str:
    """Long text loses its middle, since the answer is often at the end."""
    text = text or ""
    return text if len(text) <= _MOST_TEXT else f"{text[: _MOST_TEXT // 2]} […] {text[-_MOST_TEXT // 2 :]}"


def _short(item: Item, answer: object) -> str:
    return shorten(task_of(item).spell(item, answer), 50)


def _said(item: Item, reading: Reading) -> str:
    if reading.choice is None:
        return f'replied "{shorten(one_line(reading.reply or ""), 60)}"'
    verdict = {True: " (correct)", False: " (wrong)", None: ""}[reading.correct]
    return f'answered "{_short(item, reading.choice)}"{verdict}'


def _fields(item: Item, choice: str | None) -> Grid | None:
    results = task_of(item).fields(item, choice)[:_MOST_FIELDS]
    rows = [[Cell(shorten(text, 80), is_figure=False) for text in each[:3]] for each in results]
    shades = {(row, 2): 0.6 for row, each in enumerate(results) if not each.is_right}
    return Grid("", ["Field", "Ground truth", "Reply"], rows, shades=shades) if rows else None


def _drawing_card(case: Case) -> Card:
    item = case.item
    drawn = [each.drawing.picture for each in case.exchanges if each.drawing and each.drawing.picture]
    exchanges = []
    for each in case.exchanges:
        prompt = str(each.condition["prompt"])
        text = each.request.transcript() if each.request else item.text_of(f"prompt_{prompt}")
        lines = [(clip(text), False), (clip(criterion(item, prompt)), False)]
        reply = None if each.drawing and each.drawing.picture else clip(each.reply)
        exchanges.append(Exchange(describe(each.probe, each.condition), lines, reply, list(_grades(each))))
    return Card(
        " · ".join(filter(None, (f"Item {item.id}", item.category))), "", list(map(Shot, drawn)), exchanges
    )


def _grades(reading: Reading) -> Iterator[tuple[str, Tone]]:
    if reading.status != "answered":
        yield UNREAD.get(reading.status, "request failed"), "wrong"
    elif reading.correct is None:
        yield "ungraded", ""
    for name, who in _GRADERS.items() if reading.status == "answered" else ():
        if reading.drawing and (passes := reading.drawing.grade_by(who)) is not None:
            yield (f"{name}: ✓ passes", "right") if passes else (f"{name}: ✗ fails", "wrong")
