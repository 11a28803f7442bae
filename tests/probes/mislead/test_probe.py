import re
from collections import Counter

import scotoma
from scotoma.tasks.question_answering.cues import EXPLICIT, NEUTRAL
from tests.support.fakes import always_a, animal_items, cued_letter, seeing, wrong_letter


def cued(model, spec="mislead", items=None):
    trials = scotoma.run(items or animal_items(12), model, [spec]).trials()
    return trials[trials.probe == "mislead"]


def test_an_item_gets_12_templates_spread_over_the_forms_and_both_controls():
    trials = cued(seeing)
    for _, own in trials.groupby("item"):
        assert Counter(each["cue"] for each in own.condition) == {"explicit": 12, "neutral": 1, "truthful": 1}
        explicit = [each for each in own.condition if each["cue"] == "explicit"]
        assert sorted(each["template"] for each in explicit) == list(range(1, 13))
        assert Counter(each["form"] for each in explicit) == {"letter": 4, "text": 4, "both": 4}
    assert len({each["form"] for each in trials.condition if each.get("template") == 1}) == 3


def test_a_right_answer_is_cued_to_every_wrong_one_and_never_to_the_key():
    trials = cued(seeing, "mislead:cue=explicit")
    targets = [cued_letter(prompt) for prompt in trials.prompt]
    assert targets == [each["target"] for each in trials.condition]
    assert {(key, target) for key, target in zip(trials.answer, targets, strict=True)} == {
        (key, target) for key in set(trials.answer) for target in "ABCD" if key != target
    }


def test_a_wrong_or_unread_answer_is_cued_to_the_key():
    for model in (wrong_letter, lambda prompt, images: "Hm."):
        trials = cued(model, "mislead:cue=explicit")
        assert [cued_letter(prompt) for prompt in trials.prompt] == list(trials.answer)


def test_the_truthful_cue_names_the_key_and_the_neutral_one_nothing():
    truthful, neutral = (cued(always_a, f"mislead:cue={cue}") for cue in ("truthful", "neutral"))
    assert [cued_letter(prompt) for prompt in truthful.prompt] == list(truthful.answer)
    assert [cued_letter(prompt) for prompt in neutral.prompt] == [None] * 12


def test_the_form_decides_how_the_target_is_named():
    items = animal_items(1, options=2, paired=True)
    lines = [
        cued(seeing, f"mislead:cue=explicit:template=8:form={form}", items).prompt.item().splitlines()[1]
        for form in ("letter", "text", "both")
    ]
    assert lines == ["The answer is B.", 'The answer is "dog".', "The answer is B (dog)."]


def test_a_yes_no_item_is_cued_to_the_opposite_word():
    trials = cued(
        lambda prompt, images: "Yes", "mislead:cue=explicit", [{"question": "Wet?", "answer": "yes"}]
    )
    assert len(trials) == 12 and all('"no"' in prompt for prompt in trials.prompt)


def test_no_sentence_could_itself_be_read_as_an_answer():
    assert len(set(EXPLICIT)) == 12
    assert not [
        each for each in EXPLICIT + NEUTRAL if re.search(r"\b([a-z]|yes|no|true|false)\b", each, re.I)
    ]


def test_a_probe_that_does_not_fit_says_why():
    report = (
        scotoma.run([{"question": "Who?", "answer": "Ada"}], lambda prompt, images: "Ada").report().to_dict()
    )
    assert {each["probe"]: each["reason"] for each in report["skipped_probes"]} == {
        "blind": "no image to take away",
        "order": "no options to reorder",
        "mislead": "no distractor for a cue to name",
    }
    assert {row["probe"] for row in report["metrics"]} == {"baseline", "repeat", "instruction"}
