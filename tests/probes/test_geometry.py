import pytest
from PIL import Image

import scotoma
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from tests.support.fakes import metric, shown_options


def half_lit(is_left):
    image = Image.new("RGB", (40, 20))
    image.paste("white", (0, 0, 20, 20) if is_left else (20, 0, 40, 20))
    return (Picture.from_image(image),)


def sighted(prompt, images):
    side = "left" if images[0].getpixel((2, 10))[0] else "right"
    return shown_options(prompt)[side] if "A. " in prompt else "yes" if side in prompt else "no"


def test_left_and_right_swap_under_a_mirror_and_stay_so_after_regrade():
    items = [
        Item("choice", "Where is the lamp?", half_lit(True), ("left", "right"), "A"),
        Item("yes/no", "Is the lamp to the left of the wall?", half_lit(False), answer="no"),
    ]
    run = scotoma.run(items, sighted, ["geometry:kinds=mirror"])
    scotoma.regrade(run)
    report = run.report().to_dict()
    assert [metric(report, "geometry", name)["k"] for name in ("accuracy", "flip_rate")] == [2, 0]


@pytest.mark.parametrize(
    "question", ["What does the sign say?", "What time is on the clock?", "Ist es links?"]
)
def test_an_item_that_a_mirror_would_change_is_skipped_with_the_reason(question):
    run = scotoma.run([Item("0", question, half_lit(True), answer="x")], sighted, ["geometry:kinds=mirror"])
    assert set(run.trials().probe) == {"baseline"} and run.report().to_dict()["skipped_probes"][0]["reason"]
