import json

import pandas as pd
import pytest

import scotoma
from tests.support.published import write_parquet


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_variants_are_given_like_the_picture(write, png, kind):
    write("1.png", png("red"))
    write("1-grey.png", png("grey"))
    row = {"question": "Which?", "image": "1.png", "image_variants": {"grey": "1-grey.png"}}
    if kind == "jsonl":
        write("items.jsonl", json.dumps(row))
    elif kind == "csv":
        pd.DataFrame([row | {"image_variants": json.dumps(row["image_variants"])}]).to_csv("items.csv")
    else:
        write_parquet(
            "items.parquet", [row | {"image_variants": {"grey": {"bytes": png("grey")}, "small": None}}]
        )
    (item,) = scotoma.load(f"items.{kind}")
    assert {name: picture.read() for name, picture in item.image_variants.items()} == {"grey": png("grey")}
    assert "image_variants" not in item.metadata


def test_variants_need_names_files_and_one_picture(cause_of, png):
    assert "exactly one image" in cause_of(image_variants={"grey": png()})
    assert "exactly one image" in cause_of(images=[png(), png()], image_variants={"grey": png()})
    assert "an object from names to images" in cause_of(image=png(), image_variants="grey.png")
    assert "a name of its own" in cause_of(image=png(), image_variants={" ": png()})
    assert 'no image file "grey.png"' in cause_of(image=png(), image_variants={"grey": "grey.png"})


def test_inspect_decodes_the_variants(png):
    row = {"question": "Which?", "image": png(), "image_variants": {"cut": png("blue")[:45]}}
    assert ["damaged" in problem.cause for problem in scotoma.inspect([row]).problems] == [True]
