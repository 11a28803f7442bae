import pytest
from PIL import Image

from scotoma.core.errors import InputError
from scotoma.suites.suite import DrawnItem
from scotoma.suites.writing import write_items


def items(*ids):
    return [DrawnItem(name, {"question": "Why?"}, lambda: Image.new("RGB", (4, 4))) for name in ids]


def test_its_own_file_is_replaced(tmp_path):
    first = write_items(items("a"), tmp_path).read_text()
    assert first == '{"id": "a", "image": "images/a.png", "question": "Why?"}\n'
    assert write_items(items("b", "c"), tmp_path).read_text().count("\n") == 2
    assert write_items(items("a"), tmp_path).read_text() == first


def test_someone_elses_file_is_refused_and_nothing_is_written(tmp_path):
    theirs = tmp_path / "items.jsonl"
    theirs.write_text('{"question": "Mine?"}\n')
    with pytest.raises(InputError, match="was not written by scotoma"):
        write_items(items("a"), tmp_path)
    assert theirs.read_text() == '{"question": "Mine?"}\n'
    assert list(tmp_path.iterdir()) == [theirs]


def test_a_file_that_its_owner_has_filtered_is_refused(tmp_path):
    path = write_items(items("a", "b"), tmp_path)
    kept = path.read_text().splitlines(keepends=True)[0]
    path.write_text(kept)
    with pytest.raises(InputError, match="edited since"):
        write_items(items("a", "b"), tmp_path)
    assert path.read_text() == kept


def test_an_identical_file_needs_no_receipt(tmp_path):
    before = write_items(items("a"), tmp_path).read_bytes()
    (tmp_path / ".scotoma-made").unlink()
    assert write_items(items("a"), tmp_path).read_bytes() == before


def test_an_interruption_leaves_the_old_items_in_place(tmp_path):
    path = write_items(items("a"), tmp_path)
    before = path.read_bytes()

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_items(items("b", "c"), tmp_path, interrupt)
    assert path.read_bytes() == before
    assert not list(tmp_path.rglob("*.part"))
    assert write_items(items("b", "c"), tmp_path).read_bytes() != before


@pytest.mark.parametrize("obstacle", ["out", "out/images"])
def test_a_file_in_a_folders_place_is_bad_input(tmp_path, obstacle):
    (tmp_path / obstacle).parent.mkdir(exist_ok=True)
    (tmp_path / obstacle).touch()
    with pytest.raises(InputError, match=r"Cannot write the suite in .*out: \w+"):
        write_items(items("a"), tmp_path / "out")
