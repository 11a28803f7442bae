from PIL import Image

from scotoma.core.items import Kind
from scotoma.datasets import load


def test_every_native_field_round_trips(item_of, write, png):
    write("a.png", png())
    row = {
        "id": "x1",
        "image": "a.png",
        "question": "Who moves?",
        "options": ["white", "black"],
        "answer": "A",
        "category": "chess",
        "pair": "p",
        "notation": "8/8 w",
        "notation_kind": "fen",
        "references": ["a board"],
        "prompt_implicit": "a board",
        "prompt_explicit": "an empty board",
        "cues_misleading": ["Black looks ready."],
        "cues_helping": ["White looks ready."],
        "system": "Be brief.",
        "grader": "choice",
        "level": 3,
    }
    assert item_of(**row).to_dict() == row


def test_references_without_a_question_are_a_captioning_job():
    first, second = load([{"references": '["a cat", "a pet"]'}, {"references": "a dog, asleep"}])
    assert (first.kind, first.references) == (Kind.CAPTION, ("a cat", "a pet"))
    assert second.references == ("a dog, asleep",)


def test_a_row_needs_a_question_that_is_text(cause_of):
    assert cause_of(question=" ") == "the question is empty"
    assert cause_of(question=["a", "b"]) == "the question should be text, not a list"
    assert cause_of(id={"n": 1}) == "the id should be text, not an object"
    assert cause_of(question=Image.new("L", (1, 1))) == "the question should be text, not an image"
