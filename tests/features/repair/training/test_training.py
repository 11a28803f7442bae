from dataclasses import replace

import pytest
import torch

from scotoma.core.errors import InputError
from scotoma.core.hashing import seeded_random
from scotoma.features.repair.samples import Wording
from scotoma.features.repair.training import loop
from scotoma.features.repair.training.answers import answer_tokens
from scotoma.features.repair.training.losses import PlainLosses, TreeLosses, losses_for
from scotoma.features.repair.training.targets import with_targets
from scotoma.features.repair.training.trainer import Tuning
from scotoma.models import open_model
from scotoma.models.local import spans
from scotoma.tasks.prompt import Prompt
from tests.support.asking import request
from tests.support.fakes import animal_items, picture
from tests.support.tiny_models import save_tiny_model

FAST = ("idefics3", "smolvlm", "llava", "llava_next", "internvl", "qwen2_vl", "qwen2_5_vl", "qwen3_vl")
PLAIN = ("gemma3", "blip", "blip2_opt", "blip2_t5")


def loaded(folder, **options):
    model = open_model(str(folder), {"dtype": "float32", "device": "cpu"} | options)
    model.load()
    return model


def samples(count=2, copies=2):
    wording, draw = Wording(Prompt()), seeded_random(0)
    return [wording.sample(wording.shuffled(item, draw), {}, draw) for item in animal_items(count) * copies]


def train(network, out, tuning, on_step=lambda losses, steps: None):
    return loop.train(
        network,
        losses_for(network),
        samples(),
        tuning,
        0,
        out=out,
        checkpoint=out.with_suffix(".pt"),
        on_step=on_step,
    )


@pytest.mark.parametrize("family", FAST + PLAIN)
def test_every_family_learns_and_its_adapter_reloads_as_it_was_trained(family, tmp_path):
    folder = save_tiny_model(family, tmp_path / "model")
    network = loaded(folder).network()
    plain = sum(PlainLosses(network)(samples())).item()
    assert isinstance(losses_for(network), TreeLosses if family in FAST else PlainLosses)
    assert sum(losses_for(network)(samples())).item() == pytest.approx(plain, rel=1e-4)

    trained = []

    def at_the_end(losses, steps):
        if len(losses) == steps:
            trained.append(sum(PlainLosses(network)(samples())).item())

    losses = train(network, tmp_path / "lora", Tuning(epochs=4, learning_rate=1e-3, batch_size=4), at_the_end)
    assert losses[0] == pytest.approx(plain / 4, rel=1e-4) and trained[0] < 0.99 * plain
    assert sum(PlainLosses(network)(samples())).item() == pytest.approx(plain)  # the base is left as it was
    tuned = loaded(folder, adapter=str(tmp_path / "lora")).network()
    assert sum(PlainLosses(tuned)(samples())).item() == pytest.approx(trained[0], rel=1e-3)
    changed = {
        name
        for (name, own), other in zip(tuned.model.named_parameters(), network.model.parameters(), strict=True)
        if not torch.equal(own.to_dense(), other.to_dense())
    }
    assert changed and not [name for name in changed if "vis" in name or "qformer" in name]


@pytest.mark.parametrize("family", ["llava", "blip2_opt"])
def test_a_picture_passes_the_vision_tower_once(family, tmp_path):
    network, calls = loaded(save_tiny_model(family, tmp_path / "model")).network(), []
    patches = next(each for each in network.model.modules() if isinstance(each, torch.nn.Conv2d))
    patches.register_forward_hook(lambda *_: calls.append(1))
    with spans.kept_in(tmp_path / "features"):
        train(network, tmp_path / "lora", Tuning(epochs=3, learning_rate=1e-2))
    assert len(calls) == 2


def test_a_stopped_training_resumes_to_the_same_adapter(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    network, tuning = (
        loaded(save_tiny_model("llava", tmp_path / "model")).network(),
        Tuning(3, 1e-2, batch_size=2),
    )
    whole, seen = train(network, tmp_path / "whole", tuning), []

    def stop(losses, steps):
        if len(losses) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(network, tmp_path / "broken", tuning, stop)
    assert (
        train(network, tmp_path / "broken", tuning, lambda losses, steps: seen.append(len(losses))) == whole
    )
    assert seen == [4, 5, 6]
    files = [(tmp_path / name / "adapter_model.safetensors").read_bytes() for name in ("whole", "broken")]
    assert files[0] == files[1]


def test_an_adapter_too_slight_for_bfloat16_weights_still_acts_as_it_was_trained(tmp_path):
    folder = save_tiny_model("idefics3", tmp_path / "model")
    network = loaded(folder, dtype="bfloat16").network()
    losses = []

    def measure(steps_made, steps):
        losses.append(sum(TreeLosses(network)(samples())).item())

    train(network, tmp_path / "lora", Tuning(epochs=4, learning_rate=2e-4, batch_size=4), measure)
    tuned = loaded(folder, dtype="bfloat16", adapter=str(tmp_path / "lora")).network()
    assert sum(TreeLosses(tuned)(samples())).item() == losses[-1] < losses[0]


def test_an_adapter_that_cannot_be_written_says_so_and_its_training_is_not_lost(tmp_path):
    network, tuning = loaded(save_tiny_model("llava", tmp_path / "model")).network(), Tuning(2, 1e-3)
    (blocked := tmp_path / "lora" / "adapter_model.safetensors").mkdir(parents=True)
    with pytest.raises(InputError, match="cannot write the adapter"):
        train(network, tmp_path / "lora", tuning)
    blocked.rmdir()
    steps_made = []
    train(network, tmp_path / "lora", tuning, lambda losses, steps: steps_made.append(len(losses)))
    assert steps_made == [2] and blocked.is_file()


@pytest.mark.parametrize(
    "family", ["gemma4", "qwen3_5", "llama4", "mistral3", "glm4v", "lfm2_vl", "paligemma"]
)
def test_the_loss_is_on_the_answer_and_no_token_of_it_sees_a_later_one(family, tmp_path):
    network = loaded(save_tiny_model(family, tmp_path / "model")).network()
    sample = replace(samples()[0], request=request(picture("red", (40, 24)), "What is it?"), answer="xyz")
    text = network.prompt_text(sample.request)
    inputs = dict(network.encode([text], [sample.request.pictures], network.needs_special_tokens(text)))
    answer = answer_tokens(network, sample, text)
    assert network.tokenizer.decode(answer).strip() == "xyz</s>"
    usual = network.generate(
        **inputs, max_new_tokens=1, output_logits=True, return_dict_in_generate=True
    ).logits[0][0]
    trained = network.model(**PlainLosses(network)._with_answer(inputs, answer)).logits[0, -len(answer)]
    assert trained.tolist() == pytest.approx(usual.tolist(), abs=1e-3)


def test_where_the_untuned_model_is_wrong_the_target_is_its_own_uncued_probabilities(tmp_path):
    model = loaded(save_tiny_model("llava", tmp_path / "model"))
    first = replace(samples()[0], answer="A", plain=samples()[0].request)
    right, wrong = (with_targets([first], {first.plain.key: {"A": a, "B": 1 - a}})[0] for a in (0.8, 0.2))
    assert right.target is None and wrong.target == {"A": 0.2, "B": 0.8}
    losses = losses_for(model.network())
    of_a, mixed = (sum(losses([each])).item() for each in (right, wrong))
    sure_of_a = sum(losses([replace(right, target={"A": 1.0, "B": 0.0})])).item()
    assert sure_of_a == pytest.approx(of_a, rel=1e-4) and mixed != pytest.approx(of_a, rel=1e-3)
