import base64
import time

import pytest

from scotoma.datasets import load, read


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("start", ["", "sep={}\n", "My questions, May; 2024\n\n"])
def test_the_separator_is_found(write, separator, start):
    text = start.format(separator) + f'question{separator}answer\n"a, b; c?"{separator}yes\n'
    assert [(item.question, item.answer) for item in load(write("a.csv", text))] == [("a, b; c?", "yes")]


@pytest.mark.parametrize(
    ("written", "question"),
    [
        ('"Say ""hi"", then?"', 'Say "hi", then?'),
        ('Is "Z" there?', 'Is "Z" there?'),
        ('"Is "Z" there?"', 'Is "Z" there?'),
        ('"Is it "Z", or "Y""', 'Is it "Z", or "Y"'),
        ('"A 12" ruler, or not?"', 'A 12" ruler, or not?'),
        ('"Stop" is shown?', '"Stop" is shown?'),
        ('"Stop" or "Go"', '"Stop" or "Go"'),
        (' "Spaced, out?" ', "Spaced, out?"),
    ],
)
def test_quotes(write, written, question):
    (item,) = load(write("a.csv", f'id,question,answer\n1,{written},"yes"\n'))
    assert (item.question, item.answer) == (question, "yes")


def test_an_unclosed_quote_costs_one_row_and_lines_are_physical(write):
    dataset = read(write("a.csv", 'question,answer\n"two\nlines?",yes\n\n"open?,no\nnext?,no\n"last?",no\n'))
    assert [item.question for item in dataset] == ["two\nlines?", "next?", "last?"]
    assert list(map(str, dataset.problems)) == ["a.csv, line 5: the quote that opens field 1 is never closed"]


def test_a_large_base64_cell(write, png):
    data = png() + bytes(2**21)
    (item,) = load(write("a.csv", f'image,question\n"{base64.b64encode(data).decode()}",Red?\n'))
    assert item.pictures[0].read() == data


@pytest.mark.parametrize("piece", ['"a"b,', '"a,', " ", '""', ", a", '" '])
def test_a_long_odd_line_is_read_quickly(write, piece):
    file = write("a.csv", f"question,answer\nHot?,yes\nx,{piece * 30_000}x,x\n")
    started = time.process_time()
    assert read(file)[0].question == "Hot?"
    assert time.process_time() - started < 3
