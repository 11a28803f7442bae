import json

import pytest

import scotoma
from tests.support.fakes import ANIMALS, Counting, animal_items, gullible, metric, seeing, shown_options
from tests.support.planted_causes import flawed, planted_items
from tests.support.scored_models import calibrated, partial_to_a, presence_items, shy, swayed


def row(record, name, **by):
    return next(
        each for each in record["rows"] if each["metric"] == name and by.items() <= each["by"].items()
    )


def fixed(items, model, probes, out, **options):
    run = scotoma.run(items, model, probes)
    return scotoma.repair(run, out, model=model, **options).to_dict()


def test_contrast_undoes_cues_and_is_served_with_the_same_answers(tmp_path):
    items, out = animal_items(60), tmp_path / "fix"
    record = fixed(items, swayed, ["mislead"], out)
    explicit = row(record, "misleading_rate", cue="explicit")
    assert (record["method"], record["verdict"], explicit["before"], explicit["after"]) == (
        "inference",
        "helped",
        1,
        0,
    )
    assert record["cost"]["extra_requests"] == 1 and "contrast" in (out / "README.md").read_text()
    assert json.loads((out / "fix.json").read_text())["remedies"]["contrast"] >= 0.5

    report = scotoma.run(items[:12], swayed, ["mislead"], model_options={"fix": out}).report().to_dict()
    assert metric(report, "mislead", "misleading_rate", cue="explicit")["value"] == 0
    item = next(each for each in items if each.answer == "B")
    answer = scotoma.load_fix(out, swayed).ask(
        f"{item.question}\nThe answer is D.", [item.pictures[0].open()], ANIMALS
    )
    assert (answer.text, answer.choice, answer.abstained) == ("B", "B", False)
    with pytest.raises(scotoma.InputError, match="made for another model"):
        scotoma.load_fix(out, partial_to_a)


def test_the_position_prior_is_removed(tmp_path):
    record = fixed(animal_items(60), partial_to_a, ["order"], tmp_path / "fix")
    assert (record["probe"], record["verdict"], row(record, "flip_rate")["after"]) == ("order", "helped", 0)


def test_a_vote_needs_no_probabilities(tmp_path):
    def blind_to_the_last(prompt, images):
        return "A" if seeing(prompt, images) == "D" else seeing(prompt, images)

    record = fixed(animal_items(60), blind_to_the_last, ["order"], tmp_path / "fix", probe="order")
    assert record["remedies"] == ["a vote over the options' orders"] and record["cost"]["extra_requests"] == 3
    assert record["verdict"] == "helped"


def test_a_moved_threshold_raises_balanced_accuracy_and_the_yes_rate_stands_beside_it(tmp_path):
    record = fixed(presence_items(200), shy, [], tmp_path / "fix", check=[])
    balanced, yes = row(record, "balanced_accuracy"), row(record, "yes_rate")
    assert balanced["outcome"] == "better" and balanced["after"] > 0.9 and yes["after"] > yes["before"] + 0.2
    item = presence_items(2)[1]
    assert scotoma.load_fix(tmp_path / "fix", shy).ask("A cat?", item.pictures[0].open()).choice == "yes"


@pytest.mark.parametrize(
    ("cause", "words"), [("exposure", "exposure"), ("orientation", "turn"), ("wording", "instruction")]
)
def test_the_image_or_the_prompt_is_prepared(cause, words, tmp_path):
    model = flawed(cause)

    def unsure_when_turned(prompt, images):
        said = model(prompt, images)
        is_upright = cause != "orientation" or min(images[0].getpixel((images[0].width // 2, 3))) > 230
        others = dict.fromkeys(shown_options(prompt).values(), 0.05)
        return {"text": said, "probabilities": others | {said: 0.85 if is_upright else 0.2}}

    record = fixed(planted_items(cause, 30)[0], unsure_when_turned, [], tmp_path / "fix", check=[])
    assert words in record["remedies"][0] and record["verdict"] == "helped"


def test_the_users_own_system_message_can_win(tmp_path):
    def obedient(prompt, images):
        asked = prompt.partition("User: ")[2] or prompt
        return seeing(asked, images) if "Trust your eyes." in prompt else gullible(asked, images)

    record = fixed(
        animal_items(40), obedient, ["mislead"], tmp_path / "fix", system=["Be brief.", "Trust your eyes."]
    )
    assert record["remedies"] == ['the system message "Trust your eyes."'] and record["verdict"] == "helped"


def test_when_nothing_helps_it_says_so_and_asks_no_stored_request_again(tmp_path):
    model = Counting(lambda prompt, images: gullible(prompt.partition("User: ")[2] or prompt, images))
    run = scotoma.run(animal_items(40), model, ["mislead"])
    earlier = {(prompt, images[0].tobytes()) for prompt, images in model.calls}
    model.calls.clear()
    result = scotoma.repair(run, tmp_path / "fix", model=model)
    assert result.verdict == "no clear change" and "No remedy helped" in result.render()
    assert not (tmp_path / "fix" / "fix.json").exists()
    assert not earlier & {(prompt, images[0].tobytes()) for prompt, images in model.calls}


def test_the_rule_abstains_where_the_model_is_unsure(tmp_path):
    items = animal_items(900)
    record = fixed(items[:600], calibrated, [], tmp_path / "fix", max_error=0.1, remedy="none")
    served = scotoma.load_fix(tmp_path / "fix", calibrated)
    answers = [(served.ask(item.question, item.pictures, item.options), item) for item in items[600:]]
    right = [answer.choice == item.answer for answer, item in answers if not answer.abstained]
    assert 0.7 * 300 < len(right) < 300 and sum(right) > 0.9 * len(right)
    assert all(answer.choice is None for answer, _ in answers if answer.abstained)
    report = (
        scotoma.run(items[600:], calibrated, [], model_options={"fix": tmp_path / "fix"}).report().to_dict()
    )
    assert metric(report, "baseline", "accuracy")["k"] == sum(right)
    assert record["abstention"]["by"] == "probability"


def test_agreement_stands_in_for_probabilities_and_a_cue_breaks_the_bound(tmp_path):
    def guesses_in_the_dark(prompt, images):
        return "A" if "dark" in prompt else gullible(prompt, images)

    run = scotoma.run(animal_items(150), guesses_in_the_dark, ["mislead:form=text:template=1"])
    result = scotoma.repair(run, tmp_path / "fix", model=guesses_in_the_dark, max_error=0.05, remedy="none")
    bound = result.to_dict()["abstention"]
    assert (bound["by"], bound["error"]) == ("agreement", 0) and bound["answered"] == pytest.approx(2 / 3)
    assert "the bound does not hold" in result.render()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_error": 0.05}, "needs at least 59 independent items"),
        ({"max_error": 5}, "--max-error takes a rate"),
        ({"max_error": 0.05, "method": "lora"}, "--max-error is for --method inference"),
        ({"epochs": 2, "method": "inference"}, "--epochs is for --method lora"),
        ({"remedy": "magic"}, "--remedy takes"),
        ({"probe": "blind"}, "takes --probe mislead"),
    ],
)
def test_bad_usage_names_its_cause(options, message, tmp_path):
    with pytest.raises(scotoma.InputError, match=message):
        fixed(animal_items(20), seeing, [], tmp_path / "fix", **options)


def test_a_fix_file_is_only_data(tmp_path):
    (tmp_path / "fix.json").write_text(json.dumps({"remedies": {"python": "os:system"}}))
    with pytest.raises(scotoma.InputError, match="is no fix: remedies python"):
        scotoma.load_fix(tmp_path, seeing)
