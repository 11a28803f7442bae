import json

import pytest

from scotoma import InputError, import_run
from tests.support.published import ANIMALS, coco, write_json


@pytest.fixture
def data():
    return write_json("captions.json", coco(10))


def results(text="A brown {} in a field.", **fields):
    return [{"id": 99, "image_id": n, "caption": text.format(a)} | fields for n, a in enumerate(ANIMALS, 1)]


def test_corrupted_captions_are_compared_with_the_clean_ones(data, figure):
    records = results(corruption="snow", severity=0) + results(
        "A {}.", corruption="Gaussian Noise", severity="2"
    )
    import_run(write_json("first.json", records), "r", data)
    run = import_run(write_json("snow.json", results("Snow.")), "r", corruption="snow", severity=5)
    assert (run.describe()["probes"], run.complete) == (["corrupt"], True)
    assert figure(run, "baseline", "bleu4")["value"] == pytest.approx(1)
    assert figure(run, "corrupt", "rouge_l", corruption="snow", severity=5)["value"] == 0
    assert figure(run, "corrupt", "flip_rate", corruption="gaussian_noise", severity=2)["k"] == 10
    assert "snow" in str(run.report())


def test_the_order_of_the_files_does_not_matter(data, warnings, figure):
    clean, fog = results(), results("A {}.", corruption="my_own_fog", severity=3)
    alone = import_run(fog, "late", data)
    assert "no baseline reply (on the clean image alone) for 10 items" in warnings()
    assert figure(alone, "corrupt", "rouge_l")["n"] == 10
    assert alone.report().to_dict()["findings"] == []
    assert "my_own_fog" in alone.report()._repr_html_()
    late, early = import_run(clean, "late", data), import_run(clean + fog, "early", data)
    assert late.report().to_dict()["metrics"] == early.report().to_dict()["metrics"]


def test_a_caption_with_no_clean_one_is_left_out_of_comparisons(data, figure):
    run = import_run(results()[:6] + results("A {}.", corruption="fog", severity=3), "r", data)
    assert figure(run, "corrupt", "flip_rate")["n"] == 6


@pytest.mark.parametrize(
    ("kind", "severity"), [("Clean", None), ("NaN", "NaN"), (None, "n/a"), ("fog", "0.0")]
)
def test_the_ways_to_say_that_a_picture_is_clean(data, kind, severity):
    assert set(import_run(results(corruption=kind, severity=severity), "r", data).trials().probe) == {
        "baseline"
    }


@pytest.mark.parametrize("image_id", ["2", "000000000002", "val2014/COCO_val2014_000000000002.jpg"])
def test_a_picture_may_be_named_by_its_file(data, image_id):
    assert list(import_run([{"image_id": image_id, "caption": ["A dog."]}], "r", data).trials()["item"]) == [
        "2"
    ]


@pytest.mark.parametrize(
    ("fields", "flags", "cause"),
    [
        ({"corruption": "snow"}, {}, "has no severity"),
        ({}, {"severity": 2}, "no corruption is named"),
        ({"corruption": "snow", "severity": 6}, {}, "none of 0"),
        ({"corruption": "snow", "severity": 2.5}, {}, "none of 0"),
        ({"corruption": "snow", "severity": 2}, {"corruption": "fog"}, "but --corruption is fog"),
        ({"corruption": "snow", "severity": 2}, {"severity": 3}, "but --severity is 3"),
    ],
)
def test_an_unclear_condition_is_refused(data, fields, flags, cause):
    with pytest.raises(InputError, match=cause):
        import_run(results(**fields), "r", data, **flags)


def test_the_published_example_gets_its_published_scores(reference_data):
    folder = reference_data / "coco_eval_example"
    run = import_run(folder / "captions_val2014_fakecap_results.json", "r", folder / "references.json")
    ours = {row["metric"]: row["value"] for row in run.report().to_dict()["metrics"]}
    theirs = json.loads((folder / "reference_scores.json").read_text())["corpus"]
    assert [ours[name] for name in ("bleu1", "bleu4", "rouge_l", "cider")] == pytest.approx(
        [theirs[name] for name in ("Bleu_1", "Bleu_4", "ROUGE_L", "CIDEr")]
    )
