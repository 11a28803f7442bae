def test_case_27_markers_name_their_own_columns(item_of, png):
    red, green, blue = png("red"), png("green"), png("blue")
    item = item_of(question="Is <image 2> darker than <image 1>?", image_3=blue, image_2=green, image_1=red)
    assert item.question == "Is <image 2> darker than <image 1>?"
    assert [picture.read() for picture in item.pictures] == [red, green, blue]


def test_case_27_a_gap_does_not_shift_the_binding(item_of, png):
    item = item_of(
        question="Which is like <image 4>?",
        options=["<image 1>", "<image 10>"],
        image_1=png("red"),
        image_2=None,
        image_10=png("blue"),
        image_4=png("green"),
    )
    assert (item.question, item.options) == ("Which is like <image 2>?", ("<image 1>", "<image 3>"))
    assert [picture.read() for picture in item.pictures] == [png("red"), png("green"), png("blue")]


def test_case_27_a_marker_without_its_picture_is_a_bad_row(cause_of, png):
    assert "no image 2" in cause_of(question="<image 2>?", image_1=png(), image_2="", image_3=png())
    assert "no image 2" in cause_of(options=["<image 1>", "<image 2>"], images=[png(), None, png()])
    assert "more <image> markers" in cause_of(question="<image> or <image>?", image=png())
