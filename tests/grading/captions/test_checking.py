import pytest

from scotoma.grading.captions.checking import DEFAULT_CHECKER, phrase, thresholds


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        (("umbrella",), "an umbrella"),
        (("uniform",), "a uniform"),
        (("scissors",), "scissors"),
        (("snow", "deep"), "deep snow"),
        (("bus", "orange"), "an orange bus"),
        (("child", "2"), "two children"),
        (("man", "group of"), "a group of men"),
        (("pizza", "slice"), "a slice of pizza"),
        (("man", "ride", "horse"), "a man riding a horse"),
        (("room", "have", "bed"), "a room with a bed"),
        (("cat", "next to", "dog"), "a cat next to a dog"),
        (("car", "park on side of", "road"), "a car parked on the side of a road"),
        (("man", "paint", "wall"), "a man painting a wall"),
    ],
)
def test_a_tuple_is_shown_as_a_caption(fact, text):
    assert phrase(fact) == f"a photo of {text}"


def test_each_family_has_its_own_scale():
    assert set(thresholds(DEFAULT_CHECKER)) == {1, 2, 3}
    assert all(0 < cosine < 0.15 for cosine in thresholds(DEFAULT_CHECKER).values())
    for spec in ("openai/clip-vit-base-patch32", "laion/CLIP-ViT-B-32-laion2B-s34B-b79K"):
        assert thresholds(spec) == {1: 0.25, 2: 0.25, 3: 0.25}
    for spec in ("google/siglip-so400m-patch14-384", "someone/eclipse", "clip/other"):
        assert thresholds(spec) is None


@pytest.mark.parametrize(
    ("name", "family", "expected"), [("mine", "clip", {1: 0.25, 2: 0.25, 3: 0.25}), ("clip", "siglip", None)]
)
def test_a_folder_is_known_by_its_configuration(tmp_path, name, family, expected):
    (tmp_path / name).mkdir()
    (tmp_path / name / "config.json").write_text(f'{{"model_type": "{family}"}}')
    assert thresholds(str(tmp_path / name)) == expected
