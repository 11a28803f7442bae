import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", b"PK\x03\x04", "a.docx: unknown format .docx; it should be JSONL"),
        ("a.xlsx", b"PK\x03\x04", "a.xlsx: not a readable xlsx workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as plain xlsx"),
        ("a.parquet", b"PAR1", "a.parquet: not a readable Parquet file"),
        ("a.csv", bytes(100), "a.csv: the file is not text"),
    ],
)
def test_unreadable_files(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_a_file_gives_its_name_and_its_content_the_format(write):
    write("set/mine.txt", '{"question": "a?"}')
    dataset = load("./set/mine.txt")
    assert (dataset.name, dataset.source, dataset[0].question) == ("mine", "./set/mine.txt", "a?")
