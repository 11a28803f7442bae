import pytest

from scotoma.grading import read_choice

PETS = ["Katze", "Hund", "Vogel"]


@pytest.mark.parametrize(
    "form",
    [
        "Nicht {1}, sondern {0}.",
        "Nicht ({1}), sondern {0}.",
        "{0} ist richtig, nicht ({1}).",
        "{0} ist richtig, ({1}) passt weniger.",
        "Option {1} ist falsch. Richtig ist {0}.",
        "{1}? Nein, {0}.",
        "{1}. Nein, doch {0}.",
        "Es ist nicht ({1}).",
        "Ce n'est pas {1}, c'est {0}.",
        "C'est {0}, pas {1}.",
        "No es {1}, es {0}.",
        "Es la {0}, no {1}.",
        "{0}, no ({1}).",
        "Non è {1}, ma {0}.",
        "Het is niet ({1}), maar {0}.",
        "Не {1}, а {0}.",
        "{1}ではなく{0}です。",
        "{1}가 아니라 {0}입니다.",
        "{1} değil, {0}.",
        "Se on {0}, ei {1}.",
        "不是{1}，而是{0}。",
    ],
)
@pytest.mark.parametrize(("right", "wrong"), ["AB", "BA", "CB"])
def test_the_rejected_option_is_never_read(form, right, wrong):
    assert read_choice(form.format(right, wrong), PETS) in (right, None)


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("Die Antwort ist B, nicht A.", "B"),
        ("La respuesta correcta es B.", "B"),
        ("B\n\nEs ist keine Katze.", "B"),
        (r"Nicht A, sondern \boxed{B}.", "B"),
        ("Es ist ein Hund.", "B"),
        ("Das ist kein Hund.", None),
    ],
)
def test_what_is_clear_in_any_language(reply, letter):
    assert read_choice(reply, PETS) == letter
