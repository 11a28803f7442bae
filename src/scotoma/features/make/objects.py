"""`make objects`: write questions about a team's own annotated images."""

import logging
from collections.abc import Sequence
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.text import plural
from scotoma.datasets.annotations import read_annotations
from scotoma.datasets.native import write_native
from scotoma.suites.objects import TASKS, make_questions

log = logging.getLogger("scotoma")

PER_TASK = 200
_NATIVE = ("question", "options", "answer")


def make_objects(
    annotations: Path, images: Path, out: Path, tasks: Sequence[str] | None, per_task: int | None, seed: int
) -> Path:
    names = [name.strip().lower() for name in tasks or TASKS]
    if unknown := [name for name in names if name not in TASKS]:
        raise InputError(f'objects has no task "{unknown[0]}"; its tasks are {", ".join(TASKS)}')
    if per_task is not None and per_task < 1:
        raise InputError(f"--per-task must be at least 1, not {per_task}")
    scenes, groups, absent = read_annotations(annotations, images)
    if not scenes:
        raise InputError(f"{images} holds none of the images that {annotations} annotates")
    if absent:
        log.warning(
            "%s annotated but not in %s, such as %s",
            plural(len(absent), "image is", "images are"),
            images,
            absent[0],
        )
    items = []
    for task in dict.fromkeys(names):
        questions = make_questions(scenes, groups, task, per_task or PER_TASK, seed)
        if not questions or (per_task and len(questions) < per_task):
            log.warning(
                "%s: the annotations give %s that are clear and balanced",
                task,
                plural(len(questions), "question"),
            )
        for place, fields in questions:
            scene = scenes[place]
            own = {name: value for name, value in fields.items() if name in _NATIVE}
            metadata = {name: value for name, value in fields.items() if name not in _NATIVE}
            item_id = f"{task}-{scene.id}-{content_key(fields['question'])[:4]}"
            items.append(
                Item(
                    item_id,
                    pictures=(Picture.from_path(scene.path),),
                    category=task,
                    metadata=metadata,
                    **own,
                )
            )
    if not items:
        raise InputError(f"{annotations} gives no clear question")
    file = out / "items.jsonl"
    if file.exists() and '"object": ' not in file.read_text(errors="replace").partition("\n")[0]:
        raise InputError(
            f"{file} was not written by `make objects`, and is left as it is; choose another --out"
        )
    write_native(items, file, out / "images")
    return file
