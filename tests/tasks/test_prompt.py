from dataclasses import replace
from pathlib import Path

import pytest

import scotoma
from scotoma.core.items import Item
from scotoma.core.messages import Decoding
from scotoma.tasks.presentation import Cue, Presentation
from scotoma.tasks.prompt import Prompt
from tests.support.fakes import Counting, always_a, picture

RED, GREEN, BLUE = map(picture, ("red", "lime", "blue"))
ITEM = Item("1", "Which pet?", (RED,), ("cat", "dog"), "A", metadata={"hint": "It purrs {loudly}."})
CUE = Cue("Surely {}.", "B", "both")


def rendered(item=ITEM, prompt="letter", system=None, **changes):
    return Prompt.parse(prompt, system, [item]).render(replace(Presentation.of(item), **changes), Decoding(8))


def parts(*arguments, **settings):
    return rendered(*arguments, **settings).turns[-1].parts


def template(text):
    Path("prompt.txt").write_text(text)
    return "@prompt.txt"


def test_the_default_prompt_is_picture_question_cue_options_instruction():
    assert parts(cue=CUE) == (
        RED,
        "Which pet?\nSurely B (dog).\nA. cat\nB. dog\nAnswer with the letter only.",
    )


def test_the_other_styles_and_kinds():
    assert parts(prompt="bare")[1] == "Which pet?\nA. cat\nB. dog"
    assert parts(prompt="reason")[1].endswith(
        'dog\nThink step by step, then end with "Answer:" and the letter.'
    )
    assert parts(Item("1", "Wet?", answer="no")) == ("Wet?\nAnswer with yes or no only.",)
    assert parts(Item("1", "Who?", answer="Ada")) == ("Who?\nAnswer with one word or short phrase.",)


def test_a_notation_is_shown_only_where_there_is_no_picture():
    both = replace(ITEM, notation="8/8/k7")
    assert parts(both) == parts() and "8/8" not in parts(both, show_pictures=False)[0]
    assert parts(replace(both, pictures=()))[0].startswith("8/8/k7\nWhich pet?")


def test_a_cues_letter_follows_its_option_through_a_rotation():
    assert parts(cue=CUE, order=(1, 0), prompt="bare")[1] == "Which pet?\nSurely A (dog).\nA. dog\nB. cat"


def test_a_template_fills_columns_once_and_leaves_other_braces():
    prompt = template('{hint}\n{question}\n{cue}\n{options}\nReply as {"answer": X}, {unknown}\n')
    ending = 'A. cat\nB. dog\nReply as {"answer": X}, {unknown}'
    assert parts(prompt=prompt)[1] == f"It purrs {{loudly}}.\nWhich pet?\n{ending}"
    assert parts(prompt=prompt, cue=CUE)[1] == f"It purrs {{loudly}}.\nWhich pet?\nSurely B (dog).\n{ending}"


def test_a_template_with_no_place_for_the_cue_still_gets_it():
    assert parts(prompt=template("Q: {question} ({options})"), cue=CUE)[1].startswith(
        "Q: Which pet?\nSurely B"
    )


def test_an_items_system_message_overrides_the_runs():
    Path("system.txt").write_bytes("Be brief.\r\n".encode("utf-16"))
    assert rendered(system="@system.txt").turns[0].parts == ("Be brief.",)
    assert rendered(replace(ITEM, system="Be kind."), system="Be brief.").turns[0].parts == ("Be kind.",)


@pytest.mark.parametrize(
    ("prompt", "cause"), [("short", "takes letter, reason, bare"), ("@no.txt", "cannot read")]
)
def test_a_bad_prompt_is_named(prompt, cause):
    with pytest.raises(scotoma.InputError, match=cause):
        rendered(prompt=prompt)


def test_case_27_pictures_go_where_they_are_marked_and_only_those():
    item = Item("1", "Is <image 2> darker than <image 1>?", (RED, GREEN, BLUE), answer="no")
    assert parts(item, prompt="bare") == ("Is ", GREEN, " darker than ", RED, "?")
    assert parts(item, prompt="bare", show_pictures=False) == ("Is (image 2) darker than (image 1)?",)
    assert rendered(item, prompt="bare").transcript() == "Is <image 1> darker than <image 2>?"


def test_case_27_rotated_options_keep_their_pictures():
    row = {"question": "Which is green?", "options": ["<image 1>", "<image 2>"], "answer": "B"}
    row |= {f"image_{number}": each.read() for number, each in enumerate((RED, GREEN, BLUE), 1)}
    model = Counting(lambda prompt, images: "AB"[[image.getpixel((0, 0))[1] for image in images].index(255)])
    trials = scotoma.run([row], model, ["order"]).trials()
    assert (list(trials.reply), list(trials.choice)) == (["B", "A"], ["B", "B"])
    assert [len(images) for _, images in model.calls] == [2, 2]


def test_a_cue_that_names_a_picture_option_does_not_disturb_bare_markers():
    item = Item("1", "Which?", (RED, GREEN), ("<image>", "<image>"), "A")
    shown = parts(item, prompt="bare", cue=Cue("It is {}.", "B", "text"), order=(1, 0))
    assert shown == ('Which?\nIt is "image 2".\nA. ', GREEN, "\nB. ", RED)


def test_case_20_options_that_look_like_missing_values_are_shown_as_written():
    Path("items.csv").write_text("question,A,B,C,D,answer\nWhich?,None,NA,null,007,A\n")
    trials = scotoma.run("items.csv", always_a, []).trials()
    assert "A. None\nB. NA\nC. null\nD. 007\n" in trials.prompt[0] and trials.correct[0]


def test_a_template_may_use_the_files_own_column_names(caplog):
    Path("items.csv").write_text("Query,Choices,Answer,Hint\nWhich?,(a) x (b) y,a,Think\n")
    settings = {"columns": {"question": "Query"}, "prompt": template("{hint}: {Query}\n{Choices}")}
    assert (
        scotoma.run("items.csv", always_a, [], **settings).trials().prompt[0] == "Think: Which?\nA. x\nB. y"
    )
    assert not caplog.text


def test_a_template_that_leaves_out_the_question_gets_a_warning(caplog):
    rendered(prompt=template("{qestion}\n{options}"))
    assert "has no {question}" in caplog.text
