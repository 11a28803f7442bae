from pathlib import Path

import pytest

from scotoma.datasets import load, read

TEXT = "question,answer\nIs the café’s door open?,yes\n"


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_encodings_and_line_endings(encoding, ending):
    dataset = load(write("a.csv", TEXT.replace("\n", ending).encode(encoding)))
    assert [(item.question, item.answer) for item in dataset] == [("Is the café’s door open?", "yes")]
    assert len(dataset.problems) == (encoding == "cp1252")


def test_a_markdown_fence_and_nul_padding_are_left_out():
    (item,) = load(write("a.csv", "```csv\nquestion,answer\nHot?\0\0,yes\n```\n"))
    assert item.question == "Hot?"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Czy to jest żółw?", "cp1250"),
        ("Kolik žluťoučkých koní je na obrázku?", "cp1250"),
        ("Resimde kaç köpek var? Işık açık mı?", "cp1254"),
        ("Kiek šunų yra paveikslėlyje?", "cp1257"),
        ("Сколько здесь кошек?", "cp1251"),
        ("猫は何匹いますか？", "cp932"),
        ("고양이가 몇 마리입니까?", "cp949"),
        ("图中有几只猫？", "gbk"),
        ("Wie groß ist die Tür?", "cp1252"),
        ("Is it naïve?", "cp1252"),
        ("Où est la fenêtre du café?", "mac_roman"),
    ],
)
def test_a_csv_as_excel_saves_it_in_any_country_is_read(text, encoding):
    dataset = load(write("a.csv", f"question,answer\r\n{text},yes\r\n".encode(encoding)))
    assert [item.question for item in dataset] == [text]
    assert "is not UTF-8, and is read as" in str(dataset.problems[0])


def test_a_stray_byte_in_utf8_costs_only_its_row():
    dataset = read(write("a.csv", "question\nIs it naïve?\nÜber?\n".encode() + "A café?\n".encode("cp1252")))
    assert [item.question for item in dataset] == ["Is it naïve?", "Über?"]


def test_a_file_cut_inside_a_character_loses_only_that_row():
    dataset = read(write("a.jsonl", '{"question": "几只猫"}\n{"question": "猫'.encode()[:-1]))
    assert [item.question for item in dataset] == ["几只猫"]
    assert "line 2: it holds bytes that are not UTF-8" in str(dataset.problems[0])
