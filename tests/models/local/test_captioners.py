import json
import shutil

import pytest
import transformers

import scotoma
from scotoma.core.errors import ModelError
from scotoma.core.messages import CAPTION_INSTRUCTION, Decoding, Request, Status, Turn
from tests.support.asking import ask, request, show_tokens

FAMILIES = ["blip", "blip2_opt", "blip2_t5"]


def continuations(folder, jobs, ends):
    """Each image's and prompt's new tokens, the way that the model cards get them."""
    processor = transformers.AutoProcessor.from_pretrained(folder)
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    results = []
    for picture, prompt, limit in jobs:
        inputs = processor(images=picture.open(), text=prompt, return_tensors="pt")
        output = model.generate(**inputs, do_sample=False, max_new_tokens=limit)[0].tolist()
        if model.config.model_type == "blip":
            echoed = inputs["input_ids"].shape[1] - 1 if prompt else 1
        elif model.config.use_decoder_only_language_model:
            echoed = inputs["input_ids"].shape[1] if prompt else model.config.num_query_tokens + 1
        else:
            echoed = 1
        new = output[echoed:]
        results.append(new[: next((at + 1 for at, token in enumerate(new) if token in ends), None)])
    return results


@pytest.mark.parametrize("family", FAMILIES)
def test_a_mixed_batch_gives_each_prompts_own_continuation(family, tiny, loaded, noise, monkeypatch):
    show_tokens(monkeypatch)
    question = "what is it?" if family == "blip" else "Question: what is it? Answer:"
    prompts = {CAPTION_INSTRUCTION: None, "a photo of": "a photo of", "what is it?": question}
    cases = [(picture, text, 6 + number) for number, picture in enumerate(noise) for text in prompts]
    model = loaded(tiny(family))
    replies = ask(model, [request(picture, text, max_tokens=limit) for picture, text, limit in cases])
    jobs = [(picture, prompts[text], limit) for picture, text, limit in cases]
    expected = continuations(tiny(family), jobs, model._generator.network.end_tokens)
    assert [reply.text for reply in replies] == expected
    assert len({tuple(tokens[:6]) for tokens in expected[::3]}) > 1, "the model must tell the images apart"
    assert len({tuple(tokens) for tokens in expected[:3]}) > 1, "and the prompts"
    assert "warning" not in model.facts


@pytest.mark.parametrize("family", FAMILIES)
def test_no_picture_means_a_blank_one_with_a_note_and_two_are_refused(family, tiny, loaded, noise):
    none, one, two = ask(loaded(tiny(family)), [request(*noise[:count], "why?") for count in range(3)])
    assert none.status is not Status.ERROR and "blank" in none.notes[0]
    assert one.status is not Status.ERROR and not one.notes
    assert "one image at a time" in two.error


def test_blip_2_gets_a_conversation_in_its_usual_form(tiny, loaded, noise):
    turns = (Turn("user", (noise[0], "Where?")), Turn("assistant", ("Rome.",)), Turn("user", ("Sure",)))
    text = loaded(tiny("blip2_opt"))._generator.network.prompt_text(Request(turns, Decoding(1)))
    assert text == "Question: Where? Answer: Rome. Question: Sure Answer:"


def test_an_opt_caption_ends_at_a_line_break(tiny, loaded):
    network = loaded(tiny("blip2_opt"))._generator.network
    assert network.tokenizer.encode("\n")[-1] in network.end_tokens


def test_an_older_blip_2_processor_still_shows_the_picture(tiny, loaded, noise, tmp_path):
    folder = shutil.copytree(tiny("blip2_opt"), tmp_path / "model")
    settings = json.loads((folder / "processor_config.json").read_text())
    del settings["num_query_tokens"]
    (folder / "processor_config.json").write_text(json.dumps(settings))
    requests = [request(picture, CAPTION_INSTRUCTION) for picture in noise]
    assert ask(loaded(folder), requests) == ask(loaded(tiny("blip2_opt")), requests)


def test_a_question_answering_checkpoint_is_not_taken_for_a_captioner(tiny, loaded, tmp_path):
    folder = shutil.copytree(tiny("blip"), tmp_path / "model")
    config = transformers.AutoConfig.from_pretrained(folder)
    transformers.BlipForQuestionAnswering(config).save_pretrained(folder)
    with pytest.raises(ModelError, match="question-answering"):
        loaded(folder)


def test_a_run_of_captioning_jobs_gives_blip_an_empty_prompt(tiny, loaded, noise):
    items = [scotoma.Item(str(at), pictures=(each,), references=("noise",)) for at, each in enumerate(noise)]
    options = {"max_tokens": 8, "dtype": "float32", "device": "cpu"}
    trials = scotoma.run(items, tiny("blip"), [], model_options=options).trials().sort_values("item")
    unprompted = ask(loaded(tiny("blip")), [request(each) for each in noise])
    assert list(trials.reply) == [reply.text for reply in unprompted]
