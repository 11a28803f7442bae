import base64
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import scotoma
from scotoma.core.errors import InputError
from scotoma.datasets.formats import arrow, files
from tests.support.commands import write_items
from tests.support.fakes import Counting, animal_image, seeing


def ids(run):
    return set(run.trials()["item"])


def test_a_limit_opens_only_its_own_images_and_a_larger_one_extends_the_run():
    model, path = Counting(), write_items(30)
    taken = ids(scotoma.run(path, seeing, [], limit=5, workspace="other"))
    left_out = {each: each.read_bytes() for each in Path().glob("*.png") if each.stem not in taken}
    for each in left_out:
        each.write_bytes(b"damaged")
    assert ids(scotoma.run(path, model, [], "run", limit=5)) == taken
    with pytest.raises(InputError, match=r"1 bad row.*\n.*line \d+.*\.png"):
        scotoma.run(path, model, [], "run", limit=6)
    assert ids(scotoma.run(path, model, [], "run", limit=6, skip_bad=True)) == taken

    for each, data in left_out.items():
        each.write_bytes(data)
    for source in (path, scotoma.load(path)):
        assert len(ids(scotoma.run(source, model, [], "run"))) == len(model.calls) == 30


@pytest.mark.parametrize("limit", [None, 3])
def test_a_changed_image_makes_other_data_even_beyond_the_limit(limit):
    path, model = write_items(8), "python:tests.support.fakes:seeing"
    first = scotoma.run(path, model, [])
    unseen = min(ids(first) - ids(scotoma.run(path, model, [], limit=3, workspace="other")))
    animal_image(99, 3).save(f"{unseen}.png")
    with pytest.raises(InputError, match="other data"):
        scotoma.run(path, model, [], first.name, limit=limit)
    second = scotoma.run(path, model, [], limit=limit)
    assert first.name != second.name == scotoma.run(path, model, []).name


@pytest.mark.parametrize("suffix", ["tsv", "jsonl", "parquet"])
def test_a_large_files_images_stay_out_of_memory_and_come_back_whole(suffix, monkeypatch):
    images = []
    for seed in range(3):
        noise = np.random.default_rng(seed).integers(0, 256, (64, 64, 3), np.uint8)
        Image.fromarray(noise).save(data := io.BytesIO(), "PNG")
        images.append(data.getvalue())
    cells = [{"bytes": each} if suffix == "parquet" else base64.b64encode(each).decode() for each in images]
    table, path = (
        pd.DataFrame({"question": "What?", "answer": "noise", "image": cells}),
        Path(f"items.{suffix}"),
    )
    if suffix == "parquet":
        table.to_parquet(path)
    else:
        lines = table.to_json(orient="records", lines=True).replace("\\/", "/")
        path.write_text(table.to_csv(sep="\t", index=False) if suffix == "tsv" else lines)
    for module in (arrow, files):
        monkeypatch.setattr(module, "LARGE_FILE", 0)
    pictures = [item.pictures[0] for item in scotoma.load(path)]
    assert [each.read() for each in pictures] == images and all(len(each.source) < 200 for each in pictures)
