"""What the engine relies on in every probe and every transform."""

import json

import numpy as np
import pytest
from PIL import Image

from scotoma.core.messages import Decoding
from scotoma.core.pictures import Picture
from scotoma.engine.plan import Plan, answered_rightly
from scotoma.probes.registry import PROBES, describe, parse_chain
from scotoma.tasks.prompt import Prompt
from scotoma.transforms import geometry, pixels
from scotoma.transforms.base import TRANSFORMS, Transformed
from tests.support.painters import drawable_items
from tests.support.sound_models import exam

SPECS = {"corrupt": "corrupt:kinds=contrast,skew:severities=2"}
EXAMPLES = [
    geometry.Mirror(),
    geometry.Resize(1.5),
    geometry.Pad(0.1, 0.2, 0.3, 0),
    geometry.Crop(0.1, 0.2, 0.9, 0.8),
    geometry.Rotate(90),
    pixels.Hide(0.8, 0.8, 0.9, 0.9),
    pixels.Expose(),
    pixels.Brighten(1.1),
    pixels.Dither(2),
    pixels.SwapChannels(),
    pixels.Compress(50),
]


def planned(name, items):
    plan = Plan([parse_chain(SPECS.get(name, name))], Prompt(), Decoding(8), 3)
    steps = [step for item in items for step in plan.walk(item, answered_rightly) if step.probe == name]
    return [(step, plan.request(step, lambda *_: "A").to_dict()) for step in steps]


@pytest.mark.parametrize("name", sorted(PROBES.own.keys() - {"baseline", "why"}))
def test_a_probe_plans_the_same_storable_trials_whatever_the_order_of_the_items(name):
    items = drawable_items(4) if name == "draw" else exam(40).items
    before = [item.fingerprint for item in items]
    forwards, backwards = planned(name, items), planned(name, items[::-1])
    requests = {step.id: request for step, request in forwards}
    assert len(requests) == len(forwards) > 0 and requests == {
        step.id: request for step, request in backwards
    }
    assert [item.fingerprint for item in items] == before
    for step, _ in forwards:
        assert json.loads(json.dumps(step.condition)) == step.condition and describe(name, step.condition)


def test_every_transform_has_an_example():
    assert {each.name for each in EXAMPLES} == set(TRANSFORMS)


@pytest.mark.parametrize("transform", EXAMPLES, ids=lambda each: each.name)
def test_a_transform_is_pure_is_rebuilt_from_its_record_and_says_where_a_box_goes(transform):
    image, box = Image.new("RGB", (120, 80), (30, 40, 50)), (36, 32, 60, 48)
    image.paste("white", box)
    before, picture = image.tobytes(), Picture.from_image(image)
    changed = transform.apply(image)
    assert (changed.mode, changed.size, image.tobytes()) == ("RGB", transform.size_of(image.size), before)
    record = json.loads(json.dumps(transform.of(picture).recipe.to_dict()))
    assert Transformed.from_dict(record, lambda _: picture).render().tobytes() == changed.tobytes()
    lit = changed.convert("L").point(lambda level: 255 * (level > 200)).getbbox()
    # A frame cannot turn, so no probe turns an image that has a box.
    assert transform.name == "rotate" or np.allclose(transform.frame(image.size).map(box), lit, atol=1.5)
