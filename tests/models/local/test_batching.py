import pytest
import torch

from scotoma.core.messages import Status
from scotoma.core.pictures import Picture
from tests.support.asking import ask, request


@pytest.mark.parametrize("shared_prefix", [True, False])
def test_a_batch_that_runs_out_of_memory_is_halved_and_stays_so(shared_prefix, tiny, loaded, mixed_requests):
    model = loaded(tiny("llava"), shared_prefix=shared_prefix, batch_size=16)
    expected = ask(model, mixed_requests)
    path, tried = model._generator._path, []
    generate = path.generate

    def cramped(requests):
        tried.append(len(requests))
        if len(requests) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return generate(requests)

    path.generate = cramped
    assert ask(model, mixed_requests) == expected
    tried.clear()
    assert ask(model, mixed_requests) == expected
    assert max(tried) == 3


@pytest.mark.parametrize("shared_prefix", [True, False])
def test_a_bad_request_fails_alone_and_is_named(shared_prefix, tiny, loaded, noise):
    cut = Picture.from_bytes(noise[0].read()[:200], "cut.png")
    texts = ["Fine?", "My <image> token", "word " * 500]
    requests = [request(cut, "Hm?"), *(request(noise[1], text) for text in texts)]
    damaged, fine, token, long = ask(loaded(tiny("llava"), shared_prefix=shared_prefix), requests)
    assert fine.status is not Status.ERROR
    assert "cut.png is damaged" in damaged.error
    assert "own image token" in token.error
    assert "over the model's limit of 2,048" in long.error
