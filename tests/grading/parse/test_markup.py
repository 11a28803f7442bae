import pytest

from scotoma.grading import read_choice
from scotoma.grading.parse.markup import plain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## **Bold**  and _slanted_ `code`\n\n next</s>", "Bold and slanted code\nnext"),
        ("（Ｂ）\u200b", "(B)"),
        ("3² and 1½", "3^2 and 1 1/2"),
        (r"\(\frac{\sqrt{3}}{2}\)", "√ 3/2"),
        (r"\dfrac{a+b}{2}", "(a+b)/2"),
        (r"45^{\circ}", "45°"),
        (r"\$1{,}200", "1,200"),
        ("2*3", "2×3"),
    ],
)
def test_plain_text(text, expected):
    assert plain(text) == expected


@pytest.mark.parametrize(
    "reply",
    [
        r"\boxed{\text{B}}",
        r"A cat purrs, so $\boxed{\textbf{(B) }\text{dog}}$",
        r"\[ \mathbf{B} \]",
        "It is no cat <|begin_of_box|>B<|end_of_box|>",
        "B<|im_end|>",
        "B<|endoftext|>Human: The answer is A",
        "B<end_of_utterance>",
        "\ue000B\ue001",
        "__B__",
        "`B`",
        '"B"',
        "<b>B</b>",
        "<B>",
        "**Answer:** B",
        "**B. dog**",
        "Ｂ．",
    ],
)
def test_decorated_letters(reply):
    assert read_choice(reply, ["cat", "dog"]) == "B"
