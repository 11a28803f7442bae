"""Turns a scene into two items whose keys can be told from the images alone."""

from functools import partial
from random import Random

from scotoma.core.hashing import content_key, seeded_random
from scotoma.core.items import LETTERS
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.scenes import TASKS
from scotoma.suites.suite import DrawnItem


def lay_out(seed: int, task: str, index: int) -> tuple[str, Scene]:
    """The kind and the scene of a task's pair number `index`."""
    kinds = TASKS[task].scenes
    # Every kind appears once before any appears twice, so even a small suite is varied.
    lap, place = divmod(index, len(kinds))
    kind = seeded_random("patterns", "kinds", seed, task, lap).sample(kinds, len(kinds))[place]
    return kind.__name__, kind(seeded_random("patterns", "layout", seed, task, index))


def make_pair(seed: int, task: str, index: int) -> list[DrawnItem]:
    kind, scene = lay_out(seed, task, index)
    rng = seeded_random("patterns", "wording", seed, task, index)
    question, option_of = _ask(scene, rng)
    options = rng.sample(list(option_of.values()), 2)
    return [
        DrawnItem(
            id=content_key("patterns", "item", seed, task, index, place)[:16],
            fields={
                "question": question,
                "options": options,
                "answer": LETTERS[options.index(option_of[value])],
                "category": task,
                "pair": content_key("patterns", "pair", seed, task, index)[:16],
                "prompt_implicit": scene.implicit_prompt(),
                "prompt_explicit": scene.explicit_prompt(value),
                "amvicc_category": TASKS[task].amvicc_code,
                "scene": kind,
            },
            draw=partial(scene.picture, value),
        )
        for place, value in enumerate(rng.sample(scene.values, 2))
    ]


def _ask(scene: Scene, rng: Random) -> tuple[str, dict[str, str]]:
    """A question, and the option that is right for each of the scene's values."""
    if scene.which and rng.random() >= scene.yes_no_share:
        return rng.choice(scene.which), {value: value[0].upper() + value[1:] for value in scene.values}
    wording = rng.choice(scene.whether)
    claimed = rng.choice(scene.values) if "{}" in wording else scene.values[0]
    return wording.format(claimed), {value: "Yes" if value == claimed else "No" for value in scene.values}
