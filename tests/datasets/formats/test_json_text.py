import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read

A, B, BAD = '{"question": "a?"}', '{"question": "b?"}', '{"question": ""}'


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n\n{B}",
        f"// made by hand\n{A},\n{B},\n",
        f"[{A}, {B}]",
        f"[\n{A},\n{B}\n]\n",
        f'{{"version": 1, "licences": [{{"name": "x"}}], "data": [{A},\n{B}]}}',
        f'{{"1": {A}, "2": {B}}}',
        '{\n "question": "a?"\n}\n{\n "question": "b?"\n}',
    ],
)
def test_the_content_decides_the_form(write, name, text):
    assert [(item.id, item.question) for item in load(write(name, text))] == [("1", "a?"), ("2", "b?")]


def test_one_record_is_not_taken_for_a_wrapper(write):
    (item,) = load(write("a.jsonl", '{"question": "a\u2028b?", "boxes": [{"x": 1}]}\n'))
    assert (item.question, item.metadata) == ("a\u2028b?", {"boxes": [{"x": 1}]})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"question": "cut', "not valid JSON: Unterminated string"),
        ('{"question": "a?",}', "a comma before the closing }"),
        ('{"question": "a?", "question": "b?"}', 'the field "question" is given twice'),
        ("[1, 2]", "not an object"),
        ('{"x": ' + "[" * 100_000, "over the limit of 100 levels"),
        ('{"x": ' + "1" * 5000 + "}", "a number is too long"),
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("place", [0, 1])
def test_a_broken_line_is_a_bad_row(write, line, cause, place):
    lines = [A, B]
    lines.insert(place, line)
    dataset = read(write("a.jsonl", "\n".join(lines)))
    (problem,) = dataset.problems
    assert (len(dataset), problem.line, problem.skipped) == (2, place + 1, True)
    assert cause in problem.cause


def test_a_record_in_an_array_is_placed_by_line_where_that_helps(write):
    assert "line 4:" in str(read(write("a.json", f"[\n{A},\n\n{BAD}]")).problems[0])
    assert "record 2:" in str(read(write("b.json", f"[{A}, {BAD}]")).problems[0])


def test_a_broken_array_names_its_line(write):
    with pytest.raises(InputError, match=r"a\.json: line 3: not valid JSON"):
        read(write("a.json", f"[\n{A}\n{B}\n]"))


def test_split_chooses_among_lists(write):
    file = write("a.json", f'{{"train": [{A}], "test": [{B}]}}')
    assert (load(file)[0].question, load(file, split="train")[0].question) == ("b?", "a?")
    assert 'the list "test" is read' in load(file).problems[0].cause
