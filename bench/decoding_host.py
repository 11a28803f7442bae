"""The host's work for one decoding step, at a GPU's batch size.

The decoder, the output layer and the attention kernel are stubbed, since a GPU would run those. All else is
timed: growing the tree, the mask, the inputs, choosing tokens, and each of 28 layers' calls into attention.
The stub's vocabulary and heads are small, because work that grows with them stays on the device.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from unittest import mock

import torch
from PIL import Image

sys.path.insert(0, str(Path(__file__).parent.parent))  # the tiny model is the tests' own

from itertools import pairwise

from scotoma.core.messages import Decoding, Request, Turn
from scotoma.core.pictures import Picture
from scotoma.models import open_model
from scotoma.models.local import prefix_cache
from scotoma.models.local.attention import TreeDecoder
from scotoma.models.local.tree import TokenTree
from tests.support.tiny_models import save_tiny_model

LAYERS, IMAGES, PROMPTS, STEPS, IMAGE_TOKENS = 28, 32, 12, 40, 1200
MOST_MILLISECONDS = 5


def step_times(folder: Path, temperature: float) -> list[float]:
    model = open_model(folder, {"device": "cpu", "dtype": "float32"})
    model.load()
    network, path = model.network(), model._generator._path
    path.reply_chunk, path.slot_budget = None, 10**9
    network.end_tokens, width = frozenset(), network.text_config.hidden_size
    span = SimpleNamespace(
        features=torch.zeros(1, IMAGE_TOKENS, width), positions=torch.arange(IMAGE_TOKENS)[None]
    )
    network.text_config.max_position_embeddings = 10**6
    rows, times = IMAGES * PROMPTS, []
    query, key = torch.zeros(4, rows, 8), torch.zeros(2, rows, 8)

    def decoder(inputs_embeds: torch.Tensor, tree_decoder: TreeDecoder, **others: object) -> SimpleNamespace:
        for _ in range(LAYERS):
            tree_decoder.attend(0, query, key, key, None)
        times.append(time.perf_counter())
        return SimpleNamespace(last_hidden_state=inputs_embeds)

    def read_prompts(prompts: list, tree: TokenTree, own: TreeDecoder) -> torch.Tensor:
        return torch.zeros(len(prompts), width)

    pictures = [Picture.from_image(Image.new("RGB", (8, 8), (number, 0, 0))) for number in range(IMAGES)]
    requests = [
        Request(
            (Turn("user", (picture, f"Question {number}, which is forty tokens long.")),),
            Decoding(STEPS, temperature, number),
        )
        for picture in pictures
        for number in range(PROMPTS)
    ]
    with (
        mock.patch.object(
            path, "_span", lambda each: prefix_cache.Span(each.digest, span.features, span.positions)
        ),
        mock.patch.object(path, "_read_prompts", read_prompts),
        mock.patch.object(network.model.get_decoder(), "forward", decoder),
        mock.patch.object(network.model.get_output_embeddings(), "forward", lambda hidden: hidden),
        mock.patch(
            "torch.nn.functional.scaled_dot_product_attention", lambda query, *others, **keywords: query
        ),
    ):
        assert len(list(path.generate(requests))) == rows
    return [later - earlier for earlier, later in pairwise(times)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        save_tiny_model("llava", Path(folder))
        found = {
            name: 1000 * median(step_times(Path(folder), each))
            for name, each in (("greedy", 0), ("sampled", 1))
        }
    for name, milliseconds in found.items():
        print(
            f"{name}: {milliseconds:.1f} ms a step of {IMAGES * PROMPTS} rows  target: under "
            f"{MOST_MILLISECONDS}"
        )
    sys.exit(max(found.values()) >= MOST_MILLISECONDS)
