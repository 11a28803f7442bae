import pytest

from scotoma.core.items import Item
from scotoma.core.options import freedom_of, rotations, twins_of


def item(*options, question="Which?"):
    return Item("1", question, options=options, answer="A")


LAST = """All of the above|None of the above.|none of the above are correct|Both of the above|All the above
|All of the above animals|None of these|All of them|Neither|Both are correct|None of the other options
|以上都不是|以上选项均正确|上記のすべて|위의 모든 것|Keine der oben genannten|Toutes les réponses ci-dessus
|Ninguna de las anteriores|Nenhuma das anteriores|Tutte le precedenti|Всё вышеперечисленное
|Yukarıdakilerin hepsi|Tất cả các đáp án trên|جميع ما سبق|उपरोक्त सभी"""
LETTERED = """Both A and B|A and C only|both a and b|(a) and (c)|A, B|A & B|Neither A nor B|Only A|Same as B
|Option A|A和B|Ａ と Ｂ|Sowohl A als auch B|Zarówno A, jak i B|А и Б|The first two options|Options 1 and 2"""
PLAIN = """Above the table|The lamp above the bed|All cups are above the shelf|None|A dog|Vitamin C
|I and II only|1 and 2|Both cats are asleep|A U-turn|Above|30岁以上|The first one from the left|25 °C"""


def listed(text):
    return [each.strip() for each in text.split("|")]


@pytest.mark.parametrize("text", listed(LAST))
def test_an_option_about_all_the_others_stays_last(text):
    assert rotations(item("cat", "dog", "cow", text)) == [
        ({"rotation": 1, "fixed": 1}, (1, 2, 0, 3)),
        ({"rotation": 2, "fixed": 1}, (2, 0, 1, 3)),
    ]


@pytest.mark.parametrize("text", listed(LETTERED))
def test_an_option_that_names_letters_or_places_holds_all_in_place(text):
    held = item("cat", "dog", "cow", text)
    assert not rotations(held) and "refers to" in freedom_of(held).reason


@pytest.mark.parametrize("text", listed(PLAIN))
def test_an_ordinary_option_moves(text):
    assert [condition for condition, _ in rotations(item("cat", "dog", text))] == [
        {"rotation": 1},
        {"rotation": 2},
    ]


def test_other_items_that_cannot_be_reordered():
    assert not rotations(item("cat", "dog", "Both of the above", "cow"))
    assert not rotations(item("A", "B", "C"))
    assert not rotations(item("cat", "None of the above"))
    assert not rotations(item("cat", "dog", question="Which? (A) cat (B) dog"))
    assert rotations(item("From A to B", "From B to C", "From C to A"))
    assert len(rotations(item("cat", "dog", "All of the above", "None of the above"))) == 1


def test_twins():
    assert twins_of(item("Dog", "cat", "dog.", "cow"), "A") == {"A", "C"}
    assert twins_of(item("0.5", "2", "1/2"), "C") == {"A", "C"}
    assert twins_of(item("Aa", "AA", "aa"), "A") == twins_of(item("<image>", "<image>"), "A") == {"A"}
    assert freedom_of(item("dog", "cat", "dog")).reason == "an option is listed twice"
