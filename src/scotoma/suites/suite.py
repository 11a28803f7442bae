"""What a suite is: named tasks, and a seeded maker of each task's items."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image

from scotoma.core.errors import InputError


@dataclass(frozen=True)
class DrawnItem:
    """An item's native fields, with a picture that is drawn only when it is wanted."""

    id: str
    fields: Mapping[str, Any]
    draw: Callable[[], Image.Image]


@dataclass(frozen=True)
class Suite:
    tasks: tuple[str, ...]
    aliases: Mapping[str, str]
    group_size: int  # how many items belong together, such as 2 for pairs
    make_group: Callable[[int, str, int], Sequence[DrawnItem]]  # from (seed, task, index)

    def items(self, tasks: Sequence[str] | None, per_task: int, seed: int) -> Iterator[DrawnItem]:
        """The tasks take turns, so that a longer list starts with the shorter one."""
        chosen = self.tasks if tasks is None else self._named(tasks)
        groups = range(-(-per_task // self.group_size))
        return (item for index in groups for task in chosen for item in self.make_group(seed, task, index))

    def _named(self, names: Sequence[str]) -> tuple[str, ...]:
        choices = f"Choose from: {', '.join(self.tasks)}."
        wanted = set()
        for name in names:
            plain = name.strip().lower()
            task = self.aliases.get(plain, plain)
            if task not in self.tasks:
                raise InputError(f"There is no task named {name!r}. {choices}")
            wanted.add(task)
        if not wanted:
            raise InputError(f"The list of tasks is empty. {choices}")
        return tuple(task for task in self.tasks if task in wanted)
