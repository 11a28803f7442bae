"""The tasks, and which of them an item belongs to."""

from scotoma.core.items import Item, Kind
from scotoma.tasks.base import Task
from scotoma.tasks.captioning.task import Captioning
from scotoma.tasks.grounding.task import Grounding
from scotoma.tasks.image_generation.task import ImageGeneration
from scotoma.tasks.question_answering.task import QuestionAnswering

QUESTION_ANSWERING, IMAGE_GENERATION = QuestionAnswering(), ImageGeneration()
_BY_KIND: dict[Kind, Task] = {Kind.CAPTION: Captioning(), Kind.LOCATION: Grounding()}
TASKS: tuple[Task, ...] = (QUESTION_ANSWERING, *_BY_KIND.values(), IMAGE_GENERATION)


def task_of(item: Item) -> Task:
    """Any item may be drawn instead, but only a probe can ask for that."""
    return _BY_KIND.get(item.kind, QUESTION_ANSWERING)
