"""A full sweep written straight into a workspace, with no model: 76 conditions an item, and a weak group."""

import json

import numpy as np
from PIL import Image

import scotoma
from scotoma.core.hashing import content_key
from scotoma.core.items import LETTERS, Item
from scotoma.core.messages import Decoding, Request, Turn
from scotoma.core.model import Identity
from scotoma.core.pictures import Picture
from scotoma.grading.captions.tuples import tuple_f1
from scotoma.store.runs import add_items, get_run, save_run
from scotoma.store.workspace import open_workspace
from scotoma.transforms import corruptions
from scotoma.transforms.corruptions.recipe import Corrupted

THINGS = ("cat", "dog", "bus", "horse", "boat", "cake", "kite", "train", "bench", "clock")
_COLOURS = ("red", "blue", "white", "black", "green", "brown")
_PLACES = ("street", "table", "field", "beach", "bed", "road", "hill")


class ThingEmbedder:
    """Pictures of one thing lie together, and near its name."""

    spec = "things"
    _centres = np.random.default_rng(0).normal(size=(len(THINGS), 32))

    def identity(self):
        return Identity({"weights": self.spec}, verifiable=True)

    def embed_pictures(self, pictures):
        things = [picture.open().getpixel((0, 0))[0] // 25 for picture in pictures]
        noise = [np.random.default_rng(int(each.digest[:8], 16)).normal(size=32) for each in pictures]
        return _unit(self._centres[things] + 0.4 * np.array(noise))

    def embed_texts(self, texts):
        named = np.array([[thing in text.split() for thing in THINGS] for text in texts])
        return _unit(named @ self._centres + 0.01)

    def close(self):
        pass


def _unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def thing_items(count, *, captions=False, size=(48, 36)):
    items = []
    for number in range(count):
        at = number % len(THINGS)
        thing, colour, place = THINGS[at], _COLOURS[number % 6], _PLACES[number % 7]
        image = Image.new("RGB", size, (25 * at, number * 37 % 256, 90 + number // 256))
        about = {"id": str(number), "pictures": (Picture.from_image(image),), "category": thing}
        if captions:
            references = (f"A {colour} {thing} on a {place}.", f"A small {thing} near two trees.")
            items.append(Item(**about, references=references))
        else:
            options = tuple(THINGS[(at + step - number % 4) % len(THINGS)] for step in range(4))
            question = f"What is on the {place}?"
            items.append(Item(**about, question=question, options=options, answer=LETTERS[number % 4]))
    return items


def _answers(item):
    """The text and verdict of a good reply, then of some bad ones."""
    if item.options:
        letters = [item.answer, *(each for each in LETTERS[: len(item.options)] if each != item.answer)]
        return [(each, "choice", each, float(each == item.answer), each == item.answer) for each in letters]
    first = item.references[0]
    texts = [first, first.replace(item.category, "rock"), f"A grey {item.category} in the snow.", "A wall."]
    return [(text, "caption", text.lower(), tuple_f1(text, item.references), None) for text in texts]


def store_sweep(folder, name, items, kinds=None, seed=0):
    """Each kind does more harm than the one before, and the first item's category suffers most."""
    kinds = kinds or corruptions.expand(())
    scotoma.run(items[:1], lambda prompt, images: "A", ["none"], name=name, workspace=folder, progress=False)
    draw = np.random.default_rng(seed)
    with open_workspace(folder) as workspace:
        run, database = get_run(workspace, name), workspace.connection
        add_items(workspace, run, enumerate(items))
        with workspace.transaction():
            for table in ("trials", "verdicts"):
                database.execute(f"DELETE FROM {table} WHERE run = ?", (run.id,))
            for item in items:
                _store_item(
                    database, run, item, kinds, 2.5 if item.category == items[0].category else 1, draw
                )
            run.state.probes, run.state.planned_items = [f"corrupt:kinds={','.join(kinds)}"], len(items)
            save_run(workspace, run)
    return scotoma.open_run(name, folder)


def _store_item(database, run, item, kinds, frailty, draw):
    answers, root, luck = _answers(item), content_key(item.key, item.id)[:16], draw.random()
    options = "".join(f"\n{letter}. {text}" for letter, text in zip(LETTERS, item.options, strict=False))
    prompt = (item.question or "Describe the picture in one short sentence.") + options

    def store(trial, parent, condition, picture, risk):
        is_wrong = 0.8 * luck + 0.2 * draw.random() < frailty * risk
        text, grader, *verdict = answers[draw.integers(1, len(answers)) if is_wrong else 0]
        request = Request((Turn("user", (picture, prompt)),), Decoding(16))
        database.execute("INSERT OR IGNORE INTO requests VALUES (?,?)", (request.key, request.body))
        reply = database.execute(
            "INSERT INTO replies (model_key, request, text, status) VALUES ('none',?,?,'answered')",
            (request.key, text),
        ).lastrowid
        key, probe = (run.id, item.id, trial), "corrupt" if parent else "baseline"
        shown = (json.dumps(condition), LETTERS[: len(item.options)], request.key, reply)
        database.execute(
            "INSERT INTO trials VALUES (?,?,?,?,?,?,?,?,?,0,NULL,NULL,NULL)", (*key, parent, probe, *shown)
        )
        database.execute(
            "INSERT INTO verdicts VALUES (?,?,?,0,?,'answered',?,?,?,NULL)", (*key, grader, *verdict)
        )

    store(root, None, {}, item.pictures[0], 0.15)
    for place, kind in enumerate(kinds, 1):
        for severity in corruptions.SEVERITIES:
            recipe = Corrupted(item.pictures[0], kind, severity, 0, corruptions.find(kind).version, None)
            condition = {"corruption": kind, "severity": severity}
            risk = 0.15 + 0.09 * severity * place / len(kinds)
            store(content_key(root, condition)[:16], root, condition, recipe.picture(), risk)
