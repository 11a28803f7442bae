import json
from collections import Counter
from pathlib import Path

from PIL import Image
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import scotoma


def test_cocos_questions_are_true_and_give_nothing_away(reference_data):
    folder = reference_data / "coco"
    path = scotoma.make("objects", "out", annotations=folder / "instances.json", images=folder / "images")
    items, coco = list(scotoma.load(path)), json.loads((folder / "instances.json").read_text())
    names = {each["id"]: each["name"] for each in coco["categories"]}
    counts = Counter((each["image_id"], names[each["category_id"]]) for each in coco["annotations"])
    for category in ("presence", "count", "spatial"):
        own = [item for item in items if item.category == category]
        for item in own if category != "spatial" else ():
            count = counts[int(item.id.split("-")[1]), item.metadata["object"]]
            assert str(item.answer) == (str(count) if category == "count" else "yes" if count else "no")
        texts, answers = (
            [" ".join((item.question, *item.options)) for item in own],
            [str(item.answer) for item in own],
        )
        reader = make_pipeline(CountVectorizer(ngram_range=(1, 2)), LogisticRegression())
        groups = [item.image_names[0] for item in own]
        score = cross_val_score(reader, texts, answers, groups=groups, cv=GroupKFold(5)).mean()
        print(category, len(own), score, 1 / len(set(answers)))
        assert score < 1 / len(set(answers)) + 0.05


def test_yolo_labels_give_boxes_in_pixels():
    for part in ("images", "labels"):
        Path(part).mkdir()
    Image.new("RGB", (200, 100)).save("images/a.jpg")
    Path("labels/a.txt").write_text("1 0.25 0.5 0.2 0.4\r\n")
    Path("data.yaml").write_text("train: images\nnames: [cat, dog]\n")
    (item,) = scotoma.load(
        scotoma.make("objects", "out", annotations="data.yaml", images="images", tasks=["locate"])
    )
    assert "dog" in item.question and item.boxes == ((30, 30, 70, 70),)


def test_coco_numbers_that_were_saved_as_text_give_the_same_questions():
    Image.new("RGB", (200, 100)).save("a.jpg")
    annotation = {"image_id": "1", "category_id": "1", "bbox": ["30", "30", "40", "40"], "iscrowd": "0"}
    coco = {
        "images": [{"id": "1", "file_name": "a.jpg", "width": "200", "height": "100"}],
        "categories": [{"id": "1", "name": "dog"}],
        "annotations": [annotation],
    }
    Path("coco.json").write_text(json.dumps(coco))
    (item,) = scotoma.load(
        scotoma.make("objects", "out", annotations="coco.json", images=".", tasks="locate")
    )
    assert item.boxes == ((30, 30, 70, 70),)
