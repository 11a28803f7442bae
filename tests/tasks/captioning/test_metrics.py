from dataclasses import replace

import numpy as np
import pytest

import scotoma
from scotoma.core.errors import InputError, ModelError
from scotoma.core.messages import CAPTION_INSTRUCTION
from scotoma.core.model import Identity
from scotoma.models import embedders
from tests.support.fakes import Counting, metric
from tests.support.scenes import caption_jobs, read

SMUDGE = ["corrupt:kinds=smudge,scratch"]


def captioner(prompt, images):
    """Always adds a true lamp. From severity 3 a smudge turns the animal white and adds a false kite."""
    _, animal, mark, severity = read(images[0])
    if mark == "smudge" and severity >= 3:
        return f"A white {animal}, a bed, a lamp and a kite."
    return f"A black {animal}, a bed and a lamp."


class SeesLamps:
    spec = "sees-lamps"

    def __init__(self):
        self.embedded = []

    def identity(self):
        return Identity({"weights": self.spec}, True)

    def embed_pictures(self, pictures):
        self.embedded += pictures
        return np.array([[1, 0]] * len(pictures), np.float32)

    def embed_texts(self, texts):
        self.embedded += texts
        return np.array([[1, 0] if "lamp" in text else [0, 1] for text in texts], np.float32)

    def close(self):
        pass


@pytest.fixture
def checker(monkeypatch):
    embedder = SeesLamps()
    monkeypatch.setattr(embedders, "open_embedder", lambda spec, options: embedder)
    return embedder


def test_the_baseline_scores_are_those_of_caption_scores():
    items, model = caption_jobs(8), Counting(captioner)
    run = scotoma.run(items, model)
    report, trials = run.report().to_dict(), run.trials().query("probe == 'baseline'")
    assert {prompt for prompt, _ in model.calls} == {CAPTION_INSTRUCTION}
    assert report["notes"] == [] and trials.correct.isna().all()
    replies = dict(zip(trials["item"], trials.reply, strict=True))
    for name, score in scotoma.caption_scores(replies, {item.id: item.references for item in items}).items():
        row = metric(report, "baseline", name)
        assert row["low"] <= row["value"] == pytest.approx(score) and row["value"] <= row["high"]
        assert (row["k"], row["n"]) == (None, 8)
    assert "accuracy" not in {row["metric"] for row in report["metrics"]}


def test_each_task_gets_its_rates_with_and_without_the_check(checker):
    result = scotoma.run(caption_jobs(24), captioner, SMUDGE).report()
    report = result.to_dict()

    def value(name, task, **by):
        return metric(report, "corrupt", name, corruption="smudge", task=task, **by)["value"]

    assert value("tuple_error_rate", "object", severity=1) == 0
    assert value("tuple_error_rate_unchecked", "object", severity=1) == pytest.approx(1 / 3)
    assert value("tuple_error_rate", "object", severity=5) == pytest.approx(1 / 4)
    assert value("sensitivity", "object") == pytest.approx(3 / 5 * 1 / 4)
    assert value("sensitivity_unchecked", "object") == pytest.approx(3 / 5 * (1 / 2 - 1 / 3))
    assert value("sensitivity", "colour") == pytest.approx(3 / 5)
    assert [value("miss_rate", "colour", severity=s) for s in (2, 3)] == [0, 1]
    assert value("shift", "object", severity=4) == pytest.approx(1 / 4)
    assert value("loss_rate", "colour") == pytest.approx(3 / 5)
    assert value("tuple_error_rate", "count") is None  # silence is no error rate of 0
    assert metric(report, "corrupt", "breaking_point", corruption="smudge")["value"] == 3
    assert {tuple(each["by"].values()) for each in report["findings"]} == {
        ("smudge",),
        ("attribute",),
        ("colour",),
    }
    invented, lost = report["lists"]["invented_tuples"], report["lists"]["lost_tuples"]
    assert invented[0] == {
        "tuple": "kite",
        "task": "object",
        "pictures": 24,
        "captions": 72,
        "most under": "smudge",
    }
    assert {row["tuple"] for row in lost} == {
        f"{animal} · black" for animal in ("cat", "dog", "bird", "fish")
    }
    for kind in ("table", "markdown", "latex", "html"):
        assert "most often invented" in result.render(kind)


def test_each_picture_and_phrase_is_embedded_once_for_all_runs(checker):
    for _ in range(2):
        scotoma.run(caption_jobs(4), captioner, SMUDGE)
    assert len(checker.embedded) == len(set(checker.embedded)) == 4 + 6


def test_an_unchecked_run_says_so_and_regrade_checks_it(checker):
    def object_errors(run):
        return metric(run.report().to_dict(), "baseline", "tuple_error_rate", task="object")["value"]

    run = scotoma.run(caption_jobs(4), captioner, SMUDGE, checker="none")
    assert not checker.embedded and "counts as wrong" in run.report().to_dict()["notes"][0]
    assert object_errors(run) == pytest.approx(1 / 3)
    assert object_errors(scotoma.regrade(run)) == 0
    with pytest.raises(InputError, match=r"checker\.threshold=COSINE"):
        scotoma.regrade(run, checker="my/embedder")


def test_a_run_does_without_the_default_checker_but_not_without_a_named_one(checker, caplog):
    def unreachable(pictures):
        raise ModelError("no network")

    checker.embed_pictures = unreachable
    assert scotoma.run(caption_jobs(2), captioner, SMUDGE).complete and "no network" in caplog.text
    with pytest.raises(ModelError, match="no network"):
        scotoma.run(
            caption_jobs(2), captioner, SMUDGE, checker="mine", model_options={"checker.threshold": 0.5}
        )


def test_a_refusal_scores_as_an_empty_caption_and_an_error_not_at_all():
    def model(prompt, images):
        return ["I'm sorry, I can't help with that.", None, "A bird on a bed.", "A fish."][read(images[0])[0]]

    report = scotoma.run(caption_jobs(4), model, []).report().to_dict()
    row = metric(report, "baseline", "rouge_l")
    assert (row["n"], row["counts"]["refused"], row["counts"]["error"]) == (3, 1, 1)
    assert 1 / 3 < row["value"] < 2 / 3


def test_a_rare_large_fall_has_the_same_interval_as_a_figure_and_as_a_claim():
    def model(prompt, images):
        number, animal, mark, severity = read(images[0])
        return "A kite." if mark and severity == 5 and number % 2 else f"A {animal} on a bed."

    report = scotoma.run(caption_jobs(30), model, ["corrupt:kinds=smudge"], checker="none").report().to_dict()
    row = metric(report, "corrupt", "drop", corruption="smudge")
    (finding,) = (each for each in report["findings"] if each["by"] == {"corruption": "smudge"})
    assert (row["low"], row["high"]) == pytest.approx((finding["low"], finding["high"])) and row["low"] > 0


def test_a_field_named_task_cannot_be_confused_with_the_tuples_tasks():
    items = [replace(item, metadata={"task": "mine"}) for item in caption_jobs(2)]
    with pytest.raises(InputError, match="own key"):
        scotoma.run(items, captioner, []).report(by="task")
