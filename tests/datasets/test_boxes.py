from pathlib import Path

import pytest
from PIL import Image

import scotoma
from scotoma.core.errors import InputError


def boxes_with(xmin):
    Image.new("RGB", (2000, 100)).save("a.png")
    Path("a.csv").write_text(f"image;question;xmin;ymin;xmax;ymax\na.png;the cat;{xmin};2;1500;40\n", "utf-8")
    return next(iter(scotoma.load("a.csv"))).boxes


@pytest.mark.parametrize("written", ["10.5", "10,5", "\uff11\uff10\uff0e\uff15"])
def test_a_coordinate_is_read_as_people_write_it(written):
    assert boxes_with(written) == ((10.5, 2, 1500, 40),)


@pytest.mark.parametrize(("written", "cause"), [("1,234", "decimals or thousands"), ("n/a", "not a number")])
def test_an_unclear_coordinate_is_refused_with_the_cause(written, cause):
    with pytest.raises(InputError, match=cause):
        boxes_with(written)
