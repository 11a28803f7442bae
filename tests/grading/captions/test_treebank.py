import pytest
from hypothesis import given
from hypothesis import strategies as st

from scotoma.grading.captions.treebank import tokenize


# Each right-hand side is what pycocoevalcap 1.2's tokeniser gives.
@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A man's dog isn't here; they're at Joe's.", "a man 's dog is n't here they 're at joe 's"),
        (
            "It's 5:30 p.m. on St. Patrick's day, in the U.S.",
            "it 's 5:30 p.m. on st. patrick 's day in the u.s.",
        ),
        ("A 3.5\" x 5' rug (red) [sic] {x}", "a 3.5 x 5 rug -lrb- red -rrb- -lsb- sic -rsb- -lcb- x -rcb-"),
        ("b&w photo of AT&T & an M&M's bag", "b & w photo of at&t & an m&m 's bag"),
        ("½ pie, 50% off, $3.99, #5 and £4 €5", "1/2 pie 50 % off $ 3.99 # 5 and # 4 $ 5"),
        (
            "The dogs' bowls, rock 'n' roll, 1950's, '90s, o'clock",
            "the dogs bowls rock 'n' roll 1950 's '90s o'clock",
        ),
        (
            "a cat/dog t-shirt w/ stripes...really?! yes -- no — maybe",
            "a cat/dog t-shirt w / stripes really ?! yes no maybe",
        ),
        ("He cannot, won't, can't, gonna, y'all, ma'am", "he can not wo n't ca n't gon na y' all ma'am"),
        ("“Stop” ‘here’ it’s café 😀 ★", "stop here it 's café ★"),
        ("No. 5 bus, no. it is a no.", "no. 5 bus no it is a no"),
        ("Vitamin C. The end", "vitamin c the end"),
        ("a dog.a cat,a bird.A fish", "a dog.a cat a bird.a fish"),
        ("a 2-year-old, 1,000 people, 3rd, 4x4, 24/7", "a 2-year-old 1,000 people 3rd 4x4 24/7"),
    ],
)
def test_tokens_are_the_references(text, tokens):
    assert tokenize(text) == tokens.split()


@given(st.text())
def test_any_text_gives_tokens_without_spaces(text):
    assert all(token and token.split() == [token] for token in tokenize(text))
