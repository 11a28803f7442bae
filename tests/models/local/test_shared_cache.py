import pytest

import scotoma
from scotoma.models.local import shared_cache
from tests.support.asking import ask, generate_one_by_one, request, show_tokens
from tests.support.fakes import animal_items


@pytest.mark.parametrize("family", [*shared_cache.TESTED, "llava_sliding", "qwen2_5_vl"])
def test_it_gives_the_tokens_of_generate_and_encodes_each_image_once(
    family, tiny, loaded, mixed_requests, noise, monkeypatch
):
    show_tokens(monkeypatch)
    requests = [
        *mixed_requests,
        *(request(each, "Which one is it, A or B?" + "?" * n) for each in noise for n in (0, 3)),
    ]
    expected = generate_one_by_one(tiny(family), requests)
    assert len({tuple(tokens[:6]) for _, tokens in expected}) >= 6, "the model must tell the prompts apart"
    model, calls = loaded(tiny(family), shared_prefix="general"), []
    assert model.facts["path"] == "general shared prefix"
    network = model.network().model
    tower = getattr(network, "vision_model", None) or network.get_encoder("image")
    tower.register_forward_hook(lambda *_: calls.append(1))
    for _ in ("computing the prefixes", "reusing them"):
        assert [(reply.input_tokens, reply.text) for reply in ask(model, requests)] == expected
    assert len(calls) == len({each.pictures for each in requests if each.pictures})


def test_an_untested_family_that_fails_its_check_runs_plainly_and_the_report_says_so(tiny, monkeypatch):
    monkeypatch.setattr(shared_cache, "_joined", lambda caches: None)
    run = scotoma.run(animal_items(2), tiny("llava_sliding"), [], model_options={"max_tokens": 2})
    report = run.report().to_dict()
    assert report["complete"] and report["provenance"]["environments"][0]["path"] == "plain"
    assert any("changed its scores in a check" in note for note in report["notes"])


def test_a_model_that_needs_an_image_gets_a_blank_one_under_blind(tiny):
    report = (
        scotoma.run(
            animal_items(2), tiny("paligemma"), ["blind"], model_options={"max_tokens": 2}, allow_unread=True
        )
        .report()
        .to_dict()
    )
    assert report["complete"] and any("a blank one stood in" in note for note in report["notes"])
