"""What suites share: the drawn item, the choice of tasks, and a seeded maker of each task's items."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError


@dataclass(frozen=True)
class DrawnItem:
    """An item's native fields, with an image that is drawn only when it is wanted."""

    id: str
    fields: Mapping[str, Any]
    draw: Callable[[], Image.Image]
    # The image in other styles, by name. Each is given the usual image, to save drawing it again.
    variants: Mapping[str, Callable[[Image.Image], Image.Image]] = field(default_factory=dict)


@dataclass(frozen=True)
class Suite:
    tasks: tuple[str, ...]
    aliases: Mapping[str, str]
    group_size: int  # how many items belong together, such as 2 for pairs
    make_group: Callable[[int, str, int], Sequence[DrawnItem]]  # from (seed, task, index)

    def items(self, tasks: Sequence[str] | None, per_task: int, seed: int) -> Iterator[DrawnItem]:
        """The tasks take turns, so that a longer list starts with the shorter one."""
        chosen = choose_tasks(tasks, self.tasks, {name: [task] for name, task in self.aliases.items()})
        groups = range(-(-per_task // self.group_size))
        return (item for index in groups for task in chosen for item in self.make_group(seed, task, index))


def choose_tasks(
    names: Sequence[str] | None, tasks: Sequence[str], aliases: Mapping[str, Sequence[str]]
) -> tuple[str, ...]:
    """The named tasks, in the suite's own order. An alias may stand for several."""
    if names is None:
        return tuple(tasks)
    groups = [name for name, members in aliases.items() if len(members) > 1]
    choices = f"Choose from: {', '.join([*tasks, *groups])}."
    wanted: set[str] = set()
    for name in names:
        plain = name.strip().lower().replace("-", "_")
        if plain not in tasks and plain not in aliases:
            raise InputError(f"There is no task named {name!r}. {choices}")
        wanted.update(aliases.get(plain, [plain]))
    if not wanted:
        raise InputError(f"The list of tasks is empty. {choices}")
    return tuple(task for task in tasks if task in wanted)
