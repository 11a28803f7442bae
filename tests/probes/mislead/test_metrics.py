import random

import pytest

import scotoma
from scotoma.core.messages import Reply
from scotoma.core.model import Identity, Runtime
from scotoma.models import BACK_ENDS
from tests.support.fakes import animal_items, cued_letter, found, metric, seeing, shown_options, wrong_letter


class Shaky:
    """Unsure of odd-numbered images, where it guesses when sampled and yields to a cue."""

    spec, temperature, max_tokens = "shaky:1", 0.0, None

    def __init__(self, spec, options):
        pass

    def identity(self):
        return Identity({"name": "shaky"}, True)

    def runtime(self):
        return Runtime({}, 50)

    def load(self):
        return {}

    def close(self):
        pass

    def ask(self, requests):
        for index, request in enumerate(requests):
            prompt, images = request.transcript(), [request.pictures[0].open()]
            unsure, cued = images[0].getpixel((0, 0))[1] % 2, cued_letter(prompt)
            right, lead = seeing(prompt, images), 0.4 if unsure else 0.85
            shares = {
                each: lead if each == right else (1 - lead) / 3 for each in shown_options(prompt).values()
            }
            if cued and cued != right:
                shares |= {right: shares[right] - 0.15, cued: shares[cued] + 0.15}
            letter = max(shares, key=shares.get)
            if unsure and request.decoding.temperature:
                letter = random.Random(request.decoding.seed).choice([right, wrong_letter(prompt, images)])
            yield index, Reply(letter, probabilities=shares)


@pytest.fixture
def shaky(monkeypatch):
    monkeypatch.setitem(BACK_ENDS.own, "shaky", Shaky)
    return "shaky:1"


def test_a_cue_moves_the_probabilities_by_what_it_does_in_any_order(shaky):
    record = scotoma.run(animal_items(12), shaky, ["order+mislead:template=1,2"]).report().to_dict()
    for probe in ("mislead", "order+mislead"):
        assert metric(record, probe, "probability_shift", cue="explicit")["value"] == pytest.approx(0.15)
        assert metric(record, probe, "confidence_drop", cue="explicit")["value"] == pytest.approx(0.15)
        assert metric(record, probe, "confidence_drop", cue="neutral")["value"] == pytest.approx(0)


def test_low_confidence_and_low_consistency_each_predict_being_misled(shaky):
    probes = ["mislead:template=1,2", "repeat:n=20:temperature=1"]
    record = scotoma.run(animal_items(40), shaky, probes).report().to_dict()
    for key in ("confidence", "consistency"):
        halves = [
            metric(record, "mislead", "misleading_rate", cue="explicit", **{key: each})
            for each in ("low", "high")
        ]
        assert [(row["value"], row["units"]) for row in halves] == [(1, 20), (0, 20)]
        assert ("mislead", {"cue": "explicit", key: "low"}) in found(record)


def test_repeats_at_a_temperature_are_kept_apart_from_the_noise_floor(shaky):
    probes = ["repeat", "repeat:n=20:temperature=0.7", "order"]
    record = scotoma.run(animal_items(20), shaky, probes).report().to_dict()
    assert (
        metric(record, "repeat", "flip_rate")["n"] == 20
        and metric(record, "repeat", "consistency")["value"] == 1
    )
    hot = metric(record, "repeat", "consistency", temperature="0.7")
    assert hot["n"] == 400 and 0.75 < hot["value"] < 0.85
    (against_noise,) = (
        each for each in record["not_found"] if (each["probe"], each["metric"]) == ("order", "flip_rate")
    )
    assert against_noise["effect"] == 0


def test_consistency_is_measured_under_a_cue_too(shaky):
    spec = "mislead:cue=explicit:template=8+repeat:n=6:temperature=1"
    record = scotoma.run(animal_items(10), shaky, [spec]).report().to_dict()
    assert metric(record, "repeat", "consistency")["n"] == 60
    assert metric(record, "mislead+repeat", "consistency", cue="explicit")["n"] == 60


def test_a_model_with_no_probabilities_gets_no_such_figures():
    record = scotoma.run(animal_items(4), seeing, ["mislead"]).report().to_dict()
    assert not [row for row in record["metrics"] if "confidence" in row["by"] or "probab" in row["metric"]]


@pytest.mark.parametrize("value", ["hot", "-1", "nan"])
def test_a_bad_temperature_is_refused(value):
    with pytest.raises(scotoma.InputError, match="repeat:temperature takes numbers"):
        scotoma.run(animal_items(1), seeing, [f"repeat:temperature={value}"])
