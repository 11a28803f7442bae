import pytest

from tests.support.asking import ask, generate_one_by_one, request, show_tokens


@pytest.mark.parametrize("family", ["idefics3", "llava", "qwen2_5_vl", "gemma3", "llava_sliding"])
def test_case_09_a_mixed_batch_gives_the_tokens_of_single_requests(
    family, tiny, loaded, mixed_requests, monkeypatch
):
    show_tokens(monkeypatch)
    replies = ask(loaded(tiny(family), shared_prefix=False, batch_size=16), mixed_requests)
    assert [(each.input_tokens, each.text) for each in replies] == generate_one_by_one(
        tiny(family), mixed_requests
    )


@pytest.mark.parametrize("shared_prefix", [True, False])
def test_case_08_a_short_prompt_beside_a_long_one_is_answered_as_alone(shared_prefix, tiny, loaded, noise):
    requests = [request(noise[0], "Why?"), request(noise[0], "Say more. " * 20)]
    model = loaded(tiny("qwen2_5_vl"), shared_prefix=shared_prefix)  # its tokenizer is saved to pad right
    together = ask(model, requests)
    assert together[1].input_tokens - together[0].input_tokens > 190
    assert together == [ask(model, [each])[0] for each in requests]


def test_a_model_with_no_chat_template_answers_alike_on_both_paths(tiny, loaded, mixed_requests):
    folder = tiny("llava_without_template")
    plain = ask(loaded(folder, shared_prefix=False), mixed_requests)
    assert all(reply.error is None for reply in plain)
    assert ask(loaded(folder), mixed_requests) == plain
