import pytest
import torch
import transformers

import scotoma
from tests.support.fakes import animal_items

OPTIONS = {"tiles": 1, "max_tokens": 4}


def replies(model, name=None, **options):
    run = scotoma.run(
        animal_items(3), model, ["blind"], name, model_options=OPTIONS | options, allow_unread=True
    )
    return list(run.trials().reply)


def test_it_answers_as_its_folder_does_is_left_as_it_was_and_never_gets_stale_replies(tiny):
    folder = tiny("idefics3")
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype="float32").train()
    processor = transformers.AutoProcessor.from_pretrained(folder)
    model.generation_config.repetition_penalty = 1.5
    wrapped = scotoma.local_model(model, processor)
    first = replies(wrapped, "training")
    assert first == replies(folder, dtype="float32") == replies(wrapped, shared_prefix=False)
    assert model.training and all(each.requires_grad for each in model.parameters())
    assert (processor.tokenizer.padding_side, model.generation_config.repetition_penalty) == ("right", 1.5)
    with torch.no_grad():
        model.lm_head.weight.copy_(model.lm_head.weight.roll(1, 0))
    assert first != replies(wrapped, "training") == replies(wrapped)
    with pytest.raises(scotoma.InputError, match="already loaded"):
        replies(wrapped, dtype="float16")
