import numpy as np
import pytest
from PIL import Image

import scotoma
from scotoma.core.messages import CAPTION_INSTRUCTION
from scotoma.core.pictures import Picture
from scotoma.models.local import prefix_cache
from scotoma.models.local.attention import TreeDecoder
from tests.support.asking import SMOLVLM, ask, generate_one_by_one, request, show_tokens
from tests.support.fakes import animal_items, picture


@pytest.fixture
def encoded(monkeypatch):
    """The images that go through the vision encoder."""
    pictures, encode = [], prefix_cache.encode_picture
    monkeypatch.setattr(
        prefix_cache, "encode_picture", lambda each, network: pictures.append(each) or encode(each, network)
    )
    return pictures


@pytest.mark.parametrize("family", [*prefix_cache.FAMILIES, "llava_on_qwen3"])
def test_it_gives_the_tokens_of_a_plain_generate_loop(family, tiny, loaded, mixed_requests, monkeypatch):
    show_tokens(monkeypatch)
    expected = generate_one_by_one(tiny(family), mixed_requests)
    assert len({tuple(tokens[:6]) for _, tokens in expected}) >= 8, "the model must tell the prompts apart"
    model = loaded(tiny(family))
    assert model.facts["path"] == "shared prefix"
    for model._generator._path.reply_chunk in (16, None):  # a CPU's steps, then a GPU's on the kept prefixes
        assert [(reply.input_tokens, reply.text) for reply in ask(model, mixed_requests)] == expected


def test_it_gives_the_plain_tokens_on_real_smolvlm_weights(loaded, monkeypatch, tmp_path):
    show_tokens(monkeypatch)
    one, other = scotoma.load(scotoma.make("patterns", tmp_path, per_task=2, tasks=["colour"]))
    requests = [
        request(*one.pictures, "Describe the image.", max_tokens=12),
        request(
            *one.pictures,
            f"{one.question}\nA. {one.options[0]}\nB. {one.options[1]}\nAnswer with the letter.",
        ),
        request("What is the capital of France?"),
        request("How does ", *other.pictures, " differ from ", *one.pictures, "?"),
    ]
    expected = generate_one_by_one(SMOLVLM, requests, do_image_splitting=False)
    replies = ask(loaded(SMOLVLM, tiles=1), requests)
    assert [(reply.input_tokens, reply.text) for reply in replies] == expected


def test_case_09_each_request_of_a_batch_sees_only_its_own_pictures(loaded):
    red, blue, green = (picture(colour, (64, 64)) for colour in ("red", "blue", "green"))
    question = "What colour is this image? Answer with one word."
    requests = [
        request(red, question),
        request("What is the capital of France?"),
        request(blue, green, question),
    ]
    model = loaded(SMOLVLM, tiles=1)
    together = [reply.text for reply in ask(model, requests)]
    assert together == [ask(model, [each])[0].text for each in requests]
    assert "red" in together[0].lower() and "red" not in together[2].lower()


def test_a_run_encodes_each_picture_once_across_its_rounds(tiny, encoded):
    items = animal_items(10, paired=True)
    run = scotoma.run(items, tiny("llava"), ["order+mislead"], model_options={"max_tokens": 2})
    assert run.complete and len(run.trials()) == 10 * 4 * 15
    assert sorted(each.digest for each in encoded) == sorted(item.pictures[0].digest for item in items)


def test_a_second_pass_over_many_images_encodes_none_again(tiny, loaded, encoded):
    model = loaded(tiny("llava"), max_tokens=1)
    pictures = [Picture.from_image(Image.new("RGB", (8, 8), (shade, 0, 0))) for shade in range(140)]
    for question in ("what", "which"):
        ask(model, [request(question, each) for each in pictures])
    assert len(encoded) == 140


def test_shared_tokens_are_computed_once(tiny, loaded, noise, monkeypatch):
    passes, run = [], TreeDecoder.run
    monkeypatch.setattr(
        TreeDecoder, "run", lambda self, slots, chunk: passes.append(len(slots)) or run(self, slots, chunk)
    )
    model, ending = loaded(tiny("llava")), len(";assistant:")
    (first,) = ask(model, [request(noise[0], "Which?", max_tokens=1)])
    ask(model, [request(noise[0], "Which? " + cue, max_tokens=1) for cue in "123"])
    assert passes == [first.input_tokens, len("\nWhich? ") + 3 * (1 + ending)]


def test_a_batch_over_the_memory_budget_is_split(tiny, loaded, mixed_requests, monkeypatch):
    model = loaded(tiny("qwen2_5_vl"))
    expected = ask(model, mixed_requests)
    sizes, start = [], TreeDecoder.__init__
    monkeypatch.setattr(
        TreeDecoder, "__init__", lambda self, tree, net: sizes.append(tree.capacity) or start(self, tree, net)
    )
    monkeypatch.setattr(prefix_cache, "_TOKENS_PER_PASS", 30)
    model._generator._path.slot_budget = 320
    assert ask(model, mixed_requests) == expected
    assert len(sizes) > 2 and max(sizes) <= 320


@pytest.mark.parametrize("family", ["gemma3", "llava_sliding"])
def test_a_family_that_the_tree_does_not_fit_takes_the_general_path_and_the_report_says_so(family, tiny):
    report = scotoma.run(animal_items(2), tiny(family), [], model_options={"max_tokens": 2}).report()
    assert report.to_dict()["provenance"]["environments"][0]["path"] == "general shared prefix"
    assert "general shared prefix" in report.render()


@pytest.mark.parametrize("shared_prefix", [True, False])
def test_a_sweep_of_made_pictures_renders_each_once_and_is_captioned_as_one_at_a_time(
    shared_prefix, tiny, loaded, monkeypatch
):
    show_tokens(monkeypatch)
    recipes = [Speckles(seed) for seed in range(12)]
    requests = [
        request(Picture(f"made {each.seed}", each), CAPTION_INSTRUCTION, max_tokens=4 + each.seed)
        for each in recipes
    ]
    replies = ask(loaded(tiny("idefics3"), tiles=1, shared_prefix=shared_prefix), requests)
    assert [each.renders for each in recipes] == [1] * 12
    expected = generate_one_by_one(tiny("idefics3"), requests, do_image_splitting=False)
    assert [(reply.input_tokens, reply.text) for reply in replies] == expected


def test_captions_are_decoded_together_and_a_finished_one_leaves_the_batch(tiny, loaded, noise, monkeypatch):
    passes, run = [], TreeDecoder.run
    monkeypatch.setattr(
        TreeDecoder, "run", lambda self, slots, chunk: passes.append(len(slots)) or run(self, slots, chunk)
    )
    requests = [
        request(each, CAPTION_INSTRUCTION, max_tokens=limit)
        for each, limit in zip(noise, (2, 5, 3), strict=True)
    ]
    assert [index for index, _ in loaded(tiny("llava")).ask(requests)] == [0, 2, 1]
    assert passes[1:] == [3, 2, 1, 1]


class Speckles:
    """A recipe that counts its uses."""

    def __init__(self, seed):
        self.seed, self.renders = seed, 0

    def render(self):
        self.renders += 1
        return Image.fromarray(np.random.default_rng(self.seed).integers(0, 256, (24, 40, 3), np.uint8))
