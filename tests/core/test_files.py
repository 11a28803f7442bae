from pathlib import Path

import pytest

from scotoma.core.errors import InputError
from scotoma.core.files import write_file


def test_a_failed_write_leaves_the_earlier_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(path, data):
        path.touch()
        raise OSError(28, "No space left on device")

    write_file(tmp_path / "new" / "a.txt", "old")
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_file(tmp_path / "new" / "a.txt", "new")
    assert [path.read_text() for path in (tmp_path / "new").iterdir()] == ["old"]
