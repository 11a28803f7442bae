"""Published files, with no flag but the data's. The figures are those of docs/reference/scoring.md."""

import shutil

import pytest

import scotoma
from scotoma import InputError
from tests.support.fakes import metric


@pytest.mark.parametrize(
    ("name", "count", "has_answers"),
    [
        ("pope/coco_pope_popular.json", 3000, True),
        ("HallusionBench.json", 1129, True),
        ("OCRBench.json", 1000, True),
        ("mathv/test.jsonl", 3040, True),
        ("okvqa/OpenEnded_mscoco_val2014_questions.json", 5046, False),
    ],
)
def test_questions_are_kept_before_their_images_are_at_hand(reference_data, name, count, has_answers):
    path = reference_data / "benchmarks" / name
    found = scotoma.inspect(path)
    assert len(found) == count and found.problems
    assert all((item.answer is not None) == has_answers for item in found)
    with pytest.raises(InputError, match="bad rows"):
        scotoma.run(path, lambda prompt, images: "yes")


@pytest.mark.parametrize("name", ["mllm_demo.json", "example_openai.jsonl", "llava_v1_5_mix1k.jsonl"])
def test_each_reply_of_a_conversation_is_an_item(reference_data, name):
    found = scotoma.inspect(reference_data / "benchmarks" / "chats" / name)
    assert len(found) > 1 and all(item.question and item.answer for item in found)


@pytest.mark.parametrize(
    ("name", "published"),
    [("chartqa/results.json", 0.8784), ("cvbench", 0.832), ("inspect/log_images.json", 0)],
)
def test_results_give_their_known_score_in_any_folder(reference_data, tmp_path, name, published):
    source = reference_data / "benchmarks" / name
    moved = (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / f"other{source.suffix}")
    report = scotoma.import_run(moved, "r").report().to_dict()
    assert metric(report, "baseline", "accuracy")["value"] == pytest.approx(published, abs=0.005)
