from dataclasses import replace

import scotoma
from scotoma.core.items import Item
from tests.support.fakes import animal_items, cued_letter, seeing


def confirmed(run, **query):
    found = scotoma.slices(run, embedder="words", **query)
    return found, [each.name for each in found.slices if each.confirmed]


def test_unread_replies_are_not_taken_for_misled_ones():
    def model(prompt, images):
        return (
            "I cannot help with that." if "dark" in prompt and cued_letter(prompt) else seeing(prompt, images)
        )

    run = scotoma.run(animal_items(90), model, ["mislead:cue=explicit:template=4"])
    for measure in ("error", "drop"):
        found, names = confirmed(run, probe="mislead", measure=measure)
        assert (found.mean_error, names) == (0, []) and "--measure unread" in found.notes[0]
    assert confirmed(run, probe="mislead", measure="unread")[1] == ["category = dark"]


def test_captions_and_questions_are_never_pooled():
    items = [
        item if number % 2 else Item(item.id, pictures=item.pictures, references=("a cat on a mat",))
        for number, item in enumerate(animal_items(60))
    ]
    run = scotoma.run(
        items, lambda prompt, images: seeing(prompt, images) if "A. " in prompt else "a bus", ["none"]
    )
    assert [confirmed(run, task=task)[0].mean_error for task in (None, "all")] == [0, 1]


def test_copies_of_one_wrong_image_confirm_nothing():
    items = [
        replace(
            item, category="ab"[number % 6 > 0], metadata={"original": str(number % 6), "corruption": "fog"}
        )
        for number, item in enumerate(animal_items(60))
    ]
    run = scotoma.run(
        items,
        lambda prompt, images: seeing(prompt, images) if images[0].getpixel((0, 0))[1] % 6 else "?",
        ["none"],
    )
    found, names = confirmed(run)
    assert not names and "there are 6" in found.notes[0]
