"""What `why` shows: the causes with their remedies, then each item before and after."""

import shlex
from collections.abc import Iterator
from typing import Any

from scotoma.core.text import plural, shorten
from scotoma.features.report import cards
from scotoma.features.why.result import Difference, Explained, Failures
from scotoma.probes.registry import describe
from scotoma.render.page import Block, Card, Cards, Cell, Grid, Page, Point, Points, Shot
from scotoma.render.wording import one_line
from scotoma.tasks.base import Located
from scotoma.tasks.registry import task_of

# By cause: what it means, and what to do about it.
CAUSES = {
    "noise": (
        "Asking again, or adding any neutral sentence, changes the answer.",
        "The model is undecided on these. If it samples, lower its temperature. Or let it abstain with "
        "`scotoma repair {} --method inference --max-error 0.1 --out careful`.",
    ),
    "unread": (
        "No answer could be read from the reply.",
        "Try another --prompt, or have a model read them with `scotoma regrade {} --judge MODEL`.",
    ),
    "position": (
        "The answer follows a place among the options, and not their text.",
        "Remove its prior over places with `scotoma repair {} --method inference --probe order --out "
        "fix-order`.",
    ),
    "wording": (
        "Another instruction or phrasing makes it right.",
        "Choose the prompt on your data with `scotoma repair {} --method inference --probe baseline "
        "--out fix`.",
    ),
    "prior": (
        "It gives this answer with no image and with other images, and no edit helps.",
        "It does not see or does not know this. Try a stronger model, or train with `scotoma repair {} "
        "--method lora --probe baseline --out adapter`.",
    ),
    "detail": (
        "Zooming in on one region makes it right.",
        "Give it more pixels: more tiles, a larger max_side, or crops.",
    ),
    "distraction": (
        "Hiding one region makes it right.",
        "Crop to the subject before asking, or train on such look-alikes.",
    ),
    "exposure": (
        "Correcting the brightness or contrast makes it right.",
        "Correct the exposure before asking, as `scotoma repair {} --method inference --probe baseline "
        "--out fix` can.",
    ),
    "orientation": (
        "Turning the image makes it right.",
        "Turn images upright before asking, and check that their EXIF rotation is kept.",
    ),
    "label": (
        "Other models agree on this answer, so the ground truth may be wrong.",
        "Look at each, and mend it with `scotoma correct {} ITEM --answer ANSWER`.",
    ),
    "unexplained": (
        "No edit that was tried makes it right.",
        "Look at these yourself with `scotoma view {}`.",
    ),
}
_HOW = {
    "position": "it picks the same place when the options are reordered",
    "prior": "it gives the same answer with no image and with other images",
    "detail": "zooming in on {} makes it right",
    "distraction": "hiding {} makes it right",
    "exposure": "correcting the exposure makes it right",
    "orientation": "turning the image makes it right",
    "unexplained": "no edit makes it right",
}
METHOD = (
    "An edit counts as the cause only if fresh variations of it are right too, while sham edits of the "
    "same size "
    "stay wrong. Confidence intervals (CI) are 95%."
)


def failures_page(found: Failures, *, in_terminal: bool) -> Page:
    title, size = f"Why {found.model} fails", plural(found.failures, "failure")
    subtitle = (
        f"Run {found.run}: {len(found.items):,} of {size} examined, in "
        f"{plural(sum(each.requests for each in found.items), 'request')}"
    )
    if not found.items:
        lead = [] if found.failures else ["The run has no failure to explain."]
        return Page(title, subtitle, [], found.notes, lead=lead, status="incomplete" * bool(found.unfinished))
    causes = list(found.causes())
    blocks: list[Block] = [Points("Causes", [_cause(found, each) for each in causes])]
    if len(found.categories) > 1:
        blocks.append(_by_category(found, [each["cause"] for each in causes]))
    if in_terminal:
        blocks.append(Points("Items", [Point("", sentence(each)) for each in found.items]))
    for cause in (each["cause"] for each in causes):
        own = [card(each) for each in found.items if each.cause == cause]
        blocks.append(Cards(f"{cause}: {CAUSES[cause][0]}", own, anchor=cause, is_wide=True))
    return Page(title, subtitle, blocks, found.notes, METHOD, status="incomplete" * bool(found.unfinished))


def _cause(found: Failures, row: dict[str, Any]) -> Point:
    meaning, remedy = CAUSES[row["cause"]]
    share = f"{row['value']:.0%} ({row['k']} of {row['n']}; 95% CI {row['low']:.0%} to {row['high']:.0%})"
    run = shlex.join([found.run, *found.workspace_flags])
    return Point("", f"{row['cause']}, {share}. {meaning}", remedy.format(run), anchor=row["cause"])


def _by_category(found: Failures, causes: list[str]) -> Grid:
    rows = []
    for category in found.categories:
        own = {each["cause"]: each for each in found.causes(category)}
        cells = [
            Cell(f"{row['k']} of {row['n']}", f"{100 * row['low']:.0f}–{row['high']:.0%}")
            if (row := own.get(cause))
            else Cell("–")
            for cause in causes
        ]
        rows.append([Cell(category, is_figure=False), *cells])
    return Grid("Causes by category", ["", *causes], rows)


def sentence(found: Explained) -> str:
    item, first = found.item, found.case.exchanges[0]
    question = f' ("{shorten(one_line(item.question), 50)}")' if item.question else ""
    if first.choice is None:
        return f"Item {item.id}{question} got no answer that could be read [unread]."
    said = shorten(task_of(item).spell(item, first.choice), 40)
    truth = "" if item.answer is None else f' for "{shorten(task_of(item).spell(item, item.answer), 40)}"'
    return f'Item {item.id}{question} got "{said}"{truth}, and {how(found)} [{found.cause}].'


def how(found: Explained) -> str:
    item, last = found.item, found.case.exchanges[-1]
    if found.cause == "noise":
        again = (
            "no answer" if last.choice is None else f'"{shorten(task_of(item).spell(item, last.choice), 40)}"'
        )
        return f"asking again{' after a neutral sentence' * ('filler' in last.condition)} gives {again}"
    if found.cause == "wording":
        return (
            "it is right when asked "
            f"{describe(last.probe, last.condition).lower().replace('rephrased', 'in other words')}"
        )
    if found.cause == "label":
        return f"{' and '.join(found.agreeing)} answer the same"
    return _HOW.get(found.cause, "no answer could be read").format(found.region and list(found.region))


def card(found: Explained) -> Card:
    usual, item = cards.card(found.case), found.item
    shots = list(usual.shots)
    if found.region:
        region = cards.marks(item.pictures[0], [Located(found.region, "The region", None)])
        verb = (
            "Zoomed in on the marked region" if found.cause == "detail" else "With the marked region hidden"
        )
        shots = [
            Shot(item.pictures[0], "As given: wrong", region),
            shots[-1]._replace(caption=f"{verb}: right"),
        ]
    elif found.cause in ("exposure", "orientation"):
        shots = [shots[0]._replace(caption="As given: wrong"), shots[-1]._replace(caption="Corrected: right")]
    elif found.cause == "noise":
        shots = [each._replace(caption="") for each in shots[: len(item.pictures)]]
    first, *rest = usual.exchanges
    # A prompt that has not changed would only push the two replies apart.
    rest = [
        each
        if any(is_new for _, is_new in each.prompt) or found.cause == "wording"
        else each._replace(prompt=())
        for each in rest
    ]
    return usual._replace(shots=shots, exchanges=[first._replace(title="As given"), *rest], group=found.cause)


def difference_page(found: Difference) -> Page:
    subtitle = (
        f"They differ on {found.differing:,} of {plural(found.shared, 'item')}. It took "
        f"{plural(found.requests, 'request')} to look for the cause."
    )
    if found.cause is None:
        lead = "The two runs give the same answers, so there is nothing to explain."
    elif found.cause == "unknown":
        lead = (
            "No fault that was tried explains the difference. The two may be different "
            "models, or use different chat templates."
        )
    else:
        lead = f"The cause is {found.cause}: {found.detail}."
    return Page(
        f"Why {found.run} differs from {found.against}", subtitle, list(_candidates(found)), lead=[lead]
    )


def _candidates(found: Difference) -> Iterator[Grid]:
    rows = [
        [
            Cell(f"{each['cause']}: {each['detail']}", is_figure=False),
            Cell(f"{each['reproduced']} of {each['differing']}"),
            Cell(f"{each['kept']} of {each['agreeing']}" if each["agreeing"] else "–"),
        ]
        for each in found.candidates[:6]
    ]
    if rows:
        note = (
            f"Each fault was done to the requests of {found.against}. The true one gives the "
            f"answers of {found.run} on both kinds of item."
        )
        yield Grid(
            "The faults that came nearest",
            ["", "Differing answers reproduced", "Equal answers kept"],
            rows,
            note,
        )
