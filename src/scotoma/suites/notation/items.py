"""Turns the domains' questions into items."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path

from PIL import Image

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key, seeded_random
from scotoma.core.items import LETTERS
from scotoma.core.text import plural
from scotoma.suites.notation.catalogue import DOMAIN_OF, TASKS_OF, load_domain
from scotoma.suites.notation.domain import Domain, Question
from scotoma.suites.notation.sources import route
from scotoma.suites.suite import DrawnItem, choose_tasks

log = logging.getLogger("scotoma")

LOW_RES = "low_res"
LOW_RES_SCALE = 0.75  # SEAM's 300 pixels for 400


def notation_items(
    tasks: Sequence[str] | None, per_task: int, seed: int, *, variants: bool, sources: Sequence[Path]
) -> Iterator[DrawnItem]:
    """The tasks take turns, so that a longer list starts with the shorter one."""
    chosen = choose_tasks(tasks, list(DOMAIN_OF), TASKS_OF)
    domains = {name: load_domain(name) for name in dict.fromkeys(DOMAIN_OF[task] for task in chosen)}
    files = route(sources, domains)
    columns = []
    for task in chosen:
        domain = domains[DOMAIN_OF[task]]
        own = files.get(domain.name, [])
        made = list(islice(questions(task, seed, own), per_task))
        if len(made) < per_task:
            origin = ", ".join(map(str, own)) or "the built-in table"
            log.warning("%s: %s gave %s, not %s", task, origin, plural(len(made), "item"), f"{per_task:,}")
        columns.append([_item(domain, task, question, variants) for question in made])
    if not any(columns):
        raise InputError("No items could be made from the source files.")
    return (item for row in zip_longest(*columns) for item in row if item)


def questions(task: str, seed: int, files: Sequence[Path] = ()) -> Iterator[Question]:
    """A task's stream, which depends on nothing but the arguments and asks nothing twice."""
    asked = set()
    for question in load_domain(DOMAIN_OF[task]).tasks[task](seeded_random("notation", seed, task), files):
        if (question.notation, question.text) not in asked:
            asked.add((question.notation, question.text))
            yield question


def _item(domain: Domain, task: str, question: Question, variants: bool) -> DrawnItem:
    fields = {
        "question": question.text,
        "options": list(question.options),
        "answer": LETTERS[question.key],
        "category": task,
        "domain": domain.name,
        "notation": question.notation,
        "notation_kind": domain.notation_kind,
    }
    styles: dict[str, Callable[[Image.Image], Image.Image]] = {LOW_RES: _reduce}
    styles |= {style: partial(_redraw, question, style) for style in domain.styles}
    return DrawnItem(
        id=content_key("notation", task, question.notation, question.text, question.options)[:16],
        fields=fields | {name: value for name, value in question.metadata.items() if name not in fields},
        draw=partial(question.draw, None),
        variants=styles if variants else {},
    )


def _reduce(usual: Image.Image) -> Image.Image:
    size = round(usual.width * LOW_RES_SCALE), round(usual.height * LOW_RES_SCALE)
    return usual.resize(size, Image.Resampling.LANCZOS)


def _redraw(question: Question, style: str, usual: Image.Image) -> Image.Image:
    return question.draw(style)
