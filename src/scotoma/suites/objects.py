"""Questions about the objects in annotated images. Each kind of object gets each answer equally often."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, cycle, islice, permutations
from random import Random
from typing import Any, NamedTuple

from scotoma.core.boxes import area, iou
from scotoma.core.hashing import seeded_random

_VISIBLE = 0.002  # of the image's area; a smaller object may not be recognisable
_FREQUENT = 10  # kinds
_OVERLAP = 0.4  # an IoU above which two of a kind are hard to count
_COUNTS = (6, 5, 4, 3, 2)  # the highest count asked about: the first that gives enough questions
_ENOUGH_COUNTS = 25
_IRREGULAR = {
    "person": "people",
    "mouse": "mice",
    "knife": "knives",
    "sheep": "sheep",
    "skis": "pairs of skis",
}
_IRREGULAR |= {
    "scissors": "pairs of scissors",
    "child": "children",
    "man": "men",
    "woman": "women",
    "fish": "fish",
}
_SIDES = ("to the left", "to the right")


class Question(NamedTuple):
    scene: int
    fields: dict[str, Any]


class _Catalogue:
    """`scenes` are those of `datasets.annotations`."""

    def __init__(self, scenes: Sequence[Any], groups: Mapping[str, str]) -> None:
        self.scenes, self.groups = scenes, groups
        self.by_name: list[dict[str, list[Any]]] = [{} for _ in scenes]
        for own, scene in zip(self.by_name, scenes, strict=True):
            for instance in scene.instances:
                own.setdefault(instance.name, []).append(instance)
        self.frequency = Counter(name for own in self.by_name for name in own)
        self.together = Counter(pair for own in self.by_name for pair in permutations(own, 2))

    def is_visible(self, scene: int, instance: Any, least: float = _VISIBLE) -> bool:
        width, height = self.scenes[scene].size
        return not instance.is_crowd and area(instance.box) >= least * width * height

    def lone(self, scene: int) -> list[Any]:
        return [
            own[0] for own in self.by_name[scene].values() if len(own) == 1 and self.is_visible(scene, own[0])
        ]

    def boxes(self, scene: int, name: str) -> list[Any]:
        found = [
            [round(at, 1) for at in each.box] for each in self.by_name[scene][name] if area(each.box) > 1
        ]
        return found[0] if len(found) == 1 else found


def make_questions(
    scenes: Sequence[Any], groups: Mapping[str, str], task: str, count: int, seed: int
) -> list[Question]:
    """Up to `count`, and fewer where the annotations allow no more."""
    blocks = TASKS[task](_Catalogue(scenes, groups), seeded_random(seed, task))
    questions: list[Question] = []
    for block in blocks:  # a block is balanced, so none is cut short
        if len(questions) + len(block) > count:
            break
        questions += block
    return questions


def _shuffled(values: Any, draw: Random) -> list[Any]:
    listed = list(values)
    return draw.sample(listed, len(listed))


def _presence(known: _Catalogue, draw: Random) -> Iterator[list[Question]]:
    """A thing counts as absent only if nothing of its group is there, which might be taken for it."""
    order = _shuffled(range(len(known.scenes)), draw)
    groups = [{known.groups[name] for name in own} for own in known.by_name]
    present: dict[str, list[int]] = {name: [] for name in sorted(known.frequency)}
    for scene in order:
        for name, own in known.by_name[scene].items():
            present[name] += [scene] * any(known.is_visible(scene, each) for each in own)
    absent = {name: [each for each in order if known.groups[name] not in groups[each]] for name in present}
    frequent = {name for name, _ in known.frequency.most_common(_FREQUENT)}
    for way in cycle(("random", "frequent", "co-occurring")):
        if not (names := [name for name in present if present[name] and absent[name]]):
            return
        name = draw.choice(
            [each for each in names if each in frequent] or names if way == "frequent" else names
        )
        without = draw.choice(absent[name])
        if way == "co-occurring":
            without = max(absent[name], key=lambda scene: _affinity(known, name, scene))
        absent[name].remove(without)
        scene = present[name].pop()
        asked = {"question": f"Is there {_one(name)} in the image?", "object": name, "absent_by": way}
        yield [
            Question(scene, asked | {"answer": "yes", "box": known.boxes(scene, name)}),
            Question(without, asked | {"answer": "no"}),
        ]


def _affinity(known: _Catalogue, name: str, scene: int) -> float:
    return sum(known.together[name, other] / known.frequency[other] for other in known.by_name[scene])


def _count(known: _Catalogue, draw: Random) -> Iterator[list[Question]]:
    found: dict[str, dict[int, list[int]]] = {}
    for scene in _shuffled(range(len(known.scenes)), draw):
        for name, own in known.by_name[scene].items():
            is_clear = len(own) <= _COUNTS[0] and all(
                iou(a.box, b.box) < _OVERLAP for a, b in combinations(own, 2)
            )
            if is_clear and all(known.is_visible(scene, each, _VISIBLE / 2) for each in own):
                found.setdefault(name, {}).setdefault(len(own), []).append(scene)

    def blocks(most: int) -> list[list[Question]]:
        return [
            [
                Question(
                    scene,
                    {
                        "question": f"How many {_many(name)} are in the image?",
                        "answer": str(count),
                        "object": name,
                    },
                )
                for count, scene in enumerate(scenes, 1)
            ]
            for name, by_count in sorted(found.items())
            for scenes in zip(*(by_count.get(count, ()) for count in range(1, most + 1)), strict=False)
        ]

    choices = [blocks(most) for most in _COUNTS]
    yield from _shuffled(max(choices, key=lambda own: min(_ENOUGH_COUNTS, sum(map(len, own)))), draw)


def _spatial(known: _Catalogue, draw: Random) -> Iterator[list[Question]]:
    """Left and right alone, since what is above what can be told from the objects' names."""
    pairs = [
        (scene, draw.choice(apart))
        for scene in _shuffled(range(len(known.scenes)), draw)
        if (apart := [(a, b) for a, b in permutations(known.lone(scene), 2) if a.box[2] < b.box[0]])
    ]
    remaining = iter(pairs)
    while len(two := list(islice(remaining, 2))) == 2:
        block = []
        for side, (scene, pair) in enumerate(two):
            one, other = pair[::-1] if side else pair
            question = f"Where is the {one.name}, relative to the {other.name}?"
            block.append(
                Question(
                    scene, {"question": question, "options": _SIDES, "answer": "AB"[side], "object": one.name}
                )
            )
        yield block


def _locate(known: _Catalogue, draw: Random) -> Iterator[list[Question]]:
    targets = [(scene, each.name) for scene in range(len(known.scenes)) for each in known.lone(scene)]
    for scene, name in _shuffled(targets, draw):
        yield [
            Question(
                scene, {"question": f"Where is the {name}?", "object": name, "box": known.boxes(scene, name)}
            )
        ]


def _one(name: str) -> str:
    return (
        f"a pair of {name}"
        if name in ("skis", "scissors")
        else f"{'an' if name[:1].lower() in 'aeiou' else 'a'} {name}"
    )


def _many(name: str) -> str:
    start, _, last = name.rpartition(" ")
    if last in _IRREGULAR:
        return f"{start} {_IRREGULAR[last]}".strip()
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")


TASKS: dict[str, Callable[[_Catalogue, Random], Iterator[list[Question]]]] = {
    "presence": _presence,
    "count": _count,
    "spatial": _spatial,
    "locate": _locate,
}
