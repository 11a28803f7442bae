"""`delete`: remove runs, and all that no other run uses."""

from collections.abc import Iterator, Sequence

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Decoding, Request, Turn
from scotoma.features.runs.api import Location, Run
from scotoma.features.runs.bundles import checked_phrases
from scotoma.grading.judge import Case, judge_parts, needs_judge
from scotoma.store.deletion import Needs, delete_runs, said
from scotoma.store.drawings import load_drawings
from scotoma.store.runs import RunRecord, get_run, list_runs, load_items
from scotoma.store.trials import graded_replies
from scotoma.store.workspace import Workspace, open_workspace, workspace_folder
from scotoma.tasks.image_generation.prompts import EXPLICIT, IMPLICIT, prompt_of
from scotoma.tasks.image_generation.questions import (
    questions_about,
    subject_questions,
)

_ANY_DECODING = Decoding(1, 0.0)


def delete_run(name: str | Run | Sequence[str | Run], workspace: Location | None = None) -> None:
    """Remove a run, or several, from the disk for good, with all that no other run uses.

    Its selections go too. The files that it was made from, and what was exported, are left alone.
    """
    given = [name] if isinstance(name, str | Run) else list(name)
    folders = {each.workspace if isinstance(each, Run) else workspace_folder(workspace) for each in given}
    if len(folders) != 1:
        raise InputError("name one or more runs, all of one workspace")
    names = dict.fromkeys(each.name if isinstance(each, Run) else each for each in given)
    with open_workspace(folders.pop()) as opened, opened.alone():
        doomed, needs = [get_run(opened, each) for each in names], Needs()
        names = dict.fromkeys(each.name for each in doomed)
        for run in (each for each in list_runs(opened) if each.name not in names):
            items = {item.id: item for item in load_items(opened, run)}
            needs.judge_calls.update(map(said, _judge_calls(opened, run, items)))
            needs.texts |= checked_phrases(opened, run) | {item.question for item in items.values()}
        delete_runs(opened, doomed, needs)


def _judge_calls(workspace: Workspace, run: RunRecord, items: dict[str, Item]) -> Iterator[Request]:
    """All that the run's judge may have been asked."""
    for each in graded_replies(workspace, run) if run.state.judge else ():
        if needs_judge(case := Case(items[each.item], each.order, each.reply.text, each.by_rule)):
            yield Request((Turn("user", judge_parts(case)),), _ANY_DECODING)
    if not run.state.picture_judge:
        return
    questions, subjects = [], sorted({prompt_of(item, IMPLICIT) for item in items.values()} - {""})
    for item in items.values():
        questions += subject_questions(item, subjects)
        questions += questions_about(item, EXPLICIT, item.pictures[0]) if item.pictures else []
    for drawing in load_drawings(workspace, run):
        if drawing.picture:
            prompt = str(drawing.condition["prompt"])
            questions += questions_about(items[drawing.item], prompt, drawing.picture)
    yield from (question.request(_ANY_DECODING) for question in questions)
