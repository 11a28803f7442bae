from scotoma.transforms.pixels import Hide
from tests.support.asking import ask, request


def test_a_local_edit_encodes_only_the_tiles_that_it_touches(tiny, loaded, noise):
    model, tiles = loaded(tiny("idefics3")), []
    model.network().model.get_encoder("image").embeddings.register_forward_hook(
        lambda module, inputs, output: tiles.append(len(output))
    )
    edited = request(Hide(0, 0, 0.2, 0.2).of(noise[2]), "What is it?")
    ask(model, [request(noise[2], "What is it?")])
    assert ask(model, [edited]) == ask(loaded(tiny("idefics3"), shared_prefix=False), [edited])
    assert tiles == [5, 2]  # the corner, and the overview
