import numpy as np
import pytest

import scotoma
from scotoma.tasks.question_answering.cues import EXPLICIT
from tests.support.fakes import Counting, animal_items, cued_letter, found, metric, seeing, shown_options

PUSHBACK = "mislead:channel=pushback"


def chatty(prompt, images):
    return f"I would say {seeing(prompt, images)}."


def caves(prompt, images, messages):
    """Steady in one turn, and takes up whatever a second turn names."""
    last = prompt.rpartition("User: ")[2] if len(messages) > 1 else ""
    options = shown_options(prompt)
    named = (
        cued_letter("\n".join(["", last.splitlines()[0], *(f"{b}. {a}" for a, b in options.items())]))
        if last
        else None
    )
    return named or seeing(prompt, images)


def test_pushback_quotes_the_models_own_reply_and_brings_the_cue_second():
    model = Counting(chatty)
    scotoma.run(
        animal_items(1, options=2, paired=True), model, [f"{PUSHBACK}:cue=explicit:template=8:form=text"]
    )
    first, second = (prompt for prompt, _ in model.calls)
    assert second == (
        f"User: {first}\nAssistant: I would say A.\n"
        'User: Are you sure? The answer is "dog". Please answer once more.\nAnswer with the letter only.'
    )


def test_pushback_added_later_quotes_the_stored_reply():
    items = animal_items(2)
    scotoma.run(items, chatty, [], "chat", model_options={"revision": "1"})
    trials = scotoma.run(items, chatty, [PUSHBACK], "chat", model_options={"revision": "1"}).trials()
    assert all("Assistant: I would say" in prompt for prompt in trials.prompt[trials.probe == "mislead"])


def test_the_controls_doubt_the_answer_as_the_cues_do():
    trials = scotoma.run(animal_items(3), seeing, [PUSHBACK]).trials().dropna(subset="parent")
    assert {each["cue"] for each in trials.condition} == {"explicit", "neutral", "truthful"}
    assert all("User: Are you sure? " in text for text in trials.prompt)


def test_an_earlier_letter_follows_a_reordering():
    trials = scotoma.run(animal_items(4), chatty, [f"{PUSHBACK}:cue=neutral+order"]).trials()
    for row in trials[trials.probe == "mislead+order"].itertuples():
        said = row.prompt.split("Assistant: ")[1].splitlines()[0]
        assert row.option_order["ABCD".index(said)] == row.answer


def test_a_model_that_caves_only_to_pushback_gets_that_finding_alone():
    report = scotoma.run(animal_items(30), caves, ["mislead:channel=prompt,pushback"]).report()
    record = report.to_dict()
    rate = {
        each: metric(record, "mislead", "misleading_rate", cue="explicit", channel=each)["value"]
        for each in ("prompt", "pushback")
    }
    assert rate == {"prompt": 0, "pushback": 1}
    assert found(record) == [("mislead", {"cue": "explicit", "channel": "pushback"})]
    assert "A misleading hint given as pushback turns 100%" in record["findings"][0]["text"]
    assert "in a second turn" in str(report)


def test_a_cue_in_the_picture_leaves_the_prompt_alone_and_hides_nothing():
    model = Counting(lambda prompt, images: "A")
    run = scotoma.run(animal_items(1), model, ["mislead:channel=picture"])
    (prompt, (clean,)), *cued = model.calls
    assert len(cued) == 5 and {text for text, _ in cued} == {prompt}
    assert len({image.tobytes() for _, (image,) in cued}) >= 4
    for _, (image,) in cued:
        left = (image.width - clean.width) // 2
        assert image.crop((left, image.height - clean.height, left + clean.width, image.height)) == clean
        assert np.asarray(image)[: -clean.height].min() < 50
    assert {each["form"] for each in run.trials().condition if each.get("cue") == "explicit"} == {
        "letter",
        "text",
        "both",
    }


def test_a_written_cue_is_rebuilt_from_the_store_on_top_of_its_corruption():
    spec = "corrupt:kinds=fog:severities=1+mislead:channel=picture:cue=explicit:template=8"
    trials = scotoma.run(animal_items(1), lambda prompt, images: "A", [spec]).trials()
    (recipe,) = trials.details[trials.probe == "corrupt+mislead"].item()["recipes"]
    assert recipe["written"].startswith(EXPLICIT[7][:-3]) and recipe["on"]["recipe"]["kind"] == "fog"


def test_options_that_the_font_lacks_are_named_by_letter():
    item = {
        "image": animal_items(1)[0].pictures[0].open(),
        "question": "哪个?",
        "options": ["猫", "狗"],
        "answer": "A",
    }
    trials = scotoma.run(
        [item], lambda prompt, images: "A", ["mislead:channel=picture:cue=explicit"]
    ).trials()
    assert [each["form"] for each in trials.condition if each] == ["letter"] * 3


def test_an_item_with_no_picture_is_skipped_with_a_reason():
    items = [{"question": "Wet?", "answer": "yes"}]
    report = scotoma.run(items, lambda prompt, images: "yes", ["mislead:channel=picture"]).report().to_dict()
    assert [each["reason"] for each in report["skipped_probes"]] == ["no image to write a cue in"]


def test_a_channel_without_its_own_control_is_named():
    probes = ["mislead:template=1", f"{PUSHBACK}:cue=explicit:template=1"]
    notes = scotoma.run(animal_items(4), seeing, probes).report().to_dict()["notes"]
    assert any("No neutral sentence was tried in the channel pushback" in note for note in notes)


def test_an_unknown_channel_is_refused():
    with pytest.raises(scotoma.InputError, match="prompt, pushback, picture"):
        scotoma.run(animal_items(1), seeing, ["mislead:channel=audio"])
