from dataclasses import replace

import scotoma
from scotoma.core.pictures import Picture
from tests.support.fakes import animal_items, found, metric, seeing, wrong_letter


def restyled(item, size):
    return Picture.from_image(item.pictures[0].open().resize((size, size)))


ITEMS = [
    replace(item, image_variants={"low_res": restyled(item, 2), "large": restyled(item, 16)})
    for item in animal_items(24)
]


def short_sighted(prompt, images):
    return (wrong_letter if images[0].width < 4 else seeing)(prompt, images)


def test_the_style_that_matters_is_found_and_shown_beside_the_usual_picture():
    result = scotoma.run(ITEMS, short_sighted, ["style"]).report()
    report = result.to_dict()
    assert found(report) == [("style", {"style": "low_res"})]
    assert [metric(report, "style", "drop", style=style)["value"] for style in ("low_res", "large")] == [1, 0]
    assert "Image 2 of item" in result.render("html")


def test_styles_can_be_chosen():
    trials = scotoma.run(ITEMS[:1], short_sighted, ["style:styles=large"]).trials()
    assert list(trials.condition) == [{}, {"style": "large"}]
