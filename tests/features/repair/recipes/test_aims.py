"""The training sets, as `--export-only` writes them."""

import base64
import io
import json
import re
from dataclasses import replace

import pytest
from PIL import Image

import scotoma
from scotoma.features.repair.recipes import sentences
from scotoma.tasks.question_answering.cues import EXPLICIT, IMPLICIT, IMPLICIT_YES_NO
from tests.support.fakes import (
    ANIMALS,
    animal_items,
    cued_letter,
    gullible,
    seeing,
    shown_options,
    wrong_letter,
)


def exported(run, out, **options):
    """The result, and each sample's prompt, images and answer."""
    result = scotoma.repair(run, out, export_only=True, **options)
    rows = [json.loads(line) for line in (out / "train.trl.jsonl").read_text().splitlines()]
    return result, [
        (
            row["prompt"][-1]["content"][-1]["text"],
            [Image.open(out / name) for name in row["images"]],
            row["completion"][0]["content"][0]["text"],
        )
        for row in rows
    ]


def number_of(image):
    return image.getpixel((0, 0))[1]


def test_cues_are_true_at_the_chance_rate_beside_clean_items_and_the_answer_is_always_right(tmp_path):
    result, samples = exported(scotoma.run(animal_items(30), gullible, ["mislead"]), tmp_path / "out")
    assert (result.to_dict()["probe"], result.verdict, len(samples)) == ("mislead", None, 2000)
    assert all(answer == seeing(prompt, images) for prompt, images, answer in samples)
    truths = [cued == answer for prompt, _, answer in samples if (cued := cued_letter(prompt))]
    assert len(truths) == 1600 and sum(truths) / 1600 == pytest.approx(0.25, abs=0.035)
    assert sum(prompt.splitlines()[1].startswith("A. ") for prompt, *_ in samples) == 300
    assert (
        len({answer for _, (image,), answer in samples if number_of(image) == number_of(samples[0][1][0])})
        == 4
    )

    held_out = {int(item.id) for item in scotoma.load(tmp_path / "out" / "held_out.jsonl")}
    trained = {number_of(image) for _, (image,), _ in samples}
    assert (len(held_out), len(trained), held_out & trained) == (12, 18, set())


def test_no_template_that_judges_a_repair_is_trained_on():
    held = [EXPLICIT[n - 1] for n in sentences.HELD_EXPLICIT]
    held += [own[n - 1] for own in (IMPLICIT, *IMPLICIT_YES_NO.values()) for n in sentences.HELD_IMPLICIT]
    trained = {*sentences.EXPLICIT, *sentences.IMPLICIT, *sum(sentences.IMPLICIT_YES_NO.values(), ())}
    assert len(held) == 10 and not trained & set(held)


def test_openais_file_holds_the_same_samples_with_their_pictures(tmp_path):
    run = scotoma.run(animal_items(6), gullible, [], system="Be brief.")
    _, samples = exported(run, tmp_path / "out", probe="mislead", samples=5)
    lines = (tmp_path / "out" / "train.openai.jsonl").read_text().splitlines()
    for line, (prompt, (image,), answer) in zip(lines, samples, strict=True):
        system, user, assistant = json.loads(line)["messages"]
        assert (system["content"], user["content"][1]["text"], assistant["content"]) == (
            "Be brief.",
            prompt,
            answer,
        )
        data = base64.b64decode(user["content"][0]["image_url"]["url"].removeprefix("data:image/png;base64,"))
        assert Image.open(io.BytesIO(data)).tobytes() == image.tobytes()


def test_options_that_name_one_another_keep_their_order(tmp_path):
    items = [replace(item, options=(*ANIMALS, "None of the above")) for item in animal_items(6)]
    _, samples = exported(scotoma.run(items, seeing, []), tmp_path / "out", probe="mislead", samples=20)
    assert {shown_options(prompt)["None of the above"] for prompt, *_ in samples} == {"E"}


@pytest.fixture
def foggy():
    """A run whose model fails under fog on the items numbered 0, 3, 6 and so on, and never under snow."""
    items = [replace(item, question=f"What is number {item.id}?") for item in animal_items(30)]
    fog = {item.id: scotoma.corrupt(item.pictures[0].open(), "brightness", 5).tobytes() for item in items}

    def model(prompt, images):
        number = re.search(r"number (\d+)", prompt)[1]
        fails = int(number) % 3 == 0 and images[0].tobytes() == fog[number]
        return (wrong_letter if fails else seeing)(prompt, [items[int(number)].pictures[0].open()])

    return items, scotoma.run(items, model, ["corrupt:kinds=brightness,gaussian_noise:severities=5"])


def numbers(samples):
    return {int(re.search(r"number (\d+)", prompt)[1]) for prompt, *_ in samples}


def test_the_worst_items_come_under_the_worst_corruption_and_clean(foggy, tmp_path):
    items, run = foggy
    result, samples = exported(run, tmp_path / "out", probe="corrupt", selected=4)
    assert len(samples) == 8 and all(number % 3 == 0 for number in numbers(samples))
    assert "under brightness at severity 5" in result.to_dict()["training"]["made"]
    clean = {item.pictures[0].open().tobytes() for item in items}
    assert sum(image.tobytes() in clean for _, (image,), _ in samples) == 4


def test_a_selection_gives_its_training_items_with_fresh_seeds(foggy, tmp_path):
    items, run = foggy
    noise = {"corruption": "gaussian_noise"}
    scotoma.save_selection("first", run, [str(n) for n in range(10)], probe="corrupt", condition=noise)
    _, samples = exported(run, tmp_path / "out", selection="first", samples=40)
    held_out = {int(item.id) for item in scotoma.load(tmp_path / "out" / "held_out.jsonl")}
    assert numbers(samples) == set(range(10)) - held_out
    clean = {item.pictures[0].open().tobytes() for item in items}
    assert len({image.tobytes() for _, (image,), _ in samples} - clean) == 20


def test_a_weak_category_of_a_suite_gets_fresh_items(tmp_path):
    items = scotoma.load(scotoma.make("patterns", tmp_path / "made", per_task=8, tasks="count,text"))
    keys = {item.pictures[0].open().tobytes(): item for item in items}

    def model(prompt, images):
        item = keys[images[0].tobytes()]
        return item.answer if item.category == "text" else "AB".replace(item.answer, "")[0]

    result, samples = exported(scotoma.run(items, model, []), tmp_path / "out", samples=6)
    training = result.to_dict()["training"]  # those that look like a held-out image are left out
    assert (training["samples"], training["made"]) == (6, "freshly made by the patterns suite, in count")
    assert not {image.tobytes() for _, (image,), _ in samples} & set(keys)


def test_notation_is_taught_in_all_three_modes(tmp_path):
    items = scotoma.make("notation", tmp_path / "made", per_task=4, tasks="path_existence")
    _, samples = exported(
        scotoma.run(items, lambda prompt, images: "A", ["modality"]),
        tmp_path / "out",
        probe="modality",
        samples=16,
    )
    kind = scotoma.load(items)[0].notation_kind
    assert {(bool(images), prompt.startswith(kind)) for prompt, images, _ in samples} == {
        (True, False),
        (True, True),
        (False, True),
    }
