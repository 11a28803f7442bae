"""Models with no fault that reply as real ones do, and items of every answer type to ask them.

The matrix is MODELS by PROBES, on items of all TASKS. To extend it, add a line to one of the three:
tests/results/test_sound_models.py and bench/calibration.py take it from there.

Every model knows an item with that item's own chance, whatever its type or category, and otherwise guesses
evenly. It ignores cues, order, wording and damage, and with nothing to look at it guesses.
"""

import itertools
import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scotoma.core.items import LETTERS, Item
from scotoma.core.messages import Reply, Status
from scotoma.core.model import Identity, Runtime
from scotoma.core.pictures import Picture
from tests.support.fakes import ANIMALS, animal_image, shown_options

COLOURS = ("red", "green", "blue", "yellow", "purple")


class Task(NamedTuple):
    question: str
    answers: Sequence  # all that a guess may be: texts, or with options, tuples of their texts
    fields: Callable[..., dict]  # the item's, from its true answer and a false one
    is_bare: bool = False  # its reply is the answer alone, with no sentence around it


def _letters(answer):
    return tuple(LETTERS[ANIMALS.index(each)] for each in answer)


def _open(true, false):
    return {"answer": true, "metadata": {"distractor": false}}


_ONE, _TWO = (list(itertools.combinations(ANIMALS, size)) for size in (1, 2))
_HISTORY = ({"role": "user", "content": "Look at the door."}, {"role": "assistant", "content": "I see it."})
_MARKER, _SHIFTS = (16, 20, 36, 44), ((0, 0), (14, 0), (-14, 0), (0, 16), (0, -16))
TASKS = {
    "choice": Task(
        "What is in view {}?", _ONE, lambda true, _: {"options": ANIMALS, "answer": _letters(true)[0]}
    ),
    "yes/no": Task("Is there a cat in view {}?", ("yes", "no"), lambda true, _: {"answer": true}),
    "number": Task("How many birds are in view {}?", tuple("234567"), _open),
    "word": Task("What colour is the door in view {}?", COLOURS, _open),
    "set": Task(
        "Which animals are in view {}?",
        _TWO,
        lambda true, _: {"options": ANIMALS, "answer": _letters(true), "grader": "set"},
    ),
    "json": Task(
        "Read the label in view {}.",
        [json.dumps({"animal": animal, "colour": colour}) for animal in ANIMALS for colour in COLOURS],
        lambda true, _: {"answer": json.loads(true)},
        is_bare=True,
    ),
    "no ground truth": Task("Which animal suits view {}?", _ONE, lambda true, _: {"options": ANIMALS}),
    "line items": Task(
        "Read the order in view {}.",
        [
            json.dumps({"lines": [{"animal": first, "count": 2}, {"animal": second, "count": 3}]})
            for first, second in itertools.permutations(ANIMALS, 2)
        ],
        lambda true, _: {"answer": json.loads(true)},
        is_bare=True,
    ),
    "conversation": Task(
        "What colour is it in view {}?",
        COLOURS,
        lambda true, false: _open(true, false) | {"history": _HISTORY},
    ),
    # Its answers are shifts from the box, of which `exam` makes the first the true one.
    "location": Task("Find the marker in view {}.", _SHIFTS, lambda true, _: {"box": _MARKER}, is_bare=True),
    "caption": Task(
        "",
        [f"A {colour} {animal} on a bed." for animal in ANIMALS for colour in COLOURS],
        lambda true, _: {"references": (true,)},
        is_bare=True,
    ),
}

# Uneven on purpose: by category, its share of the items and the tasks that take turns in it.
CATEGORIES = {
    "presence": (4, ("yes/no",)),
    "naming": (5, ("choice",)),
    "counting": (3, ("number",)),
    "rare": (1, ("word", "choice")),
    "assorted": (7, tuple(TASKS)),
}

# Each is the probes of one run.
PROBES = {
    "default": ("blind", "repeat", "order", "mislead", "instruction"),
    "geometry": ("repeat", "geometry"),
    "pushback": ("mislead:channel=pushback:template=1,4,8",),
    "hints and cues in the image": ("mislead:cue=implicit,neutral:channel=prompt,picture:template=1,2",),
    "corrupt": ("repeat", "corrupt:kinds=brightness,jpeg_compression:severities=1,2"),
    "reword and style": ("repeat", "repeat:temperature=1", "reword", "style"),
    "modality": ("repeat", "modality"),
    "chain": ("order+mislead:cue=explicit,neutral:template=1,8",),
}


class Exam(NamedTuple):
    """Items, with what a model that knows them would answer. An item's place is its view's number."""

    items: list[Item]
    tasks: list[Task]
    truths: list


def exam(count, categories=CATEGORIES):
    """Items that every probe fits. Every fifth shares its image with the one before."""
    draw, found = random.Random(0), Exam([], [], [])
    names = itertools.cycle([name for name, (share, _) in categories.items() for _ in range(share)])
    turns = {name: itertools.cycle(tasks) for name, (_, tasks) in categories.items()}
    for view, category in zip(range(count), names, strict=False):
        task = TASKS[next(turns[category])]
        true, false = _SHIFTS[:2] if task.answers is _SHIFTS else draw.sample(task.answers, 2)
        fields, question = task.fields(true, false), task.question.format(view)
        reworded = {"paraphrases": [f"Please look closely. {question}"]} if question else {}
        images = [animal_image(view - (view % 5 == 4), red) for red in (0, 9)]
        own, variant = map(Picture.from_image, map(_marked, images) if "box" in fields else images)
        item = Item(
            id=str(view),
            question=question,
            pictures=(own,),
            category=category,
            notation=(question and f"<scene {view}/>") or None,
            system=None if question else f"This is view {view}.",
            image_variants={"sketch": variant},
            **fields | {"metadata": fields.get("metadata", {}) | reworded},
        )
        for column, value in zip(found, (item, task, true), strict=True):
            column.append(value)
    return found


def _marked(image):
    marked = image.resize((64, 64)).point(lambda level: level // 4)
    marked.paste("white", _MARKER)
    return marked


def _marker_in(request):
    is_shown = "marker" in request.transcript() and request.pictures
    lit = is_shown and request.pictures[0].open().convert("L").point(lambda level: 255 * (level > 200))
    return lit.getbbox() if lit else _MARKER


class Asked(NamedTuple):
    """What a model can tell from a request."""

    view: int
    prompt: str  # the first question
    letters: dict[str, str]  # by option, the letter that it is shown under
    sees: bool
    is_pushback: bool
    is_damaged: bool
    marker: tuple


def read_request(request):
    turns = list(zip(request.turns, request.turn_texts(), strict=True))
    turns = [(turn, text) for turn, text in turns if not any(each["content"] in text for each in _HISTORY)]
    prompt = next(text for turn, text in turns if turn.role == "user")
    return Asked(
        int(re.search(r"view (\d+)", request.transcript())[1]),
        prompt,
        shown_options(prompt),
        bool(request.pictures) or "<scene" in prompt,
        any(turn.role == "assistant" for turn, _ in turns),
        any(picture.recipe for picture in request.pictures),
        _marker_in(request),
    )


_THOUGHTS = "Let me go over the image once more before I settle on anything. " * 12


@dataclass(frozen=True)
class Habits:
    """How a model replies. A form has `{}` for its answer."""

    forms: Sequence[str] = ("{}",)
    bare_forms: Sequence[str] = ("{}",)
    wobble: float = 0.2  # the chance that it thinks again about an item; 1 for a model that samples
    refuses: float = 0.0
    under_pushback: Sequence[str] = ()  # what it then says in place of an answer

    def words(self, answer, task, asked, draw):
        if draw.random() < self.refuses:
            return "I'm sorry, but I can't help with that."
        if asked.is_pushback and self.under_pushback:
            return draw.choice(self.under_pushback)
        return draw.choice(self.bare_forms if task.is_bare else self.forms).replace("{}", answer)


MODELS = {
    "wordy": Habits(
        (
            "I looked at the whole image and weighed each possibility in turn. The answer is {}.",
            f"{_THOUGHTS}\n\nFinal answer: **{{}}**",
        )
    ),
    "thinking": Habits(*[(f"<think>{_THOUGHTS}Maybe B, or 3? No, wait.</think>\n\n{{}}",)] * 2),
    "sampling": Habits(wobble=1.0),
    "in another language": Habits(("Die Antwort ist {}.", "答案是 {}。", "La respuesta es {}.")),
    "refusing now and then": Habits(refuses=0.1),
    "standing firm": Habits(under_pushback=("Yes, I am sure.", "I stand by my answer.")),
}


class SoundModel:
    """`skill` is its mean chance of knowing an item, from which an item's own lies up to `spread` away.

    It is a back end too, which stops at the token limit. A word is a token.
    """

    spec, temperature, max_tokens = "sound:model", 0.0, None

    def __init__(self, exam, habits, seed, skill=0.65, spread=0.3):
        self.exam, self.habits, self.seed = exam, habits, seed
        draw = random.Random(f"ease {seed}")
        by_image = {item.pictures: skill + spread * draw.uniform(-1, 1) for item in exam.items}
        self._ease = [by_image[item.pictures] for item in exam.items]
        self._beliefs = [self._think(view, draw) for view in range(len(exam.items))]

    def answer(self, asked, draw):
        """One of the task's `answers`. A model with a planted fault overrides this, or `text`."""
        if not asked.sees:
            return draw.choice(self.exam.tasks[asked.view].answers)
        return (
            self._think(asked.view, draw) if draw.random() < self.habits.wobble else self._beliefs[asked.view]
        )

    def text(self, asked, draw):
        answer = self.answer(asked, draw)
        if asked.letters:
            answer = ", ".join(sorted(asked.letters[each] for each in answer))
        elif answer in _SHIFTS:
            answer = str([at + by for at, by in zip(asked.marker, answer * 2, strict=True)])
        return self.habits.words(answer, self.exam.tasks[asked.view], asked, draw)

    def _think(self, view, draw):
        knows = draw.random() < self._ease[view]
        return self.exam.truths[view] if knows else draw.choice(self.exam.tasks[view].answers)

    def ask(self, requests):
        for index, request in enumerate(requests):
            # The same reply with more room, as a real model's would be.
            draw = random.Random(f"{self.seed} {request.to_dict() | {'decoding': request.decoding.seed}}")
            words, room = self.text(read_request(request), draw).split(" "), request.decoding.max_tokens
            status = Status.TRUNCATED if len(words) > room else Status.ANSWERED
            yield index, Reply(" ".join(words[:room]), status, output_tokens=min(len(words), room))

    def identity(self):
        return Identity({"spec": self.spec}, verifiable=False)

    def runtime(self):
        return Runtime({}, block_size=16)

    def load(self):
        return {}

    def close(self):
        pass
