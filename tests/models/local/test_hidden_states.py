import shutil

import numpy as np
import pytest
import torch
import transformers

from scotoma.core.errors import ModelError
from tests.support.asking import SMOLVLM

TEXT = "a8/8 w"  # it starts with a letter that the template has too


def usual_states(folder, *parts):
    """A pass's tokens, and its hidden states as transformers gives them: [layers, tokens, width]."""
    processor = transformers.AutoProcessor.from_pretrained(folder)
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    content = [
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "image": part.open()}
        for part in parts
    ]
    inputs = processor.apply_chat_template(
        [{"role": "user", "content": content}], tokenize=True, return_dict=True, return_tensors="pt"
    )
    with torch.inference_mode():
        states = torch.cat(model(**inputs, output_hidden_states=True).hidden_states).numpy()
    return states, (inputs["input_ids"][0] == model.config.image_token_id).numpy()


@pytest.mark.parametrize("family", ["idefics3", "llava", "internvl", "qwen2_5_vl", "gemma3"])
def test_the_means_are_those_of_three_separate_passes_without_the_template(family, tiny, loaded, noise):
    reader = loaded(tiny(family)).state_reader()
    ours = [reader.of_text(TEXT), *reader.of_picture(noise[0], TEXT)]
    ending = len(";assistant:")
    words = slice(-ending - len(TEXT), -ending)  # a token is a character here
    text, _ = usual_states(tiny(family), TEXT)
    picture, pictured = usual_states(tiny(family), noise[0])
    both, content = usual_states(tiny(family), noise[0], TEXT)
    content[words] = True
    for mine, usual in zip(ours, [text[:, words], picture[:, pictured], both[:, content]], strict=True):
        assert len(mine) == 4  # transformers leaves out the last layer's own output
        np.testing.assert_allclose(mine[[0, 1, 3]], usual.mean(1), atol=2e-4)


def test_a_picture_is_encoded_once_for_both_its_states(tiny, loaded, noise):
    model, passes = loaded(tiny("llava")), []
    model._generator.network.model.model.vision_tower.register_forward_hook(lambda *_: passes.append(1))
    model.state_reader().of_picture(noise[0], TEXT)
    assert len(passes) == 1


def test_a_template_that_puts_the_text_first_does_not_leak_it_into_the_picture(tiny, loaded, noise, tmp_path):
    folder = shutil.copytree(tiny("llava"), tmp_path / "model")
    template = folder / "chat_template.jinja"
    template.write_text(template.read_text().replace("m.content", "m.content | reverse"))
    reader = loaded(folder).state_reader()
    one, other = (reader.of_picture(noise[0], text) for text in ("e4", "a longer text"))
    assert np.array_equal(one[0], other[0]) and not np.allclose(one[1], other[1])


def test_a_real_tokenizer_gives_exactly_the_notations_tokens(loaded, noise):
    reader = loaded(SMOLVLM, tiles=1).state_reader()
    for pictures in ((), (noise[0],)):
        for text in ("8/5k2/8/8/3Q4/8/8/4K3 w - - 0 1", "X:1\nK:G\n|: GA B2 :|", "Assistant"):
            inputs, words = reader._inputs(pictures, text)
            assert reader._network.tokenizer.decode(inputs["input_ids"][0, words]).strip() == text


def test_a_captioner_is_refused(tiny, loaded):
    with pytest.raises(ModelError, match="cannot look inside blip-2"):
        loaded(tiny("blip2_opt")).state_reader()
