import json
import shutil

import pytest
import torch

import scotoma
from scotoma.core.messages import Status
from scotoma.models.local.decoding import Draft, extend_drafts
from tests.support.asking import SMOLVLM, ask, request, show_tokens
from tests.support.fakes import animal_items, metric, picture


def test_case_10_batch_size_moves_float32_probabilities_by_under_1e_4(loaded):
    purple = picture("purple", (64, 64))  # neither option fits, so there are near-ties
    question = "Which is in square {}?\nA. cat\nB. dog\nAnswer with the letter only."
    requests = [
        request(purple, question.format(number), labels=("A", "B"), max_tokens=3) for number in range(50)
    ]
    model = loaded(SMOLVLM, tiles=1, batch_size=8)
    in_eights, alone = ask(model, requests), [ask(model, [each])[0] for each in requests]
    assert [reply.text for reply in in_eights] == [reply.text for reply in alone]
    assert min(abs(reply.probabilities["A"] - 0.5) for reply in alone) < 0.2
    for one, other in zip(in_eights, alone, strict=True):
        assert one.probabilities == pytest.approx(other.probabilities, abs=1e-4)
        assert max(one.probabilities, key=one.probabilities.get) == scotoma.read_choice(
            one.text, ["cat", "dog"]
        )


def test_case_10_a_run_records_its_dtype_and_batch_size_and_measures_its_noise():
    options = {"tiles": 1, "dtype": "float32", "device": "cpu", "batch_size": 8}
    report = scotoma.run(animal_items(2), SMOLVLM, ["repeat"], model_options=options).report().to_dict()
    (environment,) = report["provenance"]["environments"]
    assert (environment["dtype"], environment["device"], environment["batch_size"]) == ("float32", "cpu", 8)
    assert len(environment["revision"]) == 40
    noise = metric(report, "repeat", "flip_rate")
    assert (noise["k"], noise["n"], report["replies"]["fresh"]) == (0, 2, 4)


def test_a_sampled_reply_depends_on_its_seed_and_not_on_its_batch_or_path(tiny, loaded, noise):
    requests = [request(noise[0], "Go on.", temperature=1.5, seed=seed) for seed in range(6)]
    together = ask(loaded(tiny("llava")), requests)
    assert len({reply.text for reply in together}) == 6
    assert ask(loaded(tiny("llava"), batch_size=1), requests[::-1]) == together[::-1]
    assert ask(loaded(tiny("llava"), shared_prefix=False), requests) == together


@pytest.mark.parametrize("shared_prefix", [True, False])
def test_each_reply_is_cut_at_its_own_end_token(
    shared_prefix, tiny, loaded, mixed_requests, monkeypatch, tmp_path
):
    show_tokens(monkeypatch)
    free = [reply.text for reply in ask(loaded(tiny("llava")), mixed_requests)]
    end = free[0][2]
    folder = shutil.copytree(tiny("llava"), tmp_path / "model")
    # The penalty must be ignored: greedy means greedy, whatever the repository says.
    (folder / "generation_config.json").write_text(
        json.dumps({"eos_token_id": [2, end], "repetition_penalty": 9.0})
    )
    replies = ask(loaded(folder, shared_prefix=shared_prefix), mixed_requests)
    assert [reply.text for reply in replies] == [
        each[: each.index(end) + 1] if end in each else each for each in free
    ]
    assert {reply.status for reply in replies} == {Status.ANSWERED, Status.TRUNCATED}


def test_scores_that_are_not_numbers_are_an_error_and_not_an_answer(tiny, loaded):
    network = loaded(tiny("llava"))._generator.network
    drafts = [Draft(request("Hi", max_tokens=1), network, "Hi", 1) for _ in range(2)]
    logits = torch.zeros(2, 300)
    logits[0, 7], logits[1, 100] = torch.nan, 1
    extend_drafts(drafts, logits)
    assert [draft.reply().status for draft in drafts] == [Status.ERROR, Status.TRUNCATED]


def test_the_chat_templates_arguments_reach_it_and_an_open_thought_is_marked(tiny, loaded, noise, tmp_path):
    folder = shutil.copytree(tiny("qwen3_5"), tmp_path / "thinking")
    with (folder / "chat_template.jinja").open("a") as template:
        template.write("{% if enable_thinking is not false %}<think>{% endif %}")
    thinking, direct = loaded(folder), loaded(folder, chat_template_kwargs='{"enable_thinking": false}')
    opened = [
        ask(each, [request(noise[0], "Hm?")])[0].text.startswith("<think>") for each in (thinking, direct)
    ]
    assert opened == [True, False] and thinking.identity() != direct.identity()
    tokens = thinking.network().tokenizer.encode("<|channel>thought A<channel|>B", add_special_tokens=False)
    assert scotoma.read_choice(thinking.network().decode(tokens, ""), ["cat", "dog"]) == "B"
