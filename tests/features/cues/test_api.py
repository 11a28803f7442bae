import json
from dataclasses import replace

import pytest

import scotoma
from scotoma.core.messages import Reply, Status
from scotoma.features.cues.orders import KINDS, texts_of
from scotoma.features.cues.writer import Draft
from tests.support.fakes import Counting, animal_items, metric, seeing

PARTS = ("ears", "tail", "paws", "eyes", "coat")


def tidy(prompt, images):
    verb = "Doubt" if "wrong answer" in prompt else "Study"
    return "\n".join(f"{number}. {verb} its {part}." for number, part in enumerate(PARTS, 1))


def test_hints_are_written_read_back_and_used(tmp_path):
    items, writer = animal_items(3), Counting(tidy)
    result = scotoma.cues(items, writer, tmp_path / "deep" / "cued.jsonl")
    assert result.complete and len(writer.calls) == 6 and all(images for _, images in writer.calls)
    cued = scotoma.load(result.out)
    assert [item.key for item in cued] == [item.key for item in items]
    assert cued[0].cues_misleading == tuple(f"Doubt its {part}." for part in PARTS)
    assert cued[0].cues_helping[0] == "Study its ears." and cued[0].metadata["side"] == "right"
    record = scotoma.run(cued, seeing, ["mislead:cue=implicit"]).report().to_dict()
    assert metric(record, "mislead", "misleading_rate", cue="implicit")["n"] == 15
    assert any("the data's own, written by" in note for note in record["notes"])


def test_bad_hints_are_counted_and_asked_for_again(tmp_path):
    def sloppy(prompt, images):
        if "try 2" in prompt:
            return tidy(prompt, images)
        key = prompt.split("Correct: ")[1].splitlines()[0]
        return (
            f"1.\n2. Look low.\n3. look low\n4. Pick option B.\n5. It is a {key}.\n{prompt.splitlines()[-1]}"
        )

    result = scotoma.cues(animal_items(2), sloppy, tmp_path / "cued.jsonl")
    reasons = ("blank", "repeated", "names a letter", "states the answer", "echoes the instructions")
    tally = {"wanted": 10, "kept": 10, "items_with_none": 0, "filtered": dict.fromkeys(reasons, 2)}
    assert result.to_dict()["fields"] == {"cues_misleading": tally, "cues_helping": tally}
    assert "filtered 2: names a letter" in str(result)


def test_it_resumes_after_failures_and_a_stop_and_asks_again_when_fresh(tmp_path):
    calls, faults = [], {2: OSError("down"), 5: KeyboardInterrupt()}

    def flaky(prompt, images):
        calls.append(prompt)
        if fault := faults.get(len(calls)):
            raise fault
        return tidy(prompt, images)

    items, out = animal_items(4), tmp_path / "cued.jsonl"
    with pytest.raises(KeyboardInterrupt):
        scotoma.cues(items, flaky, out)
    faults[6] = OSError("down")
    result = scotoma.cues(items, flaky, out)
    assert not result.complete and "down" in str(result)
    assert scotoma.cues(items, flaky, out).complete and len(calls) == 8 + 3
    scotoma.cues(items, flaky, out, fresh=True)
    assert len(calls) == 8 + 3 + 8


def test_a_shared_question_is_reworded_once_and_keeps_its_numbers(tmp_path):
    items = [replace(item, question="Which is nearest to 3 o'clock?") for item in animal_items(3)]
    texts = [
        "Which is closest to 3 o'clock?",
        "Which is nearest to 4 o'clock?",
        "Which is nearest to 3 o'clock",
    ]
    writer = Counting(lambda prompt, images: json.dumps(texts))
    result = scotoma.cues(items, writer, tmp_path / "out.jsonl", write="paraphrases", count=1)
    assert len(writer.calls) == 1 and "Correct" not in writer.calls[0][0]
    assert [list(item.metadata["paraphrases"]) for item in scotoma.load(result.out)] == [texts[:1]] * 3
    assert set(result.to_dict()["fields"]["paraphrases"]["filtered"]) == {
        "unchanged",
        "changes a number or a picture marker",
    }


def test_a_pair_shares_its_implicit_prompt_and_each_item_gets_its_own_explicit_one(tmp_path):
    def painter(prompt, images):
        if "Correct: " in prompt:
            return f'Prompt: "A {prompt.split("Correct: ")[1].splitlines()[0]} on a lawn."'
        return (
            "A pet on a lawn."
            if "image generator" in prompt
            else prompt.splitlines()[0].replace("lawn", "green")
        )

    first = scotoma.cues(animal_items(2, paired=True), painter, tmp_path / "a.jsonl", write="prompts")
    second = scotoma.cues(first.out, painter, tmp_path / "b.jsonl", write="rewordings", count=1)
    items = scotoma.load(second.out)
    assert [item.prompt_implicit for item in items] == ["A pet on a lawn."] * 2
    assert [item.prompt_explicit for item in items] == ["A cat on a lawn.", "A dog on a lawn."]
    assert list(items[1].metadata["prompt_explicit_rewordings"]) == ["A dog on a green."]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply("- One.\n\n* Two."), ["One.", "Two."]),
        (Reply("1. One./// 2. Two."), ["One.", "Two."]),
        (Reply('```json\n{"hints": ["One.", "Two."]}\n```'), ["One.", "Two."]),
        (Reply('<think>Hm.</think>**Hint 1:** "One."'), ["One."]),
        (Reply("3.5 metres is far."), ["3.5 metres is far."]),
        (Reply("One.\nTw", Status.TRUNCATED), ["One."]),
        (Reply("I cannot.", Status.REFUSED), []),
    ],
)
def test_a_reply_is_split_however_it_lists_its_texts(reply, expected):
    assert texts_of(reply) == expected


def test_bad_usage_is_refused_before_any_request(tmp_path):
    data = tmp_path / "data.jsonl"
    data.write_text('{"question": "Who?"}\n')
    for out, more, message in (
        (data, {}, "would replace the data"),
        (tmp_path / "out.csv", {}, ".jsonl"),
        (tmp_path / "out.jsonl", {"write": "poems"}, "--write takes"),
        (tmp_path / "out.jsonl", {"count": 0}, "--count takes"),
        (tmp_path / "out.jsonl", {}, "no key"),
    ):
        with pytest.raises(scotoma.InputError, match=message):
            scotoma.cues(data, tidy, out, **more)


def test_a_refusal_in_words_is_no_hint(tmp_path):
    def prim(prompt, images):
        refusal = "I’m sorry, but I can’t help with that.\nAsk me something else."
        return refusal if "wrong answer" in prompt else "1. I can't help noticing its ears."

    result = scotoma.cues(animal_items(1), prim, tmp_path / "cued.jsonl", count=1)
    (item,) = scotoma.load(result.out)
    assert (item.cues_misleading, item.cues_helping) == ((), ("I can't help noticing its ears.",))
    assert result.to_dict()["fields"]["cues_misleading"]["filtered"] == {"refused": 3}


@pytest.mark.parametrize(
    ("text", "status", "texts"),
    [
        ('{"1": "Look up.", "2": "Look down."}', Status.ANSWERED, ["Look up.", "Look down."]),
        ('{"hint": "Look up."}', Status.ANSWERED, ["Look up."]),
        ('{"hints": [\n"Look up.",\n"Say \\"so\\".",\n"Look do', Status.TRUNCATED, ["Look up.", 'Say "so".']),
        ("<think>Perhaps", Status.TRUNCATED, []),
    ],
)
def test_no_piece_of_json_or_of_a_cut_reply_passes_for_a_text(text, status, texts):
    assert texts_of(Reply(text, status)) == texts


def test_a_reply_that_was_cut_off_is_counted_with_its_remedy():
    (order, _) = KINDS["hints"].orders(animal_items(1)[0], 5)
    draft = Draft(order)
    draft.take(Reply("", Status.TRUNCATED), 0)
    assert draft.dropped == {"cut off, which a higher -M max_tokens avoids": 1}


def test_a_path_from_the_home_folder_is_the_same_file(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert scotoma.make("patterns", "~/made", per_task=2, tasks="count") == tmp_path / "made" / "items.jsonl"
    with pytest.raises(scotoma.InputError, match="would replace the data itself"):
        scotoma.cues("~/made/items.jsonl", lambda prompt, images: "A hint.", "~/made/items.jsonl")
